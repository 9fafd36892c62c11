import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { type AssistantMessage, contentText, type Usage } from "@earendil-works/pi-ai";
import type { ContextUsage, ReadonlySessionManager, SessionEntry, SessionStats } from "../api/index.ts";

/** The figures of a chat, as pi's API gives them. */
export function sessionStats(
  history: Pick<ReadonlySessionManager, "getEntries" | "getSessionFile" | "getSessionId">,
  contextUsage: ContextUsage | undefined,
): SessionStats {
  const entries = history.getEntries();
  const messages = entries.flatMap((entry) => (entry.type === "message" ? [entry.message] : []));
  const replies = messages.filter((message) => message.role === "assistant");
  const { input, output, cacheRead, cacheWrite, cost } = totalUsage(entries);
  return {
    sessionFile: history.getSessionFile(),
    sessionId: history.getSessionId(),
    userMessages: messages.filter(({ role }) => role === "user").length,
    assistantMessages: replies.length,
    toolCalls: replies.flatMap(({ content }) => content).filter(({ type }) => type === "toolCall").length,
    toolResults: messages.filter(({ role }) => role === "toolResult").length,
    totalMessages: messages.length,
    tokens: { input, output, cacheRead, cacheWrite, total: input + output + cacheRead + cacheWrite },
    cost: cost.total,
    contextUsage,
  };
}

export function lastReplyIn(entries: readonly SessionEntry[]): AssistantMessage | undefined {
  for (const entry of entries.toReversed())
    if (entry.type === "message" && entry.message.role === "assistant") return entry.message;
  return undefined;
}

/** The text of the last reply that has any. */
export function lastReplyText(messages: readonly AgentMessage[]): string | undefined {
  const textOf = (message?: AgentMessage): string =>
    message?.role === "assistant" ? contentText(message.content).trim() : "";
  return textOf(messages.findLast(textOf)) || undefined;
}

/** What a chat has used and cost in all, on every branch, with summaries, tools and sub-agents. */
export function totalUsage(entries: readonly SessionEntry[]): Usage {
  return entries.reduce((total, entry) => {
    const usage = usageOf(entry);
    return usage ? addUsage(total, usage) : total;
  }, noUsage());
}

/** The cost alone, which is quick enough to keep on screen. */
export function totalCost(entries: readonly SessionEntry[]): number {
  return entries.reduce((total, entry) => total + (usageOf(entry)?.cost?.total ?? 0), 0);
}

function usageOf(entry: SessionEntry): Usage | undefined {
  return ((entry.type === "message" ? entry.message : entry) as { usage?: Usage }).usage;
}

export function noUsage(): Usage {
  const none = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  return { ...none, totalTokens: 0, cost: { ...none, total: 0 } };
}

/** Adds field by field. Old files and extensions leave fields out. */
export function addUsage<T extends object = Usage>(one: T, other: T): T {
  const total = { ...one } as Record<string, unknown>;
  for (const [key, value] of Object.entries(other) as [string, unknown][]) {
    if (typeof value === "number") total[key] = Number(total[key] ?? 0) + value;
    else if (typeof value === "object" && value !== null) total[key] = addUsage(total[key] ?? {}, value);
  }
  return total as T;
}
