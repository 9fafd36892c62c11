/** The items that the page holds, kept in step with the host's changes. */
import {
  MOVE_WINDOW,
  REVEAL_ITEM,
  WINDOW_CHANGED,
  type WindowChange,
  type WindowMove,
} from "../../protocol/transcript.ts";
import { onSignal, request } from "../page/host.ts";
import { Store } from "../page/store.ts";
import { apply, CHARACTERS_PER_FRAME, EMPTY, inSteps } from "./changes.ts";

export const itemWindow = new Store(EMPTY);

/** Changes, and callbacks that wait for those before them. */
let backlog: (WindowChange | (() => void))[] = [];
let stopFollowing: (() => void) | undefined;

/** Resets the window. */
export function followTranscript(): void {
  backlog = [];
  itemWindow.set(EMPTY);
  stopFollowing?.();
  stopFollowing = onSignal(WINDOW_CHANGED, (change) => inSteps(change).forEach(enqueue));
}

/** Hears of an item to go to, once the changes before it are shown. Returns the way to stop listening. */
export function onReveal(listener: (id: string) => void): () => void {
  return onSignal(REVEAL_ITEM, ({ id }) => enqueue(() => void requestAnimationFrame(() => listener(id))));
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
