import * as v from "valibot";
import type { Request, Signal, State } from "./channel.ts";

/** Sends the text with the draft's chips. `delivery` matters only during a run. */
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

/** Suggestions have come in that the last answer could not wait for. */
export const MORE_COMPLETIONS: Signal<undefined> = { name: "moreCompletions" };

/** Earlier prompts, the newest first. */
export const RECALL: Request<null, string[]> = { name: "recall", params: v.null() };

/** The active file or its selection, which goes with the next message unless it is turned off. */
export interface EditorChip {
  label: string;
  /** Says exactly what is sent. */
  description: string;
  icon: string;
  enabled: boolean;
}

export const EDITOR_CHIP: State<EditorChip | null> = { name: "editorChip", initial: null };

export const ENABLE_EDITOR_CHIP: Request<{ enabled: boolean }> = {
  name: "enableEditorChip",
  params: v.object({ enabled: v.boolean() }),
};

/** Something that was added to the draft, or that its text mentions. */
export interface AttachmentChip {
  id: string;
  label: string;
  /** Says what is sent, or why nothing is. */
  description: string;
  icon: string;
  /** What the user should know before sending, in a word or two. */
  warning?: string;
  /** `added` can be removed. A mention is `on` or `off`, or `missing` if it names no file. */
  state: "added" | "on" | "off" | "missing";
}

export const ATTACHMENT_CHIPS: State<AttachmentChip[]> = { name: "attachmentChips", initial: [] };

export const ENABLE_ATTACHMENT: Request<{ id: string; enabled: boolean }> = {
  name: "enableAttachment",
  params: v.object({ id: v.string(), enabled: v.boolean() }),
};

/** Gives the mentions for files that were dropped on the composer. */
export const MENTION_FILES: Request<{ uris: string[] }, string> = {
  name: "mentionFiles",
  params: v.object({ uris: v.array(v.string()) }),
};
