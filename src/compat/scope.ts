import type { Extension } from "../runtime/extension.ts";
import type { AgentSession } from "../session/agent-session.ts";
import type { SessionHost } from "../session/host.ts";

export type LogLevel = "info" | "warn" | "error";

/** One instance of an extension, and the chat that it runs in. */
export interface ExtensionScope {
  readonly cwd: string;
  readonly extension: Extension;
  readonly host: SessionHost;
  /** `undefined` while the chat's first extensions load. */
  readonly session: () => AgentSession | undefined;
  /** Takes what the extension writes to `console`. */
  readonly log: (level: LogLevel, text: string) => void;
  /** Further modules, by import specifier. The editor adds `vscode`. */
  readonly packages?: Record<string, unknown>;
}
