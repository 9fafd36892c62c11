import * as v from "valibot";
import type { Request, Signal, State } from "./channel.ts";

/** A click that comes sooner than this after its button appeared or moved was meant for something else. */
export const REACTION_MS = 500;

export interface Choice {
  id: string;
  label: string;
  primary?: boolean;
}

/** Something that waits for the user: an approval, or an extension's question. All of its text is plain. */
export interface Card {
  id: string;
  kind: "approval" | "question";
  title: string;
  /** The extension or sub-agent that asks. */
  source?: string;
  detail?: string;
  /** The call that waits for this answer. */
  toolCallId?: string;
  /** Shown whole. A diff is a unified patch. */
  body?: { type: "code" | "diff"; text: string; language?: string };
  /** Each settles the card. */
  choices: Choice[];
  /** Choices stand in a row of buttons, or one below the other when they are a list to pick from. */
  layout?: "buttons" | "list";
  /** Its text goes with the choice. Enter, or Ctrl+Enter in a multi-line field, makes the primary choice. */
  field?: { multiline: boolean; isPassword?: boolean; value: string; placeholder?: string };
  /** The id of the choice that denies, if the user may add a reason to it. That is then the answer's text. */
  takesReason?: string;
  /** Buttons that settle nothing, such as Review. */
  links?: Choice[];
  /** The user's own command opened it. */
  takesFocus?: boolean;
  /** On the host's clock. */
  expiresAt?: number;
}

/** The oldest first. */
export const CARDS: State<Card[]> = { name: "cards", initial: [] };

/** `choice` is the id of a choice or a link. Without one the card is dismissed, as by Escape. */
export const ANSWER_CARD: Request<{ id: string; choice?: string; text?: string }> = {
  name: "answerCard",
  params: v.object({ id: v.string(), choice: v.optional(v.string()), text: v.optional(v.string()) }),
};

/** What has been typed into the cards, by id. Only a page that connects is told, since the present one knows. */
export const CARD_TEXTS: State<Partial<Record<string, string>>> = { name: "cardTexts", initial: {} };

export const CARD_TYPED: Request<{ id: string; text: string }> = {
  name: "cardTyped",
  params: v.object({ id: v.string(), text: v.string() }),
};

/** Scrolls to a card and marks it. It does not take focus. */
export const REVEAL_CARD: Signal<{ id: string }> = { name: "revealCard" };
