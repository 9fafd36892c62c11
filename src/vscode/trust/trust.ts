import * as vscode from "vscode";
import { getAgentDir, isInside, isSamePath, pathKey } from "../../base/paths.ts";
import { inProject } from "../../base/worktree-record.ts";
import type { Banner } from "../../protocol/chat.ts";
import { saveTrust } from "../../resources/trust-store.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import type { TrustHost } from "../../session/host.ts";
import type { Chat } from "../chat/chat.ts";
import { workspaceFolders } from "../workbench/folders.ts";
import type { Pier } from "../commands/pier.ts";

/** Workspace Trust is the outer bound. Within it, Pier asks only where VS Code's answer says nothing about the folder. */
export class Trust implements TrustHost {
  /** One dialog for a folder, however many chats start in it. */
  readonly #asked = new Map<string, Promise<boolean>>();

  readonly isRestricted = (): boolean => !vscode.workspace.isTrusted;

  readonly fallback = async (cwd: string): Promise<boolean> => {
    // `isTrusted` is true too when the feature is off, and says nothing about folders outside the workspace.
    const isEnabled = vscode.workspace.getConfiguration("security.workspace.trust").get<boolean>("enabled");
    if (isEnabled && workspaceFolders().some((folder) => isInside(folder, cwd))) return true;
    return await (this.#asked.get(pathKey(cwd)) ?? this.ask(cwd));
  };

  ask(cwd: string): Promise<boolean> {
    const answer = askAbout(cwd);
    this.#asked.set(pathKey(cwd), answer);
    return answer;
  }
}

export function registerTrust({ context, chats, commands }: Pier, trust: Trust): void {
  const reloadAll = (which: (chat: Chat) => boolean): void => {
    for (const chat of chats.all.filter(which)) void chat.attempt(() => chat.owner.reload({ askTrustAgain: true }));
  };
  context.subscriptions.push(vscode.workspace.onDidGrantWorkspaceTrust(() => reloadAll(() => true)));
  commands.register({
    id: "pier.manageTrust",
    slash: { name: "trust", description: "Decide whether this project's extensions and settings load" },
    async run({ cwd: home }) {
      const cwd = inProject(home);
      if (trust.isRestricted()) return void (await vscode.commands.executeCommand("workbench.trust.manage"));
      await trust.ask(cwd);
      reloadAll((chat) => isSamePath(inProject(chat.cwd), cwd));
    },
  });
}

async function askAbout(cwd: string): Promise<boolean> {
  const detail = `${cwd}\n\nIts extensions are programs that run with your permissions, and its settings can name others.`;
  // Space and Enter press the first button, so that one decides nothing.
  const choice = await vscode.window.showWarningMessage(
    "Load this project's Pier extensions and settings?",
    { modal: true, detail },
    "Not Now",
    "Trust This Project",
    "Never",
  );
  const trusted = choice === "Trust This Project";
  if (trusted || choice === "Never") await saveTrust(getAgentDir(), cwd, trusted);
  return trusted;
}

export function trustBanner({ setup: { place, neededTrust, verdict } }: AgentSession): Banner | undefined {
  const waiting = "This project's own extensions, skills and settings are not loaded.";
  const actions: Banner["actions"] = [{ label: "Manage Trust", command: "pier.manageTrust" }];
  if (!place.restricted) return verdict === false ? { severity: "info", text: waiting, actions } : undefined;
  const text = `Restricted Mode: Pier can only read inside the workspace. ${neededTrust ? waiting : ""}`;
  return { severity: "warning", text: text.trim(), actions };
}
