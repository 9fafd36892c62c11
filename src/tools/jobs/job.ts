import { errorMessage } from "../../base/errors.ts";
import type { CallInfo } from "../action.ts";
import { type CommandResult, exitResult, jobResult } from "../shell/command-result.ts";
import type { Phase, RunningCommand } from "../shell/running-command.ts";
import { textResult } from "../result.ts";

/** The call that a job came from. */
export interface JobOrigin {
  toolCallId: string;
  input: { command: string };
  /** The host's `aroundEffect`, for that call. */
  aroundEffect(more: Pick<CallInfo, "unwatched">, run: () => Promise<void>): Promise<void>;
}

const TITLE_LENGTH = 60;

/** A command that goes on after its call has returned. */
export class Job {
  readonly id: number;
  readonly command: RunningCommand;
  readonly origin: JobOrigin;
  /** The phase that the model was last told of. */
  heard: Phase;
  /** The model wants its result: it did not mean to start a job, or it has waited for the end. */
  isAwaited = false;
  /** The model has started, read or waited for it in the present turn. */
  isAttended = true;
  /** Where in the output a wait begins to look for its pattern. */
  searchFrom = 0;
  stoppedBy: "user" | "pier" | undefined;

  #hasLeftRunning: boolean;
  #effect: { isWatched: boolean; end: () => void } | undefined;

  constructor(id: number, command: RunningCommand, origin: JobOrigin) {
    this.id = id;
    this.command = command;
    this.origin = origin;
    this.heard = command.phase;
    this.#hasLeftRunning = command.phase === "leftRunning";
    command.onDidChangePhase(() => {
      if (!this.isRunning) return this.#effect?.end();
      this.#hasLeftRunning = true;
      this.unwatch();
    });
  }

  get isRunning(): boolean {
    return this.command.phase !== "ended";
  }

  /** Whether it still counts as a call in progress: checkpoints record what it changes, and the run's Stop ends it. */
  get isWatched(): boolean {
    return this.#effect?.isWatched ?? false;
  }

  /** The command's beginning, on one line. */
  get title(): string {
    const line = this.origin.input.command.trim().replace(/\s+/g, " ");
    const characters = [...line.slice(0, 4 * TITLE_LENGTH)];
    return characters.length > TITLE_LENGTH ? `${characters.slice(0, TITLE_LENGTH - 1).join("")}…` : line;
  }

  /** What became of it, as the end of a sentence that begins with its name. */
  get state(): string {
    const { phase, exitCode, failure } = this.command;
    if (phase === "running") return "is still running";
    if (phase === "leftRunning") return `exited with code ${exitCode}, and what it started is still running`;
    if (this.stoppedBy) return this.stoppedBy === "user" ? "was stopped by the user" : "was stopped";
    // The exit code of what a shell leaves behind is not to be had.
    const isKnown = !failure && exitCode !== null && (this.hasResult || !this.#hasLeftRunning);
    return isKnown ? `exited with code ${exitCode}` : "has ended";
  }

  /** Its shell has exited by itself, and the model has not been told. */
  get hasResult(): boolean {
    return this.heard === "running" && this.command.phase !== "running" && !this.stoppedBy;
  }

  /** Resolves when checkpoints follow it, or know that they do not. */
  async begin(isWatched: boolean): Promise<void> {
    const previous = this.#effect;
    const ended = new Promise<void>((end) => (this.#effect = { isWatched, end }));
    const unwatched = isWatched ? undefined : `job ${this.id} (${this.title})`;
    await new Promise<void>((begun) => {
      const effect = (): Promise<void> => {
        begun();
        return ended;
      };
      this.origin.aroundEffect({ unwatched }, effect).catch(() => begun());
    });
    // Only now, so that no change falls between the two effects.
    previous?.end();
  }

  /** From now on, what changes in the workspace is as likely the user's doing as the job's. */
  unwatch(): void {
    if (this.isWatched && this.isRunning) void this.begin(false);
  }

  stop(by: NonNullable<Job["stoppedBy"]>): Promise<void> {
    if (this.isRunning) this.stoppedBy ??= by;
    this.command.stop();
    return this.command.ended;
  }

  /** Its state and its new output, for the model. */
  report(advice?: string): CommandResult {
    const { hasResult, command } = this;
    const note = `Job ${this.id} ${this.state}.${advice ? ` ${advice}` : ""}`;
    this.heard = command.phase;
    if (!hasResult) return jobResult(command, this.id, note);
    try {
      return exitResult(command, note);
    } catch (error) {
      return { ...textResult(errorMessage(error), undefined), isError: true };
    }
  }
}
