import * as vscode from "vscode";
import type { GrantStore } from "../../approvals/grants.ts";
import { commandOf } from "../../approvals/rules.ts";
import { isSamePath } from "../../base/paths.ts";
import type { Chat } from "../chat/chat.ts";
import type { Pier } from "../commands/pier.ts";
import { labelText } from "../workbench/plain-text.ts";
import { answered } from "../workbench/prompts.ts";
import type { ChatApprovals } from "./chat-approvals.ts";
import type { DialogQueue } from "./dialog-queue.ts";
import { registerModes } from "./modes.ts";
import { SECTION } from "./settings.ts";

const OUTCOMES = {
  allow: "This call needed no approval.",
  ask: "This call needed your approval.",
  deny: "This call was denied.",
};

export function registerApprovals(
  pier: Pier<{ approvals: ChatApprovals }>,
  dialogs: DialogQueue,
  grants: GrantStore,
): void {
  const { context, commands } = pier;
  context.subscriptions.push(
    // Typing moves the cursor. The agent's edits and output channels, which also change documents, do not count.
    vscode.window.onDidChangeTextEditorSelection(({ kind }) => {
      if (kind === vscode.TextEditorSelectionChangeKind.Keyboard) dialogs.noteTyping();
    }),
  );

  registerModes(pier);
  commands.register({
    id: "pier.manageGrants",
    slash: { name: "grants", description: "List and revoke what you have allowed" },
    endsInChoice: true,
    run: (chat) => manageGrants(chat, chat.approvals, grants),
  });
  commands.register({
    id: "pier.grantToSandbox",
    async run(chat, rule = "") {
      if (!/^(host|sandbox-read|sandbox-write):./.test(rule)) throw new Error(`“${rule}” names no host or path.`);
      await grants.add(chat.cwd, [rule]);
      chat.notify("info", `Granted “${rule}” in this project. It applies from the next command on.`);
    },
  });
  commands.register({
    id: "pier.openApprovalSettings",
    run: () => vscode.commands.executeCommand("workbench.action.openSettings", SECTION),
  });
  commands.register({
    id: "pier.explainApproval",
    run: (chat, toolCallId = "") => explain(chat, chat.approvals, toolCallId),
  });
}

function explain(chat: Chat, approvals: ChatApprovals, toolCallId: string): void {
  const verdict = approvals.verdictOn(toolCallId);
  const text = verdict
    ? `${OUTCOMES[verdict.decision]} ${verdict.reason}`
    : "Pier's decision on this call was not recorded.";
  chat.notify("info", text, {
    actions: [
      { label: "Rules", command: "pier.openApprovalSettings" },
      { label: "Grants", command: "pier.manageGrants" },
    ],
  });
}

async function manageGrants(chat: Chat, { rules }: ChatApprovals, grants: GrantStore): Promise<void> {
  const items = [
    ...[...rules].map((rule) => ({ rule, where: "this chat", revoke: (): unknown => rules.delete(rule) })),
    ...grants.all().map((grant) => ({
      rule: commandOf(grant.rule),
      where: isSamePath(grant.project, chat.cwd) ? "this project" : grant.project,
      revoke: () => grants.revoke(grant),
    })),
  ].map((item) => ({ ...item, label: labelText(item.rule), description: labelText(`in ${item.where}`) }));
  if (items.length === 0) return void chat.notify("info", "There are no grants: you have only allowed single calls.");

  const options = { canPickMany: true, matchOnDescription: true, placeHolder: "Choose the grants to revoke" } as const;
  for (const item of await answered(vscode.window.showQuickPick(items, options))) {
    await item.revoke();
    chat.notify("info", `Revoked “${item.rule}” in ${item.where}.`);
  }
}
