/** The items that the page holds, kept in step with the host's changes. */
import {
  type Item,
  MOVE_WINDOW,
  WINDOW_CHANGED,
  type WindowChange,
  type WindowMove,
} from "../../protocol/transcript.ts";
import { onSignal, request } from "../host.ts";
import { Store } from "../store.ts";

export interface ItemWindow {
  items: Item[];
  hasEarlier: boolean;
  hasLater: boolean;
  /** Counts the conversations and branches shown. It is 0 until the first arrives. */
  generation: number;
}

const EMPTY: ItemWindow = { items: [], hasEarlier: false, hasLater: false, generation: 0 };
/** Text that arrives in a burst is laid out over several frames, so that typing is never held up. */
const CHARACTERS_PER_FRAME = 2000;

export const itemWindow = new Store(EMPTY);

/** Changes, and callbacks that wait for those before them. */
let backlog: (WindowChange | (() => void))[] = [];
let stopFollowing: (() => void) | undefined;

/** Starts afresh. */
export function followTranscript(): void {
  backlog = [];
  itemWindow.set(EMPTY);
  stopFollowing?.();
  stopFollowing = onSignal(WINDOW_CHANGED, (change) => inSteps(change).forEach(enqueue));
}

/** Resolves once the page shows the result. */
export async function moveWindow(move: WindowMove): Promise<void> {
  await request(MOVE_WINDOW, move);
  await new Promise<void>(enqueue);
}

function enqueue(step: (typeof backlog)[number]): void {
  if (backlog.push(step) === 1) requestAnimationFrame(drain);
}

function drain(): void {
  let [shown, budget, count] = [itemWindow.get(), CHARACTERS_PER_FRAME, 0];
  const waiting: (() => void)[] = [];
  for (const step of backlog) {
    if (typeof step === "function") waiting.push(step);
    else {
      budget -= step.append?.[0]?.text.length ?? 0;
      if (budget < 0) break;
      shown = apply(shown, step);
    }
    count++;
  }
  backlog = backlog.slice(count);
  itemWindow.set(shown);
  for (const resume of waiting) resume();
  if (backlog.length > 0) requestAnimationFrame(drain);
}

function inSteps({ append = [], ...rest }: WindowChange): WindowChange[] {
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

function apply(shown: ItemWindow, { window, put = [], append = [], reset }: WindowChange): ItemWindow {
  const byId = new Map([...shown.items, ...put].map((item) => [item.id, item]));
  for (const { id, text, ...fields } of append) {
    const item = byId.get(id);
    if (item && "streaming" in item) byId.set(id, { ...item, ...fields, text: item.text + text });
  }
  const { hasEarlier, hasLater } = window ?? shown;
  const items = (window?.ids ?? shown.items.map(({ id }) => id)).flatMap((id) => byId.get(id) ?? []);
  return { items, hasEarlier, hasLater, generation: shown.generation + (reset ? 1 : 0) };
}
