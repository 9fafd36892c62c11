import { BACKGROUNDS, FOREGROUNDS } from "../../src/terminal/theme-tokens.ts";

/** The text of a whole theme file, with some colours changed. */
export function themeFile(name: string, colors: object = {}, more: object = {}): string {
  return JSON.stringify({ name, colors: { ...FOREGROUNDS, ...BACKGROUNDS, ...colors }, ...more });
}
