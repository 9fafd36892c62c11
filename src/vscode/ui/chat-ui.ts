import type * as vscode from "vscode";
import { TRANSFORM_MARKDOWN, UNWATCH_ROW, WATCH_ROW } from "../../protocol/surfaces.ts";
import type { ChatApprovals } from "../approvals/chat-approvals.ts";
import type { Chat } from "../chat/chat.ts";
import type { Chats } from "../chat/chats.ts";
import type { Composer } from "../composer/composer.ts";
import type { Transcript } from "../transcript/transcript.ts";
import { KeyListeners } from "./key-listeners.ts";
import { serveShortcuts } from "./shortcuts.ts";
import { StatusItems } from "./status-items.ts";
import { SurfaceBoard } from "./surface-board.ts";
import { TranscriptDrawing } from "./transcript-drawing.ts";

/** What `ctx.ui` reaches into. */
export interface ChatUIParts {
  approvals: Pick<ChatApprovals, "askForGate">;
  composer: Pick<Composer, "completions" | "send">;
  transcript: Pick<Transcript, "onDidChangeConversation">;
  chats: Pick<Chats, "active" | "onDidChangeActive">;
  extensionUri: vscode.Uri;
}

/** The places of one chat that extensions can fill. They answer the page between sessions too. */
export interface ChatUI extends ChatUIParts {
  board: SurfaceBoard;
  keys: KeyListeners;
  statuses: StatusItems;
}

export function createChatUI(chat: Chat, parts: ChatUIParts): ChatUI {
  const { link } = chat;
  let drawing: TranscriptDrawing | undefined;
  link.handle(WATCH_ROW, (watch) => drawing?.watch(watch));
  link.handle(UNWATCH_ROW, ({ id }) => drawing?.unwatch(id));
  link.handle(TRANSFORM_MARKDOWN, ({ markdown, ...origin }) => drawing?.transform(markdown, origin) ?? markdown);
  parts.transcript.onDidChangeConversation((conversation) => {
    drawing?.dispose();
    drawing = new TranscriptDrawing(conversation, link);
  });
  chat.own({ dispose: () => drawing?.dispose() });
  serveShortcuts(chat);
  const statuses = chat.own(new StatusItems(parts.chats, chat));
  return { ...parts, board: new SurfaceBoard(link), keys: new KeyListeners(link), statuses };
}
