import type { Disposable } from "../../base/emitter.ts";
import { LONGEST_TIMER_MS } from "../../base/numbers.ts";
import { unlessAborted } from "../../base/queue.ts";
import type { SessionManager } from "../../history/session-manager.ts";
import { totalCost } from "../../history/stats.ts";
import type { Meter, PlannedRequest } from "../host.ts";
import type { Limits, Reached, Spending } from "./limits.ts";

export interface BudgetOptions {
  /** Read at each request, so that a change holds at once. */
  limits(): Limits;
  /** Requests wait for the answer. With true the limits are reset, and with false the requests are refused. */
  onReached(reached: Reached): Promise<boolean>;
  /** The limit on cost does not hold for this model. Told once for each. */
  onUnpriced(model: string): void;
}

/** The running totals at one moment. */
export interface Reading {
  turns: number;
  time: number;
  /** The cost of the replies that Pier saw, whoever asked for them. */
  charged: number;
  /** The cost in the chat's history, where extensions also put what they spent by themselves. */
  recorded: number;
}

/** Counts what a chat and its sub-agents spend, and holds their requests at a limit. */
export class Budget implements Meter {
  readonly #options: BudgetOptions;
  readonly #totals: Reading = { turns: 0, time: 0, charged: 0, recorded: 0 };
  /** Each with whether it has been told of. */
  readonly #unpriced = new Map<string, boolean>();
  /** Where the limits count from. */
  #start: Reading = { ...this.#totals };
  #runningSince: number | undefined;
  #alarm: NodeJS.Timeout | undefined;
  #question: Promise<boolean> | undefined;
  #history: Disposable | undefined;

  constructor(options: BudgetOptions) {
    this.#options = options;
  }

  get isSpent(): boolean {
    return this.#firstReached(["time", "cost"]) !== undefined;
  }

  /** The models that were used and whose cost is not known. */
  get unpricedModels(): string[] {
    return [...this.#unpriced.keys()];
  }

  read(): Reading {
    const running = this.#runningSince === undefined ? 0 : performance.now() - this.#runningSince;
    return { ...this.#totals, time: this.#totals.time + running };
  }

  spentSince(start = this.#start): Spending {
    const now = this.read();
    // Each misses something and most is in both, so their sum would count twice.
    const cost = Math.max(now.charged - start.charged, now.recorded - start.recorded);
    // Ten times 0.1 must reach 1.
    return { turns: now.turns - start.turns, cost: Number(cost.toFixed(9)), time: now.time - start.time };
  }

  follow(history: SessionManager): void {
    this.#history?.dispose();
    this.#history = history.onDidAppend((entry) => (this.#totals.recorded += totalCost([entry])));
  }

  async admit({ model, isPriced, isTurn }: PlannedRequest, signal?: AbortSignal): Promise<boolean> {
    for (;;) {
      const answer = this.#question ?? this.#askIfReached(isTurn ? ["time", "cost", "turns"] : ["time", "cost"]);
      if (!answer) break;
      if (!(await unlessAborted(answer, signal).catch(() => false))) return false;
    }
    if (isTurn) this.#totals.turns++;
    if (!isPriced) this.#noteUnpriced(model);
    return true;
  }

  charge(cost: number): void {
    // An extension's provider may give anything, and one NaN would lift the limit forever.
    if (cost > 0) this.#totals.charged += cost;
  }

  /** Lets time count from now on, or from an earlier `performance.now()`. */
  startClock(since = performance.now()): void {
    this.#runningSince ??= since;
    this.#setAlarm();
  }

  stopClock(): void {
    this.#totals.time = this.read().time;
    this.#runningSince = undefined;
    this.#setAlarm();
  }

  /** Resets the limits. */
  renew(): void {
    this.#start = this.read();
    this.#setAlarm();
  }

  #noteUnpriced(model: string): void {
    if (this.#unpriced.get(model)) return;
    const matters = this.#options.limits().cost !== undefined;
    this.#unpriced.set(model, matters);
    if (matters) this.#options.onUnpriced(model);
  }

  #firstReached(kinds: (keyof Limits)[]): Reached | undefined {
    const [limits, spent] = [this.#options.limits(), this.spentSince()];
    return kinds
      .map((kind) => ({ kind, limit: limits[kind] ?? Infinity, spent }))
      .find(({ kind, limit }) => spent[kind] >= limit);
  }

  #askIfReached(kinds: (keyof Limits)[]): Promise<boolean> | undefined {
    const reached = this.#firstReached(kinds);
    if (!reached) return undefined;
    return (this.#question = this.#options.onReached(reached).then((goesOn) => {
      this.#question = undefined;
      if (goesOn) this.renew();
      return goesOn;
    }));
  }

  /** Time also runs out between requests, as in a command that hangs. */
  #setAlarm(): void {
    clearTimeout(this.#alarm);
    const limit = this.#runningSince === undefined ? undefined : this.#options.limits().time;
    if (limit === undefined) return;
    const ring = (): void => void (this.#question ?? this.#askIfReached(["time"]) ?? this.#setAlarm());
    this.#alarm = setTimeout(ring, Math.min(Math.max(limit - this.spentSince().time, 0), LONGEST_TIMER_MS));
  }
}
