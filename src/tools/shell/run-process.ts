import { type ChildProcess, spawn, type SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { Socket } from "node:net";
import { constants } from "node:os";
import { setImmediate as nextPass } from "node:timers/promises";
import { LONGEST_TIMER_MS } from "../../base/numbers.ts";
import { cleanUpIfKilled } from "../../base/watchdog.ts";
import { type Output, putBack, startOn, takePipes } from "./pipes.ts";
import { killProcessTree, signalProcess, untilTreeEnds } from "./process-tree.ts";

/** A background child keeps the pipes open, so after the exit they are read until quiet, and no longer than the limit. */
const QUIET_MS = 100;
const LINGER_LIMIT_MS = 1000;
/** What outlasts a program by less than this is just shutting down. */
const STRAGGLER_MS = 350;

export interface ProcessOptions {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  timeoutMs?: number;
  /** All of its standard input. */
  input?: string;
  /** Its streams are Node's own, which hold three times what a pipe does, but cannot be opened as `/dev/stdout`. */
  usesSockets?: boolean;
  onOutput(data: Buffer, stream: "stdout" | "stderr"): void;
  /**
   * Called if the program exits and what it started runs on. The run then lasts until that has ended too, with its
   * output and under `signal`. Without this, what is left is on its own.
   */
  onLeftRunning?: (code: number) => void;
}

export interface ProcessEnd {
  /** As a shell reports it: 128 plus the number of a signal that ended the process. */
  code: number;
  endedBy?: "signal" | "timeout";
}

/** Runs a program with no terminal and no open input, so that it cannot wait for either. Rejects if it cannot start. */
export async function runProcess(program: string, args: string[], options: ProcessOptions): Promise<ProcessEnd> {
  const { cwd, env, signal, input, timeoutMs = 0, onLeftRunning } = options;
  const isWindows = process.platform === "win32";
  // Node alone cannot start the `.cmd` files that npm installs.
  const start: (program: string, args: string[], options: SpawnOptions) => ChildProcess = isWindows
    ? (await import("cross-spawn")).default
    : spawn;
  // Node would blame the program.
  if (!existsSync(cwd)) throw new Error(`The working folder ${cwd} does not exist.`);
  const pipes = options.usesSockets ? [] : await takePipes(input === undefined ? 2 : 3);
  if (signal?.aborted) {
    putBack(pipes);
    return { code: 128 + constants.signals.SIGTERM, endedBy: "signal" };
  }
  const { child, stdin, ...output } = startOn(pipes, input !== undefined, (stdio) =>
    start(program, args, { cwd, env, detached: !isWindows, stdio, windowsHide: true }),
  );
  const { pid } = child;
  if (pid === undefined) throw ((await once(child, "error")) as [Error])[0];
  // If the program ends before it has read everything, its exit code says why.
  stdin?.on("error", () => undefined).end(input);

  let endedBy: ProcessEnd["endedBy"];
  let killed: Promise<void> | undefined;
  const end = (reason: ProcessEnd["endedBy"]): void => {
    endedBy ??= reason;
    killed ??= killProcessTree(pid);
  };
  const onAbort = (): void => end("signal");
  const timer = timeoutMs > 0 ? setTimeout(end, Math.min(timeoutMs, LONGEST_TIMER_MS), "timeout") : undefined;
  child.once("exit", () => clearTimeout(timer));
  signal?.addEventListener("abort", onAbort);
  const forget = endWithHost(pid);
  try {
    const code = await readUntilExit(child, output, options);
    if (onLeftRunning && !endedBy) await followLeftovers(pid, () => onLeftRunning(code), signal);
    await killed;
    return { code, endedBy };
  } finally {
    stdin?.destroy();
    for (const pipe of [output.stdout, output.stderr]) {
      // Drained and not closed, or a server left in the background would die of its next line of output.
      pipe?.removeAllListeners("data").resume();
      if (pipe instanceof Socket && !pipe.destroyed) pipe.unref();
    }
    clearTimeout(timer);
    signal?.removeEventListener("abort", onAbort);
    forget();
  }
}

function readUntilExit(child: ChildProcess, output: Output, options: ProcessOptions): Promise<number> {
  return new Promise((resolve, reject) => {
    let quiet: NodeJS.Timeout | undefined;
    let limit: NodeJS.Timeout | undefined;
    for (const name of ["stdout", "stderr"] as const) {
      output[name]?.on("data", (data: Buffer) => {
        quiet?.refresh();
        options.onOutput(data, name);
      });
    }
    const finish = (): void => {
      clearTimeout(quiet);
      clearTimeout(limit);
      quiet = undefined;
      resolve(child.exitCode ?? 128 + constants.signals[child.signalCode ?? "SIGTERM"]);
    };
    // On a busy host a timer can come due while output waits in the pipe, which is read before an immediate runs.
    const finishAfterReading = (): void => void setImmediate(finish);
    const ends = [child, output.stdout, output.stderr].flatMap((part) => (part ? once(part, "close") : []));
    Promise.all(ends).then(finish, reject);
    child.once("exit", () => {
      quiet = setTimeout(finishAfterReading, QUIET_MS);
      limit = setTimeout(finishAfterReading, LINGER_LIMIT_MS);
    });
  });
}

async function followLeftovers(pid: number, announce: () => void, signal: AbortSignal | undefined): Promise<void> {
  const timer = setTimeout(announce, STRAGGLER_MS);
  await untilTreeEnds(pid, signal);
  clearTimeout(timer);
  // Their last words may still be in the pipe.
  await nextPass();
}

const running = new Set<number>();

function killRunning(): void {
  for (const pid of running) signalProcess(process.platform === "win32" ? pid : -pid, "SIGKILL");
}

/** A detached process would outlive the host. Returns the way to call that off. */
export function endWithHost(pid: number): () => void {
  if (running.size === 0) process.on("exit", killRunning);
  running.add(pid);
  const callOff = cleanUpIfKilled({ pid });
  return () => {
    callOff();
    running.delete(pid);
    if (running.size === 0) process.off("exit", killRunning);
  };
}
