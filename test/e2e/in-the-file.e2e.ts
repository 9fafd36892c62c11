import type { Locator } from "playwright-core";
import { expect } from "vitest";
import { REACTION_MS } from "../../src/protocol/cards.ts";
import { Chat } from "../support/chat.ts";
import { editorTest } from "../support/editor-test.ts";
import { Hold } from "../support/model-server.ts";
import type { Workbench } from "../support/workbench.ts";
import { edit, makeCalls, openFile } from "./agent-steps.ts";

// Not JavaScript, whose language server would have to start first.
const CART = `def total(items):
    amount = 0
    for item in items:
        amount += item.price

    print("total")
    print(amount)
    return amount
`;
const ABC = "a\nb\nc\nd\ne\nf\n";

const test = editorTest({
  files: {
    "greet.txt": "hello\nworld\n",
    "src/cart.py": CART,
    "src/list.txt": ABC,
    "src/other.txt": ABC,
    "src/ends.txt": "a\nb\nc\nd\ne\nf",
  },
  agentFiles: {
    "extensions/sign.ts": `export default (pi) =>
      pi.on("input", ({ text }) => ({ action: "transform", text: text + " (signed)" }));`,
  },
  userSettings: {
    "pier.approvals.allow": ["edit:src"],
    "editor.accessibilitySupport": "off",
    "window.autoDetectHighContrast": false,
  },
});

const editorsOf = ({ page }: Workbench, name: string) => page.locator(`.monaco-editor[data-uri$="/${name}"]`);
const lens = (editor: Locator, title: string | RegExp) =>
  editor.locator(".codelens-decoration").getByRole("button", { name: title, exact: true });
const titleButton = ({ page }: Workbench, name: string) =>
  page.locator(".editor-group-container.active .editor-actions").getByRole("button", { name: new RegExp(`^${name}`) });
const badges = ({ page }: Workbench) => page.locator('.explorer-item[aria-label*="changes by Pier"] .label-name');

/** The text of the lines that are marked as added, from the top. */
const tinted = (editor: Locator) =>
  editor.evaluate((root) => {
    const tops = [...root.querySelectorAll('.view-overlays [class*="TextEditorDecorationType"]')]
      .filter((box) => getComputedStyle(box).borderLeft.startsWith("2px solid"))
      .map((box) => box.parentElement?.offsetTop);
    return [...root.querySelectorAll<HTMLElement>(".view-line")]
      .filter((line) => tops.includes(line.offsetTop))
      .sort((a, b) => a.offsetTop - b.offsetTop)
      .map((line) => line.innerText.replace(/\s+/g, " ").trim());
  });

async function inEachTheme(workbench: Workbench, name: string) {
  for (const theme of ["light", "high-contrast", "dark"] as const) {
    await workbench.setTheme(theme);
    await workbench.screenshot(`${name} ${theme}`);
  }
}

test("a selection is edited in place with the chat closed, refined, stopped, and seen by hooks", async ({
  model,
  project,
  workbench,
}) => {
  const { page, quickInput, notifications } = workbench;
  const editor = editorsOf(workbench, "greet.txt");
  const say = async (title: string, instruction: string) => {
    await page.locator(".quick-input-title").getByText(title).waitFor();
    await quickInput.fill(instruction);
    await quickInput.press("Enter");
  };
  const working = notifications.getByText("Pier is editing greet.txt:1");
  await workbench.statusBar.getByText("Pier").waitFor();
  await openFile(workbench, "greet.txt");
  await page.keyboard.press("Shift+End");

  const first = new Hold();
  model.reply({ hold: first, calls: [edit("greet.txt", "hello", "Hello")] }, "Done");
  await page.keyboard.press("Shift+Alt+k");
  await say("Edit greet.txt:1", "Capitalise");
  await first.reached;
  await working.waitFor();
  await inEachTheme(workbench, "editing");
  first.release();
  await expect.poll(() => tinted(editor)).toEqual(["Hello"]);
  await working.waitFor({ state: "hidden" });
  expect(model.requests[0]?.prompt).toMatch(/^Capitalise \(signed\)[^]*hello[^]*world/);

  model.reply([edit("greet.txt", "Hello", "HELLO")], "Done");
  await lens(editor, "Refine…").click();
  await say("Refine the Edit of greet.txt:1", "All of it");
  await expect.poll(() => tinted(editor)).toEqual(["HELLO"]);
  await working.waitFor({ state: "hidden" });
  expect(JSON.stringify(model.requests.at(-1)?.body)).toMatch(/Capitalise.*All of it/);
  await lens(editor, "Removed: hello").waitFor();
  await workbench.screenshot("edited selection");

  // Left on the hunk, the pointer would open its hover, and Escape would close only that.
  await page.mouse.move(0, 0);
  const stalled = new Hold();
  model.reply({ hold: stalled });
  await page.keyboard.press("Shift+Alt+k");
  await say("Refine the Edit of greet.txt:1", "Louder");
  await stalled.reached;
  await working.waitFor();
  // Escape alone would hide the notification too, so the status bar tells that the edit has stopped.
  const busy = workbench.statusBar.getByText("Pier is working");
  await busy.waitFor();
  await page.keyboard.press("Escape");
  await busy.waitFor({ state: "hidden" });
  await page.keyboard.press("Shift+Alt+u");
  await expect.poll(() => project.read("greet.txt")).toBe("hello\nworld\n");
  await expect.poll(() => tinted(editor)).toEqual([]);
  expect(await page.locator(".part.auxiliarybar").isVisible()).toBe(false);

  await workbench.runCommand("Pier: Open Hook Inspector");
  // It takes the focus as it loads.
  await workbench.webview('body:has-text("session_start")');
  await editor.locator(".view-lines").getByText("world").click();
  model.reply("It is fine as it is.");
  await page.keyboard.press("Shift+Alt+k");
  await expect.poll(() => quickInput.inputValue()).toBe("Louder");
  await say("Edit greet.txt:2", "Fix it");
  await notifications.getByText("Pier did not change greet.txt:2. It is fine as it is.").waitFor();
  await workbench.webview('body:not(:has([data-composer])):has-text("Fix it"):has-text("input")');
  await notifications.getByRole("button", { name: "Show Chat" }).click();
  await workbench.webview('[role=log]:has-text("It is fine as it is.")');
  await workbench.runCommand("Pier: Close Chat");
  await workbench.runCommand("View: Close All Editors");
});

test("hunks are marked in every editor, follow typing, and are gone through and decided by keys", async ({
  chat,
  model,
  project,
  workbench,
}) => {
  const { page, statusBar } = workbench;
  await makeCalls(
    chat,
    model,
    edit("src/cart.py", "item.price", "item.price * item.quantity"),
    edit("src/cart.py", '    print("total")\n    print(amount)\n', ""),
    edit("src/list.txt", "c\n", "c\nnew\n"),
  );
  const lines = await openFile(workbench, "cart.py");
  const cart = editorsOf(workbench, "cart.py");
  const added = ["amount += item.price * item.quantity"];
  await expect.poll(() => tinted(cart)).toEqual(added);
  await expect.poll(() => badges(workbench).allInnerTexts()).toEqual(["cart.py", "list.txt"]);
  await lens(cart, /^Removed 2 lines: print/).waitFor();
  await inEachTheme(workbench, "marks");
  await lens(cart, "Removed: amount += item.price").click();
  await cart.locator(".monaco-hover").getByText("replaced 1 line with 1 line at line 4").waitFor();
  await workbench.screenshot("removed text");

  await lines.getByText("total").click();
  await page.keyboard.press("Control+End");
  await page.keyboard.type("# mine");
  await workbench.runCommand("View: Split Editor Down");
  for (const index of [0, 1]) await expect.poll(() => tinted(cart.nth(index))).toEqual(added);
  await workbench.runCommand("View: Close Editor");
  await page.keyboard.press("Control+Home");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Control+s");
  await expect.poll(() => tinted(cart)).toEqual(added);

  const press = async (key: string, said: string) => {
    await page.keyboard.press(key);
    await statusBar.getByText(said).waitFor();
  };
  await press("Alt+j", "replaced 1 line with 1 line at line 5 of cart.py");
  await press("Alt+j", "removed 2 lines at line 7 of cart.py");
  await press("Alt+j", "added 1 line at line 4 of list.txt");
  await press("Shift+Alt+j", "at line 7 of cart.py");
  await press("Shift+Alt+u", "Undone. Next: Pier replaced");
  await press("Shift+Alt+y", "Kept. No changes are left in this file.");
  expect(project.read("src/cart.py")).toBe(`\n${CART.replace("price", "price * item.quantity")}# mine`);
  await expect.poll(() => badges(workbench).allInnerTexts()).toEqual(["list.txt"]);
  await titleButton(workbench, "Keep This Change").waitFor({ state: "hidden" });

  await press("Alt+j", "of list.txt");
  const list = editorsOf(workbench, "list.txt");
  model.reply("It was missing.");
  await lens(list, "Comment…").click();
  await page.locator(".quick-input-title").getByText("Comment on list.txt:4").waitFor();
  await workbench.quickInput.fill("Why?");
  await workbench.quickInput.press("Enter");
  await chat.sees("It was missing.");
  expect(model.requests.at(-1)?.prompt).toMatch(/list\.txt:4.*Why\?/);
  await lens(list, "Undo").click();
  await expect.poll(() => project.read("src/list.txt")).toBe(ABC);
});

test("quick keys undo one hunk each, the file's last line included, and a screen reader is told", async ({
  chat,
  model,
  project,
  workbench,
}) => {
  const { page, notifications } = workbench;
  const path = "src/ends.txt";
  await makeCalls(chat, model, edit(path, "a\n", "1\n2\n3\n"), edit(path, "c\n", "C\n"), edit(path, "e\nf", "e\n"));
  await openFile(workbench, "ends.txt");
  const editor = editorsOf(workbench, "ends.txt");
  await lens(editor, "Removed: f").waitFor();
  await workbench.runCommand("Toggle Screen Reader Accessibility Mode");
  await workbench.statusBar.getByText("Screen Reader Optimized").waitFor();

  for (let presses = 0; presses < 2; presses++) await page.keyboard.press("Shift+Alt+u");
  await notifications.getByText("Undone. Next: Pier removed 1 line at line 6 of ends.txt.").waitFor();
  expect(project.read(path)).toBe("a\nb\nc\nd\ne\n");
  await expect.poll(() => lens(editor, "Undo").count()).toBe(1);
  await page.keyboard.press("Shift+Alt+u");
  await notifications.getByText("Undone. No changes are left in this file.").waitFor();
  expect(project.read(path)).toBe("a\nb\nc\nd\ne\nf");
  await workbench.runCommand("Toggle Screen Reader Accessibility Mode");
  await workbench.runCommand("Notifications: Clear All Notifications");
});

test("the marks of two chats are back after reloads, and a double click decides one hunk", async ({
  chat,
  model,
  project,
  workbench,
}) => {
  const { page } = workbench;
  await makeCalls(chat, model, ...["a", "c", "e"].map((line) => edit("src/other.txt", line, line.toUpperCase())));
  await workbench.runCommand("Pier: New Chat in an Editor Tab");
  const tab = new Chat(await workbench.webview("[role=log]:not(:has([data-kind=user]))"));
  await makeCalls(tab, model, edit("src/other.txt", "f\n", "f\ng\nh\n"));
  await openFile(workbench, "other.txt");
  await workbench.runCommand("View: Toggle Secondary Side Bar Visibility");
  const editor = editorsOf(workbench, "other.txt");
  for (let reloads = 0; reloads < 2; reloads++) {
    await expect.poll(() => tinted(editor)).toEqual(["A", "C", "E", "g", "h"]);
    await workbench.reload();
  }
  await expect.poll(() => tinted(editor)).toEqual(["A", "C", "E", "g", "h"]);

  // The pause is what the test is about: a slow double click, and then long enough for a second decision to show.
  const doubleClick = async (button: Locator) => {
    await button.click();
    await page.waitForTimeout(REACTION_MS / 2);
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await page.waitForTimeout(4 * REACTION_MS);
  };
  await doubleClick(lens(editor, "Undo").first());
  await expect.poll(() => tinted(editor)).toEqual(["C", "E", "g", "h"]);
  await editor.locator(".view-line").getByText("C", { exact: true }).click();
  await doubleClick(titleButton(workbench, "Keep This Change"));
  await expect.poll(() => tinted(editor)).toEqual(["E", "g", "h"]);
  expect(project.read("src/other.txt")).toBe("a\nb\nC\nd\nE\nf\ng\nh\n");
  expect(await workbench.notifications.allInnerTexts()).toEqual([]);

  await page.getByRole("tab", { name: /^Please edit/ }).click();
  await new Chat(await workbench.webview("[role=log]:has([data-kind=user])")).sees("1 file changed");
});
