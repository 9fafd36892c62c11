import type { BashSpawnContext } from "../../api/index.ts";
import { Emitter } from "../../base/emitter.ts";
import { LONGEST_TIMER_MS } from "../../base/numbers.ts";
import { CommandOutput } from "./command-output.ts";
import type { CommandOperations } from "./local-operations.ts";
import { RecentBytes } from "./recent-bytes.ts";

/** In `"leftRunning"` the shell has exited, and something that it started goes on. */
export type Phase = "running" | "leftRunning" | "ended";

interface Options {
  timeout: number | undefined;
  maxBytes: number;
  /** Stops it, until `outlast`. */
  signal: AbortSignal | undefined;
  /** Whether it may become a job. If so, what it leaves running is followed, and its latest output is kept. */
  mayGoOn: boolean;
}

/** A command from its start to its end, with the output that nobody has taken yet. */
export class RunningCommand {
  readonly #phases = new Emitter();
  readonly onDidChangePhase = this.#phases.event;
  readonly #texts = new Emitter<string>();
  /** Output without its escape codes. */
  readonly onText = this.#texts.event;
  readonly recent = new RecentBytes();
  /** Never rejects. */
  readonly ended: Promise<void>;

  phase: Phase = "running";
  /** The shell's. */
  exitCode: number | null = null;
  /** Set if the operations threw, as they do for Stop and for a timeout. */
  failure: { cause: unknown } | undefined;

  readonly #stop = new AbortController();
  readonly #signal: AbortSignal | undefined;
  readonly #started = performance.now();
  #runTimeMs: number | undefined;
  #output: CommandOutput;

  constructor(operations: CommandOperations, spawn: BashSpawnContext, options: Options) {
    this.#output = new CommandOutput((text) => this.#texts.fire(text), options.maxBytes);
    this.#signal = options.signal;
    if (this.#signal?.aborted) this.stop();
    this.#signal?.addEventListener("abort", this.stop);
    this.ended = this.#run(operations, spawn, options);
  }

  /** It grows until it is taken. */
  get output(): CommandOutput {
    return this.#output;
  }

  /** Of the shell, without what it left running. */
  get runTimeMs(): number {
    return this.#runTimeMs ?? performance.now() - this.#started;
  }

  readonly stop = (): void => this.#stop.abort();

  /** Frees it from the signal that it was started with. */
  outlast(): void {
    this.#signal?.removeEventListener("abort", this.stop);
  }

  /** The output since this was last called. */
  takeOutput(): CommandOutput {
    const taken = this.#output;
    this.#output = taken.cut();
    return taken;
  }

  /** Resolves when it is past `phase`, after `limitMs`, or on `signal`. */
  async untilPast(phase: Phase, limitMs: number, signal?: AbortSignal): Promise<void> {
    if (this.phase !== phase || phase === "ended" || signal?.aborted) return;
    await new Promise<void>((resolve) => {
      const finish = (): void => {
        clearTimeout(timer);
        listener.dispose();
        signal?.removeEventListener("abort", finish);
        resolve();
      };
      const timer = limitMs <= LONGEST_TIMER_MS ? setTimeout(finish, limitMs) : undefined;
      const listener = this.onDidChangePhase(finish);
      signal?.addEventListener("abort", finish);
    });
  }

  async #run(operations: CommandOperations, { command, cwd, env }: BashSpawnContext, options: Options): Promise<void> {
    const { timeout, mayGoOn } = options;
    const onData = (data: Buffer): void => {
      // An extension's operations may go on sending after they have returned.
      if (this.phase === "ended") return;
      if (mayGoOn) this.recent.append(data);
      this.#output.append(data);
    };
    const onLeftRunning = (code: number): void => {
      this.exitCode = code;
      this.#enter("leftRunning");
    };
    try {
      const settings = { onData, signal: this.#stop.signal, timeout, env, ...(mayGoOn && { onLeftRunning }) };
      this.exitCode = (await operations.exec(command, cwd, settings)).exitCode;
    } catch (cause) {
      this.failure = { cause };
    }
    this.outlast();
    this.#output.close();
    this.#enter("ended");
  }

  #enter(phase: Phase): void {
    this.#runTimeMs = this.runTimeMs;
    this.phase = phase;
    this.#phases.fire();
  }
}
