import type { BashOperations } from "../../api/index.ts";
import { handOver } from "./hand-over.ts";
import { type ProcessOptions, runProcess } from "./run-process.ts";
import { getShellConfig, shellEnvironment } from "./shell-config.ts";

type Exec = BashOperations["exec"];

/** The API's operations, with the option by which a job follows what a command leaves running. They may ignore it. */
export interface CommandOperations extends BashOperations {
  exec: (
    command: string,
    cwd: string,
    options: Parameters<Exec>[2] & Pick<ProcessOptions, "onLeftRunning">,
  ) => ReturnType<Exec>;
}

/** Runs commands in this machine's shell. */
export function createLocalBashOperations(options: { shellPath?: string } = {}): CommandOperations {
  return {
    async exec(command, cwd, { onData, signal, timeout = 0, env = shellEnvironment(), onLeftRunning }) {
      const config = getShellConfig(options.shellPath);
      const { args, input } = handOver(command, config);
      const onOutput = (data: Buffer): void => onData(data);
      const { code, endedBy } = await runProcess(config.shell, args, {
        input,
        cwd,
        env,
        signal,
        timeoutMs: timeout * 1000,
        onOutput,
        onLeftRunning,
      });
      if (endedBy) throw endedEarly(endedBy, timeout);
      return { exitCode: code };
    },
  };
}

/** These two messages are part of the API: extensions' operations throw them, and their wrappers look for them. */
export function endedEarly(endedBy: "signal" | "timeout", timeout: number): Error {
  return new Error(endedBy === "timeout" ? `timeout:${timeout}` : "aborted");
}

export function withPrefix(prefix: string | undefined, command: string): string {
  return prefix ? `${prefix}\n${command}` : command;
}
