import * as vscode from "vscode";
import { SIBLINGS } from "../../protocol/chat.ts";
import { SIDE_BAR_VIEW } from "../workbench/manifest.ts";
import type { Page } from "../page/webview-page.ts";
import type { Chat, ChatView } from "./chat.ts";

interface Owner {
  /** Called when the view has no chat to show. It presents one. */
  restore(): void;
  activate(chat: Chat): void;
}

/** The chat view. Several chats can live in it; one is in front, and the page switches without loading again. */
export class SideBar implements ChatView {
  readonly #owner: Owner;
  #view: vscode.WebviewView | undefined;
  #page: Page | undefined;
  #chat: Chat | undefined;

  constructor(owner: Owner) {
    this.#owner = owner;
  }

  get chat(): Chat | undefined {
    return this.#chat;
  }

  /** VS Code has built the view, for the first time or again. */
  resolve(view: vscode.WebviewView, page: Page): void {
    this.#view = view;
    this.#page = page;
    view.onDidChangeVisibility(() => this.#chat?.changed());
    view.onDidDispose(() => {
      if (this.#view !== view) return;
      this.#view = this.#page = undefined;
      this.#chat?.link.detach();
      this.#chat?.changed();
    });
    if (this.#chat) this.#chat.link.attach(page);
    else this.#owner.restore();
    this.#chat?.changed();
  }

  shows(chat: Chat): boolean {
    return chat === this.#chat && this.#view?.visible === true;
  }

  async reveal(chat: Chat, preserveFocus: boolean): Promise<void> {
    this.present(chat);
    if (!preserveFocus || !this.shows(chat))
      await vscode.commands.executeCommand(`${SIDE_BAR_VIEW}.focus`, { preserveFocus });
  }

  /** Brings a chat to the front of the view, without opening the view. */
  present(chat: Chat): void {
    chat.view = this;
    if (chat !== this.#chat) {
      chat.hasFocus = this.#chat?.hasFocus ?? false;
      this.#release();
      this.#chat = chat;
      if (this.#page) chat.link.attach(this.#page);
      chat.changed();
    }
    this.#owner.activate(chat);
  }

  /** Takes a chat out. If it was in front, `next` or a new one takes its place. */
  withdraw(chat: Chat, next: Chat | undefined): void {
    chat.link.set(SIBLINGS, []);
    if (chat !== this.#chat) return;
    this.#release();
    if (next) this.present(next);
    else if (this.#view) this.#owner.restore();
  }

  /** Tells of the chats that are busy out of sight. */
  update(chats: readonly Chat[]): void {
    const own = chats.filter(({ view }) => view === this);
    const front = this.#chat;
    front?.link.set(
      SIBLINGS,
      own.map(({ id, status: { title, phase } }) => ({ id, title, phase, current: id === front.id })),
    );
    if (!this.#view) return;
    const value = chats.filter(({ status, isVisible }) => status.canStop && !isVisible).length;
    // VS Code keeps a badge that is set to `undefined`, and hides one of 0.
    if (value !== (this.#view.badge?.value ?? 0))
      this.#view.badge = { value, tooltip: "Chats working or waiting out of sight" };
  }

  #release(): void {
    const chat = this.#chat;
    if (!chat) return;
    this.#chat = undefined;
    chat.link.detach();
    chat.hasFocus = false;
    chat.changed();
  }
}
