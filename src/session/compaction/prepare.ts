import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { contentText } from "@earendil-works/pi-ai";
import type {
  CompactionPreparation,
  FileOperations,
  ProjectedSessionEntry,
  SessionProjection,
} from "../../api/index.ts";
import { isJsonObject } from "../../base/json-file.ts";
import { type CompactionSettings, contextTokens, estimateTokens } from "./tokens.ts";
import { chooseRequests, quoteRequests } from "./user-requests.ts";

/** What Pier's own summary needs beyond pi's fields. An extension may make a preparation without them. */
export interface Preparation extends CompactionPreparation {
  /** The user's messages that the summary quotes. */
  requests?: string[];
  /** The previous summary without its quotations. */
  previousNotes?: string;
  /** The tokens that the window has for the conversation. */
  room?: number;
}

/** Chooses what a compaction summarizes and what it keeps. `undefined` if there is nothing to summarize. */
export function prepareCompaction(
  projection: SessionProjection,
  settings: CompactionSettings,
  room: number,
): Preparation | undefined {
  const [head] = projection.entries;
  const previous = head?.sourceEntry.type === "compaction" ? head.sourceEntry : undefined;
  const entries = projection.entries
    .slice(previous ? 1 : 0)
    .map(({ sourceEntry, messages }) => ({ sourceEntry, messages: messages.filter(({ role }) => role !== "system") }));

  const cut = findCut(entries, settings.keepRecentTokens, room);
  const firstKept = entries[cut];
  if (!firstKept) return undefined;
  // A cut inside a turn would part the work that is kept from the request that led to it.
  const turnStart = startsTurn(firstKept) ? cut : entries.slice(0, cut).findLastIndex(startsTurn);
  const isSplitTurn = turnStart !== -1 && turnStart < cut;
  const messagesOf = (from: number, to: number): AgentMessage[] =>
    entries.slice(from, to).flatMap(({ messages }) => messages);
  const messagesToSummarize = messagesOf(0, isSplitTurn ? turnStart : cut);
  const turnPrefixMessages = isSplitTurn ? messagesOf(turnStart, cut) : [];
  const replaced = [...messagesToSummarize, ...turnPrefixMessages];
  if (replaced.length === 0) return undefined;

  const quoted = listed(previous?.details, "requests");
  const said = replaced.flatMap((message) => (message.role === "user" && contentText(message.content)) || []);
  // Questions that have had their answers are only summarized, as in pi. Work needs the words that asked for it.
  const isWork = isSplitTurn || quoted.length > 0 || projection.messages.some(({ role }) => role === "toolResult");

  return {
    firstKeptEntryId: firstKept.sourceEntry.id,
    messagesToSummarize,
    turnPrefixMessages,
    isSplitTurn,
    tokensBefore: contextTokens(projection).tokens,
    previousSummary: previous?.summary,
    fileOps: fileOperations(replaced, previous?.details),
    settings,
    requests: isWork ? chooseRequests([...quoted, ...said], room) : [],
    previousNotes: previous?.summary.replace(quoteRequests(quoted), ""),
    room,
  };
}

/** The index of the first entry to keep. A tool's result always stays with its call. */
function findCut(entries: readonly ProjectedSessionEntry[], keepTokens: number, room: number): number {
  const canCutAt = ({ messages: [first] }: ProjectedSessionEntry): boolean =>
    first !== undefined && first.role !== "toolResult";
  let kept = 0;
  const reached = entries.findLastIndex(({ messages }) => {
    kept += messages.reduce((sum, message) => sum + estimateTokens(message), 0);
    return messages.length > 0 && kept >= keepTokens;
  });
  if (reached === -1) return -1;
  // The entry that goes over the budget is kept too, unless that would leave no room to go on.
  const from = kept > Math.max(keepTokens, (room * 2) / 3) ? reached + 1 : reached;
  const after = entries.findIndex((entry, index) => index >= from && canCutAt(entry));
  const cut = after === -1 ? entries.findLastIndex(canCutAt) : after;
  // A last input that is over the budget by itself, and that the model has failed on, is summarized too.
  return cut === reached && isFailedAttempt(entries.slice(cut + 1)) ? cut + 1 : cut;
}

const isFailedAttempt = (entries: readonly ProjectedSessionEntry[]): boolean =>
  entries.every(({ messages }) => messages.length === 0) &&
  entries.some(({ sourceEntry }) => sourceEntry.type === "message" && sourceEntry.message.role === "assistant");

const startsTurn = ({ messages: [first] }: ProjectedSessionEntry): boolean =>
  first !== undefined && first.role !== "assistant" && first.role !== "toolResult";

const listed = (details: unknown, key: string): string[] =>
  isJsonObject(details) && Array.isArray(details[key]) ? details[key].map(String) : [];

/** The files that the messages read and changed, with those that an earlier summary's details list. */
export function fileOperations(messages: readonly AgentMessage[], earlier?: unknown): FileOperations {
  const files = {
    read: new Set(listed(earlier, "readFiles")),
    written: new Set<string>(),
    edited: new Set(listed(earlier, "modifiedFiles")),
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
