import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type {
  CompactionPreparation,
  FileOperations,
  ProjectedSessionEntry,
  SessionProjection,
} from "../../api/index.ts";
import { isJsonObject } from "../../base/json-file.ts";
import { type CompactionSettings, contextTokens, estimateTokens } from "./tokens.ts";

/** Chooses what a compaction sums up and what it keeps. `undefined` if there is nothing to sum up. */
export function prepareCompaction(
  projection: SessionProjection,
  settings: CompactionSettings,
): CompactionPreparation | undefined {
  const [head] = projection.entries;
  const previous = head?.sourceEntry.type === "compaction" ? head.sourceEntry : undefined;
  const entries = projection.entries
    .slice(previous ? 1 : 0)
    .map(({ sourceEntry, messages }) => ({ sourceEntry, messages: messages.filter(({ role }) => role !== "system") }));

  const cut = findCut(entries, settings.keepRecentTokens);
  const firstKept = entries[cut];
  if (!firstKept) return undefined;
  // A cut inside a turn would part the work that is kept from the request that led to it.
  const turnStart = startsTurn(firstKept) ? cut : entries.slice(0, cut).findLastIndex(startsTurn);
  const isSplitTurn = turnStart !== -1 && turnStart < cut;
  const messagesOf = (from: number, to: number): AgentMessage[] =>
    entries.slice(from, to).flatMap(({ messages }) => messages);
  const messagesToSummarize = messagesOf(0, isSplitTurn ? turnStart : cut);
  const turnPrefixMessages = isSplitTurn ? messagesOf(turnStart, cut) : [];
  if (messagesToSummarize.length + turnPrefixMessages.length === 0) return undefined;

  return {
    firstKeptEntryId: firstKept.sourceEntry.id,
    messagesToSummarize,
    turnPrefixMessages,
    isSplitTurn,
    tokensBefore: contextTokens(projection).tokens,
    previousSummary: previous?.summary,
    fileOps: fileOperations([...messagesToSummarize, ...turnPrefixMessages], previous?.details),
    settings,
  };
}

/** The index of the first entry to keep. A tool's result always stays with its call. */
function findCut(entries: readonly ProjectedSessionEntry[], keepTokens: number): number {
  const canCutAt = ({ messages: [first] }: ProjectedSessionEntry): boolean =>
    first !== undefined && first.role !== "toolResult";
  let kept = 0;
  const reached = entries.findLastIndex(({ messages }) => {
    kept += messages.reduce((sum, message) => sum + estimateTokens(message), 0);
    return messages.length > 0 && kept >= keepTokens;
  });
  if (reached === -1) return -1;
  const after = entries.findIndex((entry, index) => index >= reached && canCutAt(entry));
  if (after === -1) return entries.findLastIndex(canCutAt);
  // A last input that is over the budget by itself, and that the model has failed on, is summed up too.
  return after === reached && isFailedAttempt(entries.slice(after + 1)) ? after + 1 : after;
}

const isFailedAttempt = (entries: readonly ProjectedSessionEntry[]): boolean =>
  entries.every(({ messages }) => messages.length === 0) &&
  entries.some(({ sourceEntry }) => sourceEntry.type === "message" && sourceEntry.message.role === "assistant");

const startsTurn = ({ messages: [first] }: ProjectedSessionEntry): boolean =>
  first !== undefined && first.role !== "assistant" && first.role !== "toolResult";

/** The files that the messages read and changed, with those that an earlier summary's details list. */
export function fileOperations(messages: readonly AgentMessage[], earlier?: unknown): FileOperations {
  const listed = (key: string): string[] =>
    isJsonObject(earlier) && Array.isArray(earlier[key]) ? earlier[key].map(String) : [];
  const files = {
    read: new Set(listed("readFiles")),
    written: new Set<string>(),
    edited: new Set(listed("modifiedFiles")),
  };
  const byTool = new Map([
    ["read", files.read],
    ["write", files.written],
    ["edit", files.edited],
  ]);
  for (const message of messages) {
    const calls =
      message.role === "assistant"
        ? message.content.filter((part) => part.type === "toolCall")
        : message.role === "toolResult"
          ? (message.nestedCalls?.calls ?? [])
          : [];
    for (const { name, arguments: args } of calls) if (typeof args?.path === "string") byTool.get(name)?.add(args.path);
  }
  return files;
}
