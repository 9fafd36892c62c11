import { setTimeout as sleep } from "node:timers/promises";
import { dialogText } from "../../approvals/describe.ts";
import { makeVisible } from "../../approvals/visible-text.ts";
import { Queue } from "../../base/queue.ts";
import { type Choice, REACTION_MS } from "../../protocol/cards.ts";
import { DENY, type Dialog } from "./chat-approvals.ts";

const QUIET_MS = 1200;
const EXPIRY_WAIT_MS = 2000;
/** More buttons than this do not fit. */
const MAX_CHOICES = 4;
const REVIEW: Choice = { id: "review", label: "Review" };
const EXPLAIN: Choice = { id: "explain", label: "Say Why Not…" };
const TOO_SOON = "Your click came just as this opened, so it did not count.";

/** The editor's own dialogs. */
export interface Modals {
  /** Escape chooses Deny, where that is offered. */
  choose(title: string, detail: string, choices: readonly Choice[]): Promise<Choice | undefined>;
  /** Gives `undefined` if the user backs out, or `until` settles first. */
  askReason(title: string, until: Promise<unknown>): Promise<string | undefined>;
}

/**
 * Raises modal dialogs for approvals. A modal takes the keyboard, answers Space and Enter with its first button, and
 * cannot be closed from code. So its first button decides nothing, it waits until typing stops, and one is up at a time.
 * It also opens under the pointer, so it waits out a double click on the last one, and a click that comes at once is
 * ignored.
 */
export class DialogQueue {
  readonly #modals: Modals;
  readonly #queue = new Queue();
  #quietAt = 0;

  constructor(modals: Modals) {
    this.#modals = modals;
  }

  noteTyping(): void {
    this.#holdFor(QUIET_MS);
  }

  async add(dialog: Dialog): Promise<void> {
    if (dialog.mayExpire) await Promise.race([dialog.card.answer, sleep(EXPIRY_WAIT_MS)]);
    await this.#queue.run(() => this.#show(dialog));
  }

  #holdFor(ms: number): void {
    this.#quietAt = Math.max(this.#quietAt, performance.now() + ms);
  }

  /** False if the request has been settled by then. */
  async #awaitQuiet({ card }: Dialog): Promise<boolean> {
    const remaining = (): number => this.#quietAt - performance.now();
    while (!card.isSettled && remaining() > 0) await sleep(remaining());
    return !card.isSettled;
  }

  async #show(dialog: Dialog): Promise<void> {
    if (!(await this.#awaitQuiet(dialog))) return;
    const takeKeyboardBack = dialog.lendKeyboard();
    await this.#ask(dialog);
    // A request that still waits is being reviewed, perhaps in the diff editor.
    if (dialog.card.isSettled) await takeKeyboardBack();
  }

  async #ask(dialog: Dialog, remark?: string): Promise<void> {
    const { card, description, choices, offer, source } = dialog;
    const { text, whole } = dialogText(description);
    const offered = whole && choices.length <= MAX_CHOICES ? choices : choices.filter((choice) => choice === DENY);
    const beforeDeny = whole && offer ? [offer, EXPLAIN] : [EXPLAIN];
    const buttons = [REVIEW, ...offered.flatMap((choice) => (choice === DENY ? [...beforeDeny, DENY] : choice))];
    const detail = [remark, text, source && `Asked by ${makeVisible(source)}.`].filter(Boolean).join("\n\n");
    const shownAt = performance.now();
    const picked = await this.#modals.choose(description.title, detail, buttons);
    this.#holdFor(REACTION_MS);
    if (card.isSettled) return;

    if (picked === REVIEW) dialog.review();
    else if (picked === EXPLAIN) await this.#denyWithReason(dialog);
    else if (!picked || picked === DENY || performance.now() - shownAt >= REACTION_MS)
      card.settle(picked && { choice: picked.id });
    else if (await this.#awaitQuiet(dialog)) await this.#ask(dialog, TOO_SOON);
  }

  /** Backing out decides nothing, and leaves the request on its card. */
  async #denyWithReason(dialog: Dialog): Promise<void> {
    const { card, description } = dialog;
    const text = await this.#modals.askReason(description.title, card.answer);
    if (text !== undefined) card.settle({ choice: DENY.id, text });
    else if (!card.isSettled) dialog.review();
  }
}
