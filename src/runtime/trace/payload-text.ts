/** Payloads as text for people: masked, of a bounded size, and laid out so that a diff by lines is telling. */
import { structuredPatch } from "diff";
import type { Masker } from "./masker.ts";

const MAX_DEPTH = 40;
const MAX_DIFF_CHARS = 40_000;
/** Beyond this many changed lines, finding the shortest diff would hold up the chat. */
const MAX_EDITS = 1_000;

/** An outline like YAML's, in which a text of several lines stays several lines. */
export function outline(value: unknown, masker: Masker): string {
  const lines: string[] = [];
  const parents: unknown[] = [];

  function write(lead: string, indent: string, name: string, item: unknown): void {
    if (typeof item === "string") {
      const text = masker.field(name, item);
      if (!text.includes("\n")) return void lines.push(`${lead} ${text || '""'}`);
      lines.push(`${lead} |`);
      for (const line of text.split("\n")) lines.push(indent + line);
      return;
    }
    const children = parents.includes(item) || parents.length > MAX_DEPTH ? [] : childrenOf(item);
    if (children.length === 0) return void lines.push(`${lead} ${leaf(item)}`);
    const isList = Array.isArray(item);
    // A list's item starts on the line of its dash.
    const joins = lead.trim() === "-" || lead === "";
    if (!joins) lines.push(lead);
    parents.push(item);
    for (const [index, [key, child]] of children.entries()) {
      const start = index === 0 && joins ? lead.padEnd(indent.length) : indent;
      write(start + (isList ? "-" : `${key}:`), `${indent}  `, isList ? name : key, child);
    }
    parents.pop();
  }

  write("", "", "", value);
  return lines.join("\n").trimStart();
}

function childrenOf(value: unknown): [string, unknown][] {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return [];
  return Object.entries(value as Record<string, unknown>).flatMap(([key, child]): [string, unknown][] => {
    const isEncoded =
      typeof child === "string" && child.length > 1_000 && /^(data:\S+,)?[\w+/=]{500}/.test(child.slice(0, 600));
    const isMedia = isEncoded && /^(data|url|image_url)$/.test(key);
    return child === undefined ? [] : [[key, isMedia ? `‹${child.length} characters of base64›` : child]];
  });
}

function leaf(value: unknown): string {
  if (typeof value === "function") return "‹function›";
  if (typeof value !== "object" || value === null) return String(value);
  if (ArrayBuffer.isView(value)) return `‹${value.byteLength} bytes›`;
  return childrenOf(value).length > 0 ? "‹…›" : Array.isArray(value) ? "[]" : "{}";
}

/** The hunks of a unified diff. */
export function diffText(before: string, after: string): string {
  const patch = structuredPatch("", "", `${before}\n`, `${after}\n`, "", "", { context: 3, maxEditLength: MAX_EDITS });
  const signed = (sign: string, text: string): string => clip(text, MAX_DIFF_CHARS / 2).replace(/^/gm, sign);
  if (!patch) return `@@ -1 +1 @@\n${signed("-", before)}\n${signed("+", after)}`;
  const hunks = patch.hunks.map(({ oldStart, oldLines, newStart, newLines, lines }) =>
    [`@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`, ...lines].join("\n"),
  );
  return clip(hunks.join("\n"), MAX_DIFF_CHARS);
}

/** Leaves out the middle, since a conversation's news is at its end. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const gap = `\n‹${(text.length - limit).toLocaleString("en")} characters left out›\n`;
  // A slice would keep the whole text alive.
  return Buffer.from(text.slice(0, limit / 2) + gap + text.slice(-limit / 2)).toString();
}
