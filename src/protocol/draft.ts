import * as v from "valibot";
import type { Request, State } from "./channel.ts";

export const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"] as const;

/** `data` is base64. */
export interface DraftImage {
  mimeType: string;
  data: string;
}

/**
 * The text that the composer starts from. It is sent when the page connects and when the host changes it, with a new
 * `revision`; the user's own typing is not echoed. If a revision only put something in front, that is `prepended`, so
 * the page can keep typing that the host had not heard of.
 */
export const DRAFT_TEXT: State<{ text: string; revision: number; prepended?: string }> = {
  name: "draftText",
  initial: { text: "", revision: 0 },
};

export const joinTexts = (texts: readonly string[]): string => texts.filter(Boolean).join("\n\n");

export const DRAFT_IMAGES: State<DraftImage[]> = { name: "draftImages", initial: [] };

/** Set while the composer holds an earlier message, which sending will turn into a branch. */
export const EDITING: State<{ entryId: string } | null> = { name: "editing", initial: null };

/** Sent as the user types. One that was made against an older revision is dropped. */
export const DRAFT_TYPED: Request<{ text: string; revision: number }> = {
  name: "draftTyped",
  params: v.object({ text: v.string(), revision: v.number() }),
};

export const SET_DRAFT_IMAGES: Request<DraftImage[]> = {
  name: "setDraftImages",
  params: v.array(v.object({ mimeType: v.picklist(IMAGE_TYPES), data: v.string() })),
};
