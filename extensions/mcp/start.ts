import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { completeArguments, runCommand } from "./command.ts";
import type { Config } from "./config.ts";
import { Hub } from "./hub.ts";
import { activateFinderEarly, keepReachable } from "./reach.ts";

export interface Running {
  sync(): void;
  command(args: string, ctx: ExtensionContext): Promise<void>;
  complete(prefix: string): { value: string; label: string }[];
  dispose(): Promise<void>;
}

/** The part of the extension that loads only for those who have a server. */
export function start(pi: ExtensionAPI, ctx: ExtensionContext, config: Config): Running {
  const hub = new Hub(pi, ctx, config);
  keepReachable(pi, hub);
  return {
    sync() {
      hub.sync();
      activateFinderEarly(pi, hub);
    },
    command: (args, commandContext) => runCommand(args, hub, commandContext),
    complete: (prefix) => completeArguments(prefix, hub),
    dispose: () => hub.dispose(),
  };
}
