/** Ends a subscription or releases a resource. Shaped like VS Code's, so the two mix freely. */
export interface Disposable {
  dispose(): void;
}

export type Event<T> = (listener: (value: T) => void) => Disposable;

/** A synchronous event source. Listeners are Pier's own code: extension code is called by the dispatcher alone. */
export class Emitter<T = void> implements Disposable {
  #listeners: readonly { call: (value: T) => void }[] = [];

  readonly event: Event<T> = (call) => {
    const listener = { call };
    this.#listeners = [...this.#listeners, listener];
    return { dispose: () => void (this.#listeners = this.#listeners.filter((other) => other !== listener)) };
  };

  fire(value: T): void {
    for (const { call } of this.#listeners) call(value);
  }

  dispose(): void {
    this.#listeners = [];
  }
}

/** Owns disposables and releases them together, last first. What is added afterwards is released at once. */
export class DisposableStore implements Disposable {
  #items: Disposable[] | undefined = [];

  add<T extends Disposable>(item: T): T {
    if (this.#items) this.#items.push(item);
    else item.dispose();
    return item;
  }

  dispose(): void {
    const items = this.#items ?? [];
    this.#items = undefined;
    for (const item of items.reverse()) item.dispose();
  }
}
