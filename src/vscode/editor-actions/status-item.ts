import * as vscode from "vscode";
import type { Disposable } from "../../base/emitter.ts";
import type { Chats } from "../chat/chats.ts";
import { labelText } from "../plain-text.ts";

/** Shows the active chat's model, and the most pressing state of any chat. */
export function createStatusItem(chats: Chats): Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right, 100);
  item.name = "Pier";
  const update = (): void => {
    const phases = chats.all.map(({ status }) => status.phase);
    const waiting = chats.all.find(({ status }) => status.phase === "waiting");
    const [icon, state] = waiting
      ? ["bell-dot", "waiting for you"]
      : phases.includes("working")
        ? ["loading~spin", "working"]
        : ["hubot"];
    const model = chats.active?.status.model?.name;
    const text = [state ? `Pier is ${state}` : "Pier", model].filter(Boolean).join(" · ");
    item.text = `$(${icon}) ${labelText(text)}`;
    item.accessibilityInformation = { label: text, role: "button" };
    item.tooltip = "Open the chat";
    item.backgroundColor = waiting && new vscode.ThemeColor("statusBarItem.warningBackground");
    item.command = waiting ? { title: "Show", command: "pier.showChat", arguments: [waiting.id] } : "pier.openChat";
  };
  update();
  item.show();
  return vscode.Disposable.from(item, chats.onDidChange(update));
}
