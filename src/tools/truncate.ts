import type { TruncationOptions, TruncationResult } from "../api/index.ts";

export const DEFAULT_MAX_LINES = 2000;
export const DEFAULT_MAX_BYTES = 50 * 1024;
export const GREP_MAX_LINE_LENGTH = 500;

export function formatSize(bytes: number): string {
  if (bytes < 1024) return `${bytes}B`;
  return bytes < 1024 ** 2 ? `${(bytes / 1024).toFixed(1)}KB` : `${(bytes / 1024 ** 2).toFixed(1)}MB`;
}

/** Keeps the first whole lines that fit, which is none if the first is too long. */
export function truncateHead(content: string, options: TruncationOptions = {}): TruncationResult {
  const whole = measure(content, options);
  if (fits(whole)) return whole;
  const lines = content.split("\n", Math.min(whole.maxLines, whole.totalLines));
  const kept = takeWhileFitting(lines, whole.maxBytes);
  return { ...cut(whole, kept), firstLineExceedsLimit: kept.length === 0 && lines.length > 0 };
}

/** Keeps the last whole lines that fit, or the end of the last line if that is too long. */
export function truncateTail(content: string, options: TruncationOptions = {}): TruncationResult {
  const whole = measure(content, options);
  if (fits(whole)) return whole;
  // No character is smaller than a byte, so nothing further back can fit.
  const end = content.slice(-whole.maxBytes - 2).replace(/\n$/, "");
  const lines = end.split("\n").reverse().slice(0, whole.maxLines);
  const kept = takeWhileFitting(lines, whole.maxBytes);
  const tooLong = kept.every((line) => line === "") ? lines[kept.length] : undefined;
  const part = tooLong === undefined ? "" : lastBytes(tooLong, whole.maxBytes - kept.length);
  if (part === "") return cut(whole, kept.reverse());
  return { ...cut(whole, [part, ...kept]), truncatedBy: "bytes", lastLinePartial: true };
}

export function truncateLine(line: string, maxChars = GREP_MAX_LINE_LENGTH): { text: string; wasTruncated: boolean } {
  if (line.length <= maxChars) return { text: line, wasTruncated: false };
  return { text: `${line.slice(0, maxChars).replace(/[\uD800-\uDBFF]$/, "")}... [truncated]`, wasTruncated: true };
}

/** The longest beginning that takes at most `count` bytes and splits no character. */
export function firstBytes(text: string, count: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(count)).read);
}

/** The longest end that takes at most `count` bytes and splits no character. */
export function lastBytes(text: string, count: number): string {
  const bytes = Buffer.from(text.slice(-count - 1));
  let start = Math.max(0, bytes.length - count);
  while (((bytes[start] ?? 0) & 0xc0) === 0x80) start++;
  return bytes.toString("utf8", start);
}

export function countLineBreaks(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** A final line break ends a line and does not begin another. */
export function countLines(text: string): number {
  return countLineBreaks(text) + (text === "" || text.endsWith("\n") ? 0 : 1);
}

function measure(content: string, options: TruncationOptions): TruncationResult {
  const totalLines = countLines(content);
  const totalBytes = Buffer.byteLength(content);
  return {
    content,
    truncated: false,
    truncatedBy: null,
    totalLines,
    totalBytes,
    outputLines: totalLines,
    outputBytes: totalBytes,
    lastLinePartial: false,
    firstLineExceedsLimit: false,
    maxLines: options.maxLines ?? DEFAULT_MAX_LINES,
    maxBytes: options.maxBytes ?? DEFAULT_MAX_BYTES,
  };
}

function fits({ totalLines, totalBytes, maxLines, maxBytes }: TruncationResult): boolean {
  return totalLines <= maxLines && totalBytes <= maxBytes;
}

function takeWhileFitting(lines: string[], maxBytes: number): string[] {
  let bytes = -1;
  const end = lines.findIndex((line) => (bytes += Buffer.byteLength(line) + 1) > maxBytes);
  return end < 0 ? lines : lines.slice(0, end);
}

function cut(whole: TruncationResult, lines: string[]): TruncationResult {
  const content = lines.join("\n");
  const truncatedBy = lines.length >= whole.maxLines ? "lines" : "bytes";
  return {
    ...whole,
    content,
    truncated: true,
    truncatedBy,
    outputLines: lines.length,
    outputBytes: Buffer.byteLength(content),
  };
}
