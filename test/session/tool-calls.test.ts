import { readFileSync } from "node:fs";
import { join } from "node:path";
import { contentText } from "@earendil-works/pi-ai";
import { Type } from "typebox";
import { describe, expect, test } from "vitest";
import type { ExtensionFactory } from "../../src/api/index.ts";
import { prepareArguments } from "../../src/session/tools/call-repair.ts";
import { toolMeant } from "../../src/tools/arguments/aliases.ts";
import { createBuiltinTools } from "../../src/tools/builtin-tools.ts";
import { Hold } from "../support/model-server.ts";
import type { Files } from "../support/project.ts";
import { overflowFileOf } from "../tools/workspace.ts";
import { startSession } from "./start-session.ts";

type Call = [name: string, args: unknown];

/** Runs the calls as one reply, and gives what the model is told of each. */
async function run(calls: Call[], files: Files = {}, probe: ExtensionFactory = () => undefined, settings = {}) {
  const { session, project } = await startSession(probe, { files, settings, replies: [calls, "done"] });
  await session.prompt("go");
  const { messages } = session.history.buildSessionProjection();
  const results = messages.flatMap((message) => (message.role === "toolResult" ? [contentText(message.content)] : []));
  return { results, project };
}

test("an edit whose indentation was shifted shows the lines as they stand", async () => {
  const edit = (oldText: string, newText: string): Call => ["edit", { path: "a", edits: [{ oldText, newText }] }];
  const calls = [edit("def f():\n    pass", "def f():\n    pass\nclass B:"), edit("class A", "class C")];
  const { results } = await run(calls, { a: "class A:\n    def f():\n        pass\n" });
  expect(results[0]).toMatch(/newText was shifted[^]*\n {4}class B:$/);
  expect(results[1]).toBe("Made 1 replacement in a, at line 1.");
});

describe("arguments", () => {
  const tools = createBuiltinTools("/project", {});
  const prepare = (name: string, args: unknown) =>
    prepareArguments(
      tools.find((tool) => tool.name === name)!,
      args,
      "/project",
    );
  const change = { oldText: "x\ny", newText: "z" };

  test.each<unknown>([
    { path: "a", ...change },
    { file_path: "a", old_string: "x\ny", new_string: "z" },
    { Path: "a", edits: { old_text: "x\ny", NewText: "z" } },
    { path: "a", edits: JSON.stringify([change]) },
    { path: "a", edits: '[{"oldText":"x\ny","newText":"z"}]' },
    { path: "a", edits: [JSON.stringify(change)] },
    { path: "a", oldText: null, newText: null, edits: [change] },
    { path: "a", edits: null, ...change },
    { edits: [{ path: "a", ...change }] },
    { arguments: JSON.stringify({ path: "a", edits: [change] }) },
  ])("edit takes %j", (args) => {
    expect(prepare("edit", args)).toMatchObject({ path: "a", edits: [change] });
  });

  test.each([
    [
      { start_line: 10, end_line: 12 },
      { offset: 10, limit: 3 },
    ],
    [{ endLine: "12" }, { offset: 1, limit: 12 }],
    [{ view_range: [10, 12] }, { offset: 10, limit: 3 }],
    [{ view_range: [10, -1] }, { offset: 10 }],
  ])("read takes the lines %j", (args, meant) => {
    expect(prepare("read", { path: "a", ...args })).toEqual({ path: "a", ...meant });
  });

  test("text that looks like JSON stays text", () => {
    expect(prepare("write", { path: "a", content: '{"a":1}' })).toEqual({ path: "a", content: '{"a":1}' });
  });

  test.each<[...Call, RegExp]>([
    ["write", { path: "a", content: null }, /content: must not be null/],
    ["write", { path: "a", file_text: null }, /content/],
    ["write", { path: "a", content: "x", append: true }, /append: not available/],
    ["edit", { path: "a", edits: [{ oldText: "x", newText: null }] }, /edits.0.newText: must not be null/],
    ["edit", { path: "a", old_string: "x", new_string: null }, /newText/],
    ["edit", { path: "a" }, /like \{"path": "...", "edits": \[\{"oldText": "...", "newText": "..."\}\]\}/],
    ["bash", { command: null }, /command: must not be null/],
    ["bash", { command: "rm *", workdir: "build" }, /Begin the command with cd/],
    ["read", { path: "a", offset: "soon" }, /offset: expected number/],
  ])("%s refuses %j in two lines", (name, args, reason) => {
    expect(() => prepare(name, args)).toThrow(reason);
    expect(() => prepare(name, args)).toThrow(/^.*did not run.*\nCall it again with .*$/);
  });

  test.each([
    ["Read", "read"],
    ["functions.bash", "bash"],
    ["str_replace", "edit"],
    ["WriteFile", "write"],
    ["Glob", undefined],
  ])("the tool %s is %s", (given, meant) => {
    expect(toolMeant(given, ["read", "bash", "edit", "write"])).toBe(meant);
  });

  test("arguments that were encoded twice are taken, and other text is refused", async () => {
    const { results } = await run(
      [
        ["read", '{"path":"a"}'],
        ["read", "a"],
      ],
      { a: "found" },
    );
    expect(results).toEqual(["found", expect.stringMatching(/^read did not run.*\nCall it again with arguments like/)]);
  });

  test("a gate sees a call by its real names", async () => {
    const seen: unknown[] = [];
    const { results } = await run(
      [
        ["Read", { file_path: "a", offset: "2", limit: null }],
        ["Shell", { cmd: ["bash", "-lc", "echo hi"] }],
        ["teleport", {}],
      ],
      { a: "1\n2\n" },
      (pi) => void pi.on("tool_call", ({ toolName, input }) => void seen.push([toolName, input])),
    );
    expect(seen).toEqual([
      ["read", { path: "a", offset: 2 }],
      ["bash", { command: "echo hi" }],
    ]);
    expect(results).toEqual(["2\n", "hi\n", "Tool teleport not found. The tools are: read, bash, edit, write."]);
  });
});

describe("a name that only looks like a file's", () => {
  test("finds it, if just one fits", async () => {
    const names: [stored: string, typed: string][] = [
      ["Shot 9.15\u202FPM.txt", "Shot 9.15 PM.txt"],
      ["l\u2019e\u0301te\u0301/a.txt", "l'\u00E9t\u00E9/a.txt"],
      ["my notes", "my\u00A0notes"],
      ["\u200Epasted\u2011in", "pasted-in"],
      ["a b", "a b"],
      ["a\u00A0b", "a\u00A0b"],
    ];
    const calls = [...names.map(([, typed]) => typed), "a\u202Fb", "file://%"].map((path): Call => ["read", { path }]);
    const { results } = await run(calls, Object.fromEntries(names.map(([stored], index) => [stored, `${index}`])));
    expect(results).toEqual([..."012345", expect.stringMatching(/Did you mean a\sb or a\sb/), "Invalid URL"]);
  });

  test("reaches the gates as the file's own name, and makes no twin", async () => {
    const seen: unknown[] = [];
    const { project } = await run(
      [
        ["edit", { file_path: ".e\u200Bnv", oldText: "old", newText: "new" }],
        ["write", { path: "Ada's/new.txt", content: "made" }],
      ],
      { ".env": "old", "Ada\u2019s/a.txt": "" },
      (pi) => void pi.on("tool_call", ({ input }) => void seen.push((input as { path: string }).path)),
    );
    expect(seen).toEqual([".env", join("Ada\u2019s", "new.txt")]);
    expect([project.read(".env"), project.read("Ada\u2019s/new.txt")]).toEqual(["new", "made"]);
  });
});

test("no result takes much more than a quarter of a small window", async () => {
  const text = "a line of some length\n".repeat(1000);
  const calls: Call[] = [
    ["read", { path: "a" }],
    ["bash", { command: "cat a" }],
    ["flood", {}],
    ["flood", { fail: true }],
  ];
  const { results } = await run(
    calls,
    { a: text },
    (pi) => {
      pi.on("session_start", (_event, { model }) => {
        const { baseUrl, api } = model!;
        pi.registerProvider("small", { baseUrl, api, apiKey: "none", models: [{ ...model!, contextWindow: 20_000 }] });
      });
      pi.on(
        "input",
        async (_event, { modelRegistry }) => void (await pi.setModel(modelRegistry.find("small", "main")!)),
      );
      pi.registerTool({
        name: "flood",
        label: "flood",
        description: "flood",
        parameters: Type.Object({ fail: Type.Optional(Type.Boolean()) }),
        execute: (_id, { fail }) =>
          fail
            ? Promise.reject(new Error(text))
            : Promise.resolve({ content: [{ type: "text", text }], details: undefined }),
      });
    },
    { compaction: { enabled: false } },
  );
  expect(results.map(({ length }) => Math.round(length / 1000))).toEqual([15, 15, 15, 15]);
  expect(results[0]).toContain("Go on with offset=");
  for (const result of results.slice(1)) expect(readFileSync(overflowFileOf(result), "utf8")).toBe(text);
});

describe("the calls of one reply", () => {
  test("take effect in order, past one that fails or is blocked", async () => {
    const { results } = await run(
      [
        ["bash", { command: "sleep 0.1; echo old > a" }],
        ["write", { path: "blocked", content: "" }],
        ["edit", { path: "a", oldText: "absent", newText: "" }],
        ["read", { path: "a" }],
        ["edit", { path: "a", oldText: "old", newText: "new" }],
        ["bash", { command: "cat a" }],
      ],
      {},
      (pi) => void pi.on("tool_call", ({ input }) => ({ block: "path" in input && input.path === "blocked" })),
    );
    expect([results[3], results[5]]).toEqual(["old\n", "new\n"]);
  });

  test("wait for the handlers of an earlier result, such as a formatter", async () => {
    const calls: Call[] = [
      ["write", { path: "a", content: "raw" }],
      ["read", { path: "a" }],
    ];
    const { results } = await run(calls, {}, (pi) => {
      pi.on("tool_result", async ({ toolName }, { cwd }) => {
        if (toolName === "write") await pi.exec("sh", ["-c", "sleep 0.1; echo formatted > a"], { cwd });
      });
    });
    expect(results[1]).toBe("formatted\n");
  });

  test.for(["read", "probe"])("run side by side if both are %s", async (name) => {
    const hold = new Hold();
    let started = 0;
    const call: Call = [name, {}];
    const { results } = await run([call, call], {}, (pi) => {
      const execute = async () => {
        if (++started === 1) await hold.wait();
        else hold.release();
        return { content: [{ type: "text" as const, text: "met" }], details: undefined };
      };
      pi.registerTool({ name, label: name, description: name, parameters: Type.Object({}), execute });
    });
    expect(results).toEqual(["met", "met"]);
  });

  test("read the parts of one file in order, while other files do not wait", async () => {
    const hold = new Hold();
    const finished: string[] = [];
    const calls = [
      { path: "a", part: "top" },
      { path: "a", part: "rest" },
      { path: "b", part: "other" },
    ];
    await run(
      calls.map((args): Call => ["read", args]),
      {},
      (pi) => {
        const parameters = Type.Object({ path: Type.String(), part: Type.String() });
        pi.registerTool({
          name: "read",
          label: "read",
          description: "read",
          parameters,
          async execute(_id, { part }) {
            if (part === "top") await hold.wait();
            finished.push(part);
            if (part === "other") hold.release();
            return { content: [], details: undefined };
          },
        });
      },
    );
    expect(finished).toEqual(["other", "top", "rest"]);
  });

  test("do not begin after Stop", async () => {
    const calls: Call[] = [
      ["bash", { command: "touch started; sleep 600" }],
      ["write", { path: "a", content: "" }],
    ];
    const { session, project } = await startSession(() => undefined, { replies: [calls] });
    const running = session.prompt("go");
    await expect.poll(() => project.read("started"), { timeout: 10_000 }).toBe("");
    await Promise.all([session.abort(), running]);
    expect(project.read("a")).toBeUndefined();
    expect(JSON.stringify(session.history.getBranch())).toMatch(/The command was stopped.*stopped before it began/);
  });
});
