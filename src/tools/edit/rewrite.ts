import { diffArrays } from "diff";
import { indentOf, learnIndentation, withIndent } from "./indentation.ts";
import { SearchView } from "./search-view.ts";
import { sharedEnds } from "./shared-ends.ts";

/** The time that a comparison takes grows with the square of the length, so longer lists are compared in parts. */
const MAX_COMPARED = 500;
const LINE = /[^\n]*\n|[^\n]+/g;
const WORD = /[ \t]*\n|[ \t]+|[\p{L}\p{N}\p{M}_]+|.\p{M}*/gsu;

/** A piece of the file that matched, and its surroundings. */
export interface Match {
  found: string;
  lineEnding: string | undefined;
  /** Set if the match overlooked indentation. */
  indentation?: { startsLine: boolean };
}

/** Items `from` to `to` of an old list, and what a new list has in their place: `undefined` if it has the same. */
interface Stretch {
  from: number;
  to: number;
  replacement?: string[];
}

/**
 * What takes the place of a match. Only what differs between the old and the new text is the model's: all the rest is
 * the file's own, whose quotes, spaces and line endings the model may not have copied faithfully.
 */
export function rewrite({ found, lineEnding, indentation }: Match, oldText: string, newText: string): string {
  const ending = lineEnding ?? (newText.includes("\r\n") ? "\r\n" : "\n");
  const withEnding = (text: string): string => text.replaceAll("\n", ending);
  const fileLines = found.match(LINE) ?? [];
  const oldLines = oldText.replaceAll("\r\n", "\n").match(LINE) ?? [];
  const newLines = newText.replaceAll("\r\n", "\n").match(LINE) ?? [];
  const reindent = indentation && learnIndentation(fileLines, oldLines, newLines, indentation.startsLine);

  const pieces = compare(oldLines, newLines).map(({ from, to, replacement }) => {
    const own = fileLines.slice(from, to);
    if (!replacement) return own.join("");
    let [before, after] = [oldLines.slice(from, to), replacement];
    if (reindent) {
      before = before.map((line, index) => withIndent(indentOf(own[index] ?? ""), line));
      after = after.map((line, index) =>
        from + index > 0 || indentation.startsLine ? reindent(line, Math.max(0, Math.min(from + index, to - 1))) : line,
      );
    }
    return rewriteWords(own.join(""), before.join(""), after.join(""), withEnding);
  });
  return pieces.join("");
}

function rewriteWords(own: string, before: string, after: string, withEnding: (text: string) => string): string {
  if (withEnding(before) === own) return withEnding(after);
  const [ownView, beforeView] = [new SearchView(own, "spelling"), new SearchView(before, "spelling")];
  const inOwn = (position: number): number | undefined => {
    const inView = beforeView.fromOriginal(position);
    return inView === undefined ? undefined : ownView.toOriginal(inView);
  };
  const words = before.match(WORD) ?? [];
  let position = 0;
  const pieces = compare(words, after.match(WORD) ?? []).map(({ from, to, replacement }) => {
    const text = words.slice(from, to).join("");
    const [start, end] = [inOwn(position), inOwn((position += text.length))];
    if (replacement) return withEnding(replacement.join(""));
    return start === undefined || end === undefined ? withEnding(text) : own.slice(start, end);
  });
  return pieces.join("");
}

function compare(before: string[], after: string[]): Stretch[] {
  const { head, tail } = sharedEnds(before, after);
  const [end, newEnd] = [before.length - tail, after.length - tail];
  const parts = Math.ceil((Math.max(end, newEnd) - head) / MAX_COMPARED);
  const part = (list: string[], last: number, index: number): string[] =>
    list.slice(...[index, index + 1].map((edge) => head + Math.floor(((last - head) * edge) / parts)));

  const stretches: Stretch[] = [{ from: 0, to: head }];
  for (let index = 0; index < parts; index++) {
    for (const { added, removed, value } of diffArrays(part(before, end, index), part(after, newEnd, index))) {
      const last = stretches.at(-1);
      const from = last?.to ?? 0;
      const to = added ? from : from + value.length;
      if (!added && !removed) stretches.push({ from, to });
      else if (!last?.replacement) stretches.push({ from, to, replacement: added ? value : [] });
      else if (added) last.replacement.push(...value);
      else last.to = to;
    }
  }
  return [...stretches, { from: end, to: before.length }];
}
