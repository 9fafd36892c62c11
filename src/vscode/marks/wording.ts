/** A hunk in words, for those who read or hear it instead of seeing its colours. */
import { firstWords } from "../../base/first-words.ts";
import { counted } from "../../base/numbers.ts";
import type { PendingHunk } from "../review/pending-changes.ts";

const PREVIEW_LENGTH = 80;
const MAX_SHOWN = { lines: 200, columns: 500 };

/** As in "added 2 lines at line 7". */
export function summaryOf({ lines: [start, end], removed }: PendingHunk): string {
  const [old, now] = [counted(removed.length, "line"), counted(end - start, "line")];
  const change =
    removed.length === 0 ? `added ${now}` : end === start ? `removed ${old}` : `replaced ${old} with ${now}`;
  return `${change} at line ${start + 1}`;
}

/** The beginning of what was removed, on one line. */
export function previewOf({ removed }: PendingHunk): string {
  const words = firstWords(removed.slice(0, PREVIEW_LENGTH).join(" "), PREVIEW_LENGTH);
  if (words === "") return `Removed ${counted(removed.length, "line")}`;
  return removed.length === 1 ? `Removed: ${words}` : `Removed ${counted(removed.length, "line")}: ${words}`;
}

/** As much of what was removed as a hover can hold. */
export function removedText({ removed }: PendingHunk): string {
  const { lines, columns } = MAX_SHOWN;
  const shown = removed.slice(0, lines).map((line) => (line.length > columns ? `${line.slice(0, columns)}…` : line));
  return [...shown, ...(removed.length > lines ? [`… and ${removed.length - lines} more`] : [])].join("\n");
}
