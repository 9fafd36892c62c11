import type { ThinkingLevel } from "@earendil-works/pi-agent-core";
// The colour arithmetic alone: all of pi-tui takes a tenth of a second to load.
import {
  backgroundAnsi,
  type Color,
  colorToOklch,
  foregroundAnsi,
  parseColor,
  styleTextWithAnsi,
  type TerminalColorMode,
} from "@earendil-works/pi-tui/dist/colors.js";
import type * as Api from "../api/index.ts";
import { BACKGROUNDS, type ColorValue, FALLBACKS, FOREGROUNDS } from "./theme-tokens.ts";

type ThemeOptions = NonNullable<ConstructorParameters<typeof Api.Theme>[3]>;
type Values = Readonly<Record<string, ColorValue | undefined>>;

/** What the palette's entries look like on screen, as `#rrggbb`. */
export interface ScreenColors {
  foreground: string;
  background: string;
  palette: string[];
}

/** A window has one colour theme, so all of its chats share this. It is a guess until a page has reported. */
let screen: ScreenColors = { foreground: "#cccccc", background: "#181818", palette: [] };

export function setScreenColors(colors: ScreenColors): void {
  screen = colors;
}

export function screenAppearance(): Api.ThemeAppearance {
  return colorToOklch(parseColor(screen.background)).l < 0.6 ? "dark" : "light";
}

const THINKING_COLORS: Record<ThinkingLevel, Api.ThemeColor> = {
  off: "thinkingOff",
  minimal: "thinkingMinimal",
  low: "thinkingLow",
  medium: "thinkingMedium",
  high: "thinkingHigh",
  xhigh: "thinkingXhigh",
  max: "thinkingMax",
};

/** Turns the names of roles into escape codes. */
export class Theme implements Api.Public<Api.Theme> {
  readonly name?: string;
  readonly sourcePath?: string;
  sourceInfo?: Api.SourceInfo;

  readonly #foregrounds: Map<string, Ink>;
  readonly #backgrounds: Map<string, Ink>;
  readonly #mode: TerminalColorMode;
  readonly #options: ThemeOptions;

  constructor(foregrounds: Values, backgrounds: Values, mode: TerminalColorMode, options: ThemeOptions = {}) {
    this.name = options.name;
    this.sourcePath = options.sourcePath;
    this.sourceInfo = options.sourceInfo;
    this.#mode = mode;
    this.#options = options;
    this.#foregrounds = inks(FOREGROUNDS, foregrounds, (color) => (color ? foregroundAnsi(color, mode) : "\x1b[39m"));
    this.#backgrounds = inks(BACKGROUNDS, backgrounds, (color) => (color ? backgroundAnsi(color, mode) : "\x1b[49m"));
  }

  get appearance(): Api.ThemeAppearance {
    return this.#options.appearance ?? screenAppearance();
  }

  get colors(): Readonly<Record<Api.ThemeToken, Color>> {
    const entries = [
      ...[...this.#foregrounds].map(([token, { color }]) => [token, onScreen(color, screen.foreground)]),
      ...[...this.#backgrounds].map(([token, { color }]) => [token, onScreen(color, screen.background)]),
    ];
    return Object.fromEntries(entries) as Record<Api.ThemeToken, Color>;
  }

  style(text: string, { fg, bg, ...attributes }: Api.ThemeStyle): string {
    const foreground = typeof fg === "string" ? ansiOf(this.#foregrounds, fg) : fg && foregroundAnsi(fg, this.#mode);
    const background = typeof bg === "string" ? ansiOf(this.#backgrounds, bg) : bg && backgroundAnsi(bg, this.#mode);
    const dim = attributes.dim ?? (typeof fg === "string" && this.#isFaint(fg));
    return styleTextWithAnsi(text, foreground, background, { ...attributes, dim });
  }

  fg(color: Api.ThemeColor, text: string): string {
    return `${this.getFgAnsi(color)}${text}${this.#isFaint(color) ? "\x1b[22;39m" : "\x1b[39m"}`;
  }

  bg(color: Api.ThemeBg, text: string): string {
    return `${this.getBgAnsi(color)}${text}\x1b[49m`;
  }

  bold(text: string): string {
    return `\x1b[1m${text}\x1b[22m`;
  }

  italic(text: string): string {
    return `\x1b[3m${text}\x1b[23m`;
  }

  underline(text: string): string {
    return `\x1b[4m${text}\x1b[24m`;
  }

  inverse(text: string): string {
    return `\x1b[7m${text}\x1b[27m`;
  }

  strikethrough(text: string): string {
    return `\x1b[9m${text}\x1b[29m`;
  }

  getFgAnsi(color: Api.ThemeColor): string {
    return ansiOf(this.#foregrounds, color) + (this.#isFaint(color) ? "\x1b[2m" : "");
  }

  getBgAnsi(color: Api.ThemeBg): string {
    return ansiOf(this.#backgrounds, color);
  }

  getColorMode(): TerminalColorMode {
    return this.#mode;
  }

  getThinkingBorderColor(level: ThinkingLevel): (text: string) => string {
    return (text) => this.fg(THINKING_COLORS[level], text);
  }

  getBashModeBorderColor(): (text: string) => string {
    return (text) => this.fg("bashMode", text);
  }

  #isFaint(color: Api.ThemeColor): boolean {
    return this.#options.dim?.includes(color) ?? false;
  }
}

interface Ink {
  /** Absent for the screen's default colour. */
  color: Color | undefined;
  ansi: string;
}

function inks(tokens: Values, values: Values, toAnsi: (color: Color | undefined) => string): Map<string, Ink> {
  return new Map(
    Object.keys(tokens).map((token) => {
      const value = values[token] ?? values[FALLBACKS[token] ?? token] ?? "";
      const color = value === "" ? undefined : parseColor(value);
      return [token, { color, ansi: toAnsi(color) }];
    }),
  );
}

function ansiOf(slot: Map<string, Ink>, token: string): string {
  const ink = slot.get(token);
  if (!ink) throw new Error(`The theme has no colour named "${token}" for this use.`);
  return ink.ansi;
}

function onScreen(color: Color | undefined, fallback: string): Color {
  const shown = color?.kind === "indexed" ? screen.palette[color.index] : undefined;
  return shown ? parseColor(shown) : (color ?? parseColor(fallback));
}

/** pi's class has private members, so only a cast makes ours one of them. */
export const asApiTheme = (theme: Theme): Api.Theme => theme as unknown as Api.Theme;

let systemTheme: Api.Theme | undefined;

/** The theme whose colours are those of the screen: in the editor, the VS Code theme's. */
export function defaultTheme(): Api.Theme {
  return (systemTheme ??= asApiTheme(new Theme(FOREGROUNDS, BACKGROUNDS, "truecolor", { name: "system" })));
}
