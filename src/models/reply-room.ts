import { type Api, type Context, type Model, normalizeContext } from "@earendil-works/pi-ai";
import { estimateContextTokens } from "@earendil-works/pi-ai/utils/estimate";

/** A reply is never given less. It is better that the server refuses a request, which compaction can repair. */
export const MIN_REPLY_TOKENS = 512;

/** What pi-ai takes off any window before it works out a request's output limit. */
const LIBRARY_MARGIN = 4096;

/**
 * The model as pi-ai must see it to leave room for a reply. Its fixed margin is the whole of a small window, and no
 * option changes it, so the window is widened by what the margin is too large.
 */
export function withReplyRoom(model: Model<Api>, context: Context): Model<Api> {
  const { contextWindow, maxTokens } = model;
  const { tokens, trailingTokens } = estimateContextTokens(normalizeContext(context));
  if (contextWindow <= 0 || contextWindow - tokens - LIBRARY_MARGIN >= maxTokens) return model;
  // Some servers refuse a limit that does not fit, and what they have not yet counted may be denser than estimated.
  const margin = Math.min(LIBRARY_MARGIN, Math.ceil(contextWindow / 32 + trailingTokens / 4));
  const room = Math.max(MIN_REPLY_TOKENS, contextWindow - tokens - margin);
  return { ...model, contextWindow: tokens + room + LIBRARY_MARGIN };
}
