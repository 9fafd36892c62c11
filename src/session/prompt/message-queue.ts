import type { ImageContent, TextContent, UserMessage } from "@earendil-works/pi-ai";
import type { CustomMessage } from "../../api/index.ts";
import type { SessionCore } from "../core.ts";

/** Steering is read after the present turn; a follow-up when the agent would otherwise stop. */
export type Delivery = "steer" | "followUp";

/** What the user typed, before extensions and templates changed it. */
export interface UserInput {
  text: string;
  images?: ImageContent[];
  attachments?: TextContent[];
}

export interface QueuedMessage {
  readonly id: number;
  readonly delivery: Delivery;
  readonly message: UserMessage | CustomMessage;
  /** Absent for an extension's custom message, which the user neither sees in the queue nor gets back. */
  readonly input?: UserInput;
}

/** Messages that wait for their turn in a run. */
export class MessageQueue {
  readonly #core: SessionCore;
  #items: readonly QueuedMessage[] = [];
  #nextId = 1;

  constructor(core: SessionCore) {
    this.#core = core;
  }

  get items(): readonly QueuedMessage[] {
    return this.#items;
  }

  /** What the user typed of the messages that wait. */
  get texts(): { steering: string[]; followUp: string[] } {
    const texts = (delivery: Delivery): string[] =>
      this.#items.flatMap((item) => (item.delivery === delivery && item.input ? [item.input.text] : []));
    return { steering: texts("steer"), followUp: texts("followUp") };
  }

  add(item: Omit<QueuedMessage, "id">): void {
    this.#items = [...this.#items, { ...item, id: this.#nextId++ }];
    this.#announce();
  }

  /** Removes what is due of one kind: the oldest, or all of them if the settings say so. */
  take(delivery: Delivery): QueuedMessage[] {
    const { steeringMode, followUpMode } = this.#core.settings;
    const waiting = this.#items.filter((item) => item.delivery === delivery);
    const due = (delivery === "steer" ? steeringMode : followUpMode) === "all" ? waiting : waiting.slice(0, 1);
    return this.remove((item) => due.includes(item));
  }

  /** Removes what is due when the agent has nothing else to do. */
  takeNext(): QueuedMessage[] {
    return this.take(this.#items.some(({ delivery }) => delivery === "steer") ? "steer" : "followUp");
  }

  /** Messages that were taken and then not sent are first in line again. */
  putBack(items: readonly QueuedMessage[]): void {
    if (items.length === 0) return;
    this.#items = [...items, ...this.#items];
    this.#announce();
  }

  remove(matches: (item: QueuedMessage) => boolean): QueuedMessage[] {
    const removed = this.#items.filter(matches);
    if (removed.length === 0) return removed;
    this.#items = this.#items.filter((item) => !removed.includes(item));
    this.#announce();
    return removed;
  }

  #announce(): void {
    this.#core.publish({ type: "queue_update", ...this.texts });
    this.#core.changed();
  }
}
