/** What an answer to an approval applies to, and what the chat says of it afterwards. */
import { expect } from "vitest";
import { Chat } from "../support/chat.ts";
import { editorTest } from "../support/editor-test.ts";
import { Screen, useExtensions } from "../support/extension-ui.ts";
import type { ToolCall } from "../support/model-server.ts";
import { bash, makeCalls, openFile, startCalls } from "./agent-steps.ts";

const GATE = `export default (pi) => {
  pi.on("tool_call", ({ input }) => {
    if (input.command === "echo publish") input.command += " --dry-run";
    if (input.command === "echo force") return { block: true, reason: "Not by force." };
  });
};`;

const test = editorTest({ userSettings: { "pier.approvals.allow": ["echo"] } });

const onCard = (chat: Chat, name: string) =>
  chat.frame.locator("[data-card=approval]").getByRole("button", { name, exact: true });
const lastCall = (chat: Chat) => chat.transcript.locator("[data-tool]").last();

test("a double click in the dialog allows one command", async ({ chat, model, workbench, project }) => {
  const told = await startCalls(chat, model, bash("touch first"), bash("touch second"));
  await workbench.answer("Allow");
  await workbench.page.mouse.down({ clickCount: 2 });
  await workbench.page.mouse.up({ clickCount: 2 });
  await workbench.dialog.getByText("No rule allows “touch second”").waitFor();
  await workbench.screenshot("approval dialog with a reason");
  await workbench.answer("Deny");
  await told();
  expect([project.read("first"), project.read("second")]).toEqual(["", undefined]);
});

test("the dialog takes a reason, and the chat says Denied", async ({ chat, model, workbench }) => {
  const told = await startCalls(chat, model, bash("touch a"));
  await workbench.answer("Say Why Not…");
  await workbench.quickInput.fill("Call it b");
  await workbench.quickInput.press("Enter");
  expect(await told()).toContain("and said: Call it b");
  await expect.poll(() => lastCall(chat).innerText()).toMatch(/Denied\s+You said: Call it b/);
  expect(await chat.transcript.innerText()).not.toContain("The user denied");
});

test("after a dialog, typing goes on in the chat and not in the file", async ({ chat, model, workbench, project }) => {
  project.write({ "notes.txt": "mine" });
  const lines = await openFile(workbench, "notes.txt");
  const told = await startCalls(chat, model, bash("touch d"), bash("touch e"));
  await workbench.answer("Allow");
  await workbench.dialog.getByText("No rule allows “touch e”").waitFor();
  await workbench.answer("Say Why Not…");
  await workbench.quickInput.fill("One will do");
  await workbench.quickInput.press("Enter");
  await told();
  await expect.poll(() => chat.hasKeyboard()).toBe(true);
  await workbench.page.keyboard.type("Next");
  expect([await chat.composer.inputValue(), await lines.innerText()]).toEqual(["Next", "mine"]);
  await chat.composer.fill("");
  await workbench.runCommand("View: Close All Editors");
});

test("the card takes a reason, where Enter denies", async ({ chat, model, workbench, project }) => {
  const told = await startCalls(chat, model, bash("touch c"));
  await workbench.answer("Review");
  await onCard(chat, "Say Why Not…").click();
  await workbench.page.keyboard.type("Call it d");
  await workbench.screenshot("approval card with a reason");
  await workbench.page.keyboard.press("Enter");
  expect(await told()).toContain("and said: Call it d");
  expect(project.read("c")).toBeUndefined();
});

test("a mode stays with its chat", async ({ chat, model, workbench, project }) => {
  await chat.send("/new");
  await chat.frame.locator(".welcome").waitFor();
  await chat.send("/approvals auto");
  await chat.button("Approvals: Auto").waitFor();
  await makeCalls(chat, model, bash("touch unasked"));
  const file = project.chatFiles().sort().at(-1);
  await chat.send("/new");
  await workbench.statusBar.getByText("Pier: Ask").waitFor();
  await chat.send(`/resume ${file}`);
  await chat.button("Approvals: Auto").waitFor();
  await chat.send("/new");
  await chat.button("Approvals: Ask").waitFor();
});

test("the changes bar says all of its words at the default width", async ({ chat, model, workbench }) => {
  const told = await startCalls(chat, model, ["write", { path: "long.txt", content: "line\n".repeat(20) }]);
  await workbench.answer("Allow");
  await told();
  await chat.button(/^1 file changed/).waitFor();
  await workbench.screenshot("changes bar");
  const clipped = await chat.frame
    .locator(".changed-files")
    .evaluate((bar) =>
      [bar, ...bar.querySelectorAll("*")]
        .filter((box) => box.scrollWidth > box.clientWidth + 1 && box.clientWidth > 0)
        .map((box) => box.className),
    );
  expect(clipped).toEqual([]);
});

test("Deny and Stop on pi's questionnaire say so", async ({ chat, model, workbench, project }) => {
  await useExtensions(project, chat, "questionnaire.ts");
  const questions = [{ id: "size", prompt: "Which size?", options: [{ label: "Small", value: "small" }] }];
  const call: ToolCall = ["questionnaire", { questions }];
  const denied = await startCalls(chat, model, call);
  await workbench.answer("Deny");
  await denied();
  await lastCall(chat).getByText("Denied").waitFor();

  await startCalls(chat, model, call);
  await workbench.answer("Allow");
  await new Screen(chat.frame).shows("Which size?");
  await workbench.runCommand("Pier: Stop");
  await lastCall(chat).getByText("Stopped").waitFor();
  await chat.idle();
  expect(await chat.frame.locator("main").innerText()).not.toContain("Cannot read");
});

test("after a reload the chat still says what ran, who changed it, and why", async ({
  chat: first,
  model,
  workbench,
  project,
}) => {
  await useExtensions(project, first, { "gate.ts": GATE });
  await makeCalls(first, model, bash("echo publish"), bash("echo force"));
  await workbench.reload();
  const chat = await Chat.open(workbench);
  for (const text of ["echo publish --dry-run", "Rewritten by gate.", "Blocked by gate."]) await chat.sees(text);
  await workbench.screenshot("rewritten and blocked");
  await chat.button("Why?").last().click();
  await workbench.page.locator(".tab.active", { hasText: "gate.ts" }).waitFor();
  await workbench.statusBar.getByText("Ln 2, Col 3").waitFor();
});

test("a double click on a card allows one command", async ({ chat, model, project }) => {
  // A question with a timeout has a card and no dialog.
  const asks = `export default (pi) => pi.on("tool_call", async (_, { ui }) =>
    ({ block: !(await ui.confirm("Sure?", "", { timeout: 60_000 })) }));`;
  await useExtensions(project, chat, { "asks.ts": asks });
  const told = await startCalls(chat, model, bash("echo first"), bash("echo second"));
  await onCard(chat, "Allow").dblclick({ delay: 100 });
  await chat.frame.locator("[data-card=approval]").getByText("echo second").waitFor();
  await onCard(chat, "Deny").click();
  expect(await told()).toMatch(/^first\s+.*blocked this call/);
});
