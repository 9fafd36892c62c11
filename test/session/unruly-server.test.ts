import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import type { AssistantMessage } from "@earendil-works/pi-ai";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { adviceFor } from "../../src/models/advice.ts";
import { said } from "../history/chats.ts";
import type { Answer } from "../support/loopback.ts";
import { beginStream, chunk, useRawModel } from "../support/raw-model.ts";
import { startSession } from "./start-session.ts";

async function start(...given: Parameters<typeof useRawModel>) {
  const { options, bodies } = await useRawModel(...given);
  const started = await startSession(() => {}, options);
  const lastReply = () => started.session.history.buildSessionContext().messages.at(-1) as AssistantMessage;
  return { ...started, bodies, lastReply };
}

const answer =
  (status: number, body: string, headers = {}): Answer =>
  (response) =>
    response.writeHead(status, headers).end(body);

function endless(status: number, piece: string): Answer {
  const source = new Readable({ read: () => source.push(piece.repeat(1000)) });
  return (response) => source.pipe(response.writeHead(status));
}

test.for<[string, Answer, RegExp, string]>([
  ["a sign-in page", answer(200, "<!doctype html><title>Guest Wi-Fi</title>"), /web page.*Guest Wi-Fi/, "web page"],
  [
    "an endless error page",
    endless(502, "<p>Bad gateway</p>"),
    /^502 .*web page.*Bad gateway/,
    "a problem on its side",
  ],
  ["an endless error", endless(400, "wrong "), /^400 wrong/, "failed"],
  ["JSON", answer(200, '{"error":"Unexpected endpoint"}'), /Unexpected endpoint/, "failed"],
  ["an endless reply", endless(200, chunk({ content: "again ".repeat(100) })), /would not end/, "stuck"],
  ["endless comments", endless(200, `: ${"-".repeat(1000)}\n\n`), /would not end/, "stuck"],
])("%s fails with the cause, and little of it is stored", async ([, sent, error, advice]) => {
  const { session, project, lastReply } = await start([sent], { retry: { enabled: false } });
  await session.prompt("go");
  const { errorMessage = "" } = lastReply();
  expect(errorMessage).toMatch(error);
  expect(adviceFor(errorMessage).cause).toContain(advice);
  expect(project.read(project.chatFiles()[0]!)!.length).toBeLessThan(50_000);
});

const gemini = (quotaId: string) =>
  JSON.stringify({
    error: {
      message: "You exceeded your current quota, please check your plan and billing details.",
      status: "RESOURCE_EXHAUSTED",
      details: [{ violations: [{ quotaId }] }, { retryDelay: "23s" }],
    },
  });
const asJson = { "content-type": "application/json" };

test.for<[string, Answer, number | undefined, string?]>([
  ["seconds", answer(429, "", { "retry-after": "30" }), 30_000],
  ["milliseconds", answer(503, "", { "retry-after-ms": "1500" }), 1500],
  ["a date that has passed", answer(429, "", { "retry-after": new Date(0).toUTCString() }), 1],
  ["a wait in its words", answer(429, "Please try again in 7.5s."), 7500],
  ["a wait with its unit spelled out", answer(429, "Try again in 500 milliseconds."), 500],
  ["an hour", answer(429, "", { "retry-after": "3600" }), undefined],
  ["Gemini's minute", answer(429, gemini("RequestsPerMinute"), asJson), 23_000, "google-generative-ai"],
  ["Gemini's day", answer(429, gemini("RequestsPerDay"), asJson), undefined, "google-generative-ai"],
])("a server that asks for %s", async ([, sent, delayMs, api]) => {
  const { session, events } = await start([sent], {}, api);
  session.subscribe(({ type }) => type === "auto_retry_start" && void session.abort());
  await session.prompt("go");
  expect(events.find((event) => event.type === "auto_retry_start")?.delayMs).toBe(delayMs);
});

test("a summary is asked for again after the wait that the server names", async () => {
  const { session, model, events } = await startSession(() => {}, {
    settings: { retry: { baseDelayMs: 1 }, compaction: { keepRecentTokens: 1 } },
    replies: ["a", "b", { status: 429, headers: { "retry-after-ms": "7" } }],
  });
  await session.prompt("one");
  await session.prompt("two");
  model.reply("summary", "summary");
  await session.compact();
  expect(events).toContainEqual(expect.objectContaining({ type: "summarization_retry_scheduled", delayMs: 7 }));
});

test("a summary that is refused gives the cause and the cure, and no JSON", async () => {
  const { session } = await startSession(() => {}, {
    settings: { compaction: { keepRecentTokens: 1 } },
    replies: ["a", "b", { status: 401, message: "Who are you?" }],
  });
  await session.prompt("one");
  await session.prompt("two");
  await expect(session.compact()).rejects.toMatchObject({
    message: expect.stringMatching(/^scripted did not accept your key[^{]*Who are you\?\)$/),
    next: "sign-in",
  });
});

test("keep-alives are not silence", async () => {
  async function* slowly() {
    for (let count = 0; count < 50; count++) yield await sleep(50, ": processing\n\n");
    yield chunk({ content: "late" }, "stop");
  }
  const slow: Answer = (response) => Readable.from(slowly()).pipe(beginStream(response));
  const { session } = await start([slow], { httpIdleTimeoutMs: 2000, retry: { enabled: false } });
  await session.prompt("go");
  expect(said(session.history)).toEqual(["go", "late"]);
});

test("an idle limit over five minutes does not go through Node's fetch, which has one of its own", async () => {
  const fetched = vi.spyOn(globalThis, "fetch");
  onTestFinished(() => fetched.mockRestore());
  const { session } = await start([], { httpIdleTimeoutMs: 600_000 });
  await session.prompt("go");
  expect([said(session.history), fetched.mock.calls]).toEqual([["go", "done"], []]);
});

describe.for([300_000, "disabled"])("with an idle limit of %s", (httpIdleTimeoutMs) => {
  test.for(["openai-completions", "anthropic-messages"])("Stop closes a request in the %s format", async (api) => {
    let held: ServerResponse | undefined;
    const hold: Answer = (response) => (held = beginStream(response)).write(": open\n\n");
    const { session, events } = await start([hold], { httpIdleTimeoutMs }, api);
    void session.prompt("go");
    await expect
      .poll(() => events)
      .toContainEqual({ type: "message_start", message: expect.objectContaining({ api }) });
    // undici holds the abort signal weakly, and has lost it here.
    setFlagsFromString("--expose-gc");
    (runInNewContext("gc") as () => void)();
    await Promise.all([once(held!, "close"), session.abort()]);
    expect(held?.writableEnded).toBe(false);
  });

  test("a request is posted once to an address that redirects it", async () => {
    const { session, bodies } = await start([{ redirect: "/moved" }], { httpIdleTimeoutMs });
    await session.prompt("go");
    expect([said(session.history), bodies().length]).toEqual([["go", "done"], 2]);
    expect(bodies()[1]).toEqual(bodies()[0]);
  });

  test.for<[string, Answer]>([
    ["before", (response) => response.destroy()],
    ["during", (response) => beginStream(response).write(chunk({ content: "half" }), () => response.destroy())],
  ])("a connection that drops %s the reply is tried again", async ([, drop]) => {
    const { session } = await start([drop], { httpIdleTimeoutMs });
    await session.prompt("go");
    expect(said(session.history)).toEqual(["go", "done"]);
  });
});
