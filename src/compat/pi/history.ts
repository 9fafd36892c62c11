import type * as Api from "../../api/index.ts";
import { pathTo } from "../../history/entry-tree.ts";
import { contextEntries, projectBranch } from "../../history/projection.ts";

export { convertToLlm } from "../../history/messages.ts";
export { entryMessages as sessionEntryToContextMessages } from "../../history/projection.ts";
export { CURRENT_SESSION_VERSION } from "../../history/read-chat.ts";
export { calculateContextTokens } from "@earendil-works/pi-ai/utils/estimate";
export { serializeConversation } from "../../session/compaction/summarize.ts";
export { DEFAULT_COMPACTION_SETTINGS, estimateTokens } from "../../session/compaction/tokens.ts";

type Branch = Parameters<typeof Api.buildSessionContext>;

/** A leaf that is not named, or not there, is the last entry. `null` is the place before the first. */
function branchOf(
  ...[entries, leafId, byId = new Map(entries.map((entry) => [entry.id, entry]))]: Branch
): Api.SessionEntry[] {
  if (leafId === null) return [];
  return pathTo(byId, leafId !== undefined && byId.has(leafId) ? leafId : (entries.at(-1)?.id ?? null));
}

export const buildContextEntries = (...branch: Branch): Api.SessionEntry[] => contextEntries(branchOf(...branch));

export const buildSessionProjection = (...branch: Branch): Api.SessionProjection => projectBranch(branchOf(...branch));

export function buildSessionContext(...branch: Branch): Api.SessionContext {
  const { messages, thinkingLevel, model } = buildSessionProjection(...branch);
  return { messages, thinkingLevel, model };
}

export const getLatestCompactionEntry: typeof Api.getLatestCompactionEntry = (entries) =>
  entries.findLast((entry) => entry.type === "compaction") ?? null;

export const shouldCompact: typeof Api.shouldCompact = (tokens, contextWindow, { enabled, reserveTokens }) =>
  enabled && tokens > contextWindow - reserveTokens;
