import type { ThemeBg, ThemeColor } from "../api/index.ts";

/** A palette index, a colour in one of pi's notations, or "" for the surrounding text's own colour. */
export type ColorValue = string | number;

// The page fills the palette from the VS Code theme, so text in these colours follows it without being drawn again.
// 17 to 21 are dark blues in a terminal. Here they are the editor's surfaces: see webview/surfaces/palette.ts.
const [RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN, MUTED, ACCENT] = [1, 2, 3, 4, 5, 6, 8, 12];
const [PANEL, SELECTION, SUCCESS_PANEL, ERROR_PANEL, RULE] = [17, 18, 19, 20, 21];

export const FOREGROUNDS: Record<ThemeColor, ColorValue> = {
  accent: ACCENT,
  border: BLUE,
  borderAccent: ACCENT,
  borderMuted: RULE,
  success: GREEN,
  error: RED,
  warning: YELLOW,
  muted: MUTED,
  dim: MUTED,
  text: "",
  thinkingText: MUTED,
  scrollbarTrack: RULE,
  scrollbarThumb: MUTED,
  searchMatchText: "",
  userMessageText: "",
  customMessageText: "",
  customMessageLabel: MAGENTA,
  toolTitle: "",
  toolOutput: MUTED,
  mdHeading: ACCENT,
  mdLink: ACCENT,
  mdLinkUrl: MUTED,
  mdCode: CYAN,
  mdCodeBlock: "",
  mdCodeBlockBorder: MUTED,
  mdQuote: MUTED,
  mdQuoteBorder: RULE,
  mdHr: RULE,
  mdListBullet: ACCENT,
  toolDiffAdded: GREEN,
  toolDiffRemoved: RED,
  toolDiffContext: MUTED,
  syntaxComment: MUTED,
  syntaxKeyword: MAGENTA,
  syntaxFunction: ACCENT,
  syntaxVariable: CYAN,
  syntaxString: GREEN,
  syntaxNumber: YELLOW,
  syntaxType: CYAN,
  syntaxOperator: "",
  syntaxPunctuation: "",
  thinkingOff: RULE,
  thinkingMinimal: MUTED,
  thinkingLow: BLUE,
  thinkingMedium: CYAN,
  thinkingHigh: MAGENTA,
  thinkingXhigh: YELLOW,
  thinkingMax: RED,
  bashMode: GREEN,
};

export const BACKGROUNDS: Record<ThemeBg, ColorValue> = {
  selectedBg: SELECTION,
  searchMatchBg: SELECTION,
  userMessageBg: PANEL,
  customMessageBg: PANEL,
  toolPendingBg: PANEL,
  toolSuccessBg: SUCCESS_PANEL,
  toolErrorBg: ERROR_PANEL,
};

/** The tokens that a theme may leave out, and whose colour they then take. */
export const FALLBACKS: Readonly<Record<string, string>> = {
  scrollbarTrack: "muted",
  scrollbarThumb: "text",
  searchMatchBg: "selectedBg",
  searchMatchText: "text",
  thinkingMax: "thinkingXhigh",
};
