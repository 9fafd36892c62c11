import * as vscode from "vscode";
import type { Disposable } from "../../base/emitter.ts";
import type { Chat } from "../chat/chat.ts";
import type { Chats } from "../chat/chats.ts";
import { labelText } from "../workbench/plain-text.ts";

/** Shows the active chat's model, and the most urgent state of any chat. Without `chats`, it only opens the chat. */
export function createStatusItem(chats?: Chats): Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right, 101);
  item.name = "Pier";
  item.tooltip = "Open the chat";
  const update = (): void => describe(item, chats?.all ?? [], chats?.active);
  update();
  item.show();
  return chats ? vscode.Disposable.from(item, chats.onDidChange(update)) : item;
}

function describe(item: vscode.StatusBarItem, chats: readonly Chat[], active: Chat | undefined): void {
  const waiting = chats.find(({ status }) => status.phase === "waiting");
  const [icon, state] = waiting
    ? ["bell-dot", "waiting for you"]
    : chats.some(({ status }) => status.phase === "working")
      ? ["loading~spin", "working"]
      : ["hubot"];
  const text = [state ? `Pier is ${state}` : "Pier", active?.status.model?.name].filter(Boolean).join(" · ");
  item.text = `$(${icon}) ${labelText(text)}`;
  item.accessibilityInformation = { label: text, role: "button" };
  item.backgroundColor = waiting && new vscode.ThemeColor("statusBarItem.warningBackground");
  item.command = waiting ? { title: "Show", command: "pier.showChat", arguments: [waiting.id] } : "pier.openChat";
}
