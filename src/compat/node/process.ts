import { join } from "node:path";
import { packageRoot } from "../../base/assets.ts";
import type { ExtensionScope } from "../scope.ts";
import { asModule } from "./overlay.ts";

export const COMMAND_LINE = join(packageRoot, "dist", "cli.js");

/** `process` as it would be if the chat had one of its own. The real one is shared with other chats and extensions. */
export function createProcess({ cwd, extension }: ExtensionScope): NodeJS.Process {
  const refuse = (method: string, advice: string) => (): never => {
    throw new Error(`${extension.name} called process.${method}(), but it shares its process with others. ${advice}`);
  };
  return asModule(process, {
    cwd: () => cwd,
    // Extensions start another agent by running `process.execPath` with `process.argv[1]`.
    argv: [process.execPath, COMMAND_LINE, ...(process.argv[1] === COMMAND_LINE ? process.argv.slice(2) : [])],
    chdir: refuse("chdir", "Pass a folder to whatever needs one."),
    exit: refuse("exit", "Use ctx.shutdown() to end the chat."),
    abort: refuse("abort", "Use ctx.shutdown() to end the chat."),
  });
}
