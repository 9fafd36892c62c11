import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expandHome, fromGitBash, joinAsWritten } from "../base/paths.ts";
import type { Action, HostAction, ToolAction } from "../tools/action.ts";
import { type Location, locator, type Places } from "./locations.ts";
import { locateRequest, type RequestFacts } from "./sandboxing.ts";
import type { Everyday } from "./shell/everyday.ts";
import type { Invocations } from "./shell/invocations.ts";
import type { Touches } from "./shell/touches.ts";

/** An action together with all that the disk and the parser have to say about it, so that judging it needs neither. */
export type Facts = FileFacts | CommandFacts | HostAction | ToolFacts;

export interface FileFacts {
  kind: "read" | "write";
  location: Location;
  /** Whether the repository's settings make it a hook, or include it. Only the sandboxed mode needs them read. */
  isRunByGit?: () => boolean;
}

export interface CommandFacts {
  kind: "command";
  invocations: Invocations;
  touches: Touches;
  /** Empty when `unknown` is set. */
  parts: CommandPart[];
  /** Why no allow rule can cover the command. */
  unknown?: string;
  /** A sentence on what the command destroys that rewind cannot bring back, where Pier can tell. */
  irreversible?: string;
  /** What the command asks of the sandbox. */
  request?: RequestFacts;
}

export interface CommandPart {
  words: string[];
  /** Set if every word is known to only read, so that it needs no rule. git runs what a repository configures. */
  reader?: "always" | "once trusted";
  /** Its program only reads, and no word is known to change that. */
  onlyReads: boolean;
  /** The places of the words that a rule must spell out to cover them. */
  risky: number[];
  /** The same for a `safe:` rule, where the command has no everyday form. */
  unusual: number[];
  everyday?: Everyday;
  /** Without the words that change nothing about it, such as `CI=1` and `timeout 60`. */
  bare: string[];
  /** No grant is worth offering for it. */
  oneOff: boolean;
  locations: Location[];
}

export interface ToolFacts extends Omit<ToolAction, "args"> {
  /** The files that its arguments seem to name. */
  locations: Location[];
}

const PATH_KEY = /(path|file|filename|dir|directory|folder|cwd)s?$/i;
const MAX_PATH = 1024;

/** `deny` is that of the policy which will judge the facts: a command's files are looked for only as its rules need. */
export async function gatherFacts(action: Action, places: Places, deny: readonly string[]): Promise<Facts> {
  const locate = locator(places);
  switch (action.kind) {
    case "read":
      return { kind: "read", location: locate(action.path) };
    case "write": {
      const location = locate(action.path);
      const { isRunByGit } = await import("../sandbox/helper/git.ts");
      return { kind: "write", location, isRunByGit: () => isRunByGit(location.path) };
    }
    case "command": {
      const { inspectCommand } = await import("./shell/inspect-command.ts");
      const request = action.sandboxRequest && locateRequest(action.sandboxRequest, action.cwd, places);
      return { ...(await inspectCommand(action, locate, deny)), request };
    }
    case "host":
      return action;
    case "tool": {
      const { args, ...tool } = action;
      const paths = new Set(pathsIn(args, "", places.workspace[0] ?? ""));
      return { ...tool, locations: [...paths].map(locate) };
    }
  }
}

/** A string counts as a path if its key says so, or if there is such a file. */
function pathsIn(value: unknown, key: string, cwd: string): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => pathsIn(item, key, cwd));
  if (typeof value === "object" && value !== null)
    return Object.entries(value).flatMap(([name, item]) => pathsIn(item, name, cwd));
  if (typeof value !== "string" || value === "" || value.length > MAX_PATH) return [];
  const written = value.startsWith("file:///") ? fileURLToPath(value) : expandHome(value.replace(/^@/, ""));
  // Whether the tool knows Git Bash's paths cannot be told, so both readings count.
  const paths = [written, fromGitBash(written)].map((path) => joinAsWritten(cwd, path));
  return paths.filter((path) => PATH_KEY.test(key) || existsSync(path));
}
