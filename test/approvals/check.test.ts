import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { type Answer, type ApprovalRequest, createApprover } from "../../src/approvals/check.ts";
import { describeRequest, dialogText } from "../../src/approvals/describe.ts";
import { GrantStore } from "../../src/approvals/grants.ts";
import { MODES, type Policy } from "../../src/approvals/policy.ts";
import type { Action } from "../../src/tools/action.ts";
import { runPier } from "../support/command-line.ts";
import { useFolder, useProject } from "../support/project.ts";

function setUp(given: Partial<Policy> = {}, answer: () => Answer = () => ({ allowed: true })) {
  const root = useFolder({
    "work/src/a.ts": "",
    "work/.env": "",
    "work/.git/config": "",
    "out/x": "",
    "manual/a.md": "",
  });
  const cwd = join(root, "work");
  symlinkSync("../out", join(cwd, "link-out"));
  symlinkSync("../out/new", join(cwd, "dangling"));
  symlinkSync(".env", join(cwd, "notes"));
  symlinkSync(".git", join(cwd, "plain"));
  const requests: ApprovalRequest[] = [];
  const policy: Policy = { mode: "ask", allow: [], deny: [], ...given };
  const approver = createApprover({
    places: () => ({ workspace: [cwd], agentDir: join(cwd, "agent"), references: [join(root, "manual")] }),
    policy: () => policy,
    ask: async (request) => (requests.push(request), answer()),
  });
  const check = (action: Action, originalArgs?: unknown) =>
    approver.check("path" in action ? { ...action, path: join(cwd, action.path) } : action, {
      toolCallId: "1",
      toolName: "any",
      originalArgs,
    });
  const outcome = (action: Action) =>
    check(action).then(
      () => (requests.length > 0 ? "ask" : "run"),
      () => "deny",
    );
  return { cwd, policy, requests, check, outcome };
}

const read = (path: string): Action => ({ kind: "read", path });
const write = (path: string, after = "new\n"): Action => ({ kind: "write", path, before: undefined, after });
const tool = (readOnly: boolean, args = {}, mcpServer?: string): Action => ({
  kind: "tool",
  name: "look",
  args,
  readOnly,
  mcpServer,
});

test.for<[string, Action, string]>([
  // The modes, in order: read-only, ask, auto-edit, auto.
  ["a read", read("src/a.ts"), "run run run run"],
  ["a read of Pier's manual", read("../manual/a.md"), "run run run run"],
  ["a read outside", read("../out/x"), "ask ask ask ask"],
  ["a read of a folder with a similar name", read("../work2/x"), "ask ask ask ask"],
  ["a read through a link", read("link-out/x"), "ask ask ask ask"],
  ["a read of .env", read(".env"), "ask ask ask run"],
  ["a read of a link to .env", read("notes"), "ask ask ask run"],
  ["a read of a key", read("certs/Server.PEM"), "ask ask ask run"],
  ["a read of the stored keys", read("agent/auth.json"), "ask ask ask run"],
  ["a write", write("src/b.ts"), "deny ask run run"],
  ["a write to Pier's manual", write("../manual/a.md"), "deny ask ask ask"],
  ["a new file under a linked folder", write("link-out/deep/new"), "deny ask ask ask"],
  ["a write through a dangling link", write("dangling"), "deny ask ask ask"],
  ["a write to .git", write(".git/hooks/pre-commit"), "deny ask ask run"],
  ["a write to .git through a link", write("plain/config"), "deny ask ask run"],
  ["a write to a nested .git", write("vendor/lib/.git/config"), "deny ask ask run"],
  ["a write to .VSCode", write(".VSCode/tasks.json"), "deny ask ask run"],
  ["a write to Claude Code's settings", write(".claude/settings.json"), "deny ask ask run"],
  ["a write to .pi", write(".pi/extensions/x.ts"), "deny ask ask run"],
  ["a write to the agent folder", write("agent/settings.json"), "deny ask ask run"],
  ["a write to .gitignore", write(".gitignore"), "deny ask run run"],
  ["a tool", tool(false), "deny ask ask run"],
  ["a read-only tool", tool(true, { query: "process.env" }), "run run run run"],
  ["a read-only tool given .env", tool(true, { targets: [{ what: ".env" }] }), "ask ask ask run"],
  ["a read-only tool given a path outside", tool(true, { path: "../missing" }), "ask ask ask run"],
  ["an MCP tool's own claim", tool(true, {}, "docs"), "deny ask ask run"],
])("%s, in each mode", async ([, action, expected]) => {
  const modes = MODES.filter((mode) => mode !== "sandboxed");
  const outcomes = await Promise.all(modes.map((mode) => setUp({ mode }).outcome(action)));
  expect(outcomes.join(" ")).toBe(expected);
});

test.for<[string, Partial<Policy>, Action, string]>([
  ["an edit rule", { allow: ["edit:."] }, write("src/b.ts"), "run"],
  ["an edit rule covers no configuration", { allow: ["edit:."] }, write(".vscode/settings.json"), "ask"],
  ["an edit rule covers no link that leads out", { allow: ["edit:**"] }, write("link-out/y"), "ask"],
  ["an edit rule for another folder", { allow: ["edit:docs/"] }, write("src/b.ts"), "ask"],
  ["a tool rule", { allow: ["tool:lo*"] }, tool(false), "run"],
  ["a command rule is no tool rule", { allow: ["look"] }, tool(false), "ask"],
  ["a trusted server", { trustedServers: ["docs"] }, tool(true, {}, "docs"), "run"],
  ["deny wins", { mode: "auto", allow: ["edit:."], deny: ["edit:*.lock"] }, write("a/yarn.lock"), "deny"],
  ["a denied read cannot be edited", { mode: "auto", deny: ["read:src"] }, write("src/a.ts"), "deny"],
  ["a denied tool", { mode: "auto", deny: ["tool:look"] }, tool(true), "deny"],
  ["a failed extension", { mode: "auto", failedExtension: "guard" }, write("src/b.ts"), "ask"],
  ["a failed extension and a read", { mode: "auto", failedExtension: "guard" }, read("src/a.ts"), "run"],
  ["Restricted Mode reads", { mode: "auto", restricted: true }, read("src/a.ts"), "run"],
  ["Restricted Mode follows no link that leads out", { mode: "auto", restricted: true }, read("link-out/x"), "deny"],
  ["Restricted Mode asks about secrets", { mode: "auto", restricted: true }, read(".env"), "ask"],
  ["Restricted Mode writes nothing", { mode: "auto", restricted: true }, write("src/b.ts"), "deny"],
])("%s", async ([, policy, action, expected]) => {
  expect(await setUp(policy).outcome(action)).toBe(expected);
});

test("a failure of the check denies", async () => {
  const { check } = setUp({}, () => {
    throw new Error("no dialog");
  });
  await expect(check(write("a"))).rejects.toThrow("could not check this call, so it did not run: no dialog");
});

test("a link that is swapped while the user decides voids the approval", async () => {
  const { check, cwd } = setUp({}, () => {
    rmSync(join(cwd, "src"), { recursive: true });
    symlinkSync("../out", join(cwd, "src"));
    return { allowed: true };
  });
  await expect(check(write("src/b.ts"))).rejects.toThrow("led to another file");
});

test("a request shows hidden characters and a rewrite, and a long one is not whole in a dialog", async () => {
  const { check, requests, cwd } = setUp();
  await check({ kind: "command", command: "ls \u202eabc\r", cwd, shell: "bash" }, { command: "ls" });
  await check(write("long.txt", "line\n".repeat(40)));
  await check(write("wide.txt", "x".repeat(4000)));
  const [command, ...long] = requests.map((request) => dialogText(describeRequest(request)));
  expect(command?.text).toContain("ls ‹U+202E›abc‹U+000D›");
  expect(command?.text).toContain('An extension rewrote this call. The model had asked for: {"command":"ls"}');
  expect([command, ...long].map((text) => text?.whole)).toEqual([true, false, false]);
});

test("the reason names the script that has no rule", async () => {
  const { check, requests, cwd } = setUp({ allow: ["npm run build"] });
  await check({ kind: "command", command: "npm run build && CI=1 npm run lint -- src", cwd, shell: "bash" });
  expect(requests[0]?.reason).toBe("No rule allows “npm run lint”.");
});

test("a dialog shows a few scattered changes whole, with fewer unchanged lines around them", async () => {
  const { check, requests } = setUp();
  const before = Array.from({ length: 60 }, (_, index) => `line ${index}\n`).join("");
  for (const changed of [/line 10\n/, /line [1-4]0\n/g])
    await check({ kind: "write", path: "src/a.ts", before, after: before.replace(changed, "new $&") });
  const [one, four] = requests.map((request) => dialogText(describeRequest(request)).text);
  expect(one).toContain("line 7\n");
  expect(four).not.toContain("line 7\n");
  expect(four?.match(/9\n-line \d0\n\+new line \d0\n/g)).toHaveLength(4);
});

test("grants are kept by project, and can be revoked", async () => {
  const file = join(useFolder(), "grants.json");
  await Promise.all([new GrantStore(file).add("/a", ["npm test", "ls"]), new GrantStore(file).add("/b", ["make"])]);
  await new GrantStore(file).revoke({ project: "/a", rule: "ls" });
  expect(new GrantStore(file).rulesFor("/a")).toEqual(["npm test"]);
  expect(new GrantStore(file).all()).toHaveLength(2);
  writeFileSync(file, '{ "/a": "ls" }');
  expect(() => new GrantStore(file).rulesFor("/a")).toThrow(`${file}: the grants of /a must be a list of rules`);
});

test("the command line runs what --allow covers, and denies the rest with a remedy", async () => {
  const project = await useProject();
  project.model.reply([["bash", { command: "echo one | wc -c" }]], [["bash", { command: "echo one > made" }]], "Done.");
  await runPier(project, ["--allow", "echo", "--allow", "wc", "-p", "go"]);
  const [, second, third] = project.model.requests.map((request) => JSON.stringify(request));
  expect(second).not.toContain("--auto-approve");
  expect(third).toContain("--auto-approve");
  expect(project.read("made")).toBeUndefined();
});
