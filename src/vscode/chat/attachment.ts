import type { ImageContent, TextContent } from "@earendil-works/pi-ai";
import { bodyOf, type Heading, headingOf, writeAttachment } from "../../history/user-message.ts";
import { DEFAULT_MAX_BYTES, firstBytes, truncateHead } from "../../tools/truncate.ts";

export type Attachment = TextContent | ImageContent;

const CUT = /\n\[(Only the first [^\n]{1,60} are attached\.)\]$/;

/** A body is held to the limits of a tool's output. */
export function attachment(label: string, body: string, location?: Heading["location"]): TextContent {
  const { content, truncated, outputLines, outputBytes, totalLines, truncatedBy } = truncateHead(body);
  const write = (text: string, part?: string): TextContent =>
    writeAttachment({ label, location }, part ? `${text}\n[Only the first ${part} are attached.]` : text);
  if (!truncated) return write(content.replace(/\r?\n$/, ""));
  if (truncatedBy === "lines" || outputBytes > DEFAULT_MAX_BYTES / 2)
    return write(content, `${outputLines} of ${totalLines} lines`);
  // Whole lines would leave little or nothing, as in a minified file.
  const start = firstBytes(body, DEFAULT_MAX_BYTES);
  return write(start, `${start.length} of ${body.length} characters`);
}

/** Says how much of an attachment is there, if not all. */
export const cutOf = (block: TextContent): string | undefined => CUT.exec(bodyOf(block).slice(-100))?.[1];

/** Marks what is read again at each sending, such as a mentioned file, so that it does not come back to the draft. */
export const renewable = <Block extends Attachment>(block: Block): Block => ({ ...block, pierRenewable: true });

export const isMarkedRenewable = (block: object): boolean => "pierRenewable" in block;

/** Older histories have no marks, but there too a whole file was either mentioned or merely open. */
export function staysInDraft(block: TextContent): boolean {
  const place = headingOf(block)?.location;
  return !isMarkedRenewable(block) && (!place || place.line !== undefined);
}

/** The first of each text. */
export const distinct = <Block extends Attachment>(blocks: readonly Block[]): Block[] =>
  blocks.filter(
    (block, index) =>
      block.type === "image" ||
      blocks.findIndex((other) => other.type === "text" && other.text === block.text) === index,
  );
