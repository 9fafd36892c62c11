import type * as vscode from "vscode";
import { isUserMessage } from "../../history/branches.ts";
import type { Chat } from "../chat/chat.ts";
import { userItem } from "../transcript/message-items.ts";

const KEY = "recentPrompts";
const MAX_PROMPTS = 100;
/** Longer ones are not worth the room in the workspace's state. Their own chat still has them. */
const MAX_STORED_LENGTH = 4000;

/** What Up brings back: what was typed in this chat, then its older messages, then the workspace's other prompts. */
export class PromptRecall {
  readonly #state: vscode.Memento;
  readonly #chat: Chat;
  #typed: string[] = [];

  constructor(state: vscode.Memento, chat: Chat) {
    this.#state = state;
    this.#chat = chat;
  }

  /** The newest first. */
  get all(): string[] {
    const messages = this.#chat.session?.history.getBranch().filter(isUserMessage).slice(-MAX_PROMPTS) ?? [];
    return newest(this.#typed, messages.map((entry) => userItem(entry).text).reverse(), this.#state.get(KEY, []));
  }

  /** A command's arguments may be a key, so commands are never stored. */
  add(text: string, { isCommand }: { isCommand: boolean }): void {
    this.#typed = newest([text], this.#typed);
    if (!isCommand && text.length <= MAX_STORED_LENGTH)
      void this.#state.update(KEY, newest([text], this.#state.get(KEY, [])));
  }
}

function newest(...lists: string[][]): string[] {
  return [...new Set(lists.flat().map((text) => text.trim()))].filter(Boolean).slice(0, MAX_PROMPTS);
}
