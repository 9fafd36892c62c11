/** What the rest of the page needs of the composer. */
import type { KeyboardEvent } from "react";
import { Store } from "../store.ts";

const sends = new Store(0);

export const onDidSend = sends.subscribe;

export function announceSend(): void {
  sends.set(sends.get() + 1);
}

export function focusComposer(): void {
  document.querySelector<HTMLElement>("[data-composer] textarea")?.focus();
}

/** Whether a key belongs to an input method. Safari ends a composition before its Enter, which then has the code 229. */
export function isComposing({ nativeEvent }: KeyboardEvent): boolean {
  return nativeEvent.isComposing || nativeEvent.keyCode === 229;
}
