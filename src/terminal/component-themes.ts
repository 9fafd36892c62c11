import type { EditorTheme, MarkdownTheme, SelectListTheme, SettingsListTheme } from "@earendil-works/pi-tui";
import type { ThemeColor } from "../api/index.ts";
import { activeTheme as theme } from "./active-theme.ts";
import { highlightCode } from "./highlight.ts";

/** Paints in a role's colour, as the active theme has it at the time of painting. */
export const ink =
  (color: ThemeColor) =>
  (text: string): string =>
    theme.fg(color, text);

export function getMarkdownTheme(): MarkdownTheme {
  return {
    heading: ink("mdHeading"),
    link: ink("mdLink"),
    linkUrl: ink("mdLinkUrl"),
    code: ink("mdCode"),
    codeBlock: ink("mdCodeBlock"),
    codeBlockBorder: ink("mdCodeBlockBorder"),
    quote: ink("mdQuote"),
    quoteBorder: ink("mdQuoteBorder"),
    hr: ink("mdHr"),
    listBullet: ink("mdListBullet"),
    bold: (text) => theme.bold(text),
    italic: (text) => theme.italic(text),
    underline: (text) => theme.underline(text),
    strikethrough: (text) => theme.strikethrough(text),
    highlightCode,
  };
}

export function getSelectListTheme(): SelectListTheme {
  const [accent, muted] = [ink("accent"), ink("muted")];
  return { selectedPrefix: accent, selectedText: accent, description: muted, scrollInfo: muted, noMatch: muted };
}

export function getEditorTheme(): EditorTheme {
  return { borderColor: ink("borderMuted"), selectList: getSelectListTheme() };
}

export function getSettingsListTheme(): SettingsListTheme {
  return {
    label: (text, selected) => (selected ? theme.fg("accent", text) : text),
    value: (text, selected) => theme.fg(selected ? "accent" : "muted", text),
    description: ink("dim"),
    cursor: theme.fg("accent", "→ "),
    hint: ink("dim"),
  };
}
