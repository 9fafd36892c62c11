import { copyFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { subAgentDir } from "../../../src/history/sub-agents.ts";
import { callsByReply } from "../../../src/replay/past-calls.ts";
import { createBuiltinTools } from "../../../src/tools/builtin-tools.ts";
import { incidentsIn } from "../../../src/vscode/never-again/incidents.ts";
import { denierOf, meaningOf, problemWithRules, rulesIn } from "../../../src/vscode/never-again/rules.ts";
import { remindOfUnfinished } from "../../../src/vscode/never-again/unfinished.ts";
import { Conversation } from "../../../src/vscode/transcript/conversation.ts";
import { CallDetails } from "../../../src/vscode/transcript/nested-chat.ts";
import { startTaskChat, task } from "../../extensions/task-chat.ts";
import { Hold, type ToolCall } from "../../support/model-server.ts";
import { useFolder } from "../../support/project.ts";
import { bash, rules, setUp, write } from "./set-up.ts";

const SETTINGS = ".pi/settings.json";

test("a rule is offered with its past, joins the settings as they were written, and holds at once", async () => {
  const before =
    '\uFEFF{\r\n\t// Ours\r\n\t"approvals": {\r\n\t\t"deny": [\r\n\t\t\t"npm publish"\r\n\t\t]\r\n\t}\r\n}\r\n';
  const { project, model, turn, deny, begin, say, press, card, notices } = await setUp({
    files: { [SETTINGS]: before },
  });
  await turn(bash("touch a"), bash("echo touch"));
  await deny(bash("touch b"), "Never touch");
  model.reply(rules("touch", "npm publish"));

  const done = Promise.all([begin(), begin()]);
  expect((await card("What must never")).field?.value).toBe("Never touch");
  await say("Never touch");
  const offer = await card("Add these deny rules?");
  expect(offer.title).toContain("Would block 2 calls; you had denied 1 of them and 1 had run.");
  expect(offer.title).toContain("It would also have stopped “bash touch a”.");
  expect(offer.body?.text).toBe("# Every command with these words, whatever else it says\ntouch\nnpm publish");
  expect([project.read(SETTINGS), offer.takesFocus]).toEqual([before, undefined]);
  expect(model.requests.at(-1)).toMatchObject({ tools: [], prompt: expect.stringContaining("touch b") });
  await press("Add these", "Add to Settings");
  await done;

  expect(project.read(SETTINGS)).toBe(before.replace('"npm publish"', '"npm publish",\r\n\t\t\t"touch"'));
  expect(notices()).toEqual([`${join(".pi", "settings.json")} now denies “touch”. Commit it to share the guard.`]);
  await turn(bash("touch c"));
  expect(project.read("c")).toBeUndefined();
});

test("rules that miss the call go back to the model, and after three tries the user may write their own", async () => {
  const { project, model, deny, begin, say, press } = await setUp({ scope: "user" });
  await deny(write(join(project.cwd, "db/1.sql"), ""));
  model.reply(rules("edit:migrations"), rules("Edit(db)"), "I cannot.");
  const done = begin();
  await say("Leave the migrations alone");
  await press("gave no guard that works in 3 tries", "Write a Rule");
  expect(model.requests.slice(-2).map(({ prompt }) => prompt)).toEqual([
    expect.stringContaining("No rule here denies that call."),
    expect.stringContaining("neither a command nor"),
  ]);

  expect((await press("Edit the deny rules", "Done", "edit:web")).field?.value).toBe("edit:db/1.sql");
  await press("This draft does not work", "Edit");
  await press("Edit the deny rules", "Done", "# Ours\r\nedit:db\r\n");
  await press("Add this deny rule?", "Add to Settings");
  await done;
  expect(JSON.parse(project.read(join(project.agentDir, "settings.json"))!).approvals).toEqual({ deny: ["edit:db"] });
  expect(project.read(SETTINGS)).toBeUndefined();
});

test("the sentence outlasts Escape, a failing model, Stop, broken settings and a window reload", async () => {
  const { project, chat, owner, model, deny, begin, type, say, press, card, notices } = await setUp();
  await deny(bash("touch a"));
  let done = begin();
  await type("What must never", "Never tou");
  await chat.stop();
  await done;

  const hold = new Hold();
  model.reply({ status: 401, message: "Bad key" }, { hold, text: "" }, rules("touch"));
  done = begin();
  expect((await say("Never touch")).field?.value).toBe("Never tou");
  await press("Bad key", "Try Again");
  await hold.reached;
  await expect.poll(() => chat.status).toMatchObject({ phase: "working", activity: "Drafting a guard…" });
  await chat.stop();
  await done;
  expect(notices().at(-1)).toBe("Put aside, with nothing saved: “Never touch”");

  done = begin();
  expect((await say("Never touch")).field?.value).toBe("Never touch");
  expect(notices().join()).not.toContain("Put aside");
  project.write({ [SETTINGS]: "{ oops" });
  await press("Add this deny rule?", "Add to Settings");
  await done;
  expect([project.read(SETTINGS), notices().at(-2)]).toEqual(["{ oops", expect.stringContaining("not valid JSON")]);

  project.write({ [SETTINGS]: "" });
  done = begin();
  await card("Add this deny rule?");
  chat.cards.dispose();
  await done;
  chat.notes.clear();
  remindOfUnfinished(chat);
  await owner.reload();
  expect(notices()).toEqual(["Put aside, with nothing saved: “Never touch”"]);
});

test("with no model the user can still write a rule", async () => {
  const { project, owner, deny, begin, say, press } = await setUp();
  await deny(bash("npm publish --tag next"));
  project.write({ [join(project.agentDir, "models.json")]: "{}" });
  await owner.reload();
  const done = begin();
  await say("Never publish");
  await press("No guard was drafted", "Write a Rule");
  await press("Edit the deny rules", "Done");
  await press("Add this deny rule?", "Add to Settings");
  await done;
  expect(JSON.parse(project.read(SETTINGS)!)).toEqual({ approvals: { deny: ["npm publish"] } });
});

test("an undone change leads to the call that made it, be that an edit or a command", async () => {
  const { project, chat, changes, turn, begin, press } = await setUp({ files: { a: "1\n2\n3\n4\n5\n6\n7\n8\n9\n" } });
  const edit = (oldText: string, newText: string) => ["edit", { path: "a", edits: [{ oldText, newText }] }] as const;
  await turn([...edit("1", "one")]);
  await turn([...edit("9", "nine")]);
  await turn(bash("echo x > made.txt"), bash("echo later"));
  await turn(write("b", "text"));
  const at = (name: string) => join(project.cwd, name);
  const calls = (id?: string) =>
    incidentsIn(chat.session!.history, project.cwd, id).map(({ call }) => [call.name, call.input]);
  const button = () => chat.notes.all.flatMap(({ note }) => ("actions" in note && note.actions) || []).at(-1)!;

  await changes.undoHunk(at("a"), (await changes.hunksOf(at("a")))[0]!.id);
  expect([button().label, calls(button().argument)]).toEqual(["Never Again…", [edit("1", "one")]]);
  await changes.undos.undoFiles([at("made.txt"), at("b")]);
  expect(calls(button().argument)).toEqual([bash("echo x > made.txt"), write("b", "text")]);

  const done = begin();
  await press("Which call", "Undone: write b");
  await expect.poll(() => chat.cards.all[0]?.body?.text).toBe("write b");
  await chat.stop();
  await done;
  await changes.undos.redo();
  expect(calls()).toEqual([edit("1", "one")]);
});

test("the call whose change was undone is no example of a rule's width", async () => {
  const { project, changes, model, turn, begin, say, press } = await setUp();
  await turn(write("gen/a", "text"), write("gen/b", "text"));
  await changes.undos.undoFiles([join(project.cwd, "gen/a")]);
  model.reply(rules("edit:gen"));
  const done = begin();
  await say("Leave gen alone");
  expect((await press("Add this deny rule?", "Discard")).title).toContain("would also have stopped “write gen/b”.");
  await done;
});

test("a rewind leads to the calls that it took off the branch", async () => {
  const { project, chat, changes, turn } = await setUp();
  await turn(write("a", "text"));
  const { history } = chat.session!;
  const first = history.getBranch().find((entry) => entry.type === "message" && entry.message.role === "user")!;
  await changes.undos.rewind({ entryId: first.id, time: Date.parse(first.timestamp) });
  const button = chat.notes.all.flatMap(({ note }) => ("actions" in note && note.actions) || []).at(-1)!;
  const calls = () => incidentsIn(history, project.cwd, button.argument).map(({ call }) => [call.name, call.input]);
  expect([button.label, calls()]).toEqual(["Never Again…", [write("a", "text")]]);
  await changes.undos.undoRewind();
  expect(calls()).toEqual([]);
});

test("a sub-agent's denied call and undone change lead to its own calls", async () => {
  const { project, session, model, changes, dialogs, delegate } = await startTaskChat({ mode: "auto-edit" });
  model.replyTo("Tidy", [bash("touch a"), write("b", "text")], "Tidied.");
  const done = delegate(task("Tidy"));
  (await vi.waitUntil(() => dialogs.shift(), 20_000)).card.settle({ choice: "deny" });
  await done;
  await changes.settled();
  const calls = (id?: string) =>
    incidentsIn(session.history, project.cwd, id).map(({ call }) => [call.name, call.input]);

  const rows = new Conversation(session).rows([]);
  const buttons = new CallDetails()
    .get(rows, rows.find((row) => row.call !== undefined)!.id)
    .flatMap((section) => (section.type === "chat" ? section.items : []))
    .flatMap((item) => (item.kind === "tool" && item.incident) || []);
  expect(buttons.map(calls)).toEqual([[bash("touch a")]]);
  await changes.undos.undoFiles([join(project.cwd, "b")]);
  expect(calls()).toEqual([write("b", "text"), bash("touch a")]);

  rmSync(subAgentDir(session.history.getSessionFile()!), { recursive: true });
  expect(calls()).toEqual([task("Tidy")]);
});

test("a draft's rules are judged as the chat would judge them, for every built-in tool", async () => {
  const deny = ["touch", "edit:kept", "read:hidden"];
  const tools = createBuiltinTools(".", {}).map(({ name }) => name);
  const files = { "kept/a": "1", "hidden/a": "1" };
  const { project, chat, turn } = await setUp({ files, rules: { deny }, settings: { defaultTools: tools } });
  const calls = ["kept", "hidden"].flatMap((path): ToolCall[] => [
    ["read", { path: `${path}/a` }],
    bash(`cat ${path}/a`),
    ["edit", { path: `${path}/a`, edits: [{ oldText: "1", newText: "2" }] }],
    write(`${path}/b`, ""),
    ["grep", { path, pattern: "1" }],
    ["find", { path, pattern: "*" }],
    ["ls", { path }],
  ]);
  expect(new Set(calls.map(([name]) => name))).toEqual(new Set(tools));
  await turn(...calls);

  const made = [...callsByReply(chat.session!.history.getBranch()).values()].flat();
  const denialOf = denierOf(deny, { workspace: [project.cwd], agentDir: project.agentDir });
  const drafted = await Promise.all(made.map(async ({ name, args }) => !!(await denialOf({ name, input: args }))));
  expect(drafted).toEqual(made.map(({ note }) => note?.denial !== undefined));
  expect(drafted.filter(Boolean)).toHaveLength(9);
});

test("the card says when older chats were left out", async () => {
  const { chat, model, deny, begin, say, press } = await setUp();
  await deny(bash("touch a"));
  const file = chat.session!.history.getSessionFile()!;
  for (let copy = 0; copy < 200; copy++) copyFileSync(file, file.replace(/\.jsonl$/, `-${copy}.jsonl`));
  model.reply(rules("touch"));
  const done = begin();
  await say("Never touch");
  expect((await press("Add this deny rule?", "Discard")).title).toContain("Only the latest 200 of 201 saved chats");
  await done;
});

test("bullets and comments are no part of a rule", () => {
  const text = "# Ours\n- git push --force\ngit push -f  # the short form\n* edit:a#b // why\nlike:curl https://*\n";
  expect(rulesIn(text)).toEqual(["git push --force", "git push -f", "edit:a#b", "like:curl https://*"]);
});

test.each([
  ["rm -rf", "Every command with these words, whatever else it says"],
  ["edit:src/gen", "Every edit at or under this path"],
  ["read:.env", "Every read or edit at or under this path, or of a file so named in any folder"],
  ["host:example.com", "Every request to this host"],
])("%s is explained as “%s”", (rule, meaning) => {
  expect(meaningOf(rule)).toBe(meaning);
});

test.each([
  [{}, "This chat has neither"],
  [{ restricted: true }, "Restricted Mode"],
])("with nothing to begin from, or no leave to write, it says so", async (options, notice) => {
  const { chat, begin, notices } = await setUp(options);
  await begin();
  expect([chat.cards.all, notices()]).toEqual([[], [expect.stringContaining(notice)]]);
});

test.each([
  ["git push --force", "bash", { command: "cd app && sudo git push origin --force" }, true],
  ["git push --force", "bash", { command: "git push -f" }, false],
  ["edit:*.lock", "bash", { command: "echo x > yarn.lock" }, true],
  // The check would only ask about this one.
  ["edit:*.lock", "bash", { command: "rm $FILE" }, false],
  ["edit:notes", "read", { path: "notes/a" }, false],
  ["read:notes", "grep", { pattern: "x", path: "notes" }, true],
  ["host:example.com", "fetch", { url: "https://example.com/a" }, true],
  ["tool:mcp__prod__*", "mcp__prod__drop", { table: "users" }, true],
  ["tool:write", "write", { path: "a", content: "" }, false],
])("%s against %s %j", async (rule, name, input, denies) => {
  const places = { workspace: [useFolder()], agentDir: useFolder() };
  expect((await problemWithRules([rule], { name, input }, places)) === undefined).toBe(denies);
});
