import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import type { ExtensionAPI } from "../../src/api/index.ts";
import type { EventType } from "../../src/runtime/events/table.ts";
import type { AgentSession } from "../../src/session/agent-session.ts";
import { said } from "../history/chats.ts";
import { Hold } from "../support/model-server.ts";
import { startSession } from "./start-session.ts";

const WRITE: [string, unknown][] = [["write", { path: "a.txt", content: "a" }]];

/** An extension whose handler hangs until it is fixed. */
function stuckIn(type: EventType) {
  const hold = new Hold();
  let isFixed = false;
  const probe = (pi: ExtensionAPI) => void pi.on(type as "agent_start", () => (isFixed ? undefined : hold.wait()));
  return { probe, hold, fix: () => (isFixed = true) };
}

// The time that extensions get is counted by an interval. All other timers stay real.
beforeEach(() => void vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] }));
afterEach(() => void vi.useRealTimers());

/** Presses Stop, and skips the time that this leaves to a handler, or the longer one of a tool. */
const stop = (session: AgentSession, ms = 1500) => Promise.all([session.abort(), vi.advanceTimersByTimeAsync(ms)]);

describe("Stop frees a chat from a handler that never ends, names it, and the chat goes on", () => {
  const types = `input before_agent_start agent_start turn_start message_start message_update message_end context
    context_with_system before_provider_headers before_provider_request after_provider_response provider_stream_event
    tool_execution_start tool_result tool_execution_end turn_end agent_end agent_before_settle agent_settled`;

  test.for(types.split(/\s+/) as EventType[])("%s", async (type) => {
    const { probe, hold, fix } = stuckIn(type);
    const { session, model, errors } = await startSession(probe, { replies: [WRITE, "done"] });
    const run = session.prompt("one");
    await hold.reached;
    await Promise.all([stop(session), run]);
    expect(session.activity.isBusy).toBe(false);
    await expect.poll(() => errors).toMatchObject([{ extensionPath: "builtin:probe", event: type }]);

    fix();
    model.replyTo("two", "again");
    await session.prompt("two");
    expect(said(session.history).slice(-2)).toEqual(["two", "again"]);
  });
});

test("a gate that has not answered blocks its tool, even if it answers later", async () => {
  const { probe, hold } = stuckIn("tool_call");
  const { session, project, events } = await startSession(probe, { replies: [WRITE] });
  const run = session.prompt("one");
  await hold.reached;
  await stop(session);
  hold.release();
  await run;
  await session.prompt("two");
  expect(project.read("a.txt")).toBeUndefined();
  expect(events.filter(({ type }) => type === "tool_execution_end")).toMatchObject([{ isError: true }]);
});

test("a request whose handler was given up on is never sent", async () => {
  const { probe, hold } = stuckIn("before_provider_request");
  const { session, model, errors } = await startSession(probe);
  void session.prompt("a secret that the handler would have removed");
  await hold.reached;
  await stop(session);
  await expect.poll(() => errors).toHaveLength(1);
  expect(model.requests).toEqual([]);
});

test("Stop frees a chat from a tool that ignores its signal", async () => {
  const hold = new Hold();
  const execute = () => hold.wait() as Promise<never>;
  const probe = (pi: ExtensionAPI) =>
    pi.registerTool({ name: "deaf", label: "", description: "", parameters: { type: "object" }, execute });
  const { session, events } = await startSession(probe, { replies: [[["deaf", {}]]] });
  void session.prompt("one");
  await hold.reached;
  await stop(session, 3000);
  expect(events.filter(({ type }) => type === "tool_execution_end")).toMatchObject([{ isError: true }]);
  expect(events.at(-1)).toEqual({ type: "agent_settled", aborted: true });
});

test.for<[EventType, (chat: Awaited<ReturnType<typeof startSession>>) => Promise<unknown>]>([
  ["session_before_switch", ({ owner }) => owner.newSession()],
  ["session_before_fork", ({ owner, session }) => owner.fork(session.history.getLeafId()!, "at")],
  ["session_before_compact", ({ session }) => session.compact()],
  ["session_before_tree", ({ session }) => session.navigateTree(session.history.getBranch()[0]!.id)],
  ["user_bash", ({ session }) => session.runShell("touch a.txt")],
])("Stop during %s calls the operation off", async ([type, operate]) => {
  const { probe, hold } = stuckIn(type);
  const chat = await startSession(probe, { settings: { compaction: { keepRecentTokens: 1 } }, replies: ["first"] });
  await chat.session.prompt("one");
  const operation = operate(chat).catch(() => undefined);
  await hold.reached;
  await stop(chat.session);
  await operation;
  expect(chat.owner.session === chat.session).toBe(true);
  expect([said(chat.session.history), chat.project.read("a.txt")]).toEqual([["one", "first"], undefined]);
});

test("Stop keeps what has streamed, and gives queued messages back unsent", async () => {
  const hold = new Hold();
  const { session, model, events, returned } = await startSession(() => {}, { replies: [{ text: ["half", hold] }] });
  void session.prompt("one");
  await expect.poll(() => JSON.stringify(events)).toContain("half");
  await session.prompt("steer", { streamingBehavior: "steer" });
  await session.prompt("later", { streamingBehavior: "followUp" });
  await session.abort();
  expect([said(session.history), returned, model.requests.length]).toEqual([["one", "half"], ["steer", "later"], 1]);
});

test("a message that Stop caught before its run goes back to the user", async () => {
  const { probe, hold } = stuckIn("before_agent_start");
  const { session, returned } = await startSession(probe);
  void session.prompt("one");
  await hold.reached;
  await stop(session);
  expect([said(session.history), returned]).toEqual([[], ["one"]]);
});

test.for(["steer", "followUp"] as const)(
  "Stop during a compaction between turns gives the %s message back unsent",
  async (streamingBehavior) => {
    const [reply, summary] = [new Hold(), new Hold()];
    const { session, model, returned } = await startSession(() => {}, {
      settings: { compaction: { reserveTokens: 120_000, keepRecentTokens: 1 } },
      replies: ["first", { text: ["second", reply] }, { text: ["notes", summary] }],
    });
    const queued = "long ".repeat(10_000);
    await session.prompt("one");
    const run = session.prompt("two");
    await reply.reached;
    await session.prompt(queued, { streamingBehavior });
    reply.release();
    await summary.reached;
    await Promise.all([session.abort(), run]);
    expect([returned.length, returned[0] === queued, session.queue.items]).toEqual([1, true, []]);
    expect([said(session.history).includes(queued), model.requests.length]).toEqual([false, 3]);
  },
);
