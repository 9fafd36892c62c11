import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { SessionManager } from "../../src/history/session-manager.ts";
import { Chat } from "../support/chat.ts";
import { editorTest } from "../support/editor-test.ts";
import { Hold, textOf } from "../support/model-server.ts";
import { writeFiles } from "../support/project.ts";

const test = editorTest({
  agentFiles: {
    "extensions/counter.ts": `
      let count = 0;
      export default (pi) => {
        pi.on("input", ({ text }) => ({ action: "transform", text: text + " #" + ++count }));
        pi.registerCommand("other", { handler: (_, ctx) => pi.setModel(ctx.modelRegistry.find("scripted", "other")) });
        let closingMs = 0;
        pi.on("session_shutdown", () => new Promise((resolve) => setTimeout(resolve, closingMs)));
        pi.registerCommand("linger", { handler: (_, ctx) => ((closingMs = 2000), ctx.ui.notify("Slow to close")) });
        pi.registerCommand("ask", { handler: async (_, ctx) => void (await ctx.ui.confirm("Shall I?", "Really")) });
      };`,
  },
});

const EMPTY = "[role=log]:not(:has([data-kind=user]))";

test("a chat in the side bar and one in a tab run at once without crosstalk, and both come back", async ({
  chat: side,
  model,
  workbench,
}) => {
  const [sideHold, tabHold] = [new Hold(), new Hold()];
  model.replyTo("apples", { text: ["Apples are ", sideHold, "red."] });
  model.replyTo("pears", { text: ["Pears are ", tabHold, "green."] });
  await side.send("About apples");
  await side.transcript.getByText("Apples are").waitFor();

  await workbench.runCommand("Pier: New Chat in an Editor Tab");
  const tab = new Chat(await workbench.webview(EMPTY));
  await tab.send("/other");
  await tab.button(/other/).waitFor();
  await tab.send("About pears");
  await tab.transcript.getByText("Pears are").waitFor();
  await workbench.screenshot("two chats");

  await workbench.runCommand("File: New Untitled Text File");
  const tabTitle = (title: string) => workbench.page.getByRole("tab", { name: new RegExp(`^${title}`) });
  await tabTitle("Working: About pears").waitFor();
  tabHold.release();
  sideHold.release();
  await tabTitle("About pears").click();
  await tab.transcript.getByText("Pears are green.").waitFor();
  await side.transcript.getByText("Apples are red.").waitFor();
  expect(await side.transcript.innerText()).not.toMatch(/pears/i);
  expect(await tab.transcript.innerText()).not.toMatch(/apples/i);
  // Each has its own model, and its own instance of the counting extension.
  expect(model.requests.map(({ body }) => [body.model, ...body.messages.slice(1).map(textOf)])).toEqual([
    ["main", "About apples #1"],
    ["other", "About pears #1"],
  ]);

  await workbench.reload();
  const restored = new Chat(await workbench.webview('[role=log]:has-text("Pears are green.")'));
  await workbench.webview('[role=log]:has-text("Apples are red.")');
  await restored.button(/other/).waitFor();
  await workbench.runCommand("View: Close All Editors");
});

test("the buttons of the side bar and of a tab act on their own chat, whichever is active", async ({
  chat: side,
  workbench,
}) => {
  const { page } = workbench;
  await workbench.runCommand("Pier: New Chat in an Editor Tab");
  const tab = new Chat(await workbench.webview(EMPTY));
  await tab.composer.click();
  await page.locator(".pane-header", { hasText: "Chat" }).getByRole("button", { name: "Resume Chat…" }).click();
  await workbench.pick("About pears #1");
  await side.transcript.getByText("Pears are green.").waitFor();

  await side.composer.click();
  await page.locator(".editor-actions").getByRole("button", { name: "Resume Chat…" }).click();
  await workbench.pick("About apples #1");
  await tab.transcript.getByText("Apples are red.").waitFor();

  // Resuming waits for a chat that is still closing.
  await tab.send("/linger");
  await tab.sees("Slow to close");
  await workbench.runCommand("View: Close All Editors");
  await side.send("/resume");
  await workbench.pick("About apples #1");
  await side.transcript.getByText("Apples are red.").waitFor();
});

test("a chat that waits behind another says so, and keeps its draft", async ({ chat, workbench }) => {
  await chat.send("/ask");
  await chat.sees("Shall I?");
  await chat.composer.fill("for later");
  await workbench.runCommand("Pier: New Chat");
  await expect.poll(() => chat.composer.inputValue()).toBe("");
  await workbench.screenshot("waiting behind");

  await chat.frame.getByRole("tab", { name: /About apples.*waiting for you/ }).click();
  await expect.poll(() => chat.composer.inputValue()).toBe("for later");
  await chat.button("Dismiss").click();
  await workbench.runCommand("Pier: Move Chat to an Editor Tab");
  await workbench.page.getByRole("tab", { name: /^About apples/ }).waitFor();
  await chat.frame.locator(EMPTY).waitFor({ state: "attached" });
  const moved = new Chat(await workbench.webview('[role=log]:has-text("Apples are red.")'));
  await expect.poll(() => moved.composer.inputValue()).toBe("for later");
  await workbench.runCommand("View: Close All Editors");
});

test("a chat that another program writes is offered as a fork", async ({ chat, model, project, workbench }) => {
  const file = project.chatFiles().find((path) => project.read(path)?.includes("pears"))!;
  const elsewhere = SessionManager.open(file);
  elsewhere.claim();
  onTestFinished(() => elsewhere.dispose());
  const before = project.read(file);

  await workbench.runCommand("Pier: Resume Chat…");
  await workbench.pick("About pears #1");
  await chat.button("Fork It").click();
  await chat.transcript.getByText("Pears are green.").waitFor();
  model.reply("In the fork.");
  await chat.send("More");
  await chat.transcript.getByText("In the fork.").waitFor();
  expect(project.read(file)).toBe(before);
});

test("the composer takes keys before the host's code has loaded, and keeps them beside the stored draft", async ({
  chat: before,
  model,
  project,
  workbench,
}) => {
  await before.composer.fill("From before");
  // A disk that is as slow as the test likes.
  const extensions = join(project.home, "vscode/extensions");
  const code = join(
    extensions,
    readdirSync(extensions).find((name) => name.startsWith("pier."))!,
    "dist/window.js",
  );
  const source = readFileSync(code, "utf8");
  const loaded = JSON.stringify(join(project.home, "loaded"));
  const wait = `while (!process.getBuiltinModule("fs").existsSync(${loaded})) await new Promise((go) => setTimeout(go, 20));`;
  writeFileSync(code, wait + source);
  onTestFinished(() => writeFileSync(code, source));

  await workbench.reload();
  await workbench.runCommand("Pier: Open Chat");
  const chat = new Chat(await workbench.webview("main[aria-busy=true]"));
  await chat.frame.locator("textarea:focus").waitFor();
  await workbench.page.keyboard.type("In a hurry\nAnd th");
  await workbench.screenshot("before the host has loaded");
  model.reply("Heard.");
  writeFiles(project.home, { loaded: "" });
  // It goes on while the host connects, and then reads the draft.
  let typed = "And th";
  for (; !(await chat.transcript.getByText("Heard.").isVisible()); typed += "e")
    await workbench.page.keyboard.type("e");
  expect(model.requests.at(-1)?.prompt).toBe("In a hurry #1");
  expect(await chat.composer.inputValue()).toBe(`From before\n\n${typed}`);
  await chat.composer.fill("");
});

test("a chat has a home folder, and reads the workspace's other folders unasked", async ({
  model,
  project,
  workbench,
}) => {
  writeFiles(project.home, { "second/b.txt": "in second", "work/a.txt": "in work" });
  await workbench.addFolder(join(project.home, "second"));
  const chat = await Chat.open(workbench);
  await workbench.runCommand("Pier: Open Another Chat in the Side Bar");
  await workbench.pick("second");
  await chat.frame.getByRole("tab").nth(1).waitFor();

  model.reply(
    [
      ["read", { path: "b.txt" }],
      ["read", { path: join(project.cwd, "a.txt") }],
    ],
    "Both read.",
  );
  await chat.send("Read both");
  await chat.transcript.getByText("Both read.").waitFor();
  const { messages } = model.requests.at(-1)!.body;
  expect(messages.filter(({ role }) => role === "tool").map(textOf)).toEqual(["in second", "in work"]);
  expect(textOf(messages[0]!)).toContain(project.cwd);
});

test("with no folder open, Pier still chats", async ({ model, workbench }) => {
  await workbench.open();
  const chat = await Chat.open(workbench);
  model.reply("Hello from nowhere.");
  await chat.send("Hello");
  await chat.transcript.getByText("Hello from nowhere.").waitFor();
});
