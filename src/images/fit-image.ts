import { once } from "node:events";
import { join } from "node:path";
import type { Worker } from "node:worker_threads";
import type { ResizedImage } from "../api/index.ts";
import { packageRoot } from "../base/assets.ts";
import { Queue } from "../base/queue.ts";
import { type ImageLimits, refuseHugeImage } from "./limits.ts";
import type { Job, Outcome } from "./worker/main.ts";

const TIMEOUT_MS = 60_000;
/** WebAssembly never gives memory back, so the thread ends soon after the last image. */
const IDLE_MS = 2000;

let worker: Worker | undefined;
let idle: NodeJS.Timeout | undefined;
const queue = new Queue();

/**
 * Validates an image by decoding it, and scales or converts it if the limits call for that. The same input always
 * gives the same bytes. Throws with the cause for an image that cannot be used.
 *
 * A photo takes seconds, so the work is done in another thread, one image at a time to bound the memory.
 */
export async function fitImage(bytes: Uint8Array, limits: ImageLimits, signal?: AbortSignal): Promise<ResizedImage> {
  refuseHugeImage(bytes.length);
  return await queue.run(() => runInWorker({ bytes, limits }, signal));
}

/** Lets a model that points at things in a scaled image find them in the original. */
export function scalingNote({ originalWidth, originalHeight, width, height }: ResizedImage): string | undefined {
  if (width === originalWidth && height === originalHeight) return undefined;
  const factor = Math.max(originalWidth, originalHeight) / Math.max(width, height);
  return `[The image was scaled from ${originalWidth}x${originalHeight} to ${width}x${height}. Positions in the original are ${factor.toFixed(2)} times those that you see.]`;
}

async function runInWorker(job: Job, signal: AbortSignal | undefined): Promise<ResizedImage> {
  signal?.throwIfAborted();
  clearTimeout(idle);
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  try {
    worker ??= await startWorker();
    worker.postMessage(job);
    const ended = AbortSignal.any(signal ? [signal, timeout] : [timeout]);
    const [outcome] = (await once(worker, "message", { signal: ended })) as [Outcome];
    if ("problem" in outcome) throw new Error(outcome.problem);
    idle = setTimeout(stopWorker, IDLE_MS).unref();
    return outcome.image;
  } catch (error) {
    // A decoder that failed has left its memory in disorder.
    stopWorker();
    throw timeout.aborted ? new Error("The image took too long to decode.") : error;
  }
}

async function startWorker(): Promise<Worker> {
  const { Worker } = await import("node:worker_threads");
  const started = new Worker(join(packageRoot, "dist/images/worker.cjs"), { execArgv: [], env: {} });
  // It holds the process open only while something listens for its answer.
  started.unref();
  // One that fails during a job rejects that job. One that fails as it is stopped must not take the process along.
  return started.on("error", () => undefined);
}

function stopWorker(): void {
  void worker?.terminate();
  worker = undefined;
}
