import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { completeArguments, runCommand } from "./command.ts";
import type { FileEntry } from "./config-files.ts";
import { Hub } from "./hub.ts";
import { keepReachable } from "./reach.ts";

export interface Running {
  sync(): void;
  command(args: string, ctx: ExtensionContext): Promise<void>;
  complete(prefix: string): { value: string; label: string }[];
  dispose(): Promise<void>;
}

/** The part of the extension that loads only for those who have a server. */
export function start(pi: ExtensionAPI, ctx: ExtensionContext, entries: FileEntry[]): Running {
  const hub = new Hub(pi, ctx, entries);
  keepReachable(pi, hub);
  return {
    sync: () => hub.sync(),
    command: (args, commandContext) => runCommand(args, hub, commandContext),
    complete: (prefix) => completeArguments(prefix, hub),
    dispose: () => hub.dispose(),
  };
}
