/** A Jupyter notebook's cells, and the text that stands for them: each under a line such as `# %% [cell 3: code]`. */
import * as v from "valibot";
import { errorMessage } from "../../../base/errors.ts";
import { Refusal } from "./refusal.ts";

/** Jupyter stores text whole, or as a list of lines. */
export const Multiline = v.pipe(
  v.union([v.string(), v.array(v.string())]),
  v.transform((text) => (typeof text === "string" ? text : text.join(""))),
);

const Cell = v.object({
  cell_type: v.pipe(v.string(), v.regex(/^\w+$/)),
  id: v.optional(v.unknown()),
  source: Multiline,
  outputs: v.nullish(v.array(v.unknown()), []),
});
const Notebook = v.object({ cells: v.array(Cell), nbformat_minor: v.fallback(v.number(), 0) });

export type Cell = v.InferOutput<typeof Cell>;
export type Notebook = v.InferOutput<typeof Notebook>;

export function parseNotebook(text: string): Notebook {
  const json = parseJson(text);
  if (v.is(v.object({ worksheets: v.array(v.unknown()) }), json))
    throw new Refusal("is in notebook format 3. Convert it with `jupyter nbconvert --to notebook`.");
  const parsed = v.safeParse(Notebook, json, { abortEarly: true });
  if (parsed.success) return parsed.output;
  throw damaged(`${v.getDotPath(parsed.issues[0]) ?? "cells"} is missing or of the wrong type`);
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw damaged(/^<{7} /m.test(text) ? "it has the markers of a merge conflict" : errorMessage(error));
  }
}

const damaged = (cause: string): Refusal =>
  new Refusal(`is a damaged notebook: ${cause}. The shell can show its JSON, and edit can repair that.`);

export const OUTPUT_MARKER = "# %% [output]";
const CELL_MARKER = /^# %% \[(?:new(?: cell)?|cell (\d+)): (\w+)\]\s*$/;
const LIKE_A_MARKER = /^(?=\\*# %% \[(?:new|cell |output\]))/gm;
const ESCAPE = /^\\(?=\\*# %% \[(?:new|cell |output\]))/gm;

/** A line of a cell that would pass for a marker gets a backslash. */
export const escapeMarkers = (text: string): string => text.replace(LIKE_A_MARKER, "\\");

export function showSource({ cell_type, source }: Cell, index: number): string {
  return `# %% [cell ${index + 1}: ${cell_type}]\n${escapeMarkers(source)}\n`;
}

/** A cell as the text has it. */
export interface ShownCell {
  /** The place that its marker names, if it names one. */
  index: number | undefined;
  type: string;
  source: string;
}

/** How many markers share their line with other text, as when an edit has lost a line break. */
export const countStrayMarkers = (text: string): number =>
  text.match(/(?<=.)# %% \[(?:new(?: cell)?|cell \d+): \w+\]|# %% \[(?:new(?: cell)?|cell \d+): \w+\](?= *\S)/g)
    ?.length ?? 0;

/** How many lines look like a marker and are none, such as `# %% [markdown]`. They would join the cell above. */
export const countFalseMarkers = (text: string): number =>
  text.split("\n").filter((line) => /^# ?%% ?\[/.test(line) && !CELL_MARKER.test(line)).length;

/** The reverse of `showSource`, for a whole notebook. */
export function parseSources(text: string): ShownCell[] {
  const cells: ShownCell[] = [];
  for (const line of text.split(/(?<=\n)/)) {
    const [, number, type] = CELL_MARKER.exec(line) ?? [];
    const open = cells.at(-1);
    if (type) cells.push({ index: number ? Number(number) - 1 : undefined, type, source: "" });
    else if (open) open.source += line;
    else if (line.trim()) throw new Refusal("was not changed: the edit leaves text above the first cell's marker.");
  }
  return cells.map((cell) => ({ ...cell, source: cell.source.replace(/\n$/, "").replace(ESCAPE, "") }));
}

/** Takes the outputs out of text that was copied from `read`. */
export function withoutOutputs(text: string): string {
  let isOutput = false;
  const lines = text.split(/(?<=\n)/).filter((line) => {
    isOutput = line.trimEnd() === OUTPUT_MARKER || (isOutput && !CELL_MARKER.test(line));
    return !isOutput;
  });
  return lines.join("");
}
