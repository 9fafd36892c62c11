/** What the file tools know of notebooks without loading the converter. */
import type { TextFile } from "../environment.ts";

export const isNotebook = (path: string): boolean => /\.ipynb$/i.test(path);

export function unsavedNotebook(path: string): Error {
  return new Error(
    `${path} has unsaved changes in the notebook editor, so it was not changed. Ask the user to save it.`,
  );
}

/** Throws for a change that would lose unsaved cells, or leave a file that Jupyter cannot open. */
export function guardNotebook(path: string, before: TextFile | undefined, after: string): void {
  if (before?.lacksUnsaved) throw unsavedNotebook(path);
  // A damaged one may be repaired in steps.
  if (!isNotebook(path) || hasCells(after) || (before?.text ? !hasCells(before.text) : after === "")) return;
  throw new Error(
    `${path} was not changed, as it would not be valid JSON with a list of cells, which a notebook is. To change its cells, use edit with the text that read shows.`,
  );
}

function hasCells(text: string): boolean {
  try {
    const { cells } = JSON.parse(text.replace(/^\uFEFF/, "")) as { cells: object[] };
    return cells.every((cell) => "cell_type" in cell && "source" in cell);
  } catch {
    return false;
  }
}
