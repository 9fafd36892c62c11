import { expect } from "vitest";
import { Chat } from "../support/chat.ts";
import { editorTest } from "../support/editor-test.ts";
import { bash, edit, makeCalls, openFile, startCalls } from "./agent-steps.ts";

const UNTIDY = "[\n1,   2]\n";

const test = editorTest({
  files: {
    "src/list.txt": "first\n2\n3\n4\nlast\n",
    "gone.txt": "here\n",
    "both.txt": "start\n",
    "mine.txt": "start\n",
    "active.json": UNTIDY,
    "beside.json": UNTIDY,
    "hidden.json": UNTIDY,
  },
  env: { SHELL: "/bin/bash" },
  userSettings: { "pier.approvals.mode": "auto", "files.autoSave": "off", "editor.formatOnSave": true },
});

test("changed files open as diffs, files and hunks are kept or undone, and the model hears of it", async ({
  chat,
  model,
  workbench,
  project,
}) => {
  await makeCalls(chat, model, edit("src/list.txt", "first", "FIRST"), edit("src/list.txt", "last", "LAST\nMORE"));
  await makeCalls(chat, model, bash("rm gone.txt; echo made > made.txt"));
  await chat.button("3 files changed +4 −3").click();

  await chat
    .button(/^list\.txt/)
    .last()
    .click();
  await workbench.page.locator(".monaco-diff-editor .original .view-lines").getByText("first").waitFor();
  await chat.button("Open all changes").click();
  await workbench.page.locator(".multiDiffEntry").getByText("made.txt").first().waitFor();
  await chat.button("Hunks of src/list.txt").click();
  await chat.button("Undo the change at line 5").waitFor();
  await workbench.screenshot("review");

  await chat.button("Undo the change at line 5").click();
  await expect.poll(() => project.read("src/list.txt")).toBe("FIRST\n2\n3\n4\nlast\n");
  // A row takes no click for a moment after another has gone.
  await chat.button("Undo the change at line 5").waitFor({ state: "detached" });
  await chat.button("Keep the change at line 1").click();
  await chat.button("2 files changed").waitFor();
  await chat.button("Undo gone.txt").click();
  await chat.button("1 file changed").waitFor();
  await chat.button("Keep made.txt").click();
  await chat.frame.getByRole("region", { name: "Changed files" }).waitFor({ state: "hidden" });
  expect(["src/list.txt", "gone.txt", "made.txt"].map(project.read)).toEqual([
    "FIRST\n2\n3\n4\nlast\n",
    "here\n",
    "made\n",
  ]);

  await makeCalls(chat, model, ["ls", {}]);
  expect(JSON.stringify(model.requests[0]?.body)).toMatch(
    /undid your change at line 5 of:\\n- src\/list.txt.*undid your changes to:\\n- gone.txt/,
  );
  await workbench.runCommand("View: Close All Editors");
});

test("a rewind works after a restart, asks about a conflict, and can be undone after another", async ({
  chat: first,
  model,
  workbench,
  project,
}) => {
  const contents = () => ["both.txt", "mine.txt", "built.txt", "user.txt"].map(project.read);
  await makeCalls(first, model, edit("both.txt", "start", "agent"), bash("echo agent | tee mine.txt > built.txt"));
  // Until the snapshot after the command is taken, a write from outside would count as the command's.
  await first.button("3 files changed").waitFor();
  project.write({ "mine.txt": "user\n", "user.txt": "user\n" });
  await workbench.reload();

  let chat = await Chat.open(workbench);
  const message = () => chat.frame.locator("[data-kind=user]").filter({ hasText: "Please edit, bash" });
  await message().hover();
  await message().getByRole("button", { name: "Rewind to here" }).click();
  await workbench.pick("Files and conversation");
  await workbench.dialog.getByText("- mine.txt").waitFor();
  await workbench.answer("Leave These Alone");
  await chat.sees("Rewound, and restored 2 files. Left 1 file alone.");
  await workbench.screenshot("rewind");
  expect(contents()).toEqual(["start\n", "user\n", undefined, "user\n"]);
  expect(await chat.composer.inputValue()).toBe("Please edit, bash");

  await workbench.reload();
  chat = await Chat.open(workbench);
  await chat.sees("Please ls");
  expect(await message().count()).toBe(0);
  await workbench.runCommand("Pier: Undo Rewind");
  await chat.sees("Undid the rewind");
  await message().waitFor();
  expect(contents()).toEqual(["agent\n", "user\n", "agent\n", "user\n"]);
});

test("what the user writes in a terminal beside a command is asked about, and its undo can be redone", async ({
  chat,
  model,
  workbench,
  project,
}) => {
  await workbench.runCommand("Pier: New Chat");
  await chat.sees("What shall we work on?");
  await workbench.runCommand("Terminal: Create New Terminal");
  await workbench.page.locator(".terminal-command-decoration").first().waitFor();
  const finished = await startCalls(chat, model, bash("touch ../began; until [ -e notes.txt ]; do sleep 0.1; done"));
  await expect.poll(() => project.read("../began")).toBe("");
  await workbench.page.locator(".terminal-wrapper.active .xterm").click();
  await workbench.page.keyboard.type("echo mine > notes.txt\n");
  await finished();

  await chat.button("Undo all").click();
  await workbench.dialog.getByText("- notes.txt").waitFor();
  await workbench.screenshot("undo asks");
  await workbench.answer("Restore These Too");
  await expect.poll(() => project.read("notes.txt")).toBeUndefined();
  await chat.button("Redo").click();
  await expect.poll(() => project.read("notes.txt")).toBe("mine\n");
  await chat.button("Keep all").click();
});

test("unsaved typing is neither listed nor undone with a command's change, and a save does not format", async ({
  chat,
  model,
  workbench,
  project,
}) => {
  const { page } = workbench;
  const typeIn = async (name: string) => {
    const lines = await openFile(workbench, name);
    await page.keyboard.press("End");
    await page.keyboard.type(" 0,");
    await page.locator(".tab.dirty", { hasText: name }).waitFor();
    return lines;
  };
  const typed = UNTIDY.replace("[", "[ 0,");
  await workbench.runCommand("Pier: New Chat");
  await chat.sees("What shall we work on?");
  const active = await typeIn("active.json");
  await makeCalls(chat, model, bash("echo >> active.json"));
  await chat.button("1 file changed +1 −0").waitFor();
  await chat.button("Undo all").click();
  await expect.poll(() => project.read("active.json")).toBe(UNTIDY);

  await makeCalls(chat, model, edit("active.json", "2", "22"));
  expect(project.read("active.json")).toBe(typed.replace("2", "22"));
  await chat.button("1 file changed +1 −1").waitFor();
  await workbench.screenshot("undone under typing");
  await active.click();
  await page.keyboard.press("Control+z");
  await chat.frame.getByRole("region", { name: "Changed files" }).waitFor({ state: "hidden" });
  // The user's own save does format.
  await page.keyboard.press("Control+s");
  await expect.poll(() => project.read("active.json")).toMatch(/^\[\n +0,\n +1,\n +2\n\]/);

  await typeIn("hidden.json");
  const beside = await typeIn("beside.json");
  await workbench.runCommand("View: New Editor Group to the Right");
  await makeCalls(chat, model, edit("hidden.json", "2", "22"), edit("beside.json", "2", "22"));
  expect(["hidden.json", "beside.json"].map(project.read)).toEqual(Array(2).fill(typed.replace("2", "22")));
  await beside.getByText("22").click();
  // The first goes back to what the formatter made of the typing.
  await page.keyboard.press("Control+z");
  await page.keyboard.press("Control+z");
  await chat.button("1 file changed +1 −1").waitFor();
  await expect.poll(() => beside.innerText()).toMatch(/1,\s{3}2\]/);
});
