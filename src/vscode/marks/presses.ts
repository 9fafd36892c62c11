import { Queue } from "../../base/queue.ts";
import { REACTION_MS } from "../../protocol/cards.ts";

/** Takes the keys and clicks that act on hunks one at a time, so that each finds the file as the last one left it. */
export class Presses {
  readonly #queue = new Queue();
  #ignoreClicksUntil = 0;

  key(act: () => Promise<void>): Promise<void> {
    return this.#queue.run(act);
  }

  /** For a click that takes a hunk away. One that follows too soon to be meant for what took its place is dropped. */
  async click(act: () => Promise<void>): Promise<void> {
    if (performance.now() < this.#ignoreClicksUntil) return;
    this.#ignoreClicksUntil = Infinity;
    try {
      await this.#queue.run(act);
    } finally {
      this.#ignoreClicksUntil = performance.now() + REACTION_MS;
    }
  }
}
