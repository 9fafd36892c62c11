/** Runs tasks one at a time, in the order in which they were given. One that fails does not hold up the next. */
export class Queue {
  #last: Promise<void> = Promise.resolve();
  #unfinished = 0;

  /** Whether no task runs or waits. */
  get isIdle(): boolean {
    return this.#unfinished === 0;
  }

  /** The task never starts at once. `signal` gives up its place, and has no effect on a task that has started. */
  run<T>(task: () => T | PromiseLike<T>, signal?: AbortSignal): Promise<T> {
    const previous = this.#last;
    const turn = signal ? unlessAborted(previous, signal) : previous;
    const result = turn.then(() => task()).finally(() => this.#unfinished--);
    this.#unfinished++;
    this.#last = Promise.allSettled([previous, result]).then(() => undefined);
    return result;
  }

  /** Resolves when the tasks given so far are over, however they ended. */
  settled(): Promise<void> {
    return this.#last;
  }
}

/** Gives up waiting for a promise when `signal` fires. The work behind the promise goes on. */
export function unlessAborted<T>(
  promise: Promise<T>,
  signal: AbortSignal | undefined,
  reason = (): Error => new Error("The call was stopped."),
): Promise<T> {
  return new Promise((resolve, reject) => {
    const stop = (): void => reject(reason());
    if (signal?.aborted) stop();
    signal?.addEventListener("abort", stop);
    promise.then(resolve, reject).finally(() => signal?.removeEventListener("abort", stop));
  });
}
