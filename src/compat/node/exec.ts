import type { ExecOptions, ExecResult } from "../../api/index.ts";
import { exec as run } from "../../tools/exec.ts";
import type { ExtensionScope } from "../scope.ts";
import { redirect } from "./launch.ts";

/** `pi.exec`. */
export function exec(
  scope: ExtensionScope,
  command: string,
  args: string[],
  options: ExecOptions = {},
): Promise<ExecResult> {
  const launch = redirect(scope, { command, args, cwd: options.cwd });
  return run(launch.command, [...launch.args], launch.cwd, { ...options, cwd: undefined }, launch.env);
}
