import { stripVTControlCharacters } from "node:util";
import type { ItemBody, ToolSection } from "../../protocol/transcript.ts";
import type { Row } from "./rows.ts";
import { toolDetail } from "./tool-detail.ts";

/** The rows that hold the query in any letter case, open or folded, with how often each does. */
export function findInRows(rows: readonly Row[], query: string): { id: string; count: number }[] {
  const sought = query.toLowerCase();
  if (!sought) return [];
  return rows.flatMap((row) => {
    const detail = row.call ? toolDetail(row.call()).map(sectionText) : [];
    const count = [itemText(row.read()), ...detail].join("\n").toLowerCase().split(sought).length - 1;
    return count > 0 ? [{ id: row.id, count }] : [];
  });
}

function itemText(item: ItemBody): string {
  switch (item.kind) {
    case "reply":
    case "thinking":
    case "summary":
    case "customMessage":
      return asRead(item.text);
    case "tool":
      return item.subject;
    case "answer":
      return `${item.question} ${item.answer}`;
    case "failure":
      return `${item.text}\n${item.detail}`;
    case "customEntry":
      return "";
    default:
      return item.text;
  }
}

function sectionText(section: ToolSection): string {
  if (section.type === "hits") return section.hits.map(({ label, text = "" }) => `${label} ${text}`).join("\n");
  return section.type === "image" ? "" : stripVTControlCharacters(section.text);
}

/** Code, whose marks count; then the marks that a reader never sees: emphasis, headings and a link's address. */
const MARKUP =
  /^ *```.*\n([^]*?)^ *```|`([^`\n]+)`|\[([^[\]\n]*)\]\([^()\n]*\)|\*\*|~~|^#{1,6} |\*(?=\w)(?<!\w\*)|\*(?<=\w\*)(?!\w)/gm;

/** Near enough to what the page shows of Markdown, for Find and for a screen reader. */
export function asRead(markdown: string): string {
  return markdown.replace(MARKUP, "$1$2$3");
}
