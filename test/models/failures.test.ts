import { createAssistantMessageEventStream, isRetryableAssistantError } from "@earendil-works/pi-ai";
import { expect, test } from "vitest";
import { adviceFor } from "../../src/models/advice.ts";
import { watchStream } from "../../src/models/watched-stream.ts";
import { type FullReply, Hold } from "../support/model-server.ts";
import { HELLO, useModels } from "./runtime.ts";

async function useModel() {
  const { start, local, server } = await useModels();
  const models = await start({ local }, { deferCatalog: true });
  const model = models.getModel("local", "main")!;
  const send = (stallMs?: number) =>
    watchStream(model, (signal) => models.streamSimple(model, HELLO, { signal, maxRetries: 0 }), { stallMs }).result();
  return { server, model, send };
}

test.each<[FullReply, string, string, boolean]>([
  [{ status: 401 }, "sign-in", "did not accept your key", false],
  [{ status: 400, message: "API key not valid" }, "sign-in", "did not accept your key", false],
  [{ status: 403 }, "pick-model", "may not use main", false],
  [{ status: 404 }, "pick-model", "does not serve main", false],
  [{ status: 429, message: "Too many tokens per minute" }, "retry", "limiting requests", true],
  [{ status: 429, message: "insufficient_quota" }, "pick-model", "reached its limit", false],
  [{ status: 400, message: "prompt is too long: 401 tokens > 400 maximum" }, "compact", "no longer fits", false],
  [{ status: 503 }, "retry", "a problem on its side", true],
  [{ text: "half", cut: true }, "retry", "cut off", true],
])("%j is explained", async (reply, next, cause, retried) => {
  const { server, model, send } = await useModel();
  server.reply(reply);
  const failed = await send();
  const advice = adviceFor(failed.errorMessage!, model);
  expect([advice.next, isRetryableAssistantError(failed)]).toEqual([next, retried]);
  expect(advice.cause).toContain(cause);
});

test("a dead address is named", async () => {
  const { server, model, send } = await useModel();
  server.close();
  const { cause } = adviceFor((await send()).errorMessage!, model);
  expect(cause).toContain(`${new URL(server.url).origin} cannot be reached`);
});

test("a stall ends in an error that is retried", async () => {
  const { server, send } = await useModel();
  server.reply({ text: ["so far", new Hold()] });
  const failed = await send(50);
  expect([failed.errorMessage, isRetryableAssistantError(failed)]).toEqual([
    expect.stringContaining("sent nothing"),
    true,
  ]);
});

test("Stop ends the stream of a provider that ignores it", async () => {
  const { model } = await useModel();
  const stop = new AbortController();
  const stream = watchStream(model, createAssistantMessageEventStream, { signal: stop.signal });
  stop.abort();
  expect((await stream.result()).stopReason).toBe("aborted");
});

test("a provider that throws or closes early gives an error", async () => {
  const { model } = await useModel();
  const throwing = () => {
    throw new Error("broken");
  };
  const closed = createAssistantMessageEventStream();
  closed.end();
  expect((await watchStream(model, throwing, {}).result()).errorMessage).toBe("broken");
  expect(isRetryableAssistantError(await watchStream(model, () => closed, {}).result())).toBe(true);
});
