import * as vscode from "vscode";
import { type Disposable, DisposableStore } from "../../../base/emitter.ts";
import { WebviewLink } from "../../page/webview-link.ts";
import { loadPage } from "../../page/webview-page.ts";
import { SurfaceBoard } from "../surface-board.ts";

/** A page in the editor area, for one screen. */
export class ScreenTab implements Disposable {
  readonly link = new WebviewLink();
  readonly board = new SurfaceBoard(this.link);
  readonly #panel: vscode.WebviewPanel;
  readonly #store = new DisposableStore();
  #active: boolean;

  /** `onClose` runs when the user closes the tab. */
  constructor(extensionUri: vscode.Uri, title: string, takeFocus: boolean, onClose: () => void) {
    // Beside a chat that is a tab itself, and otherwise over the files.
    const overChat = vscode.window.tabGroups.activeTabGroup.activeTab?.input instanceof vscode.TabInputWebview;
    const viewColumn = overChat || !takeFocus ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
    const panel = vscode.window.createWebviewPanel("pier.screen", title, { viewColumn, preserveFocus: !takeFocus });
    this.#panel = panel;
    this.#active = takeFocus;
    this.#store.add(panel.onDidChangeViewState(() => (this.#active = panel.active)));
    for (const part of [panel, this.link, panel.onDidDispose(onClose)]) this.#store.add(part);
    this.link.attach(loadPage(panel.webview, extensionUri, "screen"));
  }

  /** Also true of a tab that the user has just closed. */
  get hasFocus(): boolean {
    return this.#active;
  }

  reveal(): void {
    this.#panel.reveal();
  }

  dispose(): void {
    this.#store.dispose();
  }
}
