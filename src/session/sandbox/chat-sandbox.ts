import { unreadablePatterns } from "../../approvals/denials.ts";
import { locator, type Places } from "../../approvals/locations.ts";
import { judge, type Policy } from "../../approvals/policy.ts";
import { pathsOfRules } from "../../approvals/sandboxing.ts";
import { errorMessage } from "../../base/errors.ts";
import { realLocation } from "../../base/paths.ts";
import { type Blocked, createSandbox, describeBlocked, type Sandbox } from "../../sandbox/sandbox.ts";
import { type Approver, type CallInfo, DeniedError, type OpenedPath } from "../../tools/action.ts";
import type { CommandOperations } from "../../tools/shell/local-operations.ts";
import type { SandboxHost } from "../host.ts";
import { StopNotes } from "./stop-notes.ts";
import { adviceOn } from "./wording.ts";

export interface SandboxContext {
  places: () => Places;
  policy: () => Policy;
  isInUse: () => boolean;
  /** Decides on each new host. */
  approver: Approver;
  /** The host's own storage. */
  hidden?: readonly string[];
  /** Tells the user. `wasDenied` says that they or a rule refused it, so that no grant is to be offered. */
  onBlocked(blocked: Blocked, call: CallInfo, wasDenied: boolean): void;
}

/** The sandbox of one chat and its sub-agents, under the chat's policy. It starts with the first command. */
export class ChatSandbox implements SandboxHost {
  readonly #context: SandboxContext;
  #sandbox: Promise<Sandbox> | undefined;
  #tempFolder: string | undefined;
  #isClosed = false;

  constructor(context: SandboxContext) {
    this.#context = context;
  }

  /** What the file tools may read without asking: the commands' `$TMPDIR`, unless one has put a link in its place. */
  get readable(): string[] {
    const folder = this.#tempFolder;
    return folder !== undefined && realLocation(folder) === folder ? [folder] : [];
  }

  isInUse(): boolean {
    return this.#context.isInUse();
  }

  operations(call: CallInfo, shellPath: string | undefined, opened?: OpenedPath): CommandOperations {
    const context = this.#context;
    return {
      exec: async (command, cwd, options) => {
        const notes = new StopNotes(options.onData);
        const refusals = new Map<string, unknown>();
        const operations = (await this.#open()).operations({
          shellPath,
          paths: opened && [opened],
          askHost: ({ host, signal }) =>
            context.approver.check({ kind: "host", host, command }, { ...call, signal }).then(
              () => true,
              (refusal: unknown) => (refusals.set(host, refusal), false),
            ),
          onBlocked: (blocked) => {
            const refusal = blocked.kind === "host" ? refusals.get(blocked.host) : this.#denialOf(blocked);
            const more = refusal ? errorMessage(refusal) : adviceOn(blocked, locator(context.places()));
            notes.add(`${describeBlocked(blocked)} ${more}`);
            context.onBlocked(blocked, call, refusal instanceof DeniedError);
          },
        });
        const { onLeftRunning } = options;
        try {
          const following = onLeftRunning && { onLeftRunning: (code: number) => (notes.flush(), onLeftRunning(code)) };
          return await operations.exec(command, cwd, { ...options, ...following, onData: notes.pass });
        } finally {
          notes.close();
        }
      },
    };
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await (await this.#sandbox)?.close();
  }

  async #open(): Promise<Sandbox> {
    if (this.#isClosed) throw new Error("The chat has closed, so the command did not run.");
    const { places, policy, hidden } = this.#context;
    this.#sandbox ??= createSandbox({
      folders: () => places().workspace,
      grants: () => this.#grantedPaths(),
      agentDir: places().agentDir,
      hidden,
      hiddenPatterns: () => unreadablePatterns(policy().deny, places().workspace),
    });
    const sandbox = await this.#sandbox;
    this.#tempFolder = sandbox.tempFolder;
    return sandbox;
  }

  #grantedPaths(): OpenedPath[] {
    const { places, policy } = this.#context;
    const paths = pathsOfRules(policy().allow, realLocation(places().workspace[0] ?? ""));
    return paths.filter(({ path, access }) => !this.#denialOf({ kind: access, path }));
  }

  /** A deny rule on a path wins over a grant of it. */
  #denialOf({ kind, path }: Exclude<Blocked, { kind: "host" }>): DeniedError | undefined {
    const { places, policy } = this.#context;
    const facts = { kind: kind === "read" ? kind : "write", location: locator(places())(path) } as const;
    const { decision, reason } = judge(facts, policy());
    return decision === "deny" ? new DeniedError(reason, { by: "policy", reason }) : undefined;
  }
}
