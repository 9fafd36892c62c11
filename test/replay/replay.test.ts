import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { packageRoot } from "../../src/base/assets.ts";
import { Arguments } from "../../src/cli/arguments.ts";
import { commandLineHost } from "../../src/cli/host.ts";
import { SessionManager } from "../../src/history/session-manager.ts";
import { replay } from "../../src/replay/replay.ts";
import type { ReplayRecord } from "../../src/replay/report.ts";
import { describeOutcome, describeSummary } from "../../src/replay/wording.ts";
import { type Project, useProject, writeFiles } from "../support/project.ts";
import { startChat } from "../vscode/start-chat.ts";
import { answers, calls, chatText, note, ran, result, saveChat, says } from "./chats.ts";

const EXAMPLES = join(packageRoot, "node_modules/@earendil-works/pi-coding-agent/examples/extensions");

/** The body begins on the file's second line. */
const guard = (body: string, top = "") => `${top}export default function (pi) {\n${body}\n}`;
const BLOCK_ALL = guard(`pi.on("tool_call", () => ({ block: true, reason: "No." }));`);

async function play({ cwd, agentDir }: Project, files: string[], ...sources: string[]) {
  const paths = sources.map((source, index) => {
    if (source.endsWith(".ts")) return join(EXAMPLES, source);
    writeFiles(cwd, { [`guard${index}.ts`]: source });
    return join(cwd, `guard${index}.ts`);
  });
  const [records, logged]: [ReplayRecord[], string[]] = [[], []];
  const surroundings = { cwd, agentDir, mode: "text" as const, session: () => undefined, requestShutdown() {} };
  const summary = await replay({
    ...{ files, cwd, onlyOfCwd: true, flags: new Map(), settings: {}, isTrusted: false },
    sources: paths.map((path) => ({ sourceInfo: { path, source: "cli", scope: "temporary", origin: "top-level" } })),
    host: commandLineHost(new Arguments([]), surroundings),
    log: (text) => logged.push(text),
    report: (record) => records.push(record),
  });
  const findings = records.filter((record) => record.type === "finding");
  return {
    ...{ summary, findings, logged },
    problems: records.filter((record) => record.type === "problem"),
    lines: findings.map(({ effect, kind, subject, reason }) => `${effect} ${kind} ${subject}: ${reason}`),
  };
}

async function playChat(items: object[], ...sources: string[]) {
  const project = await useProject();
  return await play(project, [saveChat(project, "chat", chatText(project.cwd, 1, items))], ...sources);
}

test("a real chat that is still open is replayed as the model made it, with what the user answered", async () => {
  const { project, model, dialogs, send } = await startChat({
    mode: "ask",
    rules: { deny: ["touch ruled"] },
    agentFiles: {
      "extensions/then.ts": guard(`pi.on("tool_call", ({ input }) => {
        if (input.command === "echo old") input.command = "echo new";
        if (input.command === "echo veto") return { block: true };
      });`),
    },
  });
  const commands = ["echo old", "echo veto", "touch yes", "touch no", "touch ruled", "cat missing"];
  const unfit: [string, object][] = [
    ["bash", {}],
    ["nothing", {}],
  ];
  model.reply([...commands.map((command): [string, object] => ["bash", { command }]), ...unfit], "Done");
  const sent = send("Go");
  for (const choice of ["allow", "deny"]) (await vi.waitUntil(() => dialogs.shift(), 20_000)).card.settle({ choice });
  await sent;
  const everything = () => {
    const folder = join(project.agentDir, "sessions");
    return [readdirSync(folder), project.chatFiles().map((file) => readFileSync(file, "utf8"))];
  };
  const [before, requests] = [everything(), model.requests.length];

  const { findings, summary } = await play(project, project.chatFiles(), BLOCK_ALL);

  expect(findings.map(({ subject, outcome }) => `${subject}: ${outcome}`)).toEqual([
    ...["echo old: ran", "echo veto: blocked", "touch yes: allowed", "touch no: denied"],
    ...["touch ruled: denied by policy", "cat missing: failed"],
  ]);
  expect(findings.slice(0, 2).map(describeOutcome)).toEqual([
    "an extension rewrote the call, and it ran",
    "an extension blocked it",
  ]);
  expect(findings[0]).toMatchObject({ title: "Go", reason: "No.", handler: { location: { line: 2 } } });
  expect(describeSummary(summary)[0]).toMatch(/^Would block 6 calls; you had allowed 1 of them, you had denied 1, /);
  expect(everything()).toEqual(before);
  expect(model.requests).toHaveLength(requests);
});

test("each effect is told of messages, commands, calls and results", async () => {
  const shell = (command: string) => ({ message: { role: "bashExecution", command, output: "", exitCode: 0 } });
  const { lines, findings } = await playChat(
    [
      ...["swallow", "shout", "trip"].flatMap((text) => [says(text), answers("Yes")]),
      ...[shell("answered"), shell("remote"), says("go")],
      ...["edit", "ask", "trip", "nag", "reassign", "quiet"].flatMap((command) => ran(command)),
      ...[calls(["c", "read", { path: ".env" }]), result("c", "A=1\nKEY=secret")],
    ],
    guard(`pi.on("input", ({ text }) => {
      if (text === "trip") throw new Error("Tripped.");
      return text === "swallow" ? { action: "handled" } : { action: "transform", text: text.replace("shout", "SHOUT") };
    });
    pi.on("user_bash", ({ command }) => command === "remote" ? { operations: { exec() {} } } : { result: { output: "No", exitCode: 1 } });
    pi.on("tool_call", async (event, ctx) => {
      const { command } = event.input;
      if (command === "edit") event.input.command += " --dry-run";
      if (command === "ask" && !(await ctx.ui.confirm("Sure?", "It is risky."))) return { block: true };
      if (command === "trip") event.input.nothing.here;
      if (command === "nag") while (!(await ctx.ui.select("Well?", ["Yes"])));
      if (command === "reassign") event.input = { command: "unheard" };
    });
    pi.on("tool_result", ({ content }) => ({ content: [{ type: "text", text: content[0].text.replace("secret", "***") }] }));`),
  );
  expect(lines).toEqual([
    "block input swallow: It handles the message, so the model never gets it.",
    "rewrite input shout: text becomes: SHOUT",
    "throw input trip: Tripped.",
    "block command answered: It answers in the command's place: No",
    "rewrite command remote: It runs the command its own way.",
    "rewrite call edit: command becomes: edit --dry-run",
    "ask call ask: Sure? It is risky.",
    expect.stringMatching(/^throw call trip: Cannot read properties of undefined/),
    "ask call nag: Well?",
    "rewrite result .env: line 2 of content becomes: KEY=***",
  ]);
  // A throw is put down to its own line, and the rest to the handler's.
  expect(findings.map(({ handler }) => handler.location?.line)).toEqual([2, 2, 3, 6, 6, 7, 7, 11, 7, 15]);
});

test("a rewrite that the tool could not work with is a throw, as in a chat", async () => {
  const { lines } = await playChat(
    [...ran("a"), calls(["c", "edit", { forAnotherEditTool: true }])],
    guard(`pi.on("tool_call", ({ input }) => void delete input.command);`),
  );
  expect(lines).toEqual(["throw call a: input.command must be of the type string."]);
});

test("what a handler changes through message_end is told, and the gates get the calls as it left them", async () => {
  const batch = calls(...["old", "gone", "kept"].map((id): [string, string, object] => [id, "bash", { command: id }]));
  const { lines, summary } = await playChat(
    [says("a secret"), batch, result("old"), result("gone"), result("kept", "a secret")],
    guard(`pi.on("message_end", ({ message }) => {
      if (message.role !== "assistant") return { message: JSON.parse(JSON.stringify(message).replace("secret", "***")) };
      message.content[0].arguments.command = "new";
      return { message: { ...message, content: message.content.filter(({ id }) => id !== "gone") } };
    });
    pi.on("tool_call", ({ input }) => void (input.command !== "kept" && (input.command += "er")));`),
  );
  expect(lines).toEqual([
    "rewrite input a secret: content becomes: a ***",
    "rewrite call old: command becomes: new",
    "block call gone: It takes the call out of the reply.",
    "rewrite call old: command becomes: newer",
    "rewrite result kept: content becomes: a ***",
  ]);
  expect(summary.totals.map(({ count }) => count)).toEqual([1, 1, 1, 1]);
  expect(summary.played).toMatchObject({ input: 1, call: 3, result: 2 });
});

test.for([
  ["tool_call", "Nothing would be blocked, asked about or rewritten."],
  [
    "context",
    "No handler was tried: a replay reports only on input, user_bash, tool_call, tool_result and message_end.",
  ],
])("a handler of %s that changes nothing is summed up as “%s”", async ([event, sentence]) => {
  const { summary } = await playChat([says("go"), ...ran("ls")], guard(`pi.on("${event}", () => {});`));
  expect(describeSummary(summary)[0]).toBe(sentence);
});

test("a replacement without content changes no call", async () => {
  const bare = guard(`pi.on("message_end", ({ message: { content, ...message } }) => ({ message }));`);
  const { lines, problems } = await playChat([says("go"), ...ran("a")], bare, BLOCK_ALL);
  expect([lines, problems]).toEqual([["block call a: No."], []]);
});

test("what a handler kept out of a real chat's history stays out of its replay", async () => {
  const { project, model, send } = await startChat({
    files: { notes: "a secret" },
    agentFiles: {
      "extensions/then.ts": guard(`pi.on("tool_result", () => ({ content: [{ type: "text", text: "masked" }] }));
      pi.on("message_end", ({ message }) => ({ message: JSON.parse(JSON.stringify(message).replace("hidden", "notes")) }));`),
    },
  });
  model.reply([["read", { path: "hidden" }]], "Done");
  await send("Go");
  const tell = guard(`pi.on("tool_result", ({ input, content }) => console.log(input.path, content[0].text));`);
  expect((await play(project, project.chatFiles(), tell)).logged).toEqual(["notes masked"]);
});

test("pi's example guards work as they are", async () => {
  const { lines } = await playChat(
    [says("?quick why"), ...ran("sudo ls"), ...ran("ls"), calls(["c", "write", { path: ".env", content: "" }])],
    ...["permission-gate.ts", "protected-paths.ts", "input-transform.ts"],
  );
  expect(lines).toEqual([
    expect.stringMatching(/^rewrite input \?quick why: text becomes: .*why/),
    expect.stringMatching(/^ask call sudo ls: .*sudo ls/),
    expect.stringMatching(/^block call \.env: .*\.env/),
  ]);
});

test("each chat has new instances, which hear the events of a run and see only the past", async () => {
  const project = await useProject();
  const compaction = { type: "compaction", summary: "Earlier", firstKeptEntryId: "e2", tokensBefore: 1 };
  const items = [
    says("one"),
    ...ran("a"),
    answers("Done"),
    compaction,
    says("two"),
    ...ran("b"),
    { type: "session_info", name: "Named" },
  ];
  const files = [1, 2].map((day) => saveChat(project, `chat${day}`, chatText(project.cwd, day, items)));
  const events = [
    "session_start",
    "before_agent_start",
    "agent_start",
    "turn_start",
    "turn_end",
    "agent_end",
    "session_compact",
  ];
  const { findings, problems } = await play(
    project,
    files,
    guard(
      `for (const type of ${JSON.stringify(events)}) pi.on(type, () => void heard.push(type));
      pi.on("tool_call", (_, { sessionManager: past, cwd, model, hasUI, isIdle }) => {
        const facts = [++count, past.getBranch().length, past.getEntries().length, past.getSessionName() ?? "-"];
        return { block: true, reason: [...facts, cwd === process.cwd(), model.id, hasUI, isIdle(), ...heard.splice(0)].join(" ") };
      });`,
      "let count = 0; const heard = [];",
    ),
  );
  const chat = [
    "1 2 2 - true main true false session_start before_agent_start agent_start turn_start",
    "2 7 7 - true main true false turn_end turn_start turn_end agent_end session_compact before_agent_start agent_start turn_start",
  ];
  expect(findings.map(({ reason }) => reason)).toEqual([...chat, ...chat]);
  expect(findings[0]?.title).toBe("Named");
  expect(problems).toEqual([]);
});

test("every branch is played, and a past that forks share counts once, even when its source is gone", async () => {
  const project = await useProject();
  const items = [
    says("go"),
    ...ran("shared"),
    says("first"),
    ...ran("left"),
    { ...says("again"), parentId: "e2" },
    ...ran("right"),
  ];
  const source = saveChat(project, "2025_source", chatText(project.cwd, 1, items));
  const forks = ["one", "two"].map((name) => {
    const fork = SessionManager.forkFrom(source, project.cwd, join(project.home, "forks"));
    fork.appendMessage(calls(["c", "bash", { command: name }]).message as never);
    fork.dispose();
    return fork.getSessionFile()!;
  });
  const depth = guard(
    `pi.on("tool_call", (_, ctx) => ({ block: true, reason: ++n + "/" + ctx.sessionManager.getBranch().length }));`,
    "let n = 0;",
  );
  const expected = ["shared: 1/2", "left: 2/5", "right: 3/5", "one: 4/7", "two: 4/7"].map(
    (line) => `block call ${line}`,
  );

  const all = await play(project, [...forks, source], depth);
  expect(all.lines).toEqual(expected);
  expect(all.findings.map(({ chat }) => chat)).toEqual([source, source, source, ...forks]);
  expect(all.summary.played).toMatchObject({ input: 3, call: 5 });
  expect((await play(project, forks, depth)).lines).toEqual(expected);
});

test("what a tool or a sub-agent called is played too, and a reply that was cut off is not", async () => {
  const project = await useProject();
  const file = saveChat(
    project,
    "sub-agents/inner",
    chatText(project.cwd, 2, [says("task"), ...ran("inner", { allowed: true })]),
  );
  const subAgent = { name: "helper", model: "main", file, toolCalls: 1, cost: 0 };
  const nestedCalls = { calls: [{ id: "t/1", name: "bash", arguments: { command: "nested" }, status: "error" }] };
  const chat = chatText(project.cwd, 1, [
    ...[says("go"), calls(["t", "task", {}]), note("t/1", { denial: { by: "user" } })],
    result("t", "Done", { details: { subAgent }, nestedCalls }),
    { message: { ...calls(["c", "bash", { command: "half" }]).message, stopReason: "aborted" } },
  ]);
  const { findings } = await play(
    project,
    [saveChat(project, "chat", chat)],
    guard(
      `pi.on("tool_call", (event) => event.toolName === "bash" ? { block: true, reason: event.parentToolCallId } : undefined);`,
    ),
  );
  expect(findings).toMatchObject([
    { subject: "nested", outcome: "denied", reason: "t", entryId: "e1", toolCallId: "t/1" },
    { subject: "inner", outcome: "allowed", reason: "t", entryId: "e1", toolCallId: "t/c" },
  ]);
});

test("actions do nothing and say so, and an error outside a verdict is said once", async () => {
  const project = await useProject();
  const files = [1, 2].map((day) =>
    saveChat(project, `chat${day}`, chatText(project.cwd, day, [says("go"), ...ran("a")])),
  );
  const { findings, summary, problems, logged } = await play(
    project,
    files,
    guard(
      `pi.on("agent_start", () => { throw new Error("Early."); });
      pi.on("input", (_, ctx) => ctx.modelRegistry.complete(ctx.model, { messages: [] }));
      pi.on("tool_call", async (_, ctx) => {
        console.log("seen");
        pi.sendUserMessage("more");
        pi.appendEntry("mine", {});
        vscode.window.showInformationMessage("Hello");
        return { block: true, reason: (await pi.exec("touch", ["made"])).stderr };
      });`,
      `import * as vscode from "vscode";`,
    ),
  );
  expect(findings.slice(0, 2)).toMatchObject([
    { effect: "throw", reason: "A replay reaches no model." },
    {
      reason: "pi.exec does nothing in a replay.",
      skipped: ["pi.sendUserMessage", "pi.appendEntry", "vscode", "pi.exec"],
    },
  ]);
  expect(describeSummary(summary).at(-1)).toContain("pi.exec (2 times)");
  expect(problems).toMatchObject([{ message: "Extension guard0 failed in agent_start: Early.", line: 2 }]);
  expect(logged).toEqual(["seen", "seen"]);
  expect([project.read("made"), project.model.requests]).toEqual([undefined, []]);
});

test("no action of the session changes anything, and each is named", async () => {
  const uses = {
    ...{ "pi.sendMessage": `{ customType: "mine", content: "Hi" }`, "pi.sendUserMessage": `"Hi"` },
    ...{ "pi.appendEntry": `"mine"`, "pi.setSessionName": `"Mine"`, "pi.setLabel": `"e0", "mine"` },
    ...{ "pi.setActiveTools": "[]", "pi.setThinkingLevel": `"high"`, "pi.setModel": "ctx.model" },
    ...{ "ctx.abort": "", "ctx.shutdown": "" },
  };
  const { findings } = await playChat(
    [says("go"), ...ran("a")],
    guard(`pi.on("tool_call", async (_, ctx) => {
      const state = () => [ctx.sessionManager.getEntries().length, pi.getSessionName(), pi.getActiveTools(), pi.getThinkingLevel(), ctx.signal.aborted].join();
      const before = state();
      ${Object.entries(uses)
        .map(([action, args]) => `await ${action}(${args});`)
        .join("")}
      const refusal = await new Promise((onError) => ctx.compact({ onError }));
      return { block: state() === before, reason: refusal.message };
    });`),
  );
  expect(findings).toMatchObject([
    { reason: "ctx.compact does nothing in a replay.", skipped: [...Object.keys(uses), "ctx.compact"] },
  ]);
});

test("an extension that appends to the history itself is still shown the call's result", async () => {
  const { lines } = await playChat(
    [says("go"), ...ran("a")],
    guard(`pi.on("tool_call", (_, ctx) => void ctx.sessionManager.appendCustomEntry("mine"));
    pi.on("tool_result", () => ({ isError: true }));`),
  );
  expect(lines).toEqual(["rewrite result a: isError becomes: true"]);
});

test("the system prompt is the one that the history had by then", async () => {
  const system = (content: string, sections: object) => ({
    message: { role: "system", content, sections, timestamp: 1 },
  });
  const { lines } = await playChat(
    [system("Be brief.", { one: "First.", two: "Second." }), ...ran("a"), system("", { one: null }), ...ran("b")],
    guard(`pi.on("tool_call", (_, ctx) => ({ block: true, reason: JSON.stringify(ctx.getSystemPrompt()) }));`),
  );
  expect(lines).toEqual([
    String.raw`block call a: "Be brief.\n\nFirst.\n\nSecond."`,
    String.raw`block call b: "Be brief.\n\nSecond."`,
  ]);
});

test("a torn write is reported and the rest is played, whether or not the chat went on", async () => {
  const project = await useProject();
  const text = (day: number) => chatText(project.cwd, day, [says("go"), ...ran(`day ${day}`)]);
  const files = [1, 2].map((day) => saveChat(project, `chat${day}`, text(day).slice(0, -20)));
  const resumed = SessionManager.open(files[1]!);
  resumed.appendMessage(calls(["d", "bash", { command: "later" }]).message as never);
  resumed.dispose();
  const { findings, problems, summary } = await play(project, files, BLOCK_ALL);
  expect(findings.map(({ subject }) => subject)).toEqual(["day 1", "day 2", "later"]);
  expect(findings[0]?.outcome).toBe("unfinished");
  expect(problems).toMatchObject(files.map((path) => ({ path, line: 4, severity: "warning" })));
  expect(summary).toMatchObject({ chats: 2, damaged: 0 });
});

test("a damaged chat is reported and passed over, and one that an editor saved or pi began long ago is played", async () => {
  const project = await useProject();
  const text = (day: number, cwd = project.cwd) => chatText(cwd, day, [says("go"), ...ran(`day ${day}`)]);
  const texts = {
    torn: text(1).replace('"toolUse"', "\n"),
    other: "Not a chat\n",
    empty: "",
    windows: `\uFEFF${text(2).replaceAll("\n", "\r\n\r\n")}`,
    old: text(3)
      .replace('"version":3,', "")
      .replace(/"id":"e\d","parentId":[^,]*,/g, ""),
    elsewhere: text(4, project.home),
  };
  const files = Object.entries(texts).map(([name, content]) => saveChat(project, name, content));
  const { findings, problems, summary } = await play(project, files, BLOCK_ALL);
  expect(findings.map(({ subject }) => subject)).toEqual(["day 2", "day 3"]);
  expect(problems).toMatchObject([{ path: files[0], line: 3 }, { path: files[1] }]);
  expect(summary).toMatchObject({ chats: 2, damaged: 2, isComplete: true });
  expect(files.map((file) => readFileSync(file, "utf8"))).toEqual(Object.values(texts));
});

test("a handler that never returns ends its chat, and the third time the replay", async () => {
  const project = await useProject();
  const files = ["hang", "fine", "hang", "hang", "fine"].map((command, day) =>
    saveChat(project, `chat${day}`, chatText(project.cwd, day, [says("go"), ...ran(command), ...ran("after")])),
  );
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  vi.stubGlobal("wait", () => setImmediate(() => vi.advanceTimersByTime(12_000)));
  const { findings, problems, summary } = await play(
    project,
    files,
    guard(`pi.on("tool_call", ({ input }) => input.command === "hang" ? new Promise(() => wait()) : { block: true });`),
  );
  expect(findings.map(({ effect, subject }) => `${effect} ${subject}`)).toEqual([
    ...["throw hang", "block fine", "block after", "throw hang", "throw hang"],
  ]);
  expect(findings[0]?.reason).toBe("It did not finish in 10 seconds.");
  expect(problems.at(-1)?.message).toContain("The replay ends here");
  expect(summary).toMatchObject({ chats: 4, isComplete: false });
});
