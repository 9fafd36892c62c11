import { setTimeout as sleep } from "node:timers/promises";
import { Emitter } from "../base/emitter.ts";
import { errorMessage } from "../base/errors.ts";
import { counted } from "../base/numbers.ts";
import type { AgentSession } from "../session/agent-session.ts";
import type { Meter, SessionHost } from "../session/host.ts";
import { Budget } from "../session/limits/budget.ts";
import { describeAmount, describeSpending, type Limits, type Reached } from "../session/limits/limits.ts";
import type { Arguments } from "./arguments.ts";
import type { FileChanges } from "./changed-files.ts";
import { type DeniedCall, reportingDenials } from "./denials.ts";
import { printNotice } from "./host.ts";
import { limitsOf } from "./limit-flags.ts";
import { hasSkippedExtensions } from "./skipped-extensions.ts";
import { STATUS, statusOf } from "./status.ts";
import { SummaryFile } from "./summary-file.ts";

/** How long a run that has reached a limit may take to end. Stop does not reach an extension that is still loading. */
const GRACE_MS = 10_000;

/** Stands in for the user who is not there: holds a run to its limits, and says afterwards what came of it. */
export class Supervisor {
  readonly #stops = new Emitter<number>();
  /** The run must end, with this status. */
  readonly onDidStop = this.#stops.event;

  readonly #denials: DeniedCall[] = [];
  readonly #budget = new Budget({
    limits: () => this.#limits,
    onReached: (reached) => Promise.resolve(this.#stopAt(reached)),
    onUnpriced: (model) =>
      printNotice(`--max-cost cannot count ${model}, which has no price. Give it a "cost" in models.json.`),
  });
  /** With this class's own flags. Until the extensions have loaded, it takes for granted that they register none. */
  #args: Arguments;
  #areFlagsKnown = false;
  #limits: Limits = {};
  #summary: SummaryFile | undefined;
  #session: AgentSession | undefined;
  #reached: Reached | undefined;
  /** Why the run ends, by the status that it would end with. */
  readonly #reasons = new Map<number, string>();

  constructor(args: Arguments) {
    this.#args = args;
    try {
      this.#args = args.beside(new Map());
      this.#limits = limitsOf(this.#args);
    } catch {
      // It is a mistake only if no extension takes the flag.
    }
  }

  /** Gives the exit status of the work, or throws as it does. The summary is written either way. */
  async oversee(work: () => Promise<number>): Promise<number> {
    const givenUp = new Promise<number>((resolve) => this.onDidStop((status) => resolve(sleep(GRACE_MS, status))));
    // After a crash, or an extension's own exit, nothing can be waited for.
    const onExit = (status: number): void =>
      void this.#summarize(status, { filesChanged: [], gaps: ["All files, because Pier ended abruptly"] });
    process.once("exit", onExit);
    const conclude = async (status: number): Promise<boolean> => {
      this.#budget.stopClock();
      const changes = this.#session && (await this.#summary?.listChanges(this.#session, this.#args.get("trace")));
      process.off("exit", onExit);
      return this.#summarize(status, changes);
    };
    let status: number;
    try {
      status = this.#judge(await Promise.race([work(), givenUp]));
    } catch (error) {
      this.#reasons.set(statusOf(error), errorMessage(error));
      await conclude(statusOf(error));
      throw error;
    }
    return (await conclude(status)) ? status : status || STATUS.error;
  }

  /** Gives the parts through which a host's requests, refusals and writes pass here. The time limit holds from now on. */
  watch(host: SessionHost): Partial<SessionHost> {
    const { files, meter } = host;
    // It counts from the start of the process.
    this.#budget.startClock(0);
    return {
      ...reportingDenials(host, this.#denials),
      meter: meter ? both(this.#budget, meter) : this.#budget,
      files: {
        ...files,
        write: (path, text, base) => {
          this.#summary?.noteWrite(path, base?.text);
          return files.write(path, text, base);
        },
      },
    };
  }

  /** For each session, before its extensions are told of it. Throws for a bad flag. */
  follow(session: AgentSession): void {
    this.#session = session;
    this.#budget.follow(session.history);
    if (session.loadFailures.length > 0) return void this.#reasons.set(STATUS.error, "An extension did not load.");
    if (!this.#areFlagsKnown) this.#readFlags(session);
    const args = this.#args;
    const isMeant = args.has("no-approve") || args.has("no-extensions");
    if (args.has("strict") && !isMeant && hasSkippedExtensions(session.setup.place))
      this.#stop(
        STATUS.strict,
        "--strict: this project's extensions were skipped, since it is not trusted. Pass --approve, or --no-approve to run without them.",
      );
  }

  /** Resolves when the first session may start. */
  async begin(session: AgentSession): Promise<void> {
    await this.#summary?.watchFiles(session);
  }

  /** The work is done, or is ending for another reason. What is left is clean-up, which no limit cuts short. */
  release(): void {
    this.#limits = { ...this.#limits, time: undefined };
  }

  #readFlags({ runner }: AgentSession): void {
    this.#args = this.#args.beside(runner.registry.flags());
    this.#areFlagsKnown = true;
    const summary = this.#args.get("summary");
    if (summary !== undefined) this.#summary = SummaryFile.reserve(summary);
    this.#limits = limitsOf(this.#args);
    this.#budget.startClock();
  }

  #stopAt(reached: Reached): false {
    if (this.#reached) return false;
    const { kind, limit, spent } = (this.#reached = reached);
    const reason = `Stopped at the limit of ${describeAmount(kind, limit)} (--max-${kind}), after ${describeSpending(spent)}.`;
    this.#stop(STATUS.limit, reason);
    return false;
  }

  #stop(status: number, reason: string): void {
    this.#reasons.set(status, reason);
    printNotice(reason);
    this.#stops.fire(status);
  }

  #judge(status: number): number {
    const count = this.#denials.length;
    if (status !== STATUS.done || count === 0 || !this.#args.has("strict")) return status;
    const reason = `--strict: ${counted(count, "call")} ${count === 1 ? "was" : "were"} denied.`;
    this.#reasons.set(STATUS.strict, reason);
    printNotice(reason);
    return STATUS.strict;
  }

  /** False if a summary was asked for and could not be written. */
  #summarize(status: number, changes: FileChanges | undefined): boolean {
    const summary = this.#areFlagsKnown ? this.#summary : SummaryFile.presume(this.#args.get("summary"));
    const { turns, cost, time } = this.#budget.spentSince();
    const ending = {
      status,
      reason: this.#reasons.get(status) ?? null,
      limit: (status === STATUS.limit && this.#reached?.kind) || null,
      turns,
      cost,
      seconds: Math.round(time) / 1000,
      unpricedModels: this.#budget.unpricedModels,
      denials: this.#denials,
    };
    try {
      summary?.write(ending, this.#session, changes);
      return true;
    } catch (error) {
      printNotice(errorMessage(error));
      return false;
    }
  }
}

function both(inner: Meter, outer: Meter): Meter {
  return {
    admit: async (request, signal) => (await inner.admit(request, signal)) && (await outer.admit(request, signal)),
    charge: (cost, provider) => [inner, outer].forEach((meter) => meter.charge(cost, provider)),
  };
}
