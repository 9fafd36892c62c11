import * as vscode from "vscode";
import type { Disposable } from "../../base/emitter.ts";
import { firstWords } from "../../base/first-words.ts";
import type { Chat } from "../chat/chat.ts";
import type { Chats } from "../chat/chats.ts";
import { labelText } from "../workbench/plain-text.ts";

const MAX_LENGTH = 80;

/** One status-bar item for each key of `setStatus`. They show while their chat is the active one. */
export class StatusItems implements Disposable {
  /** With their colours, for a footer. */
  readonly texts = new Map<string, string>();
  readonly #items = new Map<string, vscode.StatusBarItem>();
  readonly #isActive: () => boolean;
  readonly #subscription: Disposable;

  constructor(chats: Pick<Chats, "active" | "onDidChangeActive">, chat: Chat) {
    this.#isActive = () => chats.active === chat;
    this.#subscription = chats.onDidChangeActive(() => this.#showOrHide());
  }

  set(key: string, text: string, source: string): void {
    const item =
      this.#items.get(key) ?? vscode.window.createStatusBarItem(`pier.status.${key}`, vscode.StatusBarAlignment.Left);
    const label = labelText(text);
    item.name = `Pier: ${key}`;
    item.text = firstWords(label, MAX_LENGTH);
    item.tooltip = `${label}\n(from the extension ${source})`;
    item.command = "pier.openChat";
    this.#items.set(key, item);
    this.texts.set(key, text);
    this.#showOrHide();
  }

  delete(key: string): void {
    this.#items.get(key)?.dispose();
    this.#items.delete(key);
    this.texts.delete(key);
  }

  clear(): void {
    for (const key of [...this.#items.keys()]) this.delete(key);
  }

  dispose(): void {
    this.#subscription.dispose();
    this.clear();
  }

  #showOrHide(): void {
    for (const item of this.#items.values()) {
      if (this.#isActive()) item.show();
      else item.hide();
    }
  }
}
