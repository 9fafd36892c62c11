import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { type Api, getCurrentSystemMessage, type Model } from "@earendil-works/pi-ai";
import { calculateContextTokens, estimateMessageTokens } from "@earendil-works/pi-ai/utils/estimate";
import type { CompactionPreparation, SessionProjection, Settings } from "../../api/index.ts";
import { convertToLlm, hasFailed } from "../../history/messages.ts";

export type CompactionSettings = CompactionPreparation["settings"];

export const DEFAULT_COMPACTION_SETTINGS: CompactionSettings = {
  enabled: true,
  reserveTokens: 16_384,
  keepRecentTokens: 20_000,
};

/** The rate that pi-ai estimates by. */
const CHARS_PER_TOKEN = 3.5;

/**
 * The settings as they apply to a model whose system prompt and tools take `prompt` tokens. The defaults shrink with
 * the window, and stand in for a setting that does not fit it.
 */
export function compactionSettings(
  { compaction = {} }: Settings,
  model?: Pick<Model<Api>, "provider" | "id"> & { contextWindow?: number },
  prompt = 0,
): CompactionSettings {
  const defaults = DEFAULT_COMPACTION_SETTINGS;
  const own = model && compaction.modelOverrides?.[`${model.provider}/${model.id}`];
  const window = model?.contextWindow || Infinity;
  const reserve = own?.reserveTokens ?? compaction.reserveTokens ?? Infinity;
  const keep = own?.keepRecentTokens ?? compaction.keepRecentTokens ?? Infinity;
  const reserveTokens = reserve < window ? reserve : defaultReserve(window);
  const scaledKeep = Math.min(defaults.keepRecentTokens, Math.floor(conversationRoom(window, prompt) / 3));
  return {
    enabled: compaction.enabled ?? defaults.enabled,
    reserveTokens,
    keepRecentTokens: keep < window - reserveTokens - prompt ? keep : Math.min(keep, scaledKeep),
  };
}

export const defaultReserve = (window: number): number =>
  Math.min(DEFAULT_COMPACTION_SETTINGS.reserveTokens, Math.floor(window / 4));

/** What a window has for the conversation, beside the system prompt, the tools and the reply. */
export const conversationRoom = (window: number, prompt: number): number =>
  Math.max(window / 8, window - defaultReserve(window) - prompt);

/** What the system prompt and the tools take of every request. */
export function promptTokens(messages: readonly AgentMessage[]): number {
  const system = getCurrentSystemMessage(messages);
  return system ? estimateTokens(system) : 0;
}

export const charsIn = (tokens: number): number => Math.floor(tokens * CHARS_PER_TOKEN);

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
  if (message.role !== "assistant" || hasFailed(message)) return 0;
  const { usage } = message as Partial<typeof message>;
  return usage ? calculateContextTokens(usage) : 0;
}
