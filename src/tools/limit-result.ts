import type { AgentToolResult } from "@earendil-works/pi-agent-core";
import { describeOverflow, OverflowFile } from "./overflow-file.ts";
import { withNotes } from "./result.ts";
import { DEFAULT_MAX_BYTES, firstBytes, formatSize } from "./truncate.ts";

/** A tool that cut its own output to the limit adds a remark, and must not be cut again for that. */
const ROOM_FOR_NOTES = 4 * 1024;

/** Keeps any tool's text from flooding the context: what is over the limit goes to a file. Images stay. */
export function limitResult<D>(result: AgentToolResult<D>): Promise<AgentToolResult<D>> {
  const whole = result.content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
  const size = Buffer.byteLength(whole);
  if (size <= DEFAULT_MAX_BYTES + ROOM_FOR_NOTES) return Promise.resolve(result);

  const file = new OverflowFile();
  file.append(whole);
  file.close();
  const text = withNotes(firstBytes(whole, DEFAULT_MAX_BYTES), [
    `These are the first ${formatSize(DEFAULT_MAX_BYTES)} of ${formatSize(size)}.`,
    describeOverflow(file.state),
  ]);
  const others = result.content.filter((block) => block.type !== "text");
  return Promise.resolve({ ...result, content: [{ type: "text", text }, ...others] });
}
