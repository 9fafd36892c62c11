import { diffArrays } from "diff";
import { contentId } from "./version.ts";

/** One run of changed lines. Places count lines from 0, and each end is exclusive. */
export interface Hunk {
  /** Made from its place and content, so that a click on a hunk that has since changed does nothing. */
  id: string;
  before: [start: number, end: number];
  after: [start: number, end: number];
}

/** The time that a diff takes grows with the square of this. */
const MAX_CHANGED_LINES = 2000;

/** Latin-1 maps bytes to characters one to one, so lines can be moved about in a file of any encoding. */
const linesOf = (bytes: Uint8Array): string[] =>
  Buffer.from(bytes)
    .toString("latin1")
    .match(/[^\n]*\n|[^\n]+/g) ?? [];
const bytesOf = (lines: readonly string[]): Buffer => Buffer.from(lines.join(""), "latin1");

/** Whether a file can be taken apart at its line feed bytes, which rules out binary files and UTF-16. */
export const hasLines = (bytes: Uint8Array): boolean => !bytes.includes(0);

export function findHunks(before: Uint8Array, after: Uint8Array): Hunk[] {
  const [old, now] = [linesOf(before), linesOf(after)];
  const parts = diffArrays(old, now, { maxEditLength: MAX_CHANGED_LINES }) ?? [
    { count: old.length, removed: true, added: false },
    { count: now.length, removed: false, added: true },
  ];
  const runs: Omit<Hunk, "id">[] = [];
  let [oldLine, newLine] = [0, 0];
  for (const { count, added, removed } of parts) {
    const next: Omit<Hunk, "id"> = { before: [oldLine, oldLine], after: [newLine, newLine] };
    const last = runs.at(-1);
    const run = last?.before[1] === oldLine && last.after[1] === newLine ? last : next;
    if (!added) oldLine += count;
    if (!removed) newLine += count;
    if (!added && !removed) continue;
    [run.before[1], run.after[1]] = [oldLine, newLine];
    if (run === next) runs.push(run);
  }
  return runs.map((run) => {
    const content = [`${run.after[0]}\0`, ...old.slice(...run.before), "\0", ...now.slice(...run.after)];
    return { ...run, id: contentId(bytesOf(content)) };
  });
}

/** `target` with the lines of one range replaced by a range of `source`. */
export function transplant(target: Uint8Array, to: Hunk["after"], source: Uint8Array, from: Hunk["after"]): Buffer {
  const lines = linesOf(target);
  return bytesOf([...lines.slice(0, to[0]), ...linesOf(source).slice(...from), ...lines.slice(to[1])]);
}

/** A hunk as a unified patch to look at, with a line on either side. */
export function showHunk(before: Uint8Array, after: Uint8Array): (hunk: Hunk) => string {
  const [old, now] = [linesOf(before), linesOf(after)];
  const signed = (sign: string, lines: string[]): string[] =>
    lines.map((line) => `${sign}${line.replace(/\n$/, "")}\n`);
  return ({ before: from, after: to }) => {
    const above = now.slice(Math.max(to[0] - 1, 0), to[0]);
    return bytesOf([
      `@@ -${from[0] + 1 - above.length} +${to[0] + 1 - above.length} @@\n`,
      ...signed(" ", above),
      ...signed("-", old.slice(...from)),
      ...signed("+", now.slice(...to)),
      ...signed(" ", now.slice(to[1], to[1] + 1)),
    ]).toString();
  };
}
