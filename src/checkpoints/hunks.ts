import { bytesOf, type Range } from "./lines.ts";
import { pendingMoves } from "./reversal.ts";
import { contentId } from "./version.ts";
import type { Move, Weave } from "./weave.ts";
import { isPresent, isSameText, layers, type Text, type Writing } from "./writing.ts";

/** One run of lines that the chat changed. Where somebody edited them since, it covers that edit too. */
export interface Hunk {
  /** Changes when the hunk does, so that a click on one that is no longer as it was shown does nothing. */
  id: string;
  /** Where it is in the file now. */
  lines: Range;
  /** Without line endings, like `added`. */
  removed: string[];
  added: string[];
  moves: Move[];
}

export function findHunks(weave: Weave): Hunk[] {
  const bases = basesOfPending(weave);
  const runs: { start: number; moves: Move[] }[] = [];
  let open: Move[] | undefined;
  let line = 0;
  for (const top of weave.tops.slice(1)) {
    const base = bases.get(top.place);
    if (base && !open) runs.push({ start: line, moves: (open = []) });
    if (base) open?.push([base, top]);
    else if (isPresent(top)) open = undefined;
    if (isPresent(top)) line++;
  }
  return runs.flatMap(({ start, moves }) => {
    const [removed, added] = [
      moves.map(([from]) => from).filter(isPresent),
      moves.map(([, to]) => to).filter(isPresent),
    ];
    if (joinLines(removed) === joinLines(added)) return [];
    const id = contentId(bytesOf([`${moves[0]?.[0].place}\0`, joinLines(removed), "\0", joinLines(added)]));
    return { id, lines: [start, start + added.length], removed: removed.map(show), added: added.map(show), moves };
  });
}

/** A hunk as a unified patch to look at, with a line on either side. */
export function showHunks(weave: Weave): (hunk: Hunk) => string {
  const now = weave.tops.slice(1).filter(isPresent);
  return ({ lines: [start, end], removed, added }) => {
    const above = now.slice(Math.max(start - 1, 0), start).map(show);
    const signed = (sign: string, lines: readonly string[]): string => lines.map((line) => `${sign}${line}\n`).join("");
    const first = start + 1 - above.length;
    const below = now.slice(end, end + 1).map(show);
    return `@@ -${first} +${first} @@\n${signed(" ", above)}${signed("-", removed)}${signed("+", added)}${signed(" ", below)}`;
  };
}

/** What each place that is part of a hunk would hold without it. */
function basesOfPending(weave: Weave): Map<number, Writing> {
  const moves = pendingMoves(weave);
  const bases = new Map(moves.map(([base]) => [base.place, base]));
  const above = ([base, top]: Move): Writing[] => layers(top).slice(0, layers(top).indexOf(base));
  const stretches = new Set(moves.flatMap(above).map(({ alongWith }) => alongWith ?? []));
  const tops = new Map(weave.tops.map((top) => [top.place, top]));
  for (const writing of [...stretches].flat()) {
    const base = weave.baseOf(writing);
    if (!bases.has(base.place) && !isSameText(base, tops.get(base.place) ?? base)) bases.set(base.place, base);
  }
  return bases;
}

const joinLines = (lines: readonly Text[]): string => lines.map(({ text = "", ending }) => text + ending).join("");
const show = ({ text = "" }: Text): string => bytesOf([text]).toString();
