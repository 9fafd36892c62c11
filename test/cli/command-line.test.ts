import { basename } from "node:path";
import { describe, expect, test } from "vitest";
import { PIER, runPier, start } from "../support/command-line.ts";
import { Hold, textOf } from "../support/model-server.ts";
import { useProject } from "../support/project.ts";

describe("prompts", () => {
  test("standard input and files go with the first", async () => {
    const project = await useProject({ files: { "a.txt": "\uFEFFfrom a file" }, replies: ["one", "two"] });
    const result = await runPier(project, ["-p", "@a.txt", "first", "--", "--second"], { input: "piped\n" });
    expect(result).toEqual({ code: 0, stdout: "two\n", stderr: "" });
    expect(project.model.requests.map(({ prompt }) => prompt)).toEqual([
      expect.stringMatching(/^piped\n\n<file name=".*a\.txt">\nfrom a file\n<\/file>\n\nfirst$/),
      "--second",
    ]);
  });

  test.for([
    ["its end", 0, ["late\n\ngo"]],
    ["a signal", 143, []],
  ] as const)("an idle standard input is mentioned, and %s ends the wait", async ([, code, prompts]) => {
    const project = await useProject({ replies: ["done"] });
    const { child, finished } = start(project, [...PIER, "go"], { input: null });
    child.stderr.once("readable", () => (code === 0 ? child.stdin.end("late") : child.kill("SIGTERM")));
    expect(await finished).toMatchObject({ code, stderr: expect.stringMatching(/^Waiting for standard input.*\n$/) });
    expect(project.model.requests.map(({ prompt }) => prompt)).toEqual(prompts);
  });

  test("a file is found by how its name looks", async () => {
    const project = await useProject({ files: { "9\u202FPM.txt": "a note" }, replies: ["done"] });
    await runPier(project, ["@9 PM.txt"]);
    expect(project.model.requests[0]?.prompt).toContain("a note");
  });

  test("an extension's switch does not swallow the prompt after it", async () => {
    const extension = `export default (pi) => {
      pi.registerFlag("loud", { type: "boolean" });
      pi.registerFlag("to", { type: "string" });
      pi.on("input", ({ text }) => ({ action: "transform", text: [text, pi.getFlag("loud"), pi.getFlag("to")].join() }));
    }`;
    const project = await useProject({ agentFiles: { "extensions/flags.ts": extension } });
    await runPier(project, ["--to", "Ada", "--loud", "hello"]);
    expect(project.model.requests.map(({ prompt }) => prompt)).toEqual(["hello,true,Ada"]);
  });
});

test.for([
  [[], /There is no prompt/],
  [["--nonsense", "hi"], /no option --nonsense/],
  [["-zz", "hi"], /no option -zz/],
  [["hi", "--model"], /--model needs a value/],
  [["--mode", "tui", "hi"], /--mode must be one of text, json, rpc/],
  [["--thinking", "hard", "hi"], /--thinking must be one of/],
  [["--auto-approve=false", "hi"], /takes no value/],
  [["-c", "--no-session", "hi"], /cannot be used together/],
  [["--session", "abc", "hi"], /No chats .* "abc"/],
  [["@missing.txt", "hi"], /no file .*missing\.txt/],
  [["@missing.png", "hi"], /no file .*missing\.png/],
  [["@.", "hi"], /is a folder/],
] as const)("%j is refused before any request", async ([args, message]) => {
  const project = await useProject();
  expect(await runPier(project, [...args])).toEqual({ code: 2, stdout: "", stderr: expect.stringMatching(message) });
  expect([project.model.requests, project.chatFiles()]).toEqual([[], []]);
});

test("names that fit no tool are reported", async () => {
  const extension = `export default (pi) => pi.on("session_start", () =>
    pi.registerTool({ name: "late", label: "", description: "", parameters: { type: "object" }, execute() {} }))`;
  const project = await useProject({
    agentFiles: { "extensions/late.ts": extension },
    settings: { defaultTools: ["+late", "-Bash"] },
    replies: ["done"],
  });
  const flags = ["--tools", "Read,gr*,late,mcp__docs__*,nope", "--exclude-tools", "shell,write"];
  const { code, stderr } = await runPier(project, [...flags, "go"]);
  expect([code, ...stderr.trimEnd().split("\n")]).toEqual([
    0,
    expect.stringMatching(/The defaultTools setting: there is no tool Bash\./),
    expect.stringMatching(/^--tools: there is no tool Read or nope\. The tools are: read, bash, /),
    expect.stringMatching(/^--exclude-tools: there is no tool shell\./),
  ]);
});

test("a call that would ask is denied, unless a rule or --auto-approve allows it", async () => {
  const project = await useProject();
  const touch = async (file: string, ...flags: string[]) => {
    project.model.reply([["bash", { command: `touch ${file}` }]], "done");
    await runPier(project, [...flags, "go"]);
    return project.read(file) === undefined ? textOf(project.model.requests.at(-1)!.body.messages.at(-1)!) : "ran";
  };
  expect(await touch("a")).toContain("--auto-approve");
  expect(await touch("b", "--allow", "ls", "--allow", "touch b")).toBe("ran");
  expect(await touch("c", "--auto-approve")).toBe("ran");
});

test("JSON mode prints the header and then events, with deltas alone", async () => {
  const project = await useProject({ replies: [{ text: ["Hel", "lo"] }] });
  const { stdout } = await runPier(project, ["--mode", "json", "hi"]);
  const records = stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(records[0]).toMatchObject({ type: "session", version: 3, cwd: project.cwd });
  expect(records.at(-1)).toEqual({ type: "agent_settled", aborted: false });
  expect(records.filter(({ type }) => type === "message_update").map((update) => update.assistantMessageEvent)).toEqual(
    [
      { type: "text_start", contentIndex: 0 },
      { type: "text_delta", contentIndex: 0, delta: "Hel" },
      { type: "text_delta", contentIndex: 0, delta: "lo" },
      { type: "text_end", contentIndex: 0, content: "Hello" },
    ],
  );
});

test.for([
  [["--allow", "Bash(npm test:*)"], /^--allow: the rule “Bash\(npm test:\*\)” is neither .* allows nothing\.\n$/],
  [["--allow", "write:src", "--allow", "safe:git push"], /^--allow: the rule “write:src” .*\n$/],
  [["-c", "--session-id", "nightly"], /^--session-id is ignored, since --continue /],
  [["--session", "a.jsonl", "--session-id", "nightly"], /^--session-id is ignored, since --session /],
] as const)("%j gets a warning, and the run goes on", async ([args, warning]) => {
  const result = await runPier(await useProject({ replies: ["done"] }), [...args, "hi"]);
  expect(result).toEqual({ code: 0, stdout: "done\n", stderr: expect.stringMatching(warning) });
});

test("a fork cannot take the id of another chat", async () => {
  const project = await useProject({ replies: ["one"] });
  await runPier(project, ["--session-id", "nightly", "first"]);
  const result = await runPier(project, ["--fork", "nightly", "--session-id", "nightly", "second"]);
  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining('the id "nightly" exists already') });
  expect(project.chatFiles()).toHaveLength(1);
});

test("an id does not name a chat whose id ends with it", async () => {
  const project = await useProject({ replies: ["one", "two"] });
  await runPier(project, ["--session-id", "nightly_build", "first"]);
  await runPier(project, ["--session-id", "build", "second"]);
  expect(project.model.requests.at(-1)!.body.messages.slice(1).map(textOf)).toEqual(["second"]);
});

test("a whole id names its chat, though another id begins with it", async () => {
  const project = await useProject({ replies: ["one", "twelve", "two"] });
  await runPier(project, ["--session-id", "pr-1", "first"]);
  await runPier(project, ["--session-id", "pr-12", "other"]);
  expect(await runPier(project, ["--session", "pr-1", "second"])).toMatchObject({ code: 0 });
  expect(project.model.requests.at(-1)!.body.messages.slice(1).map(textOf)).toEqual(["first", "one", "second"]);
});

test("a chat is named by a part of its id, and a fork leaves it alone", async () => {
  const project = await useProject({ replies: ["one", "two", "three"] });
  await runPier(project, ["--session-id", "nightly-7", "--name", "Nightly", "first"]);
  await runPier(project, ["--session", "night", "second"]);
  const [original] = project.chatFiles();
  const before = project.read(original!);
  await runPier(project, ["--fork", "nightly-7", "third"]);
  expect(basename(original!)).toMatch(/_nightly-7\.jsonl$/);
  expect(before).toContain('"name":"Nightly"');
  expect(project.read(original!)).toBe(before);
  expect(project.model.requests.at(-1)!.body.messages.slice(1).map(textOf)).toEqual([
    "first",
    "one",
    "second",
    "two",
    "third",
  ]);
});

test("an interrupt keeps what was said, and tells the extensions", async () => {
  const extension = `export default (pi) => {
    pi.on("message_update", () => console.log("streaming"));
    pi.on("session_shutdown", () => console.log("goodbye"));
  }`;
  const project = await useProject({
    agentFiles: { "extensions/a.ts": extension },
    replies: [{ text: ["So far", new Hold()] }],
  });
  const { child, finished } = start(project, [...PIER, "first", "never sent"]);
  child.stderr.once("readable", () => child.kill("SIGINT"));
  expect(await finished).toEqual({ code: 130, stdout: "", stderr: expect.stringContaining("goodbye") });
  expect(project.read(project.chatFiles()[0]!)).toContain("So far");
  expect(project.model.requests).toHaveLength(1);
});
