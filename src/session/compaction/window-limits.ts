import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { type Api, contentText, type Model, type UserMessage } from "@earendil-works/pi-ai";
import { estimateTextTokens } from "@earendil-works/pi-ai/utils/estimate";
import { isByteLimit, statedWindow } from "../../models/overflow.ts";
import { MIN_REPLY_TOKENS } from "../../models/reply-room.ts";
import { promptTokens } from "./tokens.ts";

/** A window is never guessed to be smaller. */
const MIN_WINDOW = 4096;
/** A guess lies this far below the size that was refused, so that few further refusals find the limit. */
const GUESS_RATIO = 0.8;
/** Plain prose takes this share of the estimated tokens. */
const SPARSEST_TEXT = 0.7;

const count = (tokens: number): string => Math.round(tokens).toLocaleString("en");

/**
 * The smaller window that a refusal shows, and what to tell the user. `refusedTokens` is the size of a request that
 * was expected to fit, and is used when the server gives no figure.
 */
export function correctionFor(
  { provider, id, contextWindow }: Model<Api>,
  errorMessage: string | undefined,
  refusedTokens: number | undefined,
): { window: number; notice: string } | undefined {
  const stated = statedWindow(errorMessage);
  const window = stated ?? (isByteLimit(errorMessage) ? undefined : guessWindow(refusedTokens));
  if (window === undefined || window >= contextWindow) return undefined;
  const finding = stated
    ? `has a context window of ${count(window)} tokens, not ${count(contextWindow)}. This chat now uses that size.`
    : `refused a request well within its context window of ${count(contextWindow)} tokens. This chat now uses ${count(window)}.`;
  const advice = `For other chats, set the model's "contextWindow" in models.json to ${stated ?? "the server's limit"}.`;
  return { window, notice: `${provider}/${id} ${finding} ${advice}` };
}

function guessWindow(refusedTokens = 0): number | undefined {
  // The refusal of a very short request has some other cause.
  if (refusedTokens < MIN_WINDOW / 2 + MIN_REPLY_TOKENS) return undefined;
  return Math.max(MIN_WINDOW, Math.floor(refusedTokens * GUESS_RATIO));
}

/**
 * Says why, if the message would not fit even into an empty chat. Until the server has `refused` it, the message has
 * the benefit of the doubt.
 */
export function whyNeverFits(
  message: UserMessage,
  { id, contextWindow }: Model<Api>,
  { context, refused }: { context: readonly AgentMessage[]; refused: boolean },
): string | undefined {
  const tokens = estimateTextTokens(contentText(message.content));
  const prompt = promptTokens(context);
  const room = contextWindow - prompt - MIN_REPLY_TOKENS;
  if (contextWindow <= 0 || (refused ? tokens <= room : tokens * SPARSEST_TEXT <= contextWindow)) return undefined;
  const cause =
    room > 0
      ? `This message is too long for ${id}: it has about ${count(tokens)} tokens, and the context window of ${count(contextWindow)} has room for ${count(room)}. Shorten it, or put it in a file and name that.`
      : `The instructions and tools alone, about ${count(prompt)} tokens, are too long for the context window of ${id}, which is ${count(contextWindow)}. Shorten AGENTS.md, or switch off tools.`;
  return `${cause} Or use a larger window, and give it as "contextWindow" in models.json.`;
}
