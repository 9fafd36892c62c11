import type { Disposable } from "../../base/emitter.ts";

/** Named places that hold one thing each. What is put in one disposes what was there. */
export class Slots implements Disposable {
  #held: Map<unknown, Disposable> | undefined = new Map();

  /** The new thing comes before the old one goes, so that it can take over its position. */
  set(key: unknown, create?: () => Disposable): void {
    const held = this.#held;
    if (!held) return;
    const previous = held.get(key);
    held.delete(key);
    if (create) held.set(key, create());
    previous?.dispose();
  }

  dispose(): void {
    const held = [...(this.#held?.values() ?? [])];
    this.#held = undefined;
    for (const item of held) item.dispose();
  }
}
