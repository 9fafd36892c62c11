import { expect, test } from "vitest";
import { said } from "../history/chats.ts";
import { runPier } from "../support/command-line.ts";
import { Hold, type Reply, textOf } from "../support/model-server.ts";
import { useProject } from "../support/project.ts";
import { startSession } from "./start-session.ts";

const settings = { retry: { baseDelayMs: 1 } };
const impatient = { ...settings, httpIdleTimeoutMs: 2000 };
const MAY_HAVE_RUN = expect.stringContaining("may have run in full, in part or not at all");
const retriesOf = (events: { type: string }[]) => events.filter(({ type }) => type.startsWith("auto_retry"));

test.for<[string, Reply, Record<string, unknown>]>([
  ["is cut", { text: "half", cut: true }, settings],
  ["is cut in a tool call", { calls: [["write", { path: "a.txt", content: "a" }]], cut: true }, settings],
  ["stalls", { text: ["half", new Hold()] }, impatient],
  ["never begins", { hold: new Hold() }, impatient],
  ["is a 429", { status: 429, message: "slow down" }, settings],
])("a reply that %s is tried again, visibly, and leaves no trace in the context", async ([, failure, settings]) => {
  const { session, project, events } = await startSession(() => {}, { settings, replies: [failure, "whole"] });
  await session.prompt("one");
  expect(retriesOf(events)).toMatchObject([
    { attempt: 1, errorMessage: expect.stringMatching(/\w/) },
    { success: true },
  ]);
  expect(said(session.history)).toEqual(["one", "whole"]);
  expect(project.model.requests[1]?.body.messages).toEqual(project.model.requests[0]?.body.messages);
  expect(project.read("a.txt")).toBeUndefined();
});

test("each wait is longer, the last failure stands, and the user can try again", async () => {
  const { session, events } = await startSession(() => {}, {
    settings,
    replies: [...Array(4).fill({ status: 503 }), "whole"],
  });
  await session.prompt("one");
  expect(retriesOf(events)).toMatchObject([{ delayMs: 1 }, { delayMs: 2 }, { delayMs: 4 }, { success: false }]);
  await session.tryAgain();
  expect(said(session.history)).toEqual(["one", "whole"]);
});

test.for([
  ["assistant", [MAY_HAVE_RUN, MAY_HAVE_RUN]],
  ["toolResult", [expect.stringMatching(/^first/), MAY_HAVE_RUN]],
] as const)("after a crash at the first %s, the model hears which calls may have run", async ([role, results]) => {
  const calls = ["first", "second"].map((word): [string, unknown] => ["bash", { command: `echo ${word}` }]);
  const { session, model } = await startSession(() => {}, { replies: [calls, "one", "two", "three"] });
  await session.prompt("go");
  await expect(session.tryAgain()).rejects.toThrow("no unanswered message");
  const { history } = session;
  history.branch(history.getBranch().find((entry) => entry.type === "message" && entry.message.role === role)!.id);
  await session.tryAgain();
  await session.prompt("more");
  const [resumed, later] = [model.requests[2]!.body.messages, model.requests[3]!.body.messages];
  expect(resumed.map(({ role }) => role)).toEqual(["system", "user", "assistant", "tool", "tool"]);
  expect(resumed.slice(3).map(textOf)).toEqual(results);
  expect(later.slice(0, resumed.length)).toEqual(resumed);
});

test("the calls of a failed reply, which is not sent, get no answer", async () => {
  const { session, model } = await startSession(() => {}, {
    settings: { retry: { enabled: false } },
    replies: [{ calls: [["bash", { command: "true" }]], cut: true }, "whole"],
  });
  await session.prompt("one");
  await session.prompt("two");
  expect(model.requests[1]!.body.messages.map(({ role }) => role)).toEqual(["system", "user", "user"]);
});

test("Stop ends the wait for a retry", async () => {
  const { session, model, events } = await startSession(() => {}, {
    settings: { retry: { baseDelayMs: 600_000 } },
    replies: [{ status: 429 }],
  });
  void session.prompt("one");
  await expect.poll(() => retriesOf(events)).toHaveLength(1);
  await session.abort();
  expect([retriesOf(events).at(-1), model.requests.length]).toMatchObject([
    { success: false, finalError: expect.stringContaining("429") },
    1,
  ]);
});

test("the command line says that it retries, apart from the answer", async () => {
  const project = await useProject({ settings, replies: [{ status: 429, message: "slow down" }, "whole"] });
  expect(await runPier(project, ["-p", "one"])).toEqual({
    code: 0,
    stdout: "whole\n",
    stderr: expect.stringContaining("slow down"),
  });
});
