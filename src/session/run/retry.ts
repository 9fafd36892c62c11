import { setTimeout as sleep } from "node:timers/promises";
import { type AssistantMessage, retryDelayMs, type RetryPolicy } from "@earendil-works/pi-ai";
import type { Settings } from "../../api/index.ts";
import { LONGEST_TIMER_MS } from "../../base/numbers.ts";
import { askedWaitMs, isPassing } from "../../models/passing-failures.ts";
import type { SessionCore } from "../core.ts";

interface PlannedRetry {
  attempt: number;
  maxAttempts: number;
  delayMs: number;
  errorMessage: string;
}

export function retryPolicy({ retry }: Settings): RetryPolicy {
  const { enabled = true, maxRetries = 3, baseDelayMs = 2_000, maxAgentDelayMs } = retry ?? {};
  return { enabled, maxRetries, baseDelayMs, maxAgentDelayMs };
}

/** Undefined if the failure is to stand: it will not pass, the attempts are spent, or the server asks for too long a wait. */
export function planRetry(reply: AssistantMessage, attempt: number, settings: Settings): PlannedRetry | undefined {
  const policy = retryPolicy(settings);
  if (!policy.enabled || attempt > policy.maxRetries || !isPassing(reply)) return undefined;
  const { errorMessage = "" } = reply;
  const asked = askedWaitMs(errorMessage) ?? 0;
  const { maxRetryDelayMs = 60_000 } = settings.retry?.provider ?? {};
  if (asked > (maxRetryDelayMs || LONGEST_TIMER_MS)) return undefined;
  const delayMs = Math.max(asked, retryDelayMs(policy, attempt));
  return { attempt, maxAttempts: policy.maxRetries, delayMs, errorMessage };
}

/** Tries a request again after a passing failure, waiting longer each time. */
export class Retry {
  readonly #core: SessionCore;
  #last: PlannedRetry | undefined;
  #wait: AbortController | undefined;

  constructor(core: SessionCore) {
    this.#core = core;
  }

  /** Whether the next request is another try. */
  get isUnderWay(): boolean {
    return this.#last !== undefined;
  }

  appliesTo(reply: AssistantMessage): boolean {
    return this.#plan(reply) !== undefined;
  }

  /** Waits out the next delay. False if the run was stopped meanwhile, the wait called off, or no retry applies. */
  async backOff(reply: AssistantMessage, signal: AbortSignal): Promise<boolean> {
    const plan = this.#plan(reply);
    if (!plan) return false;
    this.#last = plan;
    const wait = (this.#wait = new AbortController());
    this.#core.publish({ type: "auto_retry_start", ...plan });
    const hasWaited = await sleep(plan.delayMs, true, { signal: AbortSignal.any([signal, wait.signal]) }).catch(
      () => false,
    );
    this.#wait = undefined;
    return hasWaited;
  }

  /** Lets the failure stand, if another try is being waited for. */
  callOff(): void {
    if (!this.#wait) return;
    this.#wait.abort();
    this.abandon();
  }

  /** Ends a series of attempts, if there is one, with the last error or in success. */
  finish(finalError?: string): void {
    if (!this.#last) return;
    const { attempt } = this.#last;
    this.#last = undefined;
    this.#core.publish({ type: "auto_retry_end", success: finalError === undefined, attempt, finalError });
  }

  /** Ends a series that the end of the run has cut short, with the failure that it was to overcome. */
  abandon(): void {
    this.finish(this.#last?.errorMessage);
  }

  #plan(reply: AssistantMessage): PlannedRetry | undefined {
    return planRetry(reply, (this.#last?.attempt ?? 0) + 1, this.#core.settings);
  }
}
