import { contentText } from "@earendil-works/pi-ai";
import * as vscode from "vscode";
import { counted } from "../../base/numbers.ts";
import { totalUsage } from "../../history/stats.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import { CompactionCancelled } from "../../session/compaction/compactor.ts";
import { SummaryRefused } from "../../session/compaction/summarize.ts";
import type { Chat } from "../chat/chat.ts";
import type { Pier } from "../commands/pier.ts";
import { nextSteps } from "../transcript/message-items.ts";
import { answered } from "../workbench/prompts.ts";
import { inProject, worktreeAt } from "../../base/worktree-record.ts";

/** The life of a conversation. Branches are in `branch-commands.ts`, and saved chats in `../history`. */
export function registerSessionCommands({ chats, commands }: Pier): void {
  commands.register({
    id: "pier.newChat",
    slash: { name: "new", description: "Begin a new chat" },
    async run(chat) {
      // One that is at work, or in a worktree, goes on beside the new one.
      if (chat.status.canStop || worktreeAt(chat.cwd))
        return await chats.open(chat.record.place, { cwd: inProject(chat.cwd) }).reveal();
      await chat.ready();
      await chat.owner.newSession();
      await chat.reveal();
    },
  });
  commands.register({
    id: "pier.reload",
    slash: { name: "reload", description: "Reload extensions, skills, templates and settings" },
    async run(chat) {
      if (chat.session?.activity.exclusive) chat.notify("info", "Pier will reload when the agent has finished.");
      const { runner } = await chat.owner.reload();
      const count = runner.extensions.filter(({ isBundled }) => !isBundled).length;
      chat.notify("info", `Reloaded, with ${counted(count, "extension")} of yours.`);
    },
  });
  commands.register({
    id: "pier.compact",
    slash: { name: "compact", description: "Summarize older messages to free up context", hint: "[what to keep]" },
    run: compact,
  });
  commands.register({
    id: "pier.rename",
    slash: { name: "name", description: "Name this chat", hint: "[name]" },
    endsInChoice: true,
    async run(chat, given) {
      const value = (await chat.ready()).history.getSessionName();
      const name = given ?? (await answered(vscode.window.showInputBox({ prompt: "A name for this chat", value })));
      (await chat.ready()).setName(name);
    },
  });
  commands.register({
    id: "pier.showDetails",
    slash: { name: "session", description: "Show this chat's file, size and cost" },
    run: async (chat) => chat.notify("info", describe(await chat.ready())),
  });
  commands.register({
    id: "pier.copyReply",
    slash: { name: "copy", description: "Copy the last reply" },
    run: copyReply,
  });
  commands.register({ id: "pier.tryAgain", run: async (chat) => await (await chat.ready()).tryAgain() });
}

async function compact(chat: Chat, instructions?: string): Promise<void> {
  try {
    await (await chat.ready()).compact(instructions);
  } catch (error) {
    if (error instanceof CompactionCancelled) return void chat.notify("info", error.message);
    if (!(error instanceof SummaryRefused)) throw error;
    const again = { label: "Try again", command: "pier.compact", argument: instructions } as const;
    const actions = nextSteps(error.next === "compact" ? "pick-model" : error.next, chat.status.model?.provider, again);
    chat.notify("error", `The conversation could not be compacted: ${error.message}`, { actions });
  }
}

async function copyReply(chat: Chat): Promise<void> {
  const replies = (await chat.ready()).history
    .getBranch()
    .map((entry) =>
      entry.type === "message" && entry.message.role === "assistant" ? contentText(entry.message.content) : "",
    );
  const text = replies.findLast(Boolean);
  if (!text) throw new Error("There is no reply to copy yet.");
  await vscode.env.clipboard.writeText(text);
  chat.notify("info", "The last reply was copied.");
}

function describe({ history, cwd, contextUsage }: AgentSession): string {
  const { input, output, cacheRead, cacheWrite, cost } = totalUsage(history.getEntries());
  const count = (tokens: number): string => tokens.toLocaleString("en");
  const lines = [
    `Folder: ${cwd}`,
    `File: ${history.isOnDisk() ? history.getSessionFile() : "none until the first message"}`,
    `Tokens: ${count(input)} in, ${count(output)} out, ${count(cacheRead)} read from the cache, ${count(cacheWrite)} written to it`,
    contextUsage?.tokens != null &&
      `Context: ${count(contextUsage.tokens)} of ${count(contextUsage.contextWindow)} tokens`,
    `Cost: $${cost.total.toFixed(4)}`,
  ];
  return lines.filter(Boolean).join("\n");
}
