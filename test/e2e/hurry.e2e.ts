/** A user who types on without looking, clicks twice, reloads mid-run, and has a small window. */
import { expect, onTestFinished } from "vitest";
import { Chat } from "../support/chat.ts";
import { editorTest } from "../support/editor-test.ts";
import { textOf } from "../support/model-server.ts";
import { bash, makeCalls, openFile, startCalls } from "./agent-steps.ts";

const test = editorTest({
  files: { "notes.txt": "mine\n" },
  userSettings: { "pier.approvals.style": "inline" },
});

/** Runs in the page. Both clicks come before the host can answer the first, as they do over a slow link. */
function clickTwice(button: Element): void {
  for (const detail of [1, 2]) button.dispatchEvent(new MouseEvent("click", { bubbles: true, detail }));
}

test("after a choice in a picker, typing goes on in the chat and not in the file", async ({ chat, workbench }) => {
  const lines = await openFile(workbench, "notes.txt");
  for (const [button, row] of [
    [/^Approvals:/, "Auto-edit"],
    [/^Model:/, "other"],
  ] as const) {
    await chat.button(button).click();
    await workbench.pick(row);
    await expect.poll(() => chat.hasKeyboard()).toBe(true);
    await workbench.page.keyboard.type(`${row} `);
  }
  expect([await chat.composer.inputValue(), await lines.innerText()]).toEqual([
    "Auto-edit other ",
    expect.stringMatching(/^mine\s*$/),
  ]);
});

test("Escape from a picker returns to the chat, and a click in the file stays there", async ({ chat, workbench }) => {
  const { page, quickInput } = workbench;
  const lines = await openFile(workbench, "notes.txt");
  const openPicker = async () => {
    await chat.button(/^Approvals:/).click();
    await quickInput.and(page.locator(":focus")).waitFor();
  };
  await chat.composer.fill("");
  await openPicker();
  await page.keyboard.press("Escape");
  await expect.poll(() => chat.hasKeyboard()).toBe(true);
  await page.keyboard.type("back");

  await openPicker();
  await lines.click({ position: { x: 200, y: 500 }, force: true });
  await quickInput.waitFor({ state: "hidden" });
  // Slowly, so that a keyboard that went back to the chat would take some of it along.
  await page.keyboard.type("stays", { delay: 100 });
  expect([await chat.composer.inputValue(), await lines.innerText()]).toEqual([
    "back",
    expect.stringContaining("stays"),
  ]);
  await workbench.runCommand("File: Revert File");
});

test("Enter in the list of modes keeps the mode", async ({ chat, workbench }) => {
  await chat.send("/approvals auto");
  await chat.button("Approvals: Auto").click();
  await workbench.quickRows.filter({ hasText: "current" }).and(workbench.page.locator(".focused")).waitFor();
  await workbench.screenshot("list of modes");
  await workbench.page.keyboard.press("Enter");
  await expect.poll(() => chat.hasKeyboard()).toBe(true);
  expect(await chat.button("Approvals: Auto").count()).toBe(1);
});

test("a message that is sent while the agent asks a question takes the answer's place", async ({ chat, model }) => {
  const told = await startCalls(chat, model, ["question", { question: "Which database?", options: ["SQLite"] }]);
  await chat.button("SQLite").waitFor();
  await chat.send("Neither, use a file");
  await told();
  expect(model.requests.at(-1)!.body.messages.slice(-2).map(textOf)).toEqual([
    "The user sent a message instead, which follows.",
    expect.stringContaining("Neither, use a file"),
  ]);
});

test("a message that is sent while a plan waits is a comment on the plan", async ({ chat, model, workbench }) => {
  await chat.send("/plan");
  await workbench.statusBar.getByText("Plan mode").waitFor();
  const told = await startCalls(chat, model, ["propose_plan", {}]);
  await chat.button("Carry it out").waitFor();
  await chat.send("Leave out step 2");
  await told();
  expect(model.requests.at(-1)!.body.messages.slice(-2).map(textOf)).toEqual([
    "Not accepted yet. Plan mode stays on.",
    expect.stringContaining("Leave out step 2"),
  ]);
  await chat.send("/plan");
});

test("a picker that leads to another leaves the keyboard there", async ({ chat, workbench }) => {
  await chat.button(/^Model:/).click();
  await workbench.quickRows.filter({ hasText: /server/i }).click();
  await workbench.quickRows.filter({ hasText: "Ollama" }).waitFor();
  await workbench.page.keyboard.type("Anthropic");
  expect(await workbench.quickInput.inputValue()).toBe("Anthropic");
  await workbench.page.keyboard.press("Escape");
});

test("a double click on Send sends one message", async ({ chat, model }) => {
  await chat.composer.evaluate(async (field) => {
    const canvas = new OffscreenCanvas(9, 9);
    canvas.getContext("2d")?.fillRect(0, 0, 9, 9);
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([await canvas.convertToBlob()], "dot.png", { type: "image/png" }));
    field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  });
  await chat.button("Remove image 1").waitFor();
  await chat.composer.fill("What is this?");
  model.reset();
  model.reply("A dot.");
  await chat.button("Send").evaluate(clickTwice);
  await chat.sees("A dot.");
  await chat.idle();
  expect(model.requests.map(({ prompt }) => prompt)).toEqual([expect.stringContaining("What is this?")]);
});

test("a double click on a notice's button acts once", async ({ chat, model, project }) => {
  await chat.send("/approvals auto-edit");
  await makeCalls(chat, model, ["write", { path: "new.txt", content: "new\n" }]);
  await chat.button("Undo all").click();
  await chat.button("Redo").evaluate(clickTwice);
  await chat.sees("Brought back the changes");
  // Undos and redos take their turns, so a second Redo would have been refused by the end of this.
  await chat.button("Undo all").click();
  await chat.button("Redo").nth(1).waitFor();
  expect([project.read("new.txt"), await chat.transcript.getByText("redone already").count()]).toEqual([undefined, 0]);
});

test("in a low window a long card keeps its buttons in view", async ({ chat, model, workbench }) => {
  await chat.send("/approvals auto-edit");
  await makeCalls(chat, model, ["write", { path: "first.txt", content: "line\n".repeat(20) }]);
  const { page } = workbench;
  const size = page.viewportSize()!;
  onTestFinished(() => page.setViewportSize(size));
  await page.setViewportSize({ ...size, height: 680 });
  await chat.send("/approvals ask");
  const told = await startCalls(chat, model, ["write", { path: "long.txt", content: "line\n".repeat(40) }]);
  const deny = chat.frame.locator("[data-card=approval]").getByRole("button", { name: "Deny" });
  await deny.waitFor();
  await workbench.screenshot("card in a low window");
  const overflowing = () =>
    chat.frame
      .locator(".cards, .card, .changed-files")
      .evaluateAll((boxes) => boxes.filter((box) => box.scrollHeight > box.clientHeight).map((box) => box.className));
  await expect.poll(overflowing).toEqual([]);
  await deny.click();
  await told();
});

test("what a command changed before a reload cut it short can be undone", async ({
  chat,
  model,
  workbench,
  project,
}) => {
  await chat.send("/approvals auto");
  await chat.button("Keep all").click();
  await chat.button("Keep all").waitFor({ state: "detached" });
  await startCalls(chat, model, bash("rm notes.txt; sleep 600"));
  await expect.poll(() => project.read("notes.txt")).toBeUndefined();
  await workbench.reload();
  await (await Chat.open(workbench)).button("Undo all").click();
  await expect.poll(() => project.read("notes.txt")).toBe("mine\n");
});
