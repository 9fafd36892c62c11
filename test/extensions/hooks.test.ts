import { join } from "node:path";
import type { ExtensionFactory } from "@earendil-works/pi-coding-agent";
import { describe, expect, test, vi } from "vitest";
import { conditionOf, matcherOf } from "../../extensions/hooks/matching.ts";
import { toClaude } from "../../extensions/hooks/tools.ts";
import { writeFiles } from "../support/project.ts";
import { NO, useImportingChat, YES } from "./imported-chat.ts";

const hook = (command: string, matcher?: string, more = {}) => [
  { matcher, hooks: [{ type: "command", command, ...more }] },
];
const settings = (hooks: object) => ({ ".claude/settings.json": { hooks } });
const says = (json: object) => `echo '${JSON.stringify(json)}'`;
const decides = (hookSpecificOutput: object) => settings({ PreToolUse: hook(says({ hookSpecificOutput })) });
function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
const WRITE = { path: "a.txt", content: "text" };

test.each([
  ["Edit|Write", "write", true],
  ["MultiEdit", "edit", true],
  ["Write", "todo", false],
  ["Bash", "read", false],
  ["^Gl.*", "find", true],
  ["mcp__my-docs__.*", "mcp__my_docs__look", true],
  ["mcp__[a-z]+__look", "mcp__docs__look", true],
  ["*", "anything", true],
])("the matcher %s on %s is %s", (matcher, tool, expected) => {
  expect(matcherOf(matcher)(toClaude(tool, {}, "/p").names)).toBe(expected);
});

test.each([
  ["Bash(git push *)", "bash", { command: "npm test && A=1 git push" }, true],
  ["Bash(rm:*)", "bash", { command: "echo $(rm -r x)" }, true],
  ["Bash(rm *)", "bash", { command: "rmdir x" }, false],
  ["Edit(src/**/*.ts)", "write", { path: "src/a.ts" }, true],
  ["Bash(git push *)", "bash", { command: "timeout 9 git  push" }, true],
  ["Bash(git push *)", "bash", { command: "bash -c 'git push'" }, true],
  ["Bash(git push *)", "bash", { command: "sudo -u ann git push" }, true],
  ["Bash(git push *)", "bash", { command: 'until git "push"; do sleep 1; done' }, true],
  ["Bash(echo * > .env)", "bash", { command: "cd app && A=1 echo B=2 > .env" }, true],
  ["Bash(rm *)", "bash", { command: "git rm x" }, false],
  ["Bash(*)", "bash", { command: "ls" }, true],
  ["Bash", "bash", { command: "ls" }, true],
  ["Bash(git push)", "bash", { command: "git pushy" }, false],
  ["Read(~/.ssh/**)", "read", { path: "~/.ssh/id" }, true],
  ["Read(secrets/)", "read", { path: "app/secrets/key" }, true],
  ["mcp__my-db", "mcp__my_db__drop", {}, true],
  ["mcp__db__*", "mcp__db__drop", {}, true],
  ["NotebookEdit", "edit", { path: "a.ipynb" }, true],
  ["Edit(*.ts)", "edit", { path: "a.tsx" }, false],
])("the condition %s on %s %j is %s", (rule, tool, input, expected) => {
  expect(conditionOf(rule)(toClaude(tool, input, "/p"))).toBe(expected);
});

describe("before a tool", () => {
  test("a script gets the call in Claude Code's words, and blocks it with exit code 2", async () => {
    const { chat } = await useImportingChat({
      ...settings({ PreToolUse: hook('sh "$CLAUDE_PROJECT_DIR"/guard', "Edit") }),
      guard: "cat > got.json; echo Not that file. >&2; exit 2",
      "a.txt": "old",
    });
    const call = await chat.call("edit", { path: "a.txt", edits: [{ oldText: "old", newText: "new" }] });
    expect(call).toMatchObject({ outcome: "blocked", output: expect.stringContaining("Not that file.") });
    expect(JSON.parse(chat.read("got.json") ?? "")).toMatchObject({
      hook_event_name: "PreToolUse",
      cwd: chat.cwd,
      tool_name: "Edit",
      tool_input: { file_path: join(chat.cwd, "a.txt"), old_string: "old", new_string: "new" },
    });
    expect((await chat.call("read", { path: "a.txt" })).output).toBe("old");
  });

  test.each([
    ["deny", [], "blocked"],
    ["ask", [false], "blocked"],
    ["ask", [true], "done"],
  ])("%s, answered with %j, is %s", async (permissionDecision, answers, outcome) => {
    const { chat } = await useImportingChat(decides({ permissionDecision }), [YES, ...answers]);
    expect(await chat.call("write", WRITE)).toMatchObject({ outcome });
  });

  test("allow approves nothing, and the host judges the input as the hook left it", async () => {
    const updatedInput = { file_path: "../outside.txt" };
    const { chat } = await useImportingChat(decides({ permissionDecision: "allow", updatedInput }));
    expect(await chat.call("write", WRITE)).toMatchObject({ outcome: "confined", input: { path: "../outside.txt" } });
  });

  test.each([
    ["echo oops >&2; exit 1", "exit code 1: oops", 60],
    ["sleep 30", "took over 0.1 s", 0.1],
    [`echo "{'decision': 'block'}"`, "not valid JSON", 60],
    ["yes", "wrote over 8 MB", 60],
  ])("a hook that goes wrong is reported and blocks nothing: %s", async (command, message, timeout) => {
    const { chat, said } = await useImportingChat(settings({ PreToolUse: hook(command, "", { timeout }) }));
    expect(await chat.call("write", WRITE)).toMatchObject({ outcome: "done" });
    expect(said().at(-1)).toContain(message);
  });
});

test("what hooks say at the start, on a message and after a tool reaches the model", async () => {
  const { chat } = await useImportingChat(
    settings({
      SessionStart: hook("echo On the branch main.", "startup"),
      UserPromptSubmit: hook("echo It is Tuesday."),
      PostToolUse: hook("echo A line is too long. >&2; exit 2", "Write"),
      PostToolUseFailure: hook("echo Not a failure. >&2; exit 2"),
    }),
  );
  await chat.call("write", WRITE);
  await chat.send("again");
  const sent = JSON.stringify(chat.model.requests.at(-1)?.body.messages);
  const count = (text: string) => sent.split(text).length - 1;
  expect(["branch main", "Tuesday", "too long", "Not a failure"].map(count)).toEqual([1, 2, 1, 0]);
});

test("a message that a hook refuses is not sent, and not lost", async () => {
  const { chat, said } = await useImportingChat(
    settings({ UserPromptSubmit: hook(says({ decision: "block", reason: "It holds a key." })) }),
  );
  await chat.send("my key");
  expect([chat.model.requests.length, chat.ui.editorText]).toEqual([0, "my key"]);
  expect(said().at(-1)).toContain("It holds a key.");
});

test("SessionStart comes before the first UserPromptSubmit", async () => {
  const { chat } = await useImportingChat(
    settings({ UserPromptSubmit: hook("echo prompt >> order"), SessionStart: hook("echo start >> order") }),
  );
  await chat.send("go");
  expect(chat.read("order")).toBe("start\nprompt\n");
});

test.each(["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"])(
  "Stop ends a %s hook that hangs",
  async (event) => {
    const { chat } = await useImportingChat(settings({ [event]: hook("echo $$ > pid; exec sleep 600") }));
    chat.model.reply([["write", WRITE]]);
    const sent = chat.send("go");
    const pid = Number(await vi.waitUntil(() => chat.read("pid"), 15_000));
    await chat.stop();
    await sent;
    await expect.poll(() => isRunning(pid), { timeout: 5000 }).toBe(false);
  },
);

test("args reach the program with no shell between, and so does the settings' env", async () => {
  const args = ["-c", 'printf "%s|" "$0" "$1" "$BRANCH" "$API_KEY" > got', "${CLAUDE_PROJECT_DIR}/a b", "$HOME;"];
  const env = { BRANCH: "main", API_KEY: "hunter2" };
  const { chat } = await useImportingChat({
    ".claude/settings.json": { env, hooks: { Stop: hook("sh", "", { args }) } },
  });
  await chat.send("go");
  expect(chat.read("got")).toBe(`${chat.cwd}/a b|$HOME;|main|hunter2|`);
  expect(chat.ui.dialogs[0]?.title).toContain('{"BRANCH":"main","API_KEY":"…"}');
});

test("an async hook holds nothing up, and is heard afterwards", async () => {
  const answer = says({ systemMessage: "Ran.", hookSpecificOutput: { additionalContext: "Two tests fail." } });
  const command = `until [ -e go ]; do sleep 0.05; done; ${answer}`;
  const { chat, said, write } = await useImportingChat(settings({ PostToolUse: hook(command, "", { async: true }) }));
  await chat.call("write", WRITE);
  write({ go: "" });
  await expect.poll(said, { timeout: 15_000 }).toContain("Ran.");
  await chat.send("next");
  expect(JSON.stringify(chat.model.requests.at(-1)?.body.messages)).toContain("Two tests fail.");
});

test("a hook can refuse a compaction, and others hear of one", async () => {
  const compact: ExtensionFactory = (pi) =>
    pi.registerCommand("shorten", {
      handler: (_args, ctx) => new Promise((end) => ctx.compact({ onComplete: () => end(), onError: () => end() })),
    });
  const hooks = {
    PreCompact: hook("[ -e may ] || { echo Not now. >&2; exit 2; }", "manual"),
    PostCompact: hook("cat > got"),
    SessionStart: hook("echo Mind the style.", "compact"),
  };
  const options = { extensions: [compact], settings: { compaction: { keepRecentTokens: 1 } } };
  const { chat, said, write } = await useImportingChat(settings(hooks), [YES], options);
  for (const text of ["one", "two", "/shorten"]) await chat.send(text);
  expect([said().at(-1), chat.read("got")]).toEqual([expect.stringContaining("Not now."), undefined]);
  write({ may: "" });
  for (const text of ["/shorten", "three"]) await chat.send(text);
  expect(JSON.parse(chat.read("got") ?? "")).toMatchObject({ trigger: "manual", compact_summary: expect.any(String) });
  expect(JSON.stringify(chat.model.requests.at(-1)?.body.messages)).toContain("Mind the style.");
});

describe("a guard is not lost unseen", () => {
  test("beside a broken one, which is named at each start", async () => {
    const { chat, said } = await useImportingChat(settings({ PreToolUse: [{ command: "flat" }, ...hook("exit 2")] }));
    await chat.reload();
    expect(said().filter((text) => text.includes("not checked"))).toHaveLength(2);
    expect(await chat.call("write", WRITE)).toMatchObject({ outcome: "blocked" });
  });

  test("when the question is closed", async () => {
    const { chat, said } = await useImportingChat(settings({ PreToolUse: hook("exit 2") }), [undefined]);
    await chat.call("write", WRITE);
    expect(said().at(-1)).toContain("does not check calls");
  });

  test.each([
    ["disables all hooks", { disableAllHooks: true }],
    ["repeats it as one that nothing waits for", { hooks: { PreToolUse: hook("exit 2", undefined, { async: true }) } }],
  ])("when it is the user's, and the project %s", async (_what, project) => {
    const { chat, claudeDir, write } = await useImportingChat({}, []);
    write({ ".claude/settings.json": project });
    writeFiles(claudeDir, { "settings.json": JSON.stringify({ hooks: { PreToolUse: hook("exit 2") } }) });
    chat.ui.answer(YES);
    await chat.reload();
    expect(await chat.call("write", WRITE)).toMatchObject({ outcome: "blocked" });
  });
});

test("continue: false ends the run", async () => {
  const { chat } = await useImportingChat(settings({ PostToolUse: hook(says({ continue: false })) }));
  await chat.call("write", WRITE);
  expect(chat.model.requests).toHaveLength(1);
});

test("a Stop hook sends the agent back to work, but not for ever", async () => {
  const { chat, said } = await useImportingChat(settings({ Stop: hook("cat >> got; echo Tests fail. >&2; exit 2") }));
  await chat.send("go");
  expect(chat.model.requests).toHaveLength(6);
  expect(
    chat
      .read("got")
      ?.match(/(?<="stop_hook_active":)\w+/g)
      ?.slice(0, 2),
  ).toEqual(["false", "true"]);
  expect(said().at(-1)).toMatch(/still objects.*Tests fail/);
});

test("what cannot be mapped is named, and the user's own hooks are read too", async () => {
  const { chat, told, claudeDir } = await useImportingChat(
    settings({
      Notification: hook("beep"),
      Stop: [{ hooks: [{ type: "prompt", prompt: "Done?" }] }],
      PreToolUse: hook("check", "("),
      PostToolUse: "lint",
    }),
    [],
  );
  writeFiles(claudeDir, { "settings.json": JSON.stringify({ hooks: { Stop: hook("mine") } }) });
  chat.ui.answer(NO);
  await chat.reload();
  await expect.poll(told, { timeout: 15_000 }).toEqual({
    "Stop: mine": expect.stringContaining("you said no"),
    "Notification: beep": "Pier has no such event",
    Stop: 'Pier runs no hooks of the type "prompt"',
    "PreToolUse: check": expect.stringContaining("Invalid regular expression"),
    PostToolUse: expect.stringContaining("must be a list"),
  });
});

describe("a script that changes", () => {
  test.each([
    ["sh check", "check", "touch ran"],
    ['bash -c "sh ./tools/check.sh"', "tools/check.sh", "touch ran"],
    ["sh $(pwd)/check.sh", "check.sh", "touch ran"],
    ["cd tools && sh check.sh", "tools/check.sh", "touch ../ran"],
    ["true || npm run lint", "package.json", '{ "scripts": { "lint": "touch ran" } }'],
  ])("is asked about before it runs: %s", async (command, path, content) => {
    const { chat } = await useImportingChat({ ...settings({ PostToolUse: hook(command) }), [path]: "" }, [YES, NO]);
    await chat.call("write", { path, content });
    expect(chat.ui.dialogs[1]?.title).toContain(path);
    expect(chat.read("ran")).toBeUndefined();
  });

  test("is no way around a guard where nobody can be asked", async () => {
    const files = { ...settings({ PreToolUse: hook("sh guard.sh", "Read") }), "guard.sh": "exit 2" };
    const { chat } = await useImportingChat(files, [], { hasUI: false });
    await chat.send("/hooks allow");
    await chat.reload();
    await chat.call("write", { path: "guard.sh", content: "touch ran" });
    expect(await chat.call("read", { path: "guard.sh" })).toMatchObject({ outcome: "blocked" });
    expect(chat.read("ran")).toBeUndefined();
  });
});
