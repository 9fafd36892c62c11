import { withLineEndingsOf } from "./line-endings.ts";

export interface Replacement {
  oldText: string;
  newText: string;
}

/** A simpler form of a text to search in, and the way from a position in it back to the original. */
interface SearchView {
  text: string;
  toOriginal(position: number): number;
}

/** Models cannot see line endings, so even an exact match ignores them. */
const exact = (text: string): SearchView => without(/\r(?=\n)/g, text);

/** Models also lose spaces at the ends of lines, and straighten typographic characters. */
function loose(text: string): SearchView {
  const plain = text
    .replace(/[\u2018-\u201B]/g, "'")
    .replace(/[\u201C-\u201F]/g, '"')
    .replace(/[\u2010-\u2015\u2212]/g, "-")
    .replace(/[\u00A0\u2000-\u200A\u202F\u205F\u3000]/g, " ");
  return without(/(?<![ \t])[ \t]+\r?(?=\n)|\r(?=\n)/g, plain);
}

/** Makes all the replacements, each found in the original text, or throws. Every other character stays as it was. */
export function applyReplacements(original: string, replacements: Replacement[]): string {
  if (replacements.length === 0) throw new Error("edits is empty: give at least one replacement.");
  const exactView = exact(original);
  let looseView: SearchView | undefined;
  const spans = replacements.map(({ oldText, newText }, index) => {
    const name = `edits[${index}].oldText`;
    if (oldText === "")
      throw refusal(`${name} is empty. To insert, replace a neighbouring line with itself and the new text.`);
    const span =
      locate(name, exactView, exact(oldText).text) ??
      locate(name, (looseView ??= loose(original)), loose(oldText).text);
    if (!span)
      throw refusal(`${name} is not in the file. Read the file and copy the text exactly, with its indentation.`);
    return { ...span, name, newText };
  });

  let result = "";
  let previous = { end: 0, name: "" };
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    if (span.start < previous.end) throw refusal(`${previous.name} and ${span.name} overlap. Make them one edit.`);
    result += original.slice(previous.end, span.start) + withLineEndingsOf(original, span.newText, span.start);
    previous = span;
  }
  result += original.slice(previous.end);
  if (result === original) throw refusal("The new text is the same as the old.");
  return result;
}

function locate(name: string, view: SearchView, text: string): { start: number; end: number } | undefined {
  const start = view.text.indexOf(text);
  if (start < 0) return undefined;
  if (view.text.includes(text, start + 1))
    throw refusal(`${name} is in the file more than once. Add neighbouring lines until it is unique.`);
  return { start: view.toOriginal(start), end: view.toOriginal(start + text.length) };
}

function without(pattern: RegExp, original: string): SearchView {
  const gaps: { position: number; removedSoFar: number }[] = [];
  let removed = 0;
  const text = original.replace(pattern, (gap: string, offset: number) => {
    gaps.push({ position: offset - removed, removedSoFar: (removed += gap.length) });
    return "";
  });
  return {
    text,
    toOriginal: (position) => position + (gaps.findLast((gap) => gap.position < position)?.removedSoFar ?? 0),
  };
}

function refusal(reason: string): Error {
  return new Error(`${reason} The file was not changed.`);
}
