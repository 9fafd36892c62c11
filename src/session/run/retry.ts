import { setTimeout as sleep } from "node:timers/promises";
import {
  type AssistantMessage,
  isContextOverflow,
  isRetryableAssistantError,
  retryDelayMs,
  type RetryPolicy,
} from "@earendil-works/pi-ai";
import type { Settings } from "../../api/index.ts";
import type { SessionCore } from "../core.ts";

export function retryPolicy({ retry }: Settings): RetryPolicy {
  const { enabled = true, maxRetries = 3, baseDelayMs = 2_000, maxAgentDelayMs } = retry ?? {};
  return { enabled, maxRetries, baseDelayMs, maxAgentDelayMs };
}

/** Tries a request again after a passing failure, waiting longer each time. */
export class Retry {
  readonly #core: SessionCore;
  readonly #policy: RetryPolicy;
  #attempt = 0;

  constructor(core: SessionCore) {
    this.#core = core;
    this.#policy = retryPolicy(core.settings);
  }

  appliesTo(reply: AssistantMessage): boolean {
    const { enabled, maxRetries } = this.#policy;
    return enabled && this.#attempt < maxRetries && isRetryableAssistantError(reply) && !isContextOverflow(reply);
  }

  /** Waits out the next delay. False if the run was stopped meanwhile. */
  async backOff({ errorMessage = "" }: AssistantMessage, signal: AbortSignal): Promise<boolean> {
    const attempt = ++this.#attempt;
    const delayMs = retryDelayMs(this.#policy, attempt);
    this.#core.publish({
      type: "auto_retry_start",
      attempt,
      maxAttempts: this.#policy.maxRetries,
      delayMs,
      errorMessage,
    });
    return await sleep(delayMs, true, { signal }).catch(() => false);
  }

  /** Ends a series of attempts, if there is one, with the last error or in success. */
  finish(finalError?: string): void {
    if (this.#attempt === 0) return;
    const attempt = this.#attempt;
    this.#attempt = 0;
    this.#core.publish({ type: "auto_retry_end", success: finalError === undefined, attempt, finalError });
  }
}
