import type { ImageContent, TextContent } from "@earendil-works/pi-ai";
import { Text } from "@earendil-works/pi-tui";
import type { VisualTruncateResult } from "../api/index.ts";
import { activeTheme } from "./active-theme.ts";
import { keyHint } from "./keybindings.ts";

/** Colours the `diff` of an edit's details, whose lines start with `+`, `-` or a space. */
export function renderDiff(diff: string): string {
  const lines = diff.replaceAll("\t", "   ").split("\n");
  const colorOf = (line: string) =>
    line.startsWith("+") ? "toolDiffAdded" : line.startsWith("-") ? "toolDiffRemoved" : "toolDiffContext";
  return lines.map((line) => activeTheme.fg(colorOf(line), line)).join("\n");
}

/** Wraps text and keeps at most `limit` of the resulting lines. */
export function truncateToVisualLines(
  text: string,
  limit: number,
  width: number,
  paddingX = 0,
  keep: "start" | "end" = "end",
): VisualTruncateResult {
  const lines = new Text(text, paddingX, 0).render(width);
  const skippedCount = Math.max(0, lines.length - limit);
  return { visualLines: keep === "start" ? lines.slice(0, limit) : lines.slice(skippedCount), skippedCount };
}

const PREVIEW_LINES = 10;

/** All of the lines when expanded. Otherwise a few, and how to see the rest. */
export function preview(lines: readonly string[], expanded: boolean, keep: "start" | "end" = "start"): string {
  const hidden = lines.length - PREVIEW_LINES;
  if (expanded || hidden <= 0) return lines.join("\n");
  const hint = `${activeTheme.fg("muted", `… ${hidden} more,`)} ${keyHint("app.tools.expand", "shows all")}`;
  return (keep === "start" ? [...lines.slice(0, PREVIEW_LINES), hint] : [hint, ...lines.slice(hidden)]).join("\n");
}

export function textOf(content: string | readonly (TextContent | ImageContent)[]): string {
  if (typeof content === "string") return content;
  return content.map((part) => (part.type === "text" ? part.text : `[${part.mimeType}]`)).join("\n");
}
