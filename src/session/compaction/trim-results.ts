import { contentText } from "@earendil-works/pi-ai";
import type { SessionManager } from "../../history/session-manager.ts";
import { shorten } from "./shorten.ts";
import { charsIn, estimateTokens } from "./tokens.ts";

const MIN_RESULT_TOKENS = 150;
export const TRIM_NOTE = "\n[Shortened to fit the context window. Ask for less at a time.]";

/**
 * Shortens the largest tool results until the context is within `limit` tokens. Compaction always keeps the latest
 * results, and those may be too long by themselves. The history keeps them whole. False if none was shortened.
 */
export function trimResults(history: SessionManager, limit: number): boolean {
  const sized = history
    .buildSessionProjection()
    .entries.flatMap(({ sourceEntry: { id }, messages }) =>
      messages.map((message) => ({ id, message, tokens: estimateTokens(message) })),
    )
    .sort((a, b) => a.tokens - b.tokens);
  const results = sized.flatMap(({ message, ...rest }) => (message.role === "toolResult" ? { message, ...rest } : []));
  let left = sized.reduce((rest, { message, tokens }) => (message.role === "toolResult" ? rest : rest - tokens), limit);
  let trimmed = false;
  for (const [index, { id, message, tokens }] of results.entries()) {
    const share = Math.max(MIN_RESULT_TOKENS, Math.floor(left / (results.length - index)));
    left -= Math.min(tokens, share);
    if (tokens <= share) continue;
    const content = shorten(contentText(message.content), charsIn(share) - TRIM_NOTE.length) + TRIM_NOTE;
    history.appendContextEdit(id, { content });
    trimmed = true;
  }
  return trimmed;
}
