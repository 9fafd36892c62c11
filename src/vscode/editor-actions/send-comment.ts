import type * as vscode from "vscode";
import { attachment } from "../chat/attachment.ts";
import type { Chat } from "../chat/chat.ts";
import { isSecretDocument, pathFrom, rangeAttachment } from "../composer/documents.ts";
import { formatLines, type Lines } from "../composer/mention-syntax.ts";
import type { Input } from "../input/input.ts";
import type { PendingHunk } from "../review/pending-changes.ts";

export interface PlacedComment {
  document: vscode.TextDocument;
  lines: Lines;
  /** The message, given its place as `path:line`. It must not begin as a command does. */
  text: (place: string) => string;
  /** The chat's own changes on those lines. */
  hunks?: readonly PendingHunk[];
}

/** Sends a message of its own, with the lines that it is about. The draft and the keyboard stay where they are. */
export async function sendComment(
  chat: Chat & { input: Input },
  { document, lines, text, hunks = [] }: PlacedComment,
): Promise<void> {
  const path = pathFrom(chat.cwd, document.uri);
  const changes = hunks.map(({ lines: [start, end], removed }) => {
    const added = Array.from({ length: Math.min(end, document.lineCount) - start }, (_, n) =>
      document.lineAt(start + n),
    );
    const patch = [...removed.map((line) => `-${line}`), ...added.map((line) => `+${line.text}`)];
    return attachment(`Pier's change at ${path}:${start + 1}`, patch.join("\n"));
  });
  const attachments = isSecretDocument(document.uri) ? [] : [rangeAttachment(chat.cwd, document, lines), ...changes];
  await chat.reveal({ preserveFocus: true });
  void chat.input.submit({ text: text(path + formatLines(lines)), attachments, delivery: "followUp" });
}
