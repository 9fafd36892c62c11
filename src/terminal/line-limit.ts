/** Room for a wide line that changes colour at every cell. */
const MAX_LINE_LENGTH = 20_000;

/** The most lines that each kind of place shows. */
export const MAX_LINES = { area: 200, screen: 500, row: 3000 } as const;

/** Cuts what an extension drew down to `limit` lines, and tells `onExcess` when it had to. */
export function limitLines(drawn: readonly string[], limit: number, onExcess: (error: Error) => void): string[] {
  if (!Array.isArray(drawn)) throw new TypeError("Expected an array of lines.");
  const head: unknown[] = drawn.slice(0, limit);
  const lines = head.flatMap((line) => String(line).slice(0, MAX_LINE_LENGTH).split("\n"));
  const total = lines.length + drawn.length - head.length;
  if (total <= limit) return lines;
  onExcess(new Error(`It drew ${total.toLocaleString("en")} lines, and only the first ${limit} are shown.`));
  return [...lines.slice(0, limit), `\x1b[2m… ${(total - limit).toLocaleString("en")} more lines\x1b[22m`];
}
