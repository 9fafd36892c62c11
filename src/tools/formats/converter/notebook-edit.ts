import { errorMessage } from "../../../base/errors.ts";
import { applyReplacements, type Replacement } from "../../edit/replacements.ts";
import { withLf } from "../../line-endings.ts";
import { NotebookJson, type WantedCell } from "./notebook-json.ts";
import {
  type Cell,
  countFalseMarkers,
  countStrayMarkers,
  type Notebook,
  parseNotebook,
  parseSources,
  type ShownCell,
  showSource,
  withoutOutputs,
} from "./notebook.ts";
import { Refusal } from "./refusal.ts";

const TYPES = ["code", "markdown", "raw"];

/**
 * `misfit` says why the replacements do not fit the cells. `undefined` leaves them to the JSON: they repair a damaged
 * file, or change what no cell shows, such as the kernel's name.
 */
export type NotebookEdit = { result: string; summary: string } | { misfit: string } | undefined;

/** Makes replacements in the text that `read` shows of the cells, and carries them over to the JSON. */
export function editNotebook(text: string, edits: Replacement[]): NotebookEdit {
  let notebook: Notebook;
  try {
    notebook = parseNotebook(text);
  } catch {
    return undefined;
  }
  const { cells, nbformat_minor } = notebook;
  const before = cells.map(showSource).join("");
  let after: string;
  try {
    after = replaceIn(before, edits);
  } catch (error) {
    if (edits.every((edit) => isForJson(edit, text, before))) return undefined;
    return { misfit: `${errorMessage(error)}\n\nOnly the cells' markers and sources are searched, not their outputs.` };
  }
  if (countStrayMarkers(after) > countStrayMarkers(before))
    throw new Refusal("was not changed: a cell's marker must have a line to itself.");
  if (countFalseMarkers(after) > countFalseMarkers(before))
    throw new Refusal("was not changed: a new cell's marker is `# %% [new: code]`, or that with markdown or raw.");
  const wanted = identify(parseSources(after), cells);
  const odd = wanted.find(({ index = -1, type }) => !TYPES.includes(type) && cells[index]?.cell_type !== type);
  if (odd) throw new Refusal(`was not changed: a cell is code, markdown or raw, and not ${odd.type}.`);
  const hasIds = nbformat_minor >= 5 || cells.some(({ id }) => id !== undefined);
  const result = new NotebookJson(text, hasIds).withCells(wanted);
  if (result === text) throw new Refusal("was not changed: the edit leaves every cell as it is.");
  return { result, summary: summarize(wanted, cells) };
}

/** Only a key with its colon marks JSON. A bare `"name"` is more likely meant for a cell, and other text hit an output. */
function isForJson({ oldText }: Replacement, json: string, sources: string): boolean {
  const quoted = withLf(oldText);
  return /"\s*:/.test(quoted) && withLf(json).includes(quoted) && !withLf(sources).includes(quoted);
}

function replaceIn(sources: string, edits: Replacement[]): string {
  // A notebook without cells has no text to find.
  if (sources === "" && edits.every(({ oldText }) => oldText === ""))
    return edits.map(({ newText }) => newText).join("\n");
  const inSources = edits.map((edit) => {
    const [oldText, newText] = [withoutOutputs(edit.oldText), withoutOutputs(edit.newText)];
    // The line break before an output is now the end of oldText, and the next marker needs it.
    const lostBreak = oldText !== edit.oldText && oldText.endsWith("\n") && /[^\n]$/.test(newText);
    return { ...edit, oldText, newText: lostBreak ? `${newText}\n` : newText };
  });
  return applyReplacements(sources, inSources).result;
}

/**
 * Which cell each one was before, so that its id, metadata and outputs stay with it. Models number the cells that they
 * add and renumber others, so an unchanged source counts for more than a marker.
 */
function identify(shown: ShownCell[], cells: Cell[]): WantedCell[] {
  const free = new Set(cells.keys());
  const found = new Map<ShownCell, number>();
  const pass = (indexOf: (cell: ShownCell, marked: number) => number | undefined): void => {
    for (const cell of shown) {
      const index = cell.index === undefined || found.has(cell) ? undefined : indexOf(cell, cell.index);
      if (index !== undefined && free.delete(index)) found.set(cell, index);
    }
  };
  const isAlike = ({ source }: ShownCell, index: number): boolean =>
    cells[index]?.source.trimEnd() === source.trimEnd();
  pass((cell, marked) => (isAlike(cell, marked) ? marked : undefined));
  const hasOtherMarkers = shown.length !== cells.length || shown.some(({ index }, place) => index !== place);
  if (hasOtherMarkers) pass((cell) => [...free].find((index) => isAlike(cell, index)));
  pass((_, marked) => marked);

  return shown.map((cell) => {
    const index = found.get(cell);
    if (!hasOtherMarkers) return { ...cell, index };
    // Blank lines that are left where a cell came or went are no change to its neighbour.
    const former = index !== undefined && isAlike(cell, index) ? cells[index]?.source : undefined;
    return { ...cell, index, source: former ?? cell.source.trimEnd() };
  });
}

function summarize(wanted: WantedCell[], cells: Cell[]): string {
  const kept = new Set(wanted.map(({ index }) => index));
  const numbers = <T>(list: T[], test: (item: T, place: number) => boolean): number[] =>
    list.flatMap((item, place) => (test(item, place) ? place + 1 : []));
  const isChanged = ({ index = -1, type, source }: WantedCell): boolean =>
    index >= 0 && (cells[index]?.source !== source || cells[index].cell_type !== type);
  const isStale = (cell: WantedCell): boolean =>
    isChanged(cell) && cell.type === "code" && Boolean(cells[cell.index ?? -1]?.outputs.length);
  const sentence = (verb: string, list: number[]): string | false =>
    list.length > 0 && `${verb} cell${list.length > 1 ? "s" : ""} ${list.join(", ")}.`;
  return [
    sentence("Changed", numbers(wanted, isChanged)),
    sentence(
      "Added",
      numbers(wanted, ({ index }) => index === undefined),
    ),
    sentence(
      "Removed the former",
      numbers(cells, (_, place) => !kept.has(place)),
    ),
    wanted.some(({ index }, place) => index !== undefined && index !== place) && "Other cells have new numbers.",
    wanted.some(isStale) && "The outputs are still those of the last run.",
  ]
    .filter(Boolean)
    .join(" ");
}
