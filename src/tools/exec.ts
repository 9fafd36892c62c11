import { resolve } from "node:path";
import type { ExecOptions, ExecResult } from "../api/index.ts";
import { errorMessage } from "../base/errors.ts";
import { runProcess } from "./shell/run-process.ts";

const DEFAULT_MAX_BUFFER = 256 * 1024 ** 2;

/** `pi.exec`: runs a program without a shell. One that cannot start gives code 1, with the reason in `stderr`. */
export async function exec(
  command: string,
  args: string[],
  cwd: string,
  options: ExecOptions = {},
  env?: NodeJS.ProcessEnv,
): Promise<ExecResult> {
  const output = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  const overflow = new AbortController();
  let room = options.maxBuffer ?? DEFAULT_MAX_BUFFER;
  try {
    const { code, endedBy } = await runProcess(command, args, {
      cwd: resolve(cwd, options.cwd ?? "."),
      env,
      signal: options.signal ? AbortSignal.any([options.signal, overflow.signal]) : overflow.signal,
      timeoutMs: options.timeout,
      // A Node program that calls `process.exit()` loses the output that does not fit, and this output gets parsed.
      usesSockets: true,
      onOutput(data, stream) {
        if (room > 0) output[stream].push(data.subarray(0, room));
        room -= data.length;
        if (room < 0) overflow.abort();
      },
    });
    const truncated = room < 0;
    return {
      stdout: Buffer.concat(output.stdout).toString(),
      stderr: Buffer.concat(output.stderr).toString(),
      code: truncated ? code || 1 : code,
      killed: endedBy !== undefined,
      truncated,
    };
  } catch (error) {
    return { stdout: "", stderr: errorMessage(error), code: 1, killed: false, truncated: false };
  }
}
