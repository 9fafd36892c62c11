import * as vscode from "vscode";
import { type Mode, MODES } from "../../approvals/policy.ts";
import type { Pier } from "../commands/pier.ts";
import { pickLive } from "../workbench/live-picker.ts";
import type { ChatApprovals } from "./chat-approvals.ts";
import { LOOKS } from "./mode-looks.ts";

/** Shows the active chat's mode in the status bar, and lets the user change it. */
export function registerModes({ context, chats, commands }: Pier<{ approvals: ChatApprovals }>): void {
  const item = vscode.window.createStatusBarItem("pier.approvalMode", vscode.StatusBarAlignment.Right, 100);
  item.name = "Pier Approval Mode";
  item.command = "pier.pickApprovalMode";
  const refresh = (): void => {
    if (!chats.active) return item.hide();
    const { label, icon, detail } = chats.active.approvals.look;
    item.text = `$(${icon}) Pier: ${label}`;
    item.tooltip = detail;
    item.show();
  };
  context.subscriptions.push(item, chats.onDidChange(refresh));

  commands.register({
    id: "pier.pickApprovalMode",
    slash: { name: "approvals", description: "Choose what Pier may do without asking", hint: MODES.join(" | ") },
    endsInChoice: true,
    run: async ({ approvals }, argument) =>
      approvals.setMode(argument === undefined ? await pickMode(approvals.mode) : parseMode(argument)),
  });
}

function parseMode(text: string): Mode {
  const mode = MODES.find((name) => name === text.toLowerCase());
  if (!mode) throw new Error(`There is no mode “${text}”. The modes are ${MODES.join(", ")}.`);
  return mode;
}

async function pickMode(current: Mode): Promise<Mode> {
  const rows = MODES.map((mode) => {
    const { label, icon, detail } = LOOKS[mode];
    const description = mode === current ? "current" : undefined;
    return { key: mode, label, detail, description, iconPath: new vscode.ThemeIcon(icon) };
  });
  return (await pickLive({ title: "What may Pier do in this chat without asking?", current, rows: () => rows })).key;
}
