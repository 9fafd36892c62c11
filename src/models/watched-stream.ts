import {
  type Api,
  type AssistantMessage,
  type AssistantMessageEvent,
  type AssistantMessageEventStream,
  createAssistantMessageEventStream,
  type FetchFunction,
  type Model,
} from "@earendil-works/pi-ai";
import { errorMessage } from "../base/errors.ts";
import { LONGEST_TIMER_MS } from "../base/numbers.ts";
import { Exchange } from "./exchange.ts";
import { Runaway } from "./replies/runaway.ts";

/** How much a server may send that the provider makes nothing of. */
const MAX_UNREAD_BYTES = 32_000_000;
const KEPT_CHARS = 20_000;

type Block = AssistantMessage["content"][number];

interface WatchOptions {
  signal?: AbortSignal;
  stallMs?: number;
  /** Has the last word on a reply that the provider counts as finished. */
  repair?: (reply: AssistantMessage) => AssistantMessage;
}

/**
 * Starts a request and gives a stream that always ends, whatever the provider does: at once on Stop, and with an error
 * when the provider throws, never ends, falls silent or stops short. The last two are worded so that pi-ai counts them
 * as passing. Whatever arrives through the `fetch` that `start` is given counts as a sign of life.
 */
export function watchStream(
  model: Model<Api>,
  start: (signal: AbortSignal, fetch: FetchFunction) => AssistantMessageEventStream,
  { signal, stallMs, repair = (reply) => reply }: WatchOptions,
): AssistantMessageEventStream {
  const output = createAssistantMessageEventStream();
  const request = new AbortController();
  const runaway = new Runaway(model.maxTokens);
  let partial = emptyReply(model);
  let unreadBytes = 0;

  // A copy of the content, because the provider may go on writing to its own.
  const fail = (reason: "error" | "aborted", message: string, content = partial.content.map(copy)): void => {
    output.push({ type: "error", reason, error: { ...partial, content, stopReason: reason, errorMessage: message } });
    request.abort();
  };
  const stop = (): void => fail("aborted", "Request was aborted");
  const stall = (ms: number): void =>
    fail("error", `The request timed out: the model sent nothing for ${ms / 1000} s.`);
  const timer = stallMs === undefined ? undefined : setTimeout(stall, Math.min(stallMs, LONGEST_TIMER_MS), stallMs);
  const exchange = new Exchange(stallMs, (bytes) => {
    timer?.refresh();
    unreadBytes += bytes;
    if (unreadBytes > MAX_UNREAD_BYTES) fail("error", "The server sent data that is not a reply and would not end.");
  });
  const explained = (reply: AssistantMessage): AssistantMessage =>
    reply.stopReason === "error" ? { ...reply, errorMessage: exchange.explain(reply.errorMessage ?? "") } : reply;

  const forward = async (): Promise<void> => {
    for await (const event of start(request.signal, exchange.fetch)) {
      if (request.signal.aborted) return;
      if (event.type === "done") return output.push(endingOf(explained(repair(event.message))));
      if (event.type === "error") return output.push({ ...event, error: explained(event.error) });
      output.push(event);
      partial = event.partial;
      unreadBytes = 0;
      timer?.refresh();
      const reason = "delta" in event && runaway.add(event.delta, performance.now());
      if (reason) return fail("error", reason, partial.content.flatMap(beginningOf));
    }
    fail("error", "The model's stream ended without a complete reply.");
  };

  signal?.addEventListener("abort", stop);
  void output.result().then(() => {
    clearTimeout(timer);
    signal?.removeEventListener("abort", stop);
  });
  if (signal?.aborted) stop();
  else forward().catch((error: unknown) => fail("error", exchange.explain(errorMessage(error))));
  return output;
}

const copy = (block: Block): Block => ({ ...block });

/** As much of an endless reply as is worth storing. */
function beginningOf(block: Block): Block[] {
  if (block.type === "toolCall") return [];
  return block.type === "text"
    ? [{ type: "text", text: block.text.slice(0, KEPT_CHARS) }]
    : [{ type: "thinking", thinking: block.thinking.slice(0, KEPT_CHARS) }];
}

function endingOf(message: AssistantMessage): AssistantMessageEvent {
  const reason = message.stopReason === "pending" ? "stop" : message.stopReason;
  return reason === "error" || reason === "aborted"
    ? { type: "error", reason, error: message }
    : { type: "done", reason, message };
}

/** A reply that has not begun. */
export function emptyReply({ api, provider, id }: Model<Api>): AssistantMessage {
  const none = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const usage = { ...none, totalTokens: 0, cost: { ...none, total: 0 } };
  return {
    role: "assistant",
    content: [],
    api,
    provider,
    model: id,
    usage,
    stopReason: "pending",
    timestamp: Date.now(),
  };
}
