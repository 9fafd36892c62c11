/** Turns a branch of the history into the rows of a transcript. A row is cheap: its item is made only when it is read. */
import type { AssistantMessage, ToolCall, ToolResultMessage } from "@earendil-works/pi-ai";
import type { SessionEntry } from "../../api/index.ts";
import { type CallNote, callNotesByReply } from "../../history/call-notes.ts";
import { withReasoningApart } from "../../models/replies/finished-reply.ts";
import type { ItemBody } from "../../protocol/transcript.ts";
import type { PlacedNote } from "../chat/notes.ts";
import { type Call, shellCall, type StoredCall } from "./call.ts";
import { customMessageItem } from "./message-items.ts";
import { toolItem } from "./tool-item.ts";

export interface Row {
  readonly id: string;
  read(): ItemBody;
  call?(): Call;
}

/** What the history alone cannot say. */
export interface RowSources {
  /** A reply keeps the key that it had while it streamed, so the page need not draw it again. */
  keyOf(entryId: string): string;
  callOf(replyKey: string, call: ToolCall, stored: StoredCall): Call;
  userItem(entry: SessionEntry): ItemBody;
  failureItem(reply: AssistantMessage, isLast: boolean): ItemBody;
  isRunning(): boolean;
}

export function callRow(id: string, call: () => Call): Row {
  return { id, call, read: () => toolItem(call()) };
}

export function branchRows(branch: readonly SessionEntry[], notes: readonly PlacedNote[], sources: RowSources): Row[] {
  const notesAfter = new Map<string | null, Row[]>();
  for (const { id, after, note } of notes) notesAfter.set(after, [...(notesAfter.get(after) ?? []), fixed(id, note)]);
  const retried = new Set(branch.filter((entry) => entry.type === "context_edit").map(({ targetId }) => targetId));
  const callNotes = callNotesByReply(branch);
  const lastMessage = branch.findLast(saysSomething);
  // Some providers restart their call numbers in each reply, so a result belongs to the latest reply before it.
  let results = new Map<string, ToolResultMessage>();

  const rowsOf = (entry: SessionEntry): Row[] => {
    if (entry.type !== "message") return otherRows(entry);
    const { id, message } = entry;
    if (message.role === "user") return [{ id, read: () => sources.userItem(entry) }];
    if (message.role === "bashExecution") return [callRow(sources.keyOf(id), () => shellCall(message))];
    if (message.role === "toolResult") results.set(message.toolCallId, message);
    if (message.role !== "assistant") return [];
    const key = sources.keyOf(id);
    if (message.stopReason === "error" && retried.has(id)) {
      // A retry that was stopped, or a compaction that failed, leaves the conversation at this failure.
      const read = (): ItemBody =>
        entry === lastMessage && !sources.isRunning()
          ? sources.failureItem(message, true)
          : { kind: "marker", text: "The request failed and was tried again" };
      return [{ id: `${key}:end`, read }];
    }
    results = new Map();
    const rows = replyRows(key, message, sources, { entryId: id, results, notes: callNotes.get(id) });
    const ending = ENDINGS[message.stopReason];
    if (ending) rows.push(fixed(`${key}:end`, { kind: "marker", text: ending }));
    else if (message.stopReason === "error")
      rows.push({ id: `${key}:end`, read: () => sources.failureItem(message, entry === lastMessage) });
    return rows;
  };
  const rows = notesAfter.get(null) ?? [];
  for (const entry of branch) {
    for (const row of rowsOf(entry)) rows.push(row);
    for (const row of notesAfter.get(entry.id) ?? []) rows.push(row);
  }
  return rows;
}

function saysSomething(entry: SessionEntry): boolean {
  if (entry.type !== "message" || entry.message.role === "system") return false;
  const { message } = entry;
  return message.role !== "assistant" || message.stopReason !== "aborted" || message.content.length > 0;
}

const ENDINGS: Partial<Record<AssistantMessage["stopReason"], string>> = {
  aborted: "Stopped",
  length: "The reply reached the model's output limit",
};

/** Without `stored`, the reply is still arriving. */
export function replyRows(
  key: string,
  reply: AssistantMessage,
  sources: RowSources,
  stored?: { entryId: string; results: ReadonlyMap<string, ToolResultMessage>; notes?: ReadonlyMap<string, CallNote> },
): Row[] {
  const storedCall = (id: string): StoredCall => ({
    replyId: stored?.entryId,
    result: stored?.results.get(id),
    note: stored?.notes?.get(id),
  });
  const content = stored ? reply.content : withReasoningApart(reply.content);
  const rows = content.map((part, index): Row | undefined => {
    const id = `${key}:${index}`;
    if (part.type === "toolCall") return callRow(id, () => sources.callOf(key, part, storedCall(part.id)));
    const [kind, text] =
      part.type === "text" ? (["reply", part.text] as const) : (["thinking", part.thinking] as const);
    const streaming = !stored && index === content.length - 1;
    return text && /\S/.test(text) ? fixed(id, { kind, text, streaming, entryId: stored?.entryId }) : undefined;
  });
  return rows.filter((row) => row !== undefined);
}

function otherRows(entry: SessionEntry): Row[] {
  const { id } = entry;
  switch (entry.type) {
    case "custom_message":
      return entry.display ? [{ id, read: () => customMessageItem(entry) }] : [];
    case "custom":
      return entry.customType.startsWith("pier.")
        ? []
        : [fixed(id, { kind: "customEntry", entryId: id, customType: entry.customType })];
    case "compaction":
      return [fixed(id, { kind: "summary", title: "Compacted the conversation so far", text: entry.summary })];
    case "branch_summary":
      return [fixed(id, { kind: "summary", title: "Summary of another branch", text: entry.summary })];
    default:
      return [];
  }
}

function fixed(id: string, body: ItemBody): Row {
  return { id, read: () => body };
}
