import { resolve } from "node:path";
import { realLocation } from "../base/paths.ts";

/** For each busy file, a promise that its last change is over. Shared by all chats, as the files are. */
const queues = new Map<string, Promise<unknown>>();

/**
 * Runs the changes to one file one after another, in the order of the calls and by whatever name they reach it.
 * `signal` gives up a place in the queue, which may be behind another chat's open approval.
 */
export function withFileMutationQueue<T>(filePath: string, change: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  // Found synchronously: otherwise two calls could join the queue in either order.
  const key = realLocation(resolve(filePath));
  const previous = queues.get(key) ?? Promise.resolve();
  const result = waitForTurn(previous, signal).then(change);
  const over = Promise.allSettled([previous, result]).then(() => {
    if (queues.get(key) === over) queues.delete(key);
  });
  queues.set(key, over);
  return result;
}

function waitForTurn(previous: Promise<unknown>, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((begin, reject) => {
    const stop = (): void => reject(new Error("The call was stopped."));
    if (signal?.aborted) return stop();
    signal?.addEventListener("abort", stop, { once: true });
    void previous.then(() => {
      signal?.removeEventListener("abort", stop);
      begin();
    });
  });
}
