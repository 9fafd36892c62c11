/** How extensions take part in what the user types. */
import * as v from "valibot";
import type { Request, Signal, State } from "./channel.ts";

/** The keys that have a shortcut, as `keyId` writes them. */
export const SHORTCUT_KEYS: State<string[]> = { name: "shortcutKeys", initial: [] };

export const RUN_SHORTCUT: Request<{ key: string }> = { name: "runShortcut", params: v.object({ key: v.string() }) };

const MODIFIERS = ["ctrl", "alt", "shift", "super"];
const SYNONYMS: Record<string, string> = { esc: "escape", return: "enter" };

/** One spelling for each key: `Shift+Ctrl+Return` is `ctrl+shift+enter`. */
export function keyId(key: string): string {
  const parts = key.toLowerCase().split(/\+(?=.)/);
  const name = parts.pop() ?? "";
  const modifiers = parts.toSorted((a, b) => MODIFIERS.indexOf(a) - MODIFIERS.indexOf(b));
  return [...modifiers, SYNONYMS[name] ?? name].join("+");
}

/** Whether an extension listens with `onTerminalInput`. */
export const KEYS_WATCHED: State<boolean> = { name: "keysWatched", initial: false };

/** Offers a key of the composer to the listeners. The answer is what is left of it: "" if it was consumed. */
export const FILTER_KEY: Request<{ data: string }, string> = {
  name: "filterKey",
  params: v.object({ data: v.string() }),
};

/** Inserts text at the composer's caret. */
export const PASTE: Signal<{ text: string }> = { name: "paste" };
