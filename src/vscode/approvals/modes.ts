import * as vscode from "vscode";
import { type Mode, MODES } from "../../approvals/policy.ts";
import { APPROVAL_MODE } from "../../protocol/approvals.ts";
import type { Chat } from "../chat/chat.ts";
import type { Pier } from "../pier.ts";
import type { ChatApprovals } from "./chat-approvals.ts";
import { SECTION } from "./settings.ts";

const LOOKS: Record<Mode, { label: string; icon: string; detail: string }> = {
  "read-only": { label: "Read-only", icon: "eye", detail: "Reads and searches. Changes nothing." },
  ask: { label: "Ask", icon: "shield", detail: "Asks before each edit, command and tool that no rule allows." },
  "auto-edit": { label: "Auto-edit", icon: "edit", detail: "Edits the workspace unasked. Asks before commands." },
  auto: { label: "Auto", icon: "rocket", detail: "Edits and runs commands unasked. Deny rules and gates still hold." },
};

/** Shows each chat's mode under its composer, and the active chat's in the status bar. */
export function registerModes({ context, chats, commands }: Pier, approvalsOf: (chat: Chat) => ChatApprovals): void {
  const item = vscode.window.createStatusBarItem("pier.approvalMode", vscode.StatusBarAlignment.Right, 100);
  item.name = "Pier Approval Mode";
  item.command = "pier.pickApprovalMode";

  const refresh = (): void => {
    for (const chat of chats.all) {
      const { label, icon } = LOOKS[approvalsOf(chat).mode];
      chat.link.set(APPROVAL_MODE, { label, icon });
    }
    if (!chats.active) return item.hide();
    const { label, icon, detail } = LOOKS[approvalsOf(chats.active).mode];
    item.text = `$(${icon}) Pier: ${label}`;
    item.tooltip = detail;
    item.show();
  };
  chats.onDidCreate((chat) => {
    approvalsOf(chat).onDidChangeMode(refresh);
    refresh();
  });
  context.subscriptions.push(
    item,
    chats.onDidChangeActive(refresh),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration(SECTION) && refresh()),
  );

  commands.register({
    id: "pier.pickApprovalMode",
    slash: { name: "approvals", description: "Choose what Pier may do unasked", hint: MODES.join(" | ") },
    async run(chat, argument) {
      const approvals = approvalsOf(chat);
      approvals.setMode(argument === undefined ? await pickMode(approvals.mode) : parseMode(argument));
    },
  });
}

function parseMode(text: string): Mode {
  const mode = MODES.find((name) => name === text.toLowerCase());
  if (!mode) throw new Error(`There is no mode “${text}”. The modes are ${MODES.join(", ")}.`);
  return mode;
}

async function pickMode(current: Mode): Promise<Mode> {
  const items = MODES.map((mode) => {
    const { label, icon, detail } = LOOKS[mode];
    const description = mode === current ? "current" : undefined;
    return { mode, label, detail, description, iconPath: new vscode.ThemeIcon(icon) };
  });
  const picked = await vscode.window.showQuickPick(items, { placeHolder: "What may Pier do unasked in this chat?" });
  if (!picked) throw new vscode.CancellationError();
  return picked.mode;
}
