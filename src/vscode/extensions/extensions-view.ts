import * as vscode from "vscode";
import { firstWords } from "../../base/first-words.ts";
import { setExtensionEnabled } from "../../resources/switches.ts";
import { EXTENSIONS_VIEW } from "../workbench/manifest.ts";
import type { Pier } from "../commands/pier.ts";
import { labelText, messageText } from "../workbench/plain-text.ts";
import { registerRowCommand } from "../workbench/row-command.ts";
import { provideTypes } from "./editor-types.ts";
import { type ExtensionRow, extensionRows, type Row } from "./extension-rows.ts";
import { extensionsFolder } from "./folders.ts";
import type { Reloading } from "./live-reload.ts";
import type { ExtensionProblems } from "./problems.ts";
import type { SafeStart } from "./safe-start.ts";
import { openSource } from "./sources.ts";

const COLORS = { error: "problemsErrorIcon.foreground", warning: "problemsWarningIcon.foreground" };

/** The Extensions view, which shows the active chat's. */
export function registerExtensionsView(
  { context, chats }: Pier<Reloading>,
  problems: ExtensionProblems,
  safeStart: SafeStart,
): void {
  const changes = new vscode.EventEmitter<void>();
  const refresh = (): void => changes.fire();
  const view = vscode.window.createTreeView<Row | ExtensionRow>(EXTENSIONS_VIEW, {
    showCollapseAll: true,
    treeDataProvider: {
      onDidChangeTreeData: changes.event,
      getTreeItem: toItem,
      async getChildren(parent) {
        if (parent) return "children" in parent ? parent.children : [];
        view.description = safeStart.isOff ? "all off" : undefined;
        const chat = chats.active;
        const session = await chat?.ready().catch(() => undefined);
        return chat && session ? await extensionRows(session, problems.of(chat)) : [];
      },
    },
  });

  async function setEnabled({ info, label }: ExtensionRow, enabled: boolean): Promise<void> {
    const { setup } = await chats.current().ready();
    await setExtensionEnabled(setup.place, info, enabled);
    const change = `The extension ${label} was ${enabled ? "enabled" : "disabled"}.`;
    await Promise.all(chats.all.map(({ liveReload }) => liveReload.request(change)));
    refresh();
  }

  async function addTypes({ info }: ExtensionRow): Promise<void> {
    const folder = extensionsFolder(chats.current().cwd, info.scope === "project" ? "project" : "user");
    const line = await provideTypes(folder);
    const message = line ? `Begin each file with ${line}` : `The extensions in ${folder} now have types.`;
    void vscode.window.showInformationMessage(messageText(message));
  }

  const onRow = (name: string, run: (row: ExtensionRow) => Promise<void>): vscode.Disposable =>
    registerRowCommand(`pier.extensions.${name}`, run);
  context.subscriptions.push(
    changes,
    view,
    chats.onDidChangeActive(refresh),
    // Also fired for each new session.
    problems.onDidChange(refresh),
    // Extensions may register more as they run.
    chats.onDidSettle(refresh),
    onRow("openSource", ({ place }) => openSource(place)),
    onRow("enable", (row) => setEnabled(row, true)),
    onRow("disable", (row) => setEnabled(row, false)),
    onRow("addTypes", addTypes),
  );
}

function toItem(row: Row | ExtensionRow): vscode.TreeItem {
  const { label, description, tooltip, icon, severity } = row;
  const color = severity ? COLORS[severity] : icon === "circle-slash" ? "disabledForeground" : undefined;
  const item = {
    label: labelText(firstWords(label, 200)),
    description: description && labelText(description),
    tooltip,
    // Or a screen reader would be given the tooltip alone.
    accessibilityInformation: { label: [label, description].filter(Boolean).join(", ") },
    iconPath: new vscode.ThemeIcon(icon, color === undefined ? undefined : new vscode.ThemeColor(color)),
  };
  const command = { command: "pier.extensions.openSource", title: "Open Source", arguments: [row] };
  if (!("children" in row)) return { ...item, command };
  const { None, Collapsed } = vscode.TreeItemCollapsibleState;
  return {
    ...item,
    id: row.info.path,
    collapsibleState: row.children.length > 0 ? Collapsed : None,
    contextValue: `extension ${row.enabled ? "enabled" : "disabled"} ${row.info.source === "auto" ? "own" : ""}`,
  };
}
