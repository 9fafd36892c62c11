import { stripVTControlCharacters } from "node:util";
import { errorCode } from "../../base/errors.ts";
import { runProcess } from "../../tools/shell/run-process.ts";

const KEPT_OUTPUT = 64 * 1024;
const LINES_IN_ERROR = 12;

/** How a piece of work on packages is followed and stopped. */
export interface Task {
  signal?: AbortSignal;
  /** More variables for npm and git. */
  env?: Record<string, string>;
  /** A step, in a few words. */
  onProgress?(message: string): void;
  /** What npm and git print. */
  onOutput?(text: string): void;
}

/** Runs npm or git, and returns its standard output. A failure throws with the end of what it printed. */
export async function runProgram([program = "", ...args]: string[], cwd: string, task: Task): Promise<string> {
  const output = { stdout: "", stderr: "" };
  const { code } = await runProcess(program, args, {
    cwd,
    // There is no terminal to type a password into.
    env: { ...process.env, ...task.env, GIT_TERMINAL_PROMPT: "0" },
    signal: task.signal,
    onOutput(data, stream) {
      output[stream] = (output[stream] + data.toString()).slice(-KEPT_OUTPUT);
      task.onOutput?.(data.toString());
    },
  }).catch((error: unknown) => {
    if (errorCode(error) !== "ENOENT") throw error;
    throw new Error(`This package needs ${program}, which was not found. Install it, or put it on the PATH.`);
  });
  task.signal?.throwIfAborted();
  if (code === 0) return output.stdout.trim();
  const lines = stripVTControlCharacters(output.stderr || output.stdout)
    .trim()
    .split(/\r?\n/);
  throw new Error(`${program} failed with exit code ${code}:\n${lines.slice(-LINES_IN_ERROR).join("\n")}`);
}
