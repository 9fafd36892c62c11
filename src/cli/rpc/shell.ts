import { randomUUID } from "node:crypto";
import type { BashResult } from "../../api/index.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import type { UserShellOptions } from "../../session/user-shell.ts";
import { withPrefix } from "../../tools/shell/local-operations.ts";
import { permittedOperations } from "../../tools/shell/permitted-operations.ts";
import { getShellConfig, isBash } from "../../tools/shell/shell-config.ts";

/** The `bash` command. It is the user's own, like `!`, unless the client is an extension that started a sub-agent. */
export class ClientShell {
  readonly #isSubAgent: boolean;
  #stop = new AbortController();

  constructor(isSubAgent: boolean) {
    this.#isSubAgent = isSubAgent;
  }

  run(session: AgentSession, command: string, options: UserShellOptions): Promise<BashResult> {
    const { signal } = this.#stop;
    if (!this.#isSubAgent) return session.runShell(command, { ...options, signal });
    return session.activity.perform("shell", (stopped) =>
      runApproved(session, command, { ...options, signal: AbortSignal.any([signal, stopped]) }),
    );
  }

  stopAll(): void {
    this.#stop.abort();
    this.#stop = new AbortController();
  }
}

/** The text may be a model's, so it goes the way of a model's command: the chat's check, sandbox and review. */
async function runApproved(session: AgentSession, command: string, options: UserShellOptions): Promise<BashResult> {
  const { host, settings, cwd } = session;
  const call = { toolCallId: randomUUID(), toolName: "bash", signal: options.signal };
  const { shell } = getShellConfig(settings.shellPath);
  const permit = await host.approver.check(
    {
      kind: "command",
      command: withPrefix(settings.shellCommandPrefix, command),
      cwd,
      shell: isBash(shell) ? "bash" : "other",
    },
    call,
  );
  const operations = permittedOperations(permit, shell, { sandbox: host.sandbox?.operations.bind(host.sandbox, call) });
  const run = (): Promise<BashResult> => session.runShell(command, { ...options, operations });
  return await (host.aroundEffect?.(call, run) ?? run());
}
