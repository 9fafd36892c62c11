import { countLineBreaks } from "../truncate.ts";
import { explainAbsence } from "./absence.ts";
import { rewrite } from "./rewrite.ts";
import { SearchedFile, type Span } from "./searched-file.ts";
import { sharedEnds } from "./shared-ends.ts";

const PLACES_NAMED = 10;
/** Each quotation takes a pass over the file, and room in the model's window. */
const FAILURES_QUOTED = 8;

export interface Replacement {
  oldText: string;
  newText: string;
  replaceAll?: boolean;
}

interface Placed extends Span {
  edit: Replacement;
  name: string;
}

/**
 * Makes all the replacements, each found in the original text, or throws with the reason for each that does not fit.
 * `lines` names the lines of the result that changed. `reindented` has those whose indentation is not the model's own.
 */
export function applyReplacements(
  original: string,
  edits: Replacement[],
): { result: string; count: number; lines: string; reindented?: string } {
  if (edits.length === 0) throw refusal(["edits is empty: give at least one replacement."]);
  const file = new SearchedFile(original);
  const lineEndingAt = lineEndingsOf(original);
  const changes: { start: number; end: number }[] = [];
  const rewritten = new Map<string, string>();
  const shifted = new Set<string>();
  let [result, position] = ["", 0];
  for (const { start, end, leniency, edit, name } of place(file, original, edits)) {
    const found = original.slice(start, end);
    const lineEnding = lineEndingAt(start);
    const indentation = leniency === "indentation" ? { startsLine: file.startsLine(start) } : undefined;
    // The many matches of one edit are mostly alike.
    const key = `${name} ${lineEnding?.length} ${indentation?.startsLine} ${found}`;
    const text = rewritten.get(key) ?? rewrite({ found, lineEnding, indentation }, edit.oldText, edit.newText);
    rewritten.set(key, text);
    if (indentation) shifted.add(text.trimEnd());
    result += original.slice(position, start);
    if (text !== found) changes.push(differingPart(found, text, result.length));
    result += text;
    position = end;
  }
  result += original.slice(position);
  if (result === original) throw refusal(["The new text is the same as the old. Put the changed text in newText."]);
  const reindented = [...shifted].join("\n…\n") || undefined;
  return { result, count: changes.length, lines: nameLines(result, changes), reindented };
}

function place(file: SearchedFile, original: string, edits: Replacement[]): Placed[] {
  const failures: string[] = [];
  const placed = edits.flatMap((edit, index): Placed[] => {
    const name = `edits[${index}].oldText`;
    const spans = edit.oldText ? file.find(edit.oldText, edit.replaceAll ? "all" : 100 * PLACES_NAMED) : [];
    if (spans.length === 1 || (edit.replaceAll && spans.length > 0))
      return spans.map(({ start, end, leniency }) => ({ start, end, leniency, edit, name }));
    if (spans.length === 0) failures.push(`${name} ${explainAbsence(file, edit, failures.length < FAILURES_QUOTED)}`);
    else {
      const starts = spans.map(({ start }) => ({ start, end: start }));
      failures.push(
        `${name} is in the file more than once, at ${nameLines(original, starts)}. ` +
          "Add neighbouring lines until it is unique, or set replaceAll to true.",
      );
    }
    return [];
  });

  const overlaps = new Set<string>();
  let furthest: Placed | undefined;
  for (const span of placed.sort((a, b) => a.start - b.start)) {
    if (furthest && span.start < furthest.end)
      overlaps.add(`${furthest.name} and ${span.name} overlap. Make them one edit.`);
    if (!furthest || span.end > furthest.end) furthest = span;
  }
  if (failures.length + overlaps.size > 0) throw refusal([...failures, ...overlaps], edits.length);
  return placed;
}

/** Gives the ending of the line at each position, in ascending order. `undefined` if the text has none. */
function lineEndingsOf(text: string): (position: number) => string | undefined {
  const last = text.lastIndexOf("\n");
  let next = -1;
  return (position) => {
    if (last < 0) return undefined;
    if (next < position) next = position > last ? last : text.indexOf("\n", position);
    return text[next - 1] === "\r" ? "\r\n" : "\n";
  };
}

/** The part of `after`, which begins at `offset`, that is left without the beginning and end that `before` shares. */
function differingPart(before: string, after: string, offset: number): { start: number; end: number } {
  const { head, tail } = sharedEnds(before, after);
  const end = after.length - tail;
  // Lines that were added after a line leave that one as it was.
  const lineBreak = head + tail === before.length ? /^\r?\n/.exec(after.slice(head, end))?.[0] : undefined;
  return { start: offset + head + (lineBreak?.length ?? 0), end: offset + end };
}

/** Such as "lines 3, 10-12", for parts of `text` in ascending order. */
function nameLines(text: string, parts: { start: number; end: number }[]): string {
  const names = new Set<string>();
  let [line, position] = [1, 0];
  for (const { start, end } of parts) {
    line += countLineBreaks(text.slice(position, start));
    position = start;
    const last = line + countLineBreaks(text.slice(start, Math.max(start, end - 1)));
    if (names.add(last > line ? `${line}-${last}` : `${line}`).size > PLACES_NAMED) break;
  }
  const list = [...names].slice(0, PLACES_NAMED).join(", ");
  return `${/^\d+$/.test(list) ? "line" : "lines"} ${list}${names.size > PLACES_NAMED ? " and more" : ""}`;
}

function refusal(reasons: string[], edits = 1): Error {
  const outcome = edits > 1 ? "The file was not changed: send all the edits again." : "The file was not changed.";
  return new Error([outcome, ...reasons].join("\n\n"));
}
