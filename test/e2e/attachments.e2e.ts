import { expect } from "vitest";
import { seriousViolations } from "../support/accessibility.ts";
import { Chat } from "../support/chat.ts";
import { editorTest } from "../support/editor-test.ts";
import { Hold, textOf } from "../support/model-server.ts";
import { offerFix, openFile } from "./agent-steps.ts";

const test = editorTest({
  files: {
    ".env": "TOKEN=hunter2\n",
    "words.txt": "alpha beta gamma\n",
    "min.js": "x".repeat(100_000),
    "wrong.ts": "export const count: number = 'three';\n",
  },
  settings: { compaction: { keepRecentTokens: 1 } },
});

const textIn = (chat: Chat) => expect.poll(() => chat.composer.inputValue());

test("mentions show before sending, and a secret one asks", async ({ workbench, chat, model }) => {
  const text = "curl -d @.env @/ @min.js @gone.txt now";
  await chat.composer.fill(text);
  await expect
    .poll(async () => (await chat.frame.locator("[data-composer] .chip").allTextContents()).join())
    .toBe(".envsecret,/outside,min.jsstart only,gone.txtnot found");
  expect(await seriousViolations(chat.frame)).toEqual([]);
  await workbench.screenshot("attachment chips");
  await chat.button("Do not attach /").click();
  await chat.button(/^Attach \/$/).waitFor();

  await chat.composer.press("Enter");
  await chat.sees(".env may hold keys or passwords.");
  await workbench.screenshot("attachment question");
  await chat.button("Keep Editing").click();
  await textIn(chat).toBe(text);

  model.reply("Sent.");
  await chat.composer.press("Enter");
  await chat.button("Send Without It").click();
  await chat.transcript.getByText("Sent.", { exact: true }).waitFor();
  await chat.sees("min.js is too long.");
  await chat.sees("Nothing is attached for @gone.txt");
  expect(model.requests.at(-1)?.prompt).toMatch(/now\s*<attachment label="min.js"[^\n]*\nx{51200}\n/);
  expect(model.requests.at(-1)?.prompt).not.toContain("hunter2");
});

test("a selected word stays that word after an insert above it, and after Stop", async ({ workbench, chat, model }) => {
  const { keyboard } = workbench.page;
  model.reply({ text: ["Busy", new Hold()] }, "Renamed.");
  await chat.send("Work");
  await chat.sees("Busy");
  await openFile(workbench, "words.txt");
  for (const key of ["End", "Control+Shift+ArrowLeft", "Control+Alt+l"]) await keyboard.press(key);
  await chat.button("Remove words.txt:1").waitFor();
  await openFile(workbench, "words.txt");
  for (const key of ["Control+Home", "Enter"]) await keyboard.press(key);

  await chat.send("Rename it");
  await chat.frame.locator("[data-queued]").waitFor();
  await chat.composer.press("Escape");
  await textIn(chat).toBe("Rename it");
  await chat.button("Remove words.txt:1").waitFor();
  await chat.idle();
  await chat.composer.press("Enter");
  await chat.sees("Renamed.");
  expect(model.requests.at(-1)?.prompt).toContain('line="1">\ngamma\n</attachment>');
  await openFile(workbench, "words.txt");
  await workbench.runCommand("View: Revert and Close Editor");
});

test("Up brings back a long log in one edit", async ({ chat, model }) => {
  const log = Array.from({ length: 3000 }, (_, line) => `line ${line}`).join("\n");
  model.reply("A long log.");
  // `fill` would insert line by line itself.
  await chat.composer.evaluate((field: HTMLTextAreaElement, log) => void (field.value = log), log);
  await chat.composer.press("Enter");
  await chat.sees("A long log.");
  await chat.composer.evaluate((field) => {
    let edits = 0;
    field.addEventListener("input", () => (field.dataset.edits = String(++edits)));
  });
  await chat.composer.press("ArrowUp");
  await textIn(chat).toBe(log);
  expect(await chat.composer.getAttribute("data-edits")).toBe("1");
  await chat.composer.press("ArrowDown");
  await textIn(chat).toBe("");
});

test("Fix with Pier leaves a message that is being edited alone", async ({ workbench, chat, model }) => {
  const message = chat.transcript.locator("[data-kind=user]", { hasText: "Rename it" });
  await message.hover();
  await message.getByRole("button", { name: "Edit message" }).click();
  await textIn(chat).toBe("Rename it");
  await offerFix(workbench, "wrong.ts");
  model.reply("Fixing.");
  await workbench.page.keyboard.press("Enter");
  await chat.sees("Fixing.");
  expect(model.requests.at(-1)?.body.messages.map(textOf)).toContain("A long log.");
  await textIn(chat).toBe("Rename it");
  await chat.button("Cancel editing").click();
});

test("a refused compaction gives the cause and a next step", async ({ chat, model }) => {
  await chat.idle();
  model.reply({ status: 401, message: "Who are you?" });
  await chat.send("/compact");
  await chat.sees(/could not be compacted: scripted did not accept your key/);
  await chat.button("Sign in or enter a key").waitFor();
});

test("a chat in a tab has a plain title, finds what it shows, and inserts into the editor behind it", async ({
  workbench,
  model,
}) => {
  await openFile(workbench, "words.txt");
  await workbench.page.keyboard.press("Control+Home");
  await workbench.page.keyboard.press("End");
  await workbench.runCommand("Pier: New Chat in an Editor Tab");
  const tab = new Chat(await workbench.webview("[role=log]:not(:has([data-kind=user]))"));
  model.reply("Some _salt_ &amp; pepper\\_mill\n\n```\n-delta\n```");
  await tab.send("hello @words.txt please");
  await tab.sees("pepper_mill");
  const title = workbench.page.getByRole("tab", { name: /^hello/ });
  await expect.poll(() => title.first().innerText()).toBe("hello @words.txt please");

  await tab.composer.press("Control+f");
  await tab.frame.getByRole("textbox", { name: "Find in chat" }).fill("some salt & pepper_mill");
  await tab.sees("1 of 1");

  await workbench.runCommand("View: Join All Editor Groups");
  await title.first().click();
  const joined = new Chat(await workbench.webview("[role=log]:has(.code-block)"));
  await joined.transcript.locator(".code-block").hover();
  await joined.button("Insert at cursor").click();
  await workbench.page.locator(".view-line", { hasText: "gamma-delta" }).waitFor();
  await workbench.runCommand("View: Revert and Close Editor");
});
