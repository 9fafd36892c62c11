/** What a tool call is about to do, in the terms that the approval policy judges. Paths are absolute. */
export type Action = ReadAction | WriteAction | CommandAction | HostAction | ToolAction;

/** Reads a file, or lists or searches a folder. */
export interface ReadAction {
  kind: "read";
  path: string;
}

export interface WriteAction {
  kind: "write";
  path: string;
  /** The text that the change was made against, or `undefined` for a new file. */
  before: string | undefined;
  after: string;
}

export interface CommandAction {
  kind: "command";
  /** Everything the shell will run, including any `shellCommandPrefix`. */
  command: string;
  cwd: string;
  /** Only bash's syntax is understood, so under any other shell no rule can match. */
  shell: "bash" | "other";
  /** It means nothing outside Sandboxed mode. */
  sandboxRequest?: SandboxRequest;
}

/** The model asks to run a command outside the sandbox, or to have a path opened to it. The path is as it was written. */
export type SandboxRequest = { kind: "off"; reason: string } | { kind: "read" | "write"; path: string };

/** A command in the sandbox waits to connect, or a tool to fetch a URL. */
export interface HostAction {
  kind: "host";
  /** With its port, unless that is 80 or 443. */
  host: string;
  /** The command, or the URL. */
  command: string;
  /** It only asks for a page, so Read-only mode does not rule it out. */
  isFetch?: boolean;
}

/** A tool whose implementation is not Pier's, so that only its name, arguments and own claims are known. */
export interface ToolAction {
  kind: "tool";
  name: string;
  args: unknown;
  /** The tool says that it changes nothing. */
  readOnly: boolean;
  /** Set for a tool of an MCP server, whose claims count only if the user says so. */
  mcpServer?: string;
}

/**
 * The terms of an approval. They are settled with it, so a later change of mode cannot let a command out of the
 * sandbox.
 */
export type Permit = {
  sandboxed?: true;
  opened?: OpenedPath;
  /** With a read: globs of the real paths that a search below it must leave out. */
  withheld?: string[];
} | void;

/** A file or folder that the sandbox would keep from a command. Writing includes reading. */
export interface OpenedPath {
  path: string;
  access: "read" | "write";
}

/** Resolves when the action may go ahead. Rejects with the reason, worded for the model, when it may not. */
export type Authorize = (action: Action) => Promise<Permit>;

/** Who said no, and why, in words for the user. */
export interface Denial {
  by: "user" | "policy";
  reason?: string;
}

/** How {@link Authorize} rejects when the answer is no, as against a check that failed or was stopped. */
export class DeniedError extends Error {
  readonly denial: Denial;

  constructor(message: string, denial: Denial) {
    super(message);
    this.denial = denial;
  }
}

/** The call that an action belongs to. */
export interface CallInfo {
  toolCallId: string;
  toolName: string;
  /** The model's own arguments, present when an extension rewrote them. */
  originalArgs?: unknown;
  /** Names the sub-agent that made the call, when the chat itself did not. */
  origin?: string;
  /** For `aroundEffect`: names a job that goes on beside the user's own work, from which its changes cannot be told. */
  unwatched?: string;
  /** Told when the user was asked, and said yes. */
  onAllowed?: () => void;
  /** Aborted by Stop. */
  signal?: AbortSignal;
}

/** Pier's own check of a tool call, made after every extension has had its say. */
export interface Approver {
  /** See {@link Authorize}. Any failure of the check itself rejects too. */
  check(action: Action, call: CallInfo): Promise<Permit>;
}
