import type { FileLocation } from "../../protocol/transcript.ts";

const WORD = /(?:[a-z]:(?=[\\/]))?[\p{L}\p{N}_@~.+\\/-]+(?::\d+(?:[:-]\d+)?|#L\d+)?/giu;
const LOCATION = /^(.+?)(?:(?::|#L)(\d+)(?::(\d+)|-L?\d+)?)?$/;

/** Reads `src/a.ts`, `src/a.ts:12`, `src/a.ts:12:5`, `src/a.ts:12-20` and `src/a.ts#L12`. */
export function parseLocation(text: string): FileLocation | undefined {
  const [, path, line, column] = (text.length < 300 && LOCATION.exec(text)) || [];
  if (!path || !/[^\s.]\.\p{L}[\p{L}\p{N}]*$|^\.\p{L}|[\w.][\\/][\w.]/u.test(path) || path.includes("://"))
    return undefined;
  return { path, line: line ? Number(line) : undefined, column: column ? Number(column) : undefined };
}

/** Cuts prose into plain runs and what may be paths. */
export function splitAtPaths(text: string): { text: string; location?: FileLocation }[] {
  const runs: { text: string; location?: FileLocation }[] = [];
  let done = 0;
  for (const { 0: match, index } of text.matchAll(WORD)) {
    const word = match.endsWith(".") ? match.slice(0, -1) : match;
    const location = parseLocation(word.replace(/^@/, ""));
    if (!location) continue;
    runs.push({ text: text.slice(done, index) }, { text: word, location });
    done = index + word.length;
  }
  return [...runs, { text: text.slice(done) }];
}
