import { expect } from "vitest";
import { Chat } from "../support/chat.ts";
import { editorTest } from "../support/editor-test.ts";
import { bash, edit, makeCalls } from "./agent-steps.ts";

const test = editorTest({
  files: {
    "src/list.txt": "first\n2\n3\n4\nlast\n",
    "gone.txt": "here\n",
    "both.txt": "start\n",
    "mine.txt": "start\n",
  },
  userSettings: { "pier.approvals.mode": "auto" },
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
  await chat.button("Keep the change at line 1").click();
  await chat.button("Undo gone.txt").click();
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
