import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { errorMessage } from "../../base/errors.ts";
import { getAgentDir } from "../../base/paths.ts";
import { inProject, worktreeAt } from "../../base/worktree-record.ts";
import { configuredSessionDir } from "../../history/location.ts";
import { SessionManager } from "../../history/session-manager.ts";
import { SessionInUseError } from "../../history/writer-lock.ts";
import { loadSettings } from "../../resources/settings.ts";
import type { Chat } from "./chat.ts";
import { homeFolder } from "../workbench/folders.ts";

/** After a window reload the old extension host needs a moment to close its chats. */
const CLAIM_TRIES = 40;
const CLAIM_PAUSE_MS = 150;

/** The folder that settings name for a project's chats, if any. */
export function customSessionDir(cwd: string): string | undefined {
  const { isTrusted } = vscode.workspace;
  const settings = loadSettings({ cwd, agentDir: getAgentDir(), trusted: isTrusted, restricted: !isTrusted });
  return configuredSessionDir(cwd, settings.merged.sessionDir);
}

/** The history that a chat's record names. If that cannot be had, an empty one, and the user is told why. */
export async function openHistory(
  chat: Chat,
  context: vscode.ExtensionContext,
): Promise<{ history: SessionManager; afterwards?: () => void }> {
  const { sessionFile, sessionId } = chat.record;
  const homes = worktreeAt(chat.cwd)?.ended ? [inProject(chat.cwd)] : [chat.cwd, inProject(chat.cwd)];
  const cwd = homes.find((home) => existsSync(home)) ?? homeFolder(context);
  const folder = customSessionDir(cwd);
  if (!sessionFile || !existsSync(sessionFile))
    return { history: SessionManager.create(cwd, folder, { id: sessionId }) };
  try {
    return { history: await claimWhenFree(SessionManager.resume(sessionFile, cwd, folder)) };
  } catch (error) {
    return { history: SessionManager.create(cwd, folder), afterwards: () => explainUnopened(chat, error) };
  }
}

export function explainUnopened(chat: Chat, error: unknown): void {
  if (!(error instanceof SessionInUseError)) return void chat.notify("error", errorMessage(error));
  chat.notify(
    "warning",
    "That chat is open in another window or program. Continue in a fork of it, or close it there.",
    {
      actions: [
        { label: "Fork It", command: "pier.forkSaved", argument: error.path },
        { label: "Try Again", command: "pier.resume", argument: error.path },
      ],
    },
  );
}

async function claimWhenFree(history: SessionManager): Promise<SessionManager> {
  for (let tries = 1; ; tries++) {
    try {
      history.claim();
      return history;
    } catch (error) {
      if (tries === CLAIM_TRIES) throw error;
      await sleep(CLAIM_PAUSE_MS);
    }
  }
}
