import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { ContextEditEntry, SessionEntry, SessionProjection } from "../api/index.ts";

/**
 * What the model sees of a branch: the latest compaction in place of what it summarizes, with context edits applied.
 */
export function projectBranch(branch: readonly SessionEntry[]): SessionProjection {
  const edits = new Map<string, ContextEditEntry>();
  let thinkingLevel = "off";
  let chosen: SessionProjection["model"] = null;
  let answered: SessionProjection["model"] = null;
  for (const entry of branch) {
    if (entry.type === "context_edit") edits.set(entry.targetId, entry);
    else if (entry.type === "thinking_level_change") thinkingLevel = entry.thinkingLevel;
    else if (entry.type === "model_change") chosen = { provider: entry.provider, modelId: entry.modelId };
    else if (entry.type === "message" && entry.message.role === "assistant")
      answered = { provider: entry.message.provider, modelId: entry.message.model };
  }
  const entries = contextEntries(branch).map((sourceEntry, index) => ({
    sourceEntry,
    // An older compaction among the kept entries is part of the latest one.
    messages:
      sourceEntry.type === "compaction" && index > 0
        ? []
        : applyEdit(entryMessages(sourceEntry), edits.get(sourceEntry.id)),
  }));
  // This runs before every request, and `flatMap` is several times slower.
  const messages: AgentMessage[] = [];
  for (const entry of entries) messages.push(...entry.messages);
  return { entries, messages, thinkingLevel, model: chosen ?? answered };
}

/** The latest compaction, the entries that it kept, and those after it. */
export function contextEntries(branch: readonly SessionEntry[]): SessionEntry[] {
  const at = branch.findLastIndex(({ type }) => type === "compaction");
  const compaction = branch[at];
  if (compaction?.type !== "compaction") return [...branch];
  const from = branch.findIndex(({ id }) => id === compaction.firstKeptEntryId);
  // The compaction holds the system prompt as it stood, so earlier updates of it are not replayed.
  const kept = (from === -1 ? [] : branch.slice(from, at)).filter(
    (entry) => entry.type !== "message" || entry.message.role !== "system",
  );
  return [compaction, ...kept, ...branch.slice(at + 1)];
}

/** The messages that one entry gives the model. Most kinds give none. */
export function entryMessages(entry: SessionEntry): AgentMessage[] {
  if (entry.type === "message") return [entry.message];
  const timestamp = Date.parse(entry.timestamp);
  switch (entry.type) {
    case "custom_message": {
      const { customType, content, display, details } = entry;
      return [{ role: "custom", customType, content, display, details, timestamp }];
    }
    case "branch_summary":
      return entry.summary ? [{ role: "branchSummary", summary: entry.summary, fromId: entry.fromId, timestamp }] : [];
    case "compaction": {
      const summary = {
        role: "compactionSummary",
        summary: entry.summary,
        tokensBefore: entry.tokensBefore,
        timestamp,
      } as const;
      return entry.systemMessage ? [entry.systemMessage, summary] : [summary];
    }
    default:
      return [];
  }
}

function applyEdit(messages: AgentMessage[], edit: ContextEditEntry | undefined): AgentMessage[] {
  if (!edit) return messages;
  const content = edit.replacement?.content;
  if (content === undefined) return [];
  return messages.map((message) => {
    const needsBlocks = typeof content === "string" && (message.role === "assistant" || message.role === "toolResult");
    return { ...message, content: needsBlocks ? [{ type: "text", text: content }] : content } as AgentMessage;
  });
}
