import { type Disposable, Emitter } from "../base/emitter.ts";
import { toError } from "../base/errors.ts";
import { type ExtensionError, toExtensionError } from "./extension-error.ts";
import type { Extension } from "./extension.ts";
import { runAs } from "./stray-errors.ts";

/** How long Pier waits for extension code, in milliseconds. What is left out has no limit. */
export interface TimeLimits {
  /** After this the call is listed as stalled, so that the user can be told who holds things up. */
  stalledAfter?: number;
  giveUpAfter?: number;
  /** What remains once the user has pressed Stop. */
  afterStop?: number;
}

/** After this a handler is named as the one who holds things up. */
export const STALL_MS = 10_000;

export interface Caller {
  readonly extension: Extension;
  /** An event's name, or another activity such as `load` or `/command`. */
  readonly activity: string;
}

interface PendingCall extends Caller {
  readonly timeLimits: TimeLimits;
  readonly giveUp: (reason: GaveUpError) => void;
  waited: number;
  waitedSinceStop: number;
  /** It was pending at a Stop, which may be over before the call is. */
  isStopped?: boolean;
}

/** Pier no longer waits for a call. The code may run on: its result is dropped. */
export class GaveUpError extends Error {
  /** Stop came while the code was waiting for the user, which is nobody's fault. */
  readonly blameless: boolean;

  constructor(message: string, blameless = false) {
    super(message);
    this.blameless = blameless;
  }
}

/** Time is counted in ticks, so a sleeping laptop or a busy process is not held against an extension. */
const TICK_MS = 250;

/** The one place that calls extension code. It knows who is being waited for, and sees that no one traps the user. */
export class CallSite {
  readonly #errors = new Emitter<ExtensionError>();
  readonly onError = this.#errors.event;
  readonly #stalledChanges = new Emitter();
  readonly onDidChangeStalled = this.#stalledChanges.event;
  readonly #stalls = new Emitter<Caller>();
  readonly onDidStall = this.#stalls.event;

  readonly #pending = new Set<PendingCall>();
  #ticker: NodeJS.Timeout | undefined;
  #stops = 0;
  /** Callers that were given up on during this Stop. They are not waited for a second time. */
  readonly #abandoned = new Set<string>();
  #waitingForUser = false;

  /** The calls that have outlasted `stalledAfter`. */
  get stalled(): Caller[] {
    return [...this.#pending].filter(isStalled);
  }

  /** While a dialog is open the clock stands still, except for Stop. */
  set waitingForUser(waiting: boolean) {
    this.#waitingForUser = waiting;
    const wasStalled = this.stalled.length > 0;
    for (const call of this.#pending) call.waited = 0;
    if (wasStalled) this.#stalledChanges.fire();
  }

  /** Runs extension code. Rejects with an `Error` for whatever it throws, or a `GaveUpError` when its time is up. */
  async call<T>(caller: Caller, timeLimits: TimeLimits, run: () => T | PromiseLike<T>): Promise<T> {
    const { extension, activity } = caller;
    let call: PendingCall | undefined;
    try {
      const result = runAs(extension, run);
      if (!isPromiseLike(result)) return result;
      return await new Promise<T>((resolve, giveUp) => {
        result.then(resolve, giveUp);
        call = { extension, activity, timeLimits, giveUp, waited: 0, waitedSinceStop: 0 };
        this.#track(call);
      });
    } catch (thrown) {
      throw toError(thrown);
    } finally {
      if (call) this.#untrack(call);
    }
  }

  /** Runs extension code whose result nobody needs. A failure is reported. */
  async attempt(caller: Caller, run: () => unknown, timeLimits: TimeLimits = {}): Promise<void> {
    try {
      await this.call(caller, timeLimits, run);
    } catch (thrown) {
      this.report(caller, thrown);
    }
  }

  /** Runs synchronous extension code, such as a renderer. A failure is reported and gives `undefined`. */
  attemptSync<T>(caller: Caller, run: () => T): T | undefined {
    try {
      return runAs(caller.extension, run);
    } catch (thrown) {
      this.report(caller, toError(thrown));
      return undefined;
    }
  }

  report({ extension, activity }: Caller, thrown: unknown): void {
    if (thrown instanceof GaveUpError && thrown.blameless) return;
    this.#errors.fire(toExtensionError(extension, activity, thrown));
  }

  /** Until the result is disposed, every call has only its `afterStop` time left. */
  stop(): Disposable {
    this.#stops++;
    for (const call of this.#pending) call.isStopped = true;
    return {
      dispose: () => {
        if (--this.#stops === 0) this.#abandoned.clear();
      },
    };
  }

  #track(call: PendingCall): void {
    const { stalledAfter, giveUpAfter, afterStop } = call.timeLimits;
    if ((stalledAfter ?? giveUpAfter ?? afterStop) === undefined) return;
    if (this.#abandoned.size > 0 && this.#abandoned.has(keyOf(call))) {
      call.giveUp(new GaveUpError("It was skipped after Stop.", true));
      return;
    }
    this.#pending.add(call);
    this.#ticker ??= setInterval(() => this.#tick(), TICK_MS);
  }

  #untrack(call: PendingCall): void {
    this.#pending.delete(call);
    if (isStalled(call)) this.#stalledChanges.fire();
    if (this.#pending.size > 0) return;
    clearInterval(this.#ticker);
    this.#ticker = undefined;
  }

  #tick(): void {
    for (const call of this.#pending) {
      const { giveUpAfter = Infinity, afterStop = Infinity } = call.timeLimits;
      const wasStalled = isStalled(call);
      if (!this.#waitingForUser) call.waited += TICK_MS;
      if (this.#stops > 0 || call.isStopped) call.waitedSinceStop += TICK_MS;
      if (call.waited >= giveUpAfter) {
        call.giveUp(new GaveUpError(`It did not finish in ${giveUpAfter / 1000} seconds, so Pier went on without it.`));
      } else if (call.waitedSinceStop >= afterStop) {
        if (this.#stops > 0) this.#abandoned.add(keyOf(call));
        call.giveUp(new GaveUpError("It did not finish after Stop, so Pier went on without it.", this.#waitingForUser));
      } else if (isStalled(call) && !wasStalled) {
        this.#stalls.fire(call);
        this.#stalledChanges.fire();
      }
    }
  }
}

const isStalled = (call: PendingCall): boolean => call.waited >= (call.timeLimits.stalledAfter ?? Infinity);

const keyOf = (caller: Caller): string => `${caller.extension.path}\n${caller.activity}`;

function isPromiseLike<T>(value: T | PromiseLike<T>): value is PromiseLike<T> {
  return typeof value === "object" && value !== null && "then" in value && typeof value.then === "function";
}
