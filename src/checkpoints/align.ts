import { commonPairs, type Range } from "./lines.ts";
import { isPresent, layers, NOTHING, type Text, type Writing } from "./writing.ts";

/** What becomes of one place. A new line has no `old`. */
export interface Slot {
  old?: Writing;
  next: Text;
  /** The slots of one stretch of changed lines share this, the list of what that stretch held. */
  stretch?: Writing[];
}

/** A line such as `}` is too common to be told by its text. */
const DISTINCTIVE = /[\w\x80-\xff]/;

/**
 * Finds the place of each line of a file's new text. `places` has all that there ever were, in order, and `known` those
 * that held the lines of some earlier text.
 *
 * A line that the known text has too keeps its place. One that a place nearby once held goes back there. Any other
 * takes the place of a line that is gone, as its edited form, or else a new one.
 */
export function align(places: readonly Writing[], known: readonly Writing[], texts: readonly Text[]): Slot[] {
  const positions = new Map(places.map(({ place }, position) => [place, position]));
  const positionsOfKnown = known.map(({ place }) => positions.get(place) ?? 0);
  const unchanged = commonPairs(known, texts, (line, { text }) => line.text === text).map(([i, j]): Range => [
    positionsOfKnown[i] ?? 0,
    j,
  ]);
  return pairUp(places, texts, unchanged, (between, added) =>
    pairUp(between, added, returning(between, added), pairInOrder),
  );
}

function returning(places: readonly Writing[], texts: readonly Text[]): Range[] {
  const held = places.map((top) => layers(top).map(({ text }) => text));
  const pairs = commonPairs(held, texts, (once, { text }) => once.includes(text));
  if (pairs.length === texts.length) return pairs;
  return pairs.filter(([i, j]) => places[i]?.text === texts[j]?.text || DISTINCTIVE.test(texts[j]?.text ?? ""));
}

function pairInOrder(places: readonly Writing[], texts: readonly Text[]): Slot[] {
  const stretch = places.filter(isPresent);
  let taken = 0;
  const reused = places.map((old) => ({ old, next: (isPresent(old) && texts[taken++]) || NOTHING, stretch }));
  return [...reused, ...texts.slice(taken).map((next) => ({ next, stretch }))];
}

/** A slot for each of the pairs, and between them those that `fill` makes of the rest. */
function pairUp(
  places: readonly Writing[],
  texts: readonly Text[],
  pairs: readonly Range[],
  fill: (places: readonly Writing[], texts: readonly Text[]) => Slot[],
): Slot[] {
  let from: Range = [0, 0];
  const end: Range = [places.length, texts.length];
  return [...pairs, end].flatMap(([i, j]) => {
    const slots = i > from[0] || j > from[1] ? fill(places.slice(from[0], i), texts.slice(from[1], j)) : [];
    const next = texts[j];
    from = [i + 1, j + 1];
    return next ? [...slots, { old: places[i], next }] : slots;
  });
}
