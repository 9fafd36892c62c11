import { isDeepStrictEqual } from "node:util";
import type { Theme } from "../api/index.ts";
import { type Disposable, Emitter } from "../base/emitter.ts";
import { defaultTheme, type ScreenColors, setScreenColors } from "./theme.ts";

// Helpers such as `getMarkdownTheme()` take no chat, so there is one active theme for the whole window.
const changes = new Emitter();
let choices: readonly { theme: Theme }[] = [];
let reported: ScreenColors | undefined;

export const onDidChangeTheme = changes.event;

const current = (): Theme => choices.at(-1)?.theme ?? defaultTheme();

/** Stands for whichever theme is active, since components keep the theme that they were made with. */
export const activeTheme: Theme = new Proxy(defaultTheme(), {
  get(_target, key): unknown {
    const member = (): unknown => Reflect.get(current(), key);
    if (typeof member() !== "function" || key === "constructor") return member();
    return (...args: unknown[]): unknown => Reflect.apply(member() as () => unknown, current(), args);
  },
});

/** Makes a theme the active one, until the result is disposed or a later choice covers it. */
export function useTheme(theme: Theme): Disposable {
  const choice = { theme: theme === activeTheme ? current() : theme };
  choose([...choices, choice]);
  return { dispose: () => choose(choices.filter((other) => other !== choice)) };
}

export function reportScreenColors(colors: ScreenColors): void {
  if (isDeepStrictEqual(colors, reported)) return;
  setScreenColors((reported = colors));
  changes.fire();
}

function choose(next: typeof choices): void {
  const before = current();
  choices = next;
  if (current() !== before) changes.fire();
}
