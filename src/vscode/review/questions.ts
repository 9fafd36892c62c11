import * as vscode from "vscode";
import type { Chat } from "../chat/chat.ts";
import { labelText } from "../workbench/plain-text.ts";
import { answered } from "../workbench/prompts.ts";
import type { ChatChanges } from "./chat-changes.ts";
import { type Question, summaryOf } from "./undos.ts";

export function askBeforeUndo({ message, detail, choices }: Question): Promise<string> {
  return answered(vscode.window.showWarningMessage(message, { modal: true, detail }, ...choices));
}

export async function pickRewind(chat: Chat, changes: ChatChanges, entryId: string): Promise<void> {
  const entry = (await chat.ready()).history.getEntry(entryId);
  if (!entry) throw new Error("That message is not in this chat.");
  const time = Date.parse(entry.timestamp);
  const detail = labelText(summaryOf(await (await changes.settled()).planRewind(time)));
  const choices = [
    { label: "Files and conversation", detail, point: { time, entryId } },
    { label: "Files only", detail, point: { time } },
    { label: "Conversation only", detail: "Leaves the files as they are.", point: { entryId } },
  ];
  const picked = await answered(
    vscode.window.showQuickPick(choices, { placeHolder: "What should be restored to before this message?" }),
  );
  await changes.undos.rewind(picked.point);
}
