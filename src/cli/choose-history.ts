import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { chatFiles } from "../history/listing.ts";
import { configuredSessionDir, idInFileName, sessionDirFor } from "../history/location.ts";
import { SessionManager } from "../history/session-manager.ts";
import { loadSettings } from "../resources/settings.ts";
import type { Arguments } from "./arguments.ts";
import { UsageError } from "./parser.ts";

/** The chat that the flags name. */
export function chooseHistory(args: Arguments, cwd: string, agentDir: string): SessionManager {
  const given = (["continue", "session", "fork", "no-session"] as const).filter((name) => args.has(name));
  if (given.length > 1) throw new UsageError(`--${given.join(" and --")} cannot be used together.`);
  const id = args.get("session-id");
  if (args.has("no-session")) return SessionManager.inMemory(cwd, { id });

  // As in pi, this one setting of the project's is read before trust is decided.
  const { sessionDir: setting } = loadSettings({
    cwd,
    agentDir,
    trusted: !args.has("no-approve"),
    restricted: false,
  }).merged;
  const folder = args.get("session-dir") ?? configuredSessionDir(cwd, setting);
  const locate = (reference: string): string => {
    if (/[/\\]|\.jsonl$/.test(reference)) return resolve(reference);
    const found = chatFiles(folder ?? sessionDirFor(cwd)).filter(({ path }) =>
      idInFileName(path).startsWith(reference),
    );
    const exact = found.find(({ path }) => idInFileName(path) === reference);
    if (exact) return exact.path;
    if (found[0] && found.length === 1) return found[0].path;
    throw new UsageError(`${found.length || "No"} chats of this folder have an id that begins with "${reference}".`);
  };

  const fork = args.get("fork");
  const session = args.get("session");
  if (fork !== undefined) {
    if (id && SessionManager.findById(cwd, id, folder))
      throw new UsageError(`A chat with the id "${id}" exists already. Give the copy another --session-id.`);
    return SessionManager.forkFrom(locate(fork), cwd, folder, { id });
  }
  if (args.has("continue")) return SessionManager.continueRecent(cwd, folder);
  const path = session === undefined ? id && SessionManager.findById(cwd, id, folder) : locate(session);
  if (!path) return SessionManager.create(cwd, folder, { id });
  return existsSync(path) ? SessionManager.resume(path, cwd, folder) : SessionManager.open(path, folder, cwd);
}
