/** The files that the agent changed and the user has not yet kept or undone. Commands act on whole files, by `path`. */
import * as v from "valibot";
import type { Request, State } from "./channel.ts";

export interface ChangedFile {
  path: string;
  /** As the user knows it. */
  label: string;
  status: "added" | "modified" | "deleted";
  /** Absent for a binary file. */
  lines?: { added: number; removed: number };
  /** Changes whenever its hunks do. */
  revision: string;
}

/** Of very many files only the first are listed. */
export const CHANGED_FILES: State<{ files: ChangedFile[]; total: number }> = {
  name: "changedFiles",
  initial: { files: [], total: 0 },
};

export interface HunkView {
  id: string;
  /** Where it is in the file now, counted from 1. */
  line: number;
  patch: string;
}

export const GET_HUNKS: Request<{ path: string }, HunkView[]> = {
  name: "getHunks",
  params: v.object({ path: v.string() }),
};

export const SETTLE_HUNK: Request<{ path: string; id: string; action: "keep" | "undo" }> = {
  name: "settleHunk",
  params: v.object({ path: v.string(), id: v.string(), action: v.picklist(["keep", "undo"]) }),
};
