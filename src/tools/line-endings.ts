import { countLineBreaks } from "./truncate.ts";

export const withLf = (text: string): string => text.replaceAll("\r\n", "\n");

/** The ending that most lines have. `undefined` if there is no line break. */
export function prevailingEnding(text: string): "LF" | "CRLF" | "CR" | undefined {
  const breaks = countLineBreaks(text);
  if (breaks === 0) return text.includes("\r") ? "CR" : undefined;
  return text.length - withLf(text).length > breaks / 2 ? "CRLF" : "LF";
}

/**
 * The text to save in place of `before`, and what the model should be told of its line endings. Models write LF
 * whatever a file has, so that means a change only if nothing else differs. CRLF is always meant.
 */
export function settleLineEndings(before: string, content: string): { text: string; note?: string } {
  const [had, given] = [prevailingEnding(before), prevailingEnding(content)];
  if (!had || !given) return { text: content };
  if (had === "CRLF" && withLf(before) !== withLf(content)) {
    const text = content.replace(/\r?\n/g, "\r\n");
    return { text, note: text === content ? undefined : "The file keeps its CRLF line endings." };
  }
  return { text: content, note: had === given ? undefined : `Its line endings changed from ${had} to ${given}.` };
}
