/** Where a comment stands in a file. */
import { diffArrays } from "diff";
import type { Lines } from "../composer/mention-syntax.ts";
import type { PendingHunk } from "../review/pending-changes.ts";

const MAX_EDITS = 2000;

/** Where lines of an earlier text are now. Lines that were rewritten or removed lead to what is in their place. */
export function followLines({ first, last }: Lines, before: string, after: string): Lines {
  const [old, now] = [before.split(/\r?\n/), after.split(/\r?\n/)];
  const parts = diffArrays(old, now, { maxEditLength: MAX_EDITS }) ?? [];
  const follow = (line: number): number => {
    let [from, to] = [1, 1];
    for (const { added, removed, count } of parts) {
      if (!added && line < from + count) return removed ? to : to + line - from;
      if (!added) from += count;
      if (!removed) to += count;
    }
    return line;
  };
  const within = (line: number): number => Math.min(follow(Math.min(line, old.length)), now.length);
  return { first: within(first), last: within(last) };
}

/** A hunk that only removes counts as standing on the lines before and after the gap. */
export function isOnHunk({ first, last }: Lines, { lines: [start, end] }: PendingHunk): boolean {
  return start === end ? first <= start + 1 && last >= start : first <= end && last > start;
}
