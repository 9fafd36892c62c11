import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { ExtensionScope } from "../scope.ts";
import { COMMAND_LINE } from "./process.ts";

/** A program that an extension is about to start. */
export interface Launch {
  command: string;
  args: readonly string[];
  cwd?: string | URL;
  env?: NodeJS.ProcessEnv;
}

/** Starts a program in the chat's folder, and Pier's command line in place of `pi`. */
export function redirect(scope: ExtensionScope, launch: Launch): Launch & { cwd: string } {
  const cwd = resolve(scope.cwd, launch.cwd instanceof URL ? fileURLToPath(launch.cwd) : (launch.cwd ?? "."));
  if (launch.command !== "pi") return { ...launch, cwd };
  return { ...launch, command: process.execPath, args: [COMMAND_LINE, ...launch.args], cwd };
}
