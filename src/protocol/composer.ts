import * as v from "valibot";
import type { Request, State } from "./channel.ts";

/** Sends the text with the draft's images and the chips. `delivery` matters only during a run. */
export const SEND: Request<{ text: string; delivery: "steer" | "followUp" }> = {
  name: "send",
  params: v.object({ text: v.string(), delivery: v.picklist(["steer", "followUp"]) }),
};

export interface Completion {
  label: string;
  description?: string;
  /** A codicon's name. */
  icon?: string;
  /** Replaces the text from `start` to `end`, and leaves the caret at `cursor`. */
  edit: { start: number; end: number; text: string; cursor: number };
}

export interface Completions {
  items: Completion[];
  /** What has been typed of them. While that is nothing, Enter sends instead of choosing one. */
  prefix: string;
}

export const COMPLETE: Request<{ text: string; cursor: number }, Completions> = {
  name: "complete",
  params: v.object({ text: v.string(), cursor: v.pipe(v.number(), v.integer(), v.minValue(0)) }),
};

/** Earlier prompts, the newest first. */
export const RECALL: Request<null, string[]> = { name: "recall", params: v.null() };

/** Something that goes with the next message. */
export interface Chip {
  id: string;
  label: string;
  /** Says exactly what is sent. */
  description: string;
  icon: string;
}

export const CHIPS: State<Chip[]> = { name: "chips", initial: [] };

export const REMOVE_CHIP: Request<{ id: string }> = { name: "removeChip", params: v.object({ id: v.string() }) };

/** The active file or its selection, which follows the editor. */
export const EDITOR_CHIP: State<(Omit<Chip, "id"> & { enabled: boolean }) | null> = {
  name: "editorChip",
  initial: null,
};

export const ENABLE_EDITOR_CHIP: Request<{ enabled: boolean }> = {
  name: "enableEditorChip",
  params: v.object({ enabled: v.boolean() }),
};

/** Files dropped on the composer, as URIs. */
export const ATTACH_FILES: Request<{ uris: string[] }> = {
  name: "attachFiles",
  params: v.object({ uris: v.array(v.string()) }),
};
