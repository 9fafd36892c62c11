import type { Item, WindowChange } from "../../protocol/transcript.ts";

export interface ItemWindow {
  items: Item[];
  hasEarlier: boolean;
  hasLater: boolean;
  /** Counts the conversations and branches shown. It is 0 until the first arrives. */
  generation: number;
}

export const EMPTY: ItemWindow = { items: [], hasEarlier: false, hasLater: false, generation: 0 };
/** Text that arrives in a burst is read over several frames, so that typing is never held up. */
export const CHARACTERS_PER_FRAME = 16_000;

/** The same change as a series, none of which adds more text than a frame can take. */
export function inSteps({ append = [], ...rest }: WindowChange): WindowChange[] {
  const steps: WindowChange[] = [rest];
  for (const { text, ...fields } of append) {
    for (let start = 0; start < text.length; start += CHARACTERS_PER_FRAME)
      steps.push({
        append: [{ id: fields.id, text: text.slice(start, start + CHARACTERS_PER_FRAME), streaming: true }],
      });
    if (!fields.streaming) steps.push({ append: [{ ...fields, text: "" }] });
  }
  return steps;
}

export function apply(shown: ItemWindow, { window, put = [], append = [], reset }: WindowChange): ItemWindow {
  const byId = new Map([...shown.items, ...put].map((item) => [item.id, item]));
  for (const { id, text, ...fields } of append) {
    const item = byId.get(id);
    if (item && "streaming" in item) byId.set(id, { ...item, ...fields, text: item.text + text });
  }
  const { hasEarlier, hasLater } = window ?? shown;
  const items = (window?.ids ?? shown.items.map(({ id }) => id)).flatMap((id) => byId.get(id) ?? []);
  return { items, hasEarlier, hasLater, generation: shown.generation + (reset ? 1 : 0) };
}
