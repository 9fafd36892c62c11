/** `--worktree`, and going on with a chat that has one. */
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { isSamePath } from "../base/paths.ts";
import { inProject, type Worktree, worktreeAt } from "../base/worktree-record.ts";
import { SOCKET_VARIABLE } from "../compat/subagents/variables.ts";
import { ChatIndex } from "../history/listing.ts";
import { SessionManager } from "../history/session-manager.ts";
import type { SessionHost } from "../session/host.ts";
import { discoverAndLoadExtensions } from "../session/setup.ts";
import { createWorktree } from "../worktrees/create.ts";
import { removeIfUnused } from "../worktrees/end.ts";
import type { Arguments } from "./arguments.ts";
import { chooseHistory } from "./choose-history.ts";
import { commandLineHost, printNotice } from "./host.ts";
import { UsageError } from "./parser.ts";
import { sessionOptions } from "./session-options.ts";

type Run = (history: SessionManager) => Promise<number>;

export async function runAsFlagged(args: Arguments, agentDir: string, run: Run): Promise<number> {
  const cwd = process.cwd();
  if (await isExtensionsFlag(args, cwd, agentDir)) return await goOn(chooseHistory(args, cwd, agentDir), run);
  if (!args.beside(new Map()).has("worktree"))
    throw new UsageError("--worktree is where another option's value should be.");
  if (args.has("continue")) return await goOn(await latestInWorktree(args, cwd, agentDir), run);
  const named = args.has("fork") ? undefined : chooseHistory(args, cwd, agentDir);
  if (named?.isOnDisk() && worktreeAt(named.getHeader().cwd)) return await goOn(named, run);
  if (named?.isOnDisk()) throw new UsageError("That chat has no worktree. To continue it in a new one, use --fork.");

  const { worktree, start } = await createWorktree(cwd);
  printNotice(start);
  let history: SessionManager | undefined;
  try {
    // A new one, since a chat's folder is in its header.
    history = chooseHistory(args, worktree.cwd, agentDir);
    return await run(history);
  } finally {
    const hasBegun = history?.getEntries().some(({ type }) => type === "message");
    if (hasBegun || !(await removeIfUnused(worktree))) sayWhere(worktree, history);
  }
}

/** The folder is settled before a session loads its extensions, so they are loaded once more just to see their flags. */
async function isExtensionsFlag(args: Arguments, cwd: string, agentDir: string): Promise<boolean> {
  const own = commandLineHost(args, { cwd, agentDir, mode: "text", session: () => undefined, requestShutdown() {} });
  const trust = { ...own.trust, fallback: () => Promise.resolve(false) };
  const host: SessionHost = { ...own, trust, bundledExtensions: [], onProblem() {} };
  const { loaded } = await discoverAndLoadExtensions(host, sessionOptions(args, cwd), { cwd, ui: host.createUI() });
  const isTaken = loaded.extensions.some(({ flags }) => flags.has("worktree"));
  for (const extension of loaded.extensions) extension.discard();
  return isTaken;
}

async function latestInWorktree(args: Arguments, cwd: string, agentDir: string): Promise<SessionManager> {
  const here = chooseHistory(args, cwd, agentDir);
  const latest = (await new ChatIndex().list([here.getSessionDir()])).find((chat) => {
    const worktree = worktreeAt(chat.cwd);
    return worktree && !worktree.ended && isSamePath(resolve(worktree.project), inProject(cwd));
  });
  if (!latest) throw new UsageError("No chat of this folder has a worktree to continue in.");
  return SessionManager.resume(latest.path, cwd, here.getCustomSessionDir());
}

/** Runs a chat, and if it has a worktree says where that is. */
export async function goOn(history: SessionManager, run: Run): Promise<number> {
  const worktree = worktreeAt(history.getHeader().cwd || history.getCwd());
  if (!worktree) return await run(history);
  const { branch, folder, cwd, ended } = worktree;
  if (ended) printNotice(`This chat's worktree has ended, so it continues in ${history.getCwd()}.`);
  else if (!existsSync(cwd))
    throw new Error(
      `This chat's folder ${cwd} has been removed. To bring back what was committed, run: git worktree add --force "${folder}" ${branch}`,
    );
  try {
    return await run(history);
  } finally {
    if (!ended && process.env[SOCKET_VARIABLE] === undefined) sayWhere(worktree, history);
  }
}

function sayWhere({ cwd, branch }: Worktree, history: SessionManager | undefined): void {
  printNotice(`The work is in ${cwd}, on the branch ${branch}.`);
  if (history?.isOnDisk()) printNotice(`Continue there with --session ${history.getSessionId()}`);
}
