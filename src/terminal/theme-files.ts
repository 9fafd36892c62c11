import * as v from "valibot";
import type * as Api from "../api/index.ts";
import { errorMessage, FileError, type Problem } from "../base/errors.ts";
import { readJsonFile } from "../base/json-file.ts";
import { BACKGROUNDS, type ColorValue, FALLBACKS, FOREGROUNDS } from "./theme-tokens.ts";
import { asApiTheme, defaultTheme, screenAppearance, Theme } from "./theme.ts";

const COLORS = v.record(v.string(), v.union([v.string(), v.number()]));
const THEME_FILE = v.object({
  name: v.pipe(v.string(), v.regex(/^[^/]+$/, "must not be empty or hold a slash"), v.notValue("system")),
  appearance: v.optional(v.picklist(["dark", "light"])),
  vars: v.optional(COLORS, {}),
  colors: COLORS,
});

/** pi's own themes. Here they all take the editor's colours, as a dark palette would not be legible on a light page. */
const BUILT_IN = ["system", "dark", "light"];

/** The themes that a session can choose from. */
export class ThemeCatalog {
  readonly problems: Problem[] = [];
  readonly #themes = new Map<string, Api.Theme>();

  constructor(paths: readonly string[]) {
    for (const path of paths) {
      try {
        this.#add(path);
      } catch (error) {
        const problem = error instanceof FileError ? error.problem : { path, message: errorMessage(error) };
        this.problems.push({ ...problem, severity: "warning" });
      }
    }
  }

  list(): { name: string; path: string | undefined }[] {
    const names = new Set([...BUILT_IN, ...this.#themes.keys()]);
    return [...names].map((name) => ({ name, path: this.#themes.get(name)?.sourcePath }));
  }

  /** Takes a name, or the `theme` setting's pair of names: `light-one/dark-one`. */
  get(choice: string): Api.Theme | undefined {
    const [light = "", dark = light] = choice.split("/").map((name) => name.trim());
    const name = screenAppearance() === "light" ? light : dark;
    return this.#themes.get(name) ?? (BUILT_IN.includes(name) ? defaultTheme() : undefined);
  }

  #add(path: string): void {
    const parsed = v.safeParse(THEME_FILE, readJsonFile(path));
    if (!parsed.success) {
      const [issue] = parsed.issues;
      throw new Error(`not a theme: "${v.getDotPath(issue) ?? ""}": ${issue.message}`);
    }
    const { name, appearance, vars, colors } = parsed.output;
    const taken = this.#themes.get(name)?.sourcePath;
    if (taken) throw new Error(`the theme "${name}" is already defined by ${taken}`);
    const missing = Object.keys({ ...FOREGROUNDS, ...BACKGROUNDS }).filter(
      (key) => !(key in colors || key in FALLBACKS),
    );
    if (missing.length > 0) throw new Error(`the theme lacks these colours: ${missing.join(", ")}`);
    const values = Object.fromEntries(Object.entries(colors).map(([token, value]) => [token, resolve(value, vars)]));
    this.#themes.set(name, asApiTheme(new Theme(values, values, "truecolor", { name, appearance, sourcePath: path })));
  }
}

function resolve(value: ColorValue, vars: Record<string, ColorValue>, seen: readonly string[] = []): ColorValue {
  if (typeof value === "number" || /^(?:$|#|ok(?:lch|hsl)\()/i.test(value)) return value;
  if (seen.includes(value)) throw new Error(`the variable "${value}" refers to itself`);
  const next = Object.hasOwn(vars, value) ? vars[value] : undefined;
  if (next === undefined) throw new Error(`"${value}" is neither a colour nor one of "vars"`);
  return resolve(next, vars, [...seen, value]);
}
