import { onTestFinished } from "vitest";
import { serve } from "../support/loopback.ts";
import { anthropicEvents, type Turn } from "../support/wire-formats.ts";

export const FORMATS = ["openai-completions", "anthropic-messages"] as const;
export type Format = (typeof FORMATS)[number];

/** Per million tokens. */
export const PRICES = { input: 4, output: 20, cacheRead: 0.4, cacheWrite: 5 };

/** One that `hangs` sends all but its end. */
type Reply = Turn & { thinking?: string; hangs?: boolean };

/** A provider with a real prefix cache, which counts four characters as a token. Pier's estimates owe nothing to it. */
export async function useCachingServer(api: Format, compat = {}) {
  const turns: (Reply | "refuse")[] = [];
  const counts: { total: number; read: number; text: string }[] = [];
  const server = await serve(({ body }) => {
    const turn = turns.shift() ?? { text: "Done." };
    if (turn === "refuse") return { status: 400, json: { error: { message: "Refused." } } };
    const { model, tools, system, thinking, reasoning_effort, messages } = JSON.parse(body);
    const text = textIn([model, tools, system, thinking, reasoning_effort, messages]);
    const total = Math.floor(text.length / 4);
    const read = Math.floor(Math.max(0, ...counts.map((earlier) => sharedStart(earlier.text, text))) / 4);
    counts.push({ total, read, text });
    const events = STREAMS[api](turn, { total, read, number: counts.length });
    return (response) => {
      response.writeHead(200, { "content-type": "text/event-stream" });
      if (turn.hangs) response.write(events.slice(0, -2).join(""));
      else response.end(events.join(""));
    };
  });
  onTestFinished(server.close);
  const models = [
    { id: "main", cost: PRICES, reasoning: true, input: ["text", "image"], compat },
    { id: "other", cost: PRICES },
    { id: "free" },
    { id: "tiered", cost: { ...PRICES, tiers: [{ ...PRICES, inputTokensAbove: 100, input: 8, cacheRead: 2 }] } },
    { id: "two-images", input: ["text", "image"], inputLimits: { images: { maxPerRequest: 2 } } },
  ];
  const modelsFile = JSON.stringify({ providers: { scripted: { baseUrl: server.url, api, apiKey: "none", models } } });
  return { turns, counts, modelsFile };
}

type Stream = (reply: Reply, request: { total: number; read: number; number: number }) => string[];

/** In each, the last two events end the reply. Only Anthropic's format has given its count before that. */
const STREAMS: Record<Format, Stream> = {
  "anthropic-messages"(reply, { total, read, number }) {
    const usage = { input_tokens: 0, cache_read_input_tokens: read, cache_creation_input_tokens: total - read };
    const { events } = anthropicEvents(reply) as { events: { type: string }[] };
    const content_block = { type: "thinking", thinking: reply.thinking, signature: "signed" };
    const thinking = [
      { type: "content_block_start", index: 1, content_block },
      { type: "content_block_stop", index: 1 },
    ];
    return events
      .toSpliced(1, 0, ...(reply.thinking ? thinking : []))
      .map((event) =>
        `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`
          .replace('"input_tokens":100', JSON.stringify(usage).slice(1, -1))
          .replace("toolu_1", `toolu_${number}`),
      );
  },
  "openai-completions"(reply, { total, read, number }) {
    const usage = { prompt_tokens: total, completion_tokens: 10, prompt_tokens_details: { cached_tokens: read } };
    const call = "tool" in reply && { name: reply.tool, arguments: JSON.stringify(reply.input) };
    const said =
      "text" in reply ? { content: reply.text } : { tool_calls: [{ index: 0, id: `call_${number}`, function: call }] };
    const chunks = [
      { choices: [{ index: 0, delta: { reasoning_content: reply.thinking, ...said } }] },
      { choices: [{ index: 0, delta: {}, finish_reason: call ? "tool_calls" : "stop" }], usage },
    ];
    return [...chunks.map((chunk) => JSON.stringify(chunk)), "[DONE]"].map((data) => `data: ${data}\n\n`);
  },
};

function textIn(value: unknown): string {
  if (typeof value !== "object" || value === null) return `${(value as string | undefined) ?? ""}`;
  return Object.entries(value)
    .map(([key, child]) => (key === "cache_control" || key === "type" ? "" : textIn(child)))
    .join("");
}

function sharedStart(one: string, other: string): number {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length++;
  return length;
}
