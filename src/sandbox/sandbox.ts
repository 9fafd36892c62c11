/** What the rest of Pier knows of the sandbox. The engine behind it loads when it is first needed. */
import type { OpenedPath } from "../tools/action.ts";
import type { CommandOperations } from "../tools/shell/local-operations.ts";

export interface SandboxOptions {
  /** The workspace: the folders that commands can write to. Read before each command. */
  folders(): readonly string[];
  /** Read before each command, so a change needs no restart. A hidden path opens only to a grant that names it. */
  grants(): readonly OpenedPath[];
  /** Pier's own folder, whose credentials and history are hidden. By default, `getAgentDir()`. */
  agentDir?: string;
  /** More files and folders to hide, such as the editor's storage. */
  hidden?: readonly string[];
  /** More to hide, as absolute globs, such as those of `read:` deny rules. Read before each command. */
  hiddenPatterns?(): readonly string[];
}

export interface HostRequest {
  /** What to show and to grant: `registry.npmjs.org`, or with a port other than 80 and 443, `localhost:5432`. */
  host: string;
  /** Aborts when the answer is no longer needed, as when the command has ended. */
  signal: AbortSignal;
}

/** Something that the sandbox stopped. `isHalfDone` says that it was git, which went on to change the other files. */
export type Blocked =
  | { kind: "host"; host: string }
  /** A grant of this path, with this kind as its access, would let it through. */
  | { kind: "read" | "write"; path: string; isHalfDone?: true }
  /** git, VS Code or Pier would run what is there, so no grant opens it. `movedTo` holds what was written anyway. */
  | { kind: "protected"; path: string; movedTo?: string; isHalfDone?: true };

export interface CommandOptions {
  shellPath?: string;
  /** Opened to this command and what it leaves running, and to no other: the user allowed them once. */
  paths?: readonly OpenedPath[];
  /**
   * Asked once for each host, while the connection waits. The answer holds for that command and for
   * what it leaves running. Without this, or if it rejects, the answer is no.
   */
  askHost?(request: HostRequest): Promise<boolean>;
  /** Hears of each thing once for each command, before `exec` settles, or later from what the command left running. */
  onBlocked?(blocked: Blocked): void;
}

/** One chat's sandbox. Its commands share a network and a temporary folder, and any number can run at once. */
export interface Sandbox {
  /** The commands' `$TMPDIR`, which has the same path outside. It goes with the sandbox. */
  readonly tempFolder: string;
  /**
   * Runs commands as `createLocalBashOperations` does, with the same errors for Stop and for a timeout. If the sandbox
   * cannot start, `exec` rejects with the reason: nothing ever runs unconfined.
   */
  operations(options?: CommandOptions): CommandOperations;
  /** Ends all that runs inside. That also happens when Pier ends, even if it is killed. */
  close(): Promise<void>;
}

/** Why the sandbox cannot start here and what to do about it, in sentences for the user, or `undefined` if it can. */
export async function findSandboxProblem(): Promise<string | undefined> {
  return (await import("./problem.ts")).findProblem();
}

/** No process starts until the first command. */
export async function createSandbox(options: SandboxOptions): Promise<Sandbox> {
  return new (await import("./engine.ts")).Engine(options);
}

/** For the model and the user alike. */
export function describeBlocked(blocked: Blocked): string {
  const rest = " git has still changed the other files: see `git status` and `git stash list` before going on.";
  return describeRefusal(blocked) + ("isHalfDone" in blocked ? rest : "");
}

function describeRefusal(blocked: Blocked): string {
  switch (blocked.kind) {
    case "host":
      return `The sandbox refused a connection to ${blocked.host}.`;
    case "read":
      return `The sandbox hides ${blocked.path}, which may hold secrets.`;
    case "write":
      return `The sandbox refused a write to ${blocked.path}.`;
    case "protected":
      return blocked.movedTo
        ? `The sandbox moved what could run outside it from ${blocked.path} to ${blocked.movedTo}.`
        : `The sandbox refused a change to ${blocked.path}, which could make something run outside it.`;
  }
}
