import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { Api, Model } from "@earendil-works/pi-ai";
import { calculateContextTokens, estimateMessageTokens } from "@earendil-works/pi-ai/utils/estimate";
import type { CompactionPreparation, SessionProjection, Settings } from "../../api/index.ts";
import { convertToLlm } from "../../history/messages.ts";

export type CompactionSettings = CompactionPreparation["settings"];

export const DEFAULT_COMPACTION_SETTINGS: CompactionSettings = {
  enabled: true,
  reserveTokens: 16_384,
  keepRecentTokens: 20_000,
};

export function compactionSettings(
  { compaction = {} }: Settings,
  model?: Pick<Model<Api>, "provider" | "id"> & { contextWindow?: number },
): CompactionSettings {
  const { enabled, reserveTokens, keepRecentTokens } = DEFAULT_COMPACTION_SETTINGS;
  const own = model && compaction.modelOverrides?.[`${model.provider}/${model.id}`];
  // The defaults shrink for a small model, whose whole window they would otherwise take up.
  const quarter = Math.floor((model?.contextWindow ?? Infinity) / 4);
  return {
    enabled: compaction.enabled ?? enabled,
    reserveTokens: own?.reserveTokens ?? compaction.reserveTokens ?? Math.min(reserveTokens, quarter),
    keepRecentTokens: own?.keepRecentTokens ?? compaction.keepRecentTokens ?? Math.min(keepRecentTokens, quarter),
  };
}

export function estimateTokens(message: AgentMessage): number {
  return convertToLlm([message]).reduce((sum, converted) => sum + estimateMessageTokens(converted), 0);
}

/**
 * The size of the context: what the provider last counted, and an estimate of what came since. A count from before the
 * latest compaction or edit no longer holds. `known` is false after a compaction, until there is a new count.
 */
export function contextTokens({ entries }: SessionProjection): { tokens: number; known: boolean } {
  const [head] = entries;
  const compaction = head?.sourceEntry.type === "compaction" ? head.sourceEntry : undefined;
  let tokens = 0;
  let countsHold = true;
  for (const { sourceEntry, messages } of entries.toReversed()) {
    if (sourceEntry.type === "context_edit" || sourceEntry.id === compaction?.parentId) countsHold = false;
    for (const message of messages) {
      const counted = countsHold ? countedTokens(message) : 0;
      if (counted > 0) return { tokens: tokens + counted, known: true };
      tokens += estimateTokens(message);
    }
    if (sourceEntry.parentId === compaction?.id) countsHold = false;
  }
  return { tokens, known: compaction === undefined };
}

function countedTokens(message: AgentMessage): number {
  if (message.role !== "assistant" || message.stopReason === "error" || message.stopReason === "aborted") return 0;
  const { usage } = message as Partial<typeof message>;
  return usage ? calculateContextTokens(usage) : 0;
}
