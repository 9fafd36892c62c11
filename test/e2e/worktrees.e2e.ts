import { execFileSync } from "node:child_process";
import { expect } from "vitest";
import { Chat } from "../support/chat.ts";
import { editorTest } from "../support/editor-test.ts";
import { initRepository } from "../support/git.ts";
import type { Workbench } from "../support/workbench.ts";
import { bash, edit, makeCalls, openFile, startCalls } from "./agent-steps.ts";

const test = editorTest({
  files: { "greeting.txt": "hello\n" },
  userSettings: { "pier.approvals.mode": "auto-edit" },
  prepare({ cwd }) {
    const { git, commit } = initRepository(cwd);
    git("config", "user.name", "Test");
    git("config", "user.email", "test@example.test");
    commit("First");
  },
});

const historyOf = ({ page }: Workbench) => page.getByRole("tree", { name: "History" });

test("a chat in a worktree works on its own copy of the open file", async ({ chat, model, project, workbench }) => {
  project.write({ "greeting.txt": "hello, mine\n" });
  await chat.idle();
  await workbench.runCommand("Pier: New Chat in a Worktree");
  await chat.sees("Your uncommitted changes are not in it: greeting.txt");
  await openFile(workbench, "greeting.txt");
  await chat.frame.locator("[data-composer]").getByText("greeting.txt").waitFor();
  await makeCalls(chat, model, edit("greeting.txt", "hello", "hello, worktree"));
  expect(project.read("greeting.txt")).toBe("hello, mine\n");
  const sent = JSON.stringify(model.requests[0]?.body.messages);
  expect(sent).toContain("The user has this file open");
  expect(sent).not.toContain(`${project.cwd}/greeting.txt`);
});

test("History shows it waiting, working and done", async ({ chat, model, project, workbench }) => {
  await workbench.runCommand("Pier: Focus on History View");
  const shows = (state: string) => historyOf(workbench).getByText(`${state} · worktree pier-`).waitFor();
  const told = await startCalls(chat, model, bash(`until [ -e "${project.cwd}/.git/go" ]; do sleep 0.1; done`));
  await shows("waiting for you");
  await workbench.answer("Allow");
  await shows("working");
  project.write({ ".git/go": "" });
  await told();
  await shows("done");
  await workbench.screenshot("worktree");
});

test("it survives a reload, and is applied with its conflict", async ({ model, project, workbench }) => {
  await workbench.reload();
  const chat = await Chat.open(workbench);
  await chat.sees("Worktree on branch pier-");
  await workbench.runCommand("Pier: Apply the Worktree");
  await chat.sees("greeting.txt: both changed the same lines");
  await chat.button("Compare").click();
  await workbench.page.getByRole("tab", { name: /Yours ↔ pier-/ }).waitFor();
  await workbench.page.locator(".multiDiffEditor").getByText("worktree", { exact: false }).first().waitFor();
  await workbench.screenshot("worktree conflict");

  await chat.button("Apply with Conflicts").click();
  await chat.sees("This chat now works in");
  expect(project.read("greeting.txt")).toMatch(/hello, mine\n=======\nhello, worktree/);
  await workbench.screenshot("worktree applied");
  await makeCalls(chat, model, ["write", { path: "after.txt", content: "here" }]);
  expect(project.read("after.txt")).toBe("here");
});

test("a closed chat's worktree is found in History, and discarded", async ({ chat, model, project, workbench }) => {
  await workbench.runCommand("Pier: New Chat in a Worktree");
  await chat.sees("Its folder is");
  await makeCalls(chat, model, ["write", { path: "draft.txt", content: "" }]);
  await chat.send("/quit");
  await historyOf(workbench)
    .getByText(/(now|ago) · worktree pier-/)
    .click();
  await chat.button("Discard").click();
  await workbench.dialog.getByText("These changes will be lost: draft.txt.").waitFor();
  await workbench.screenshot("worktree discard");
  await workbench.answer("Discard");
  await chat.sees("was discarded");
  expect([project.read("draft.txt"), project.read(".git/worktrees")]).toEqual([undefined, undefined]);
});

test("a worktree whose chat is closed is opened again, and kept", async ({ chat, model, project, workbench }) => {
  await workbench.runCommand("Pier: New Chat in a Worktree");
  await chat.sees("Its folder is");
  await makeCalls(chat, model, ["write", { path: "kept.txt", content: "" }]);
  await chat.send("/quit");
  await chat.button("Keep the Branch").waitFor({ state: "hidden" });
  await workbench.runCommand("Pier: Open a Worktree…");
  await workbench.pick("Please write");
  await chat.button("Keep the Branch").click();
  await chat.sees("The work is committed on the branch pier-");
  const log = execFileSync("git", ["log", "--branches", "--format=%s", "--", "kept.txt"], { cwd: project.cwd });
  expect([log.toString(), project.read("kept.txt")]).toEqual(["Please write\n", undefined]);
});

test("a double click on Apply applies once", async ({ chat, model, project, workbench }) => {
  await workbench.runCommand("Pier: New Chat in a Worktree");
  await chat.sees("Its folder is");
  await makeCalls(chat, model, ["write", { path: "once.txt", content: "once" }]);
  // With the mouse, the second click could hit whatever has taken the button's place.
  await chat.button(/^Apply$/).evaluate((button: HTMLElement) => (button.click(), button.click()));
  await chat.sees("uncommitted: once.txt");
  await makeCalls(chat, model, ["read", { path: "once.txt" }]);
  expect([project.read("once.txt"), await chat.transcript.getByText("Applied the worktree").count()]).toEqual([
    "once",
    1,
  ]);
});
