import * as vscode from "vscode";
import { firstWords } from "../../base/first-words.ts";
import { isUserMessage, latestBelow } from "../../history/branches.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import type { NavigationOptions } from "../../session/tree-navigation.ts";
import type { Chat } from "../chat/chat.ts";
import type { Pier } from "../commands/pier.ts";
import type { MessageEditor } from "../input/message-editor.ts";
import { labelText } from "../workbench/plain-text.ts";
import { answered } from "../workbench/prompts.ts";
import { outline, wordsOf } from "../../history/outline.ts";

/** Editing, forking, and moving about a chat's tree. */
export function registerBranchCommands({ commands }: Pier<{ messageEditor: MessageEditor }>): void {
  commands.register({
    id: "pier.editMessage",
    slash: { name: "edit", description: "Change an earlier message and send it as a branch" },
    run: async (chat, entryId) =>
      await chat.messageEditor.begin(entryId ?? (await pickMessage(chat, "The message to edit"))),
  });
  commands.register({ id: "pier.cancelEdit", run: (chat) => chat.messageEditor.cancel() });
  commands.register({
    id: "pier.switchBranch",
    async run(chat, entryId = "") {
      const session = await chat.ready();
      await goTo(session, latestBelow(session.history, entryId));
    },
  });
  commands.register({
    id: "pier.fork",
    slash: { name: "fork", description: "Begin a new chat from an earlier message" },
    endsInChoice: true,
    run: async (chat, entryId) => await chat.owner.fork(entryId ?? (await pickMessage(chat, "The message to fork at"))),
  });
  commands.register({
    id: "pier.clone",
    slash: { name: "clone", description: "Continue in a copy of this chat" },
    async run(chat) {
      const { history } = await chat.ready();
      const leafId = history.getLeafId();
      if (!leafId || !history.getBranch().some(isUserMessage)) throw new Error("There is nothing to copy yet.");
      if (await chat.owner.fork(leafId, "at")) chat.notify("info", "This is the copy. The original is in History.");
    },
  });
  commands.register({
    id: "pier.showTree",
    slash: { name: "tree", description: "See all branches, and go to any point of them" },
    async run(chat) {
      // Not the whole command, since a summary can take minutes.
      const { session, entryId, options } = await commands.choosing(chat, async () => {
        const session = await chat.ready();
        const entryId = await pickFromTree(session, "Go to a point of the chat");
        const asks = entryId !== session.history.getLeafId() && !session.settings.branchSummary?.skipPrompt;
        return { session, entryId, options: asks ? await askForSummary() : {} };
      });
      await goTo(session, entryId, options);
    },
  });
  commands.register({
    id: "pier.label",
    slash: {
      name: "label",
      description: "Label a message, to find it in the tree",
      hint: "[label for the last message]",
    },
    endsInChoice: true,
    async run(chat, given) {
      const session = await chat.ready();
      const { history } = session;
      const last = history.getBranch().findLast(({ type }) => type === "message")?.id;
      const entryId = (given && last) ?? (await pickFromTree(session, "The message to label"));
      const label =
        given ??
        (await answered(
          vscode.window.showInputBox({ prompt: "Its label, or nothing", value: history.getLabel(entryId) }),
        ));
      history.appendLabelChange(entryId, label.trim() || undefined);
    },
  });
}

async function goTo(session: AgentSession, entryId: string, options?: NavigationOptions): Promise<void> {
  const { history } = session;
  const { cancelled, input } = await session.navigateTree(entryId, options);
  if (cancelled) return;
  session.returnInput(input);
  // A file opens at its last entry, so the move lasts only if something is written here.
  if (history.getEntries().at(-1)?.id !== history.getLeafId()) history.appendCustomEntry("pier.position");
}

export async function pickMessage(chat: Chat, placeHolder: string): Promise<string> {
  const messages = (await chat.ready()).history.getBranch().filter(isUserMessage).reverse();
  if (messages.length === 0) throw new Error("You have sent no message in this chat yet.");
  const rows = messages.map((entry) => ({
    id: entry.id,
    label: labelText(firstWords(wordsOf(entry)?.text ?? "", 120)),
  }));
  return (await answered(vscode.window.showQuickPick(rows, { placeHolder }))).id;
}

async function pickFromTree({ history }: AgentSession, placeHolder: string): Promise<string> {
  const rows = outline(history).map(({ id, prefix, speaker, text, label, isCurrent }) => ({
    id,
    label: `${prefix}$(${speaker === "user" ? "account" : "hubot"}) ${labelText(firstWords(text, 100))}`,
    description: [label && `$(bookmark) ${labelText(label)}`, isCurrent && "you are here"].filter(Boolean).join(" · "),
  }));
  if (rows.length === 0) throw new Error("This chat is still empty.");
  return (await answered(vscode.window.showQuickPick(rows, { placeHolder, matchOnDescription: true }))).id;
}

async function askForSummary(): Promise<NavigationOptions> {
  const [plain, summary, focused] = [
    "Just go there",
    "Bring a summary of what is left behind",
    "Bring a summary, and say what matters…",
  ];
  const choice = await answered(
    vscode.window.showQuickPick([plain, summary, focused], {
      placeHolder: "The current branch is kept in every case",
    }),
  );
  const customInstructions =
    choice === focused
      ? await answered(vscode.window.showInputBox({ prompt: "What the summary should keep" }))
      : undefined;
  return { summarize: choice !== plain, customInstructions };
}
