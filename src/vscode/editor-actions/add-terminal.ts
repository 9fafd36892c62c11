import * as vscode from "vscode";
import { firstWords } from "../../base/first-words.ts";
import { attachment } from "../chat/attachment.ts";
import type { Pier } from "../commands/pier.ts";
import { readTerminal } from "../composer/terminal.ts";
import type { TerminalRuns } from "../workbench/terminal-runs.ts";

/** "Add to Pier", in the terminal's menu. */
export function registerAddTerminal({ context, chats }: Pier, terminals: TerminalRuns): void {
  const add = async (): Promise<void> => {
    const chat = chats.current();
    await chat.attempt(async () => {
      const text = await readTerminal(terminals);
      const block = attachment(`Terminal: ${firstWords(text.trim().split("\n", 1).join(""), 30)}`, text);
      chat.draft.set({ attachments: [...chat.draft.attachments, block] });
    });
    await chat.reveal();
  };
  context.subscriptions.push(vscode.commands.registerCommand("pier.addTerminal", add));
}
