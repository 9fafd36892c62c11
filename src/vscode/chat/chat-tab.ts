import * as vscode from "vscode";
import { type Disposable, DisposableStore } from "../../base/emitter.ts";
import { firstWords } from "../../base/first-words.ts";
import type { Phase } from "../../protocol/chat.ts";
import { TAB_VIEW_TYPE } from "../workbench/manifest.ts";
import { labelText } from "../workbench/plain-text.ts";
import { loadPage, tabIcon } from "../page/webview-page.ts";
import type { Chat, ChatView } from "./chat.ts";

const PREFIXES: Record<Phase, string> = { loading: "", idle: "", working: "Working: ", waiting: "Waiting: " };

/** A chat in the editor area. Closing the tab closes the chat. */
export class ChatTab implements ChatView, Disposable {
  readonly #panel: vscode.WebviewPanel;
  readonly #subscriptions = new DisposableStore();
  #isOpen = true;

  /** `restored` is the panel that VS Code brought back after a reload. */
  constructor(
    chat: Chat,
    extensionUri: vscode.Uri,
    restored: vscode.WebviewPanel | undefined,
    owner: { activate(): void; close(): void },
  ) {
    const panel = (this.#panel =
      restored ??
      vscode.window.createWebviewPanel(TAB_VIEW_TYPE, "Pier", vscode.ViewColumn.Active, {
        retainContextWhenHidden: true,
      }));
    panel.iconPath = tabIcon(extensionUri);
    chat.link.attach(loadPage(panel.webview, extensionUri, "chat"));

    const retitle = (): void => {
      const { phase, title } = chat.status;
      const wanted = (panel.visible ? "" : PREFIXES[phase]) + labelText(firstWords(title, 30));
      if (panel.title !== wanted) panel.title = wanted;
    };
    this.#subscriptions.add({ dispose: () => chat.link.detach() });
    this.#subscriptions.add(chat.onDidChange(retitle));
    this.#subscriptions.add(
      panel.onDidChangeViewState(() => {
        if (panel.active) owner.activate();
        chat.changed();
      }),
    );
    this.#subscriptions.add(
      panel.onDidDispose(() => {
        this.#isOpen = false;
        owner.close();
      }),
    );
    chat.changed();
  }

  /** Whether it is the active editor. */
  get isActive(): boolean {
    return this.#isOpen && this.#panel.active;
  }

  shows(): boolean {
    return this.#isOpen && this.#panel.visible;
  }

  async reveal(_chat: Chat, preserveFocus: boolean): Promise<void> {
    this.#panel.reveal(undefined, preserveFocus);
  }

  dispose(): void {
    this.#subscriptions.dispose();
    this.#panel.dispose();
  }
}
