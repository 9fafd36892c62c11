import type { CallSite } from "../runtime/call-site.ts";

/** Work that changes the conversation. Only one runs at a time. */
export type ExclusiveWork = "run" | "compaction" | "navigation";
/** Work that may go on beside any other, and that Stop ends too. */
export type SideWork = "input" | "shell" | "lifecycle" | "sub-agent" | "aside";

const DOING: Record<ExclusiveWork, string> = {
  run: "the agent is working",
  compaction: "the conversation is being compacted",
  navigation: "the chat is moving to another branch",
};

interface Work {
  kind: ExclusiveWork | SideWork;
  controller: AbortController;
  done: Promise<unknown>;
}

/** Everything that a session is busy with, so that it can be waited for and stopped as one. */
export class Activity {
  readonly #work = new Set<Work>();
  readonly #calls: CallSite;
  readonly #changed: () => void;

  constructor(calls: CallSite, changed: () => void) {
    this.#calls = calls;
    this.#changed = changed;
  }

  get exclusive(): ExclusiveWork | undefined {
    return [...this.#work].map(({ kind }) => kind).find(isExclusive);
  }

  /** The signal of the run in progress. */
  get runSignal(): AbortSignal | undefined {
    return this.signalOf("run");
  }

  signalOf(kind: Work["kind"]): AbortSignal | undefined {
    return [...this.#work].find((work) => work.kind === kind)?.controller.signal;
  }

  get isBusy(): boolean {
    return this.#work.size > 0;
  }

  isDoing(kind: SideWork): boolean {
    return [...this.#work].some((work) => work.kind === kind);
  }

  /** Does the work, which counts as begun as soon as this is called. Exclusive work is refused while other runs. */
  async perform<T>(kind: Work["kind"], task: (signal: AbortSignal) => Promise<T>): Promise<T> {
    if (isExclusive(kind)) this.assertFree();
    let finish = (): void => undefined;
    const work = { kind, controller: new AbortController(), done: new Promise<void>((resolve) => (finish = resolve)) };
    this.#work.add(work);
    this.#changed();
    try {
      return await task(work.controller.signal);
    } finally {
      this.#work.delete(work);
      finish();
      this.#changed();
    }
  }

  assertFree(): void {
    const doing = this.exclusive;
    if (doing) throw new Error(`That cannot be done while ${DOING[doing]}. Wait for it to finish, or stop it.`);
  }

  /** Resolves once there is no work left, or none of the given kinds, including any that begins meanwhile. */
  async settled(...kinds: Work["kind"][]): Promise<void> {
    for (;;) {
      const work = [...this.#work].find(({ kind }) => kinds.length === 0 || kinds.includes(kind));
      if (!work) return;
      await work.done;
    }
  }

  /** Aborts the present work and waits for it. Extension code that ignores this is given up on. */
  async stop(...kinds: Work["kind"][]): Promise<void> {
    const stopping = [...this.#work].filter(({ kind }) => kinds.length === 0 || kinds.includes(kind));
    const hurry = this.#calls.stop();
    for (const { controller } of stopping) controller.abort();
    await Promise.all(stopping.map(({ done }) => done));
    hurry.dispose();
  }
}

const isExclusive = (kind: Work["kind"]): kind is ExclusiveWork => kind in DOING;
