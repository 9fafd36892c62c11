import { isDeepStrictEqual } from "node:util";
import type { Item, ProseItem, WindowChange, WindowMove } from "../../protocol/transcript.ts";
import type { Row } from "./rows.ts";

/** A step is what the page gets at first, and each time that it asks for more. */
const STEP_ROWS = 16;
const STEP_CHARACTERS = 12_000;
/** A page that cannot keep up, or is hidden, is not sent more than this. */
const MAX_ROWS = 400;

/** Knows which rows a page holds, and says how to bring it up to date at a cost that only the change decides. */
export class ItemWindow {
  #first: string | undefined;
  /** Without one, the window reaches to the end. */
  #last: string | undefined;
  #shown = new Map<string, Item>();
  #frame: WindowChange["window"];
  /** The last row that the page has been sent. */
  #end: string | undefined;

  /** `undefined` if the page is up to date. */
  update(rows: readonly Row[], move?: WindowMove): WindowChange | undefined {
    const [start, end] = (move && rangeFor(rows, move)) ?? this.#range(rows);
    this.#first = rows[start]?.id;
    this.#last = end < rows.length ? rows[end - 1]?.id : undefined;

    const items = rows.slice(start, end).map((row): Item => ({ ...row.read(), id: row.id }));
    const frame = { ids: items.map(({ id }) => id), hasEarlier: start > 0, hasLater: end < rows.length };
    const newFrom = move || !this.#end ? Infinity : frame.ids.indexOf(this.#end) + 1 || Infinity;
    const change: WindowChange = isDeepStrictEqual(frame, this.#frame) ? {} : { window: frame };
    items.forEach((item, index) => describeChange(this.#shown.get(item.id), item, index >= newFrom, change));
    if (!this.#frame) change.reset = true;

    [this.#frame, this.#end, this.#shown] = [frame, rows.at(-1)?.id, new Map(items.map((item) => [item.id, item]))];
    return Object.keys(change).length > 0 ? change : undefined;
  }

  #range(rows: readonly Row[]): [number, number] {
    const start = indexOf(rows, this.#first);
    const end = this.#last === undefined ? rows.length : indexOf(rows, this.#last) + 1;
    return start >= 0 && end > start && end - start <= MAX_ROWS
      ? [start, end]
      : [step(rows, rows.length, -1), rows.length];
  }
}

function rangeFor(rows: readonly Row[], move: WindowMove): [number, number] | undefined {
  switch (move.to) {
    case "start":
      return [0, step(rows, 0, 1)];
    case "end":
      return [step(rows, rows.length, -1), rows.length];
    case "item": {
      const index = indexOf(rows, move.id);
      return index < 0 ? undefined : [step(rows, index, -1), step(rows, index, 1)];
    }
    case "range": {
      const start = indexOf(rows, move.first);
      const end = move.last === undefined ? rows.length : indexOf(rows, move.last) + 1;
      if (start < 0 || end <= start) return undefined;
      return [
        move.extend === "earlier" ? step(rows, start, -1) : start,
        move.extend === "later" ? step(rows, end, 1) : end,
      ];
    }
  }
}

/** Moves an edge of the window outward. */
function step(rows: readonly Row[], from: number, direction: 1 | -1): number {
  let edge = from;
  for (let characters = 0; Math.abs(edge - from) < STEP_ROWS && characters < STEP_CHARACTERS; edge += direction) {
    const item = rows[direction > 0 ? edge : edge - 1]?.read();
    if (!item) break;
    characters += "text" in item ? item.text.length : 0;
  }
  return edge;
}

/** From the end, where the window nearly always is. */
function indexOf(rows: readonly Row[], id: string | undefined): number {
  return id === undefined ? -1 : rows.findLastIndex((row) => row.id === id);
}

const isProse = (item: Item | undefined): item is Item & ProseItem => item !== undefined && "streaming" in item;

function describeChange(shown: Item | undefined, item: Item, isNew: boolean, change: WindowChange): void {
  if (isDeepStrictEqual(shown, item)) return;
  if (!isProse(item)) return void (change.put ??= []).push(item);
  const isContinued = isProse(shown) && shown.kind === item.kind && item.text.startsWith(shown.text);
  // New text goes as an addition even when it came at once, so that the page can spread the work.
  const known = isContinued ? shown : isNew ? { ...item, text: "", streaming: true } : item;
  if (!isContinued) (change.put ??= []).push(known);
  const { id, streaming, entryId } = item;
  if (known !== item) (change.append ??= []).push({ id, text: item.text.slice(known.text.length), streaming, entryId });
}
