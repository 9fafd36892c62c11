/** Reads the colours and links of one line of terminal text. */

/** The palette entries that surfaces.css takes from the VS Code theme. The rest are the same in every terminal. */
export const THEMED_COLORS = 22;

export interface Style {
  /** CSS colours. */
  foreground?: string;
  background?: string;
  bold?: boolean;
  dim?: boolean;
  italic?: boolean;
  underline?: boolean;
  inverse?: boolean;
  strikethrough?: boolean;
}

export interface Run extends Style {
  text: string;
  link?: string;
}

const ATTRIBUTES: Record<number, Style> = {
  1: { bold: true },
  2: { dim: true },
  3: { italic: true },
  4: { underline: true },
  7: { inverse: true },
  9: { strikethrough: true },
  22: { bold: undefined, dim: undefined },
  23: { italic: undefined },
  24: { underline: undefined },
  27: { inverse: undefined },
  29: { strikethrough: undefined },
  39: { foreground: undefined },
  49: { background: undefined },
};

// oxlint-disable-next-line no-control-regex -- escape codes are what is being read
const TOKEN = /\x1b\[([\d;:]*)m|\x1b\]8;[^;]*;([^\x07\x1b]*)(?:\x07|\x1b\\)|([^\x1b]+)/g;

export function parseLine(line: string): Run[] {
  const runs: Run[] = [];
  let style: Style = {};
  let link: string | undefined;
  for (const [, codes, target, text] of line.matchAll(TOKEN)) {
    if (codes !== undefined) style = restyle(style, codes);
    else if (target !== undefined) link = isWebLink(target) ? target : undefined;
    else if (text !== undefined) runs.push({ ...style, link, text });
  }
  return runs;
}

/** Other schemes, such as `command:`, would let text run things. */
export const isWebLink = (target: string): boolean => /^https?:\/\//i.test(target);

function restyle(before: Style, parameters: string): Style {
  const codes = parameters.replace("2::", "2:").split(/[;:]/).map(Number);
  let style = before;
  for (let code = codes.shift(); code !== undefined; code = codes.shift()) {
    style = code === 0 ? {} : { ...style, ...(ATTRIBUTES[code] ?? colorChange(code, codes)) };
  }
  return style;
}

/** Takes the parameters that belong to `code` off the front of `rest`. */
function colorChange(code: number, rest: number[]): Style {
  const [row, entry] = [Math.floor(code / 10), code % 10];
  let color: string;
  if (entry !== 8 || row < 3 || row > 5) color = indexed(row < 9 ? entry : entry + 8);
  else color = rest.shift() === 5 ? indexed(rest.shift() ?? 0) : `rgb(${rest.splice(0, 3).join(" ")})`;
  if (row === 3 || row === 9) return { foreground: color };
  return row === 4 || row === 10 ? { background: color } : {};
}

function indexed(index: number): string {
  if (index < THEMED_COLORS) return `var(--ansi-${index})`;
  const cube = [36, 6, 1].map((step) => Math.floor((index - 16) / step) % 6).map((level) => level && 55 + level * 40);
  return `rgb(${cube.map((channel) => (index < 232 ? channel : 8 + (index - 232) * 10)).join(" ")})`;
}
