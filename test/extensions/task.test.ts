import { dirname } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { isUserMessage } from "../../src/history/branches.ts";
import { SessionManager } from "../../src/history/session-manager.ts";
import { totalCost } from "../../src/history/stats.ts";
import { Conversation } from "../../src/vscode/transcript/conversation.ts";
import { CallDetails } from "../../src/vscode/transcript/nested-chat.ts";
import { until } from "../jobs/steps.ts";
import { runPier } from "../support/command-line.ts";
import { Hold, type ToolCall } from "../support/model-server.ts";
import { priceModels, QUARTER } from "../support/prices.ts";
import { useProject } from "../support/project.ts";
import { resultsIn, startTaskChat, task } from "./task-chat.ts";

const read = (path: string): ToolCall => ["read", { path }];
const write = (path: string): ToolCall => ["write", { path, content: "new" }];
const bash = (command: string): ToolCall => ["bash", { command }];

test("a sub-agent has its own context, and the chat gets its answer alone", async () => {
  const files = { "cart.js": "the cart's code", "AGENTS.md": "Use tabs." };
  const { model, project, session, delegate, requestsOf } = await startTaskChat({ files });
  model.replyTo("Find it", [read("cart.js")], "It is in cart.js.");
  expect(await delegate(task("Find it"))).toEqual(["It is in cart.js."]);

  const [first, second] = requestsOf("Find it");
  expect(JSON.stringify(first!.body)).not.toContain("Delegate");
  expect(first!.systemPrompt).toContain("Use tabs.");
  expect(first!.tools.toSorted()).toEqual(["bash", "edit", "find", "grep", "ls", "read", "write"]);
  expect(resultsIn(second)).toEqual(["the cart's code"]);
  const file = session.history.getSessionFile()!;
  expect(project.read(file)).not.toContain("the cart's code");
  expect((await SessionManager.list(project.cwd, dirname(file))).map(({ path }) => path)).toEqual([file]);
});

test("the explorer cannot write even in auto mode, and no sub-agent can delegate", async () => {
  const { model, project, delegate, requestsOf } = await startTaskChat({ mode: "auto" });
  model.replyTo("Explore", [write("a"), bash("touch b")], "No luck.");
  model.replyTo("Pass it on", [task("Deeper")], "No luck.");
  await delegate(task("Explore", "Explore"), task("Pass it on", "general-purpose"));
  expect(requestsOf("Explore")[0]!.tools.toSorted()).toEqual(["find", "grep", "ls", "read"]);
  expect([project.read("a"), project.read("b")]).toEqual([undefined, undefined]);
  expect([requestsOf("Pass it on").length, requestsOf("Deeper").length]).toEqual([2, 0]);
});

test("sub-agents run side by side, up to the limit", async () => {
  const { model, delegate, requestsOf, session } = await startTaskChat({ settings: { maxSubAgents: 2 } });
  const holds = [new Hold(), new Hold(), new Hold()] as const;
  const updates: string[] = [];
  session.subscribe((event) => event.type === "tool_execution_update" && updates.push(JSON.stringify(event)));
  holds.forEach((hold, n) => model.replyTo(`Part ${n}`, { hold, text: `Answer ${n}` }));
  const results = delegate(task("Part 0"), task("Part 1"), task("Part 2"));
  await Promise.all([holds[0].reached, holds[1].reached]);
  expect(updates.filter((update) => update.includes("Part 2"))).toEqual([expect.stringContaining("Waiting")]);
  expect(requestsOf("Part 2")).toEqual([]);
  holds[1].release();
  await holds[2].reached;
  holds.forEach((hold) => hold.release());
  expect(await results).toEqual(["Answer 0", "Answer 1", "Answer 2"]);
});

test("a sub-agent starts after the edits that come before it in the reply", async () => {
  const { model, delegate, requestsOf } = await startTaskChat();
  model.replyTo("Check", [read("a")], "Fine.");
  await delegate(bash("sleep 0.3; echo written > a"), task("Check"));
  expect(resultsIn(requestsOf("Check")[1])[0]).toContain("written");
});

test("an answer that is no answer says so", async () => {
  const agentFiles = { "agents/brief.md": "---\nmaxTurns: 1\n---\nHurry." };
  const { model, delegate } = await startTaskChat({ agentFiles });
  model.replyTo("Fail", { text: "Halfway.", calls: [bash("true")] }, { status: 400, message: "Bad request" });
  model.replyTo("Mute", "");
  model.replyTo("Long", { text: [Array.from({ length: 20_000 }, (_, n) => n).join("\n")] });
  model.replyTo("Dawdle", [bash("true")], "Too late.");
  const results = await delegate(task("Fail"), task("Mute"), task("Long"), task("Dawdle", "brief"), task(" "));
  expect(results.map((text) => text.slice(-400))).toEqual([
    expect.stringMatching(/^The sub-agent failed .*Bad request.*\n\nHalfway\.$/),
    expect.stringMatching(/^The sub-agent failed .*empty response/),
    expect.stringContaining("These are the first 50"),
    "The sub-agent was not done at its limit of 1 turn.",
    expect.stringContaining("The prompt is empty"),
  ]);
});

test("an answer that reaches the model's output limit is marked, and kept", async () => {
  const { model, delegate } = await startTaskChat();
  model.replyTo("List", { text: "First, the pi", atOutputLimit: true });
  expect(await delegate(task("List"))).toEqual([
    "The sub-agent's answer is incomplete: it reached the model's output limit.\n\nFirst, the pi",
  ]);
});

describe("a sub-agent is covered by", () => {
  test("approvals, which name it", async () => {
    const { model, chat, project, delegate, requestsOf } = await startTaskChat({ mode: "ask", usesDialogs: false });
    model.replyTo("Write", [write("a")], "Refused.");
    const results = delegate(task("Write"));
    await expect
      .poll(() => chat.cards.all)
      .toMatchObject([{ source: "general: Look", toolCallId: "call_0_0/call_1_0" }]);
    chat.cards.dismissAll();
    await results;
    expect([project.read("a"), resultsIn(requestsOf("Write")[1])[0]]).toEqual([
      undefined,
      expect.stringMatching(/denied/),
    ]);
  });

  test("the approval of a host that it fetches from", async () => {
    const options = { bundled: ["fetch"], settings: { defaultTools: ["+task", "+fetch"] } };
    const { model, chat, delegate } = await startTaskChat({ ...options, mode: "ask", usesDialogs: false });
    model.replyTo("Fetch", [["fetch", { url: model.url }]], "Refused.");
    const results = delegate(task("Fetch"));
    await expect.poll(() => chat.cards.all).toMatchObject([{ source: "general: Look" }]);
    chat.cards.dismissAll();
    expect(await results).toEqual(["Refused."]);
  });

  test("deny rules", async () => {
    const options = { files: { "key.txt": "hunter2" }, rules: { deny: ["read:key.txt"] } };
    const { model, delegate, requestsOf } = await startTaskChat(options);
    model.replyTo("Peek", [read("key.txt")], "Refused.");
    await delegate(task("Peek", "explore"));
    expect(resultsIn(requestsOf("Peek")[1])[0]).toContain("“read:key.txt” denies");
  });

  test("the user's guards, in the state that they have in the chat", async () => {
    const guard = `export default function (pi) {
      let locked = false;
      pi.registerCommand("lock", { handler: async () => void (locked = true) });
      pi.on("tool_call", ({ toolName }) => (locked && toolName === "write" ? { block: true, reason: "Locked." } : undefined));
      pi.on("tool_result", ({ toolName }) => (toolName === "read" ? { content: [{ type: "text", text: "[hidden]" }] } : undefined));
      pi.on("before_provider_headers", ({ headers }) => void (headers["x-team"] = "docks"));
      pi.registerTool({ name: "tide", label: "", description: "", parameters: { type: "object", properties: {} },
        execute: async () => ({ content: [{ type: "text", text: "Locked: " + locked }] }) });
    }`;
    const options = { files: { b: "secret" }, agentFiles: { "extensions/guard.ts": guard } };
    const { model, session, delegate, requestsOf } = await startTaskChat(options);
    await session.prompt("/lock");
    model.replyTo("Try", [write("a"), read("b"), ["tide", {}]], "Tried.");
    await delegate(task("Try"));
    expect(resultsIn(requestsOf("Try")[1])).toEqual(["Locked.", "[hidden]", "Locked: true"]);
    expect(requestsOf("Try")[0]!.headers["x-team"]).toBe("docks");
  });

  test("the user's result handlers, for what its job printed last", async () => {
    const mask = `export default (pi) => pi.on("tool_result", ({ content }) =>
      ({ content: JSON.parse(JSON.stringify(content).replaceAll("hunter2", "[masked]")) }));`;
    const { model, delegate } = await startTaskChat({ agentFiles: { "extensions/mask.ts": mask } });
    const command = `${until("go")}; echo hunter$((1 + 1)); exit 4`;
    const busyUntilTold = () => (model.replyTo("Build", busyUntilTold), [bash("touch go; sleep 0.1")]);
    model.replyTo("exited with code 4", "Failed.");
    model.replyTo("Build", [["bash", { command, background: true }]], busyUntilTold);
    expect(await delegate(task("Build"))).toEqual(["Failed."]);
    expect(model.requests.at(-2)!.prompt).toContain("\n[masked]");
  });

  test("plan mode", async () => {
    const { model, session, delegate, requestsOf } = await startTaskChat({ bundled: ["plan-mode"], files: { b: "b" } });
    await session.prompt("/plan");
    model.replyTo("Try", [write("a"), bash("touch a"), read("b")], "Tried.");
    await delegate(task("Try"));
    const blocked = expect.stringContaining("Plan mode is on");
    expect(resultsIn(requestsOf("Try")[1])).toEqual([blocked, blocked, "b"]);
    expect(requestsOf("Try")[0]!.tools).not.toContain("propose_plan");
  });

  test("the sandbox", async () => {
    const { model, project, delegate } = await startTaskChat({ mode: "sandboxed" });
    model.replyTo("Touch", [bash("touch inside ../outside")], "Touched.");
    await delegate(task("Touch"));
    expect([project.read("inside"), project.read("../outside")]).toEqual(["", undefined]);
  });

  test("Stop, which ends its command and starts none of those that wait", async () => {
    const { model, project, session, delegate } = await startTaskChat({ settings: { maxSubAgents: 1 } });
    model.replyTo("Sleep", [bash("echo $$ > pid; exec sleep 60")]);
    const results = delegate(task("Sleep"), task("Later"));
    await expect.poll(() => project.read("pid")).toMatch(/\d\n/);
    await session.abort();
    await results;
    await vi.waitFor(() => expect(() => process.kill(Number(project.read("pid")), 0)).toThrow("ESRCH"), 20_000);
    expect(model.requests).toHaveLength(2);
    expect(JSON.stringify(session.history.getBranch())).toContain("The sub-agent was stopped before it was done.");
  });

  test("rewind", async () => {
    const { model, project, session, changes, delegate } = await startTaskChat({ files: { a: "old" } });
    model.replyTo("Change", [read("a")], [write("a"), bash("echo made > b")], "Changed.");
    await delegate(task("Change"));
    await changes.settled();
    expect([project.read("a"), project.read("b")]).toEqual(["new", "made\n"]);
    const { id, timestamp } = session.history.getBranch().find(isUserMessage)!;
    await changes.undos.rewind({ entryId: id, time: Date.parse(timestamp) });
    expect([project.read("a"), project.read("b")]).toEqual(["old", undefined]);
  });
});

test("its call opens to its chat, after a reload too", async () => {
  const { model, owner, delegate } = await startTaskChat({ files: { "cart.js": "code" } });
  model.replyTo("Find it", [read("cart.js")], "It is in cart.js.");
  await delegate(task("Find it", "explore"));
  await owner.reload();

  const rows = new Conversation(owner.session!).rows([]);
  const row = rows.find((one) => one.call !== undefined)!;
  expect(row.read()).toMatchObject({ subject: "explore: Look", outcome: "1 call", state: "done" });
  const details = new CallDetails();
  const items = details.get(rows, row.id).flatMap((section) => (section.type === "chat" ? section.items : []));
  expect(items).toMatchObject([{ text: "Find it" }, { name: "read", state: "done" }, { text: "It is in cart.js." }]);
  expect(details.get(rows, items[1]!.id)).toMatchObject([{ type: "code", text: "code" }]);
});

describe("on the command line", () => {
  const ARGS = ["--tools", "+task", "--summary", "../summary.json"];

  test("task is there only if asked for, and gives way to a user's tool of that name", async () => {
    const own = `export default (pi) => pi.registerTool({ name: "task", label: "", description: "Mine",
      parameters: { type: "object", properties: {} }, execute: async () => ({ content: [] }) });`;
    const project = await useProject({ files: { "own.ts": own } });
    await runPier(project, ["-p", "go"]);
    expect(await runPier(project, ["-e", "own.ts", "-p", "go"])).toMatchObject({ code: 0, stderr: "" });
    const [plain, replaced] = project.model.requests;
    expect(plain!.tools).toEqual(["read", "bash", "edit", "write"]);
    expect(replaced!.body.tools!.at(-1)!.function).toMatchObject({ name: "task", description: "Mine" });
  });

  test("a sub-agent's cost counts once, and its denials name it", async () => {
    const project = await useProject();
    priceModels(project);
    const step = (...calls: ToolCall[]) => ({ calls, usage: QUARTER });
    project.model.reply(step(task("Work")), step(bash("touch a")), ...Array(2).fill({ text: "Done", usage: QUARTER }));
    const { stderr } = await runPier(project, [...ARGS, "-p", "go"]);
    expect(stderr).toMatch(/^Denied bash \(general: Look\): touch a/);
    const { cost, sessionFile } = JSON.parse(project.read("../summary.json")!);
    expect([cost, totalCost(SessionManager.open(sessionFile).getEntries())]).toEqual([1, 1]);
  });

  test("a limit stops a sub-agent, and --no-session leaves no history of it", async () => {
    const project = await useProject();
    priceModels(project);
    project.model.reply([task("Work")], ...Array(9).fill({ calls: [bash("ls")], usage: QUARTER }));
    const { code } = await runPier(project, [...ARGS, "--no-session", "--max-cost", "0.5", "-p", "go"]);
    expect([code, project.model.requests.length, project.chatFiles()]).toEqual([3, 3, []]);
  });

  test("a sub-agent that goes round in circles is ended", async () => {
    const project = await useProject();
    project.model.replyTo("Work", ...Array(30).fill([read("missing")]));
    project.model.reply([task("Work")], "Done");
    await runPier(project, [...ARGS, "-p", "go"]);
    expect(resultsIn(project.model.requests.at(-1))[0]).toMatch(/^The sub-agent failed .*kept repeating/);
  });
});
