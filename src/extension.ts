/** Registers Pier's commands and views, and loads the rest on first use, so an idle window pays for none of it. */
import * as vscode from "vscode";
import type { Chats } from "./vscode/chat/chats.ts";
import { offerFix } from "./vscode/editor-actions/offer-fix.ts";
import { SIDE_BAR_VIEW, TAB_VIEW_TYPE } from "./vscode/workbench/manifest.ts";
import { TerminalRuns } from "./vscode/workbench/terminal-runs.ts";
import { registerStandIns } from "./vscode/stand-ins.ts";
import { loadPage } from "./vscode/page/webview-page.ts";

let running: Promise<Chats> | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const terminals = new TerminalRuns();
  const start = (): Promise<Chats> =>
    (running ??= import("./vscode/window.ts").then(({ openWindow }) => {
      standIns.dispose();
      return openWindow(context, terminals);
    }));
  const standIns = registerStandIns(context, start);

  context.subscriptions.push(
    standIns,
    terminals,
    offerFix(),
    vscode.window.registerWebviewViewProvider(
      SIDE_BAR_VIEW,
      {
        async resolveWebviewView(view) {
          // First, so that the page and the host's code load at the same time.
          const page = loadPage(view.webview, context.extensionUri, "chat");
          // An empty batch, answered once the HTML has arrived. Loading code before that would hold it up.
          await view.webview.postMessage([]);
          (await start()).sideBar.resolve(view, page);
        },
      },
      { webviewOptions: { retainContextWhenHidden: true } },
    ),
    vscode.window.registerWebviewPanelSerializer(TAB_VIEW_TYPE, {
      deserializeWebviewPanel: async (panel, state: { chatId?: unknown } | undefined) =>
        (await start()).restoreTab(panel, state?.chatId),
    }),
  );
}

export async function deactivate(): Promise<void> {
  await (await running)?.shutDown();
}
