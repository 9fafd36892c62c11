/** `npm run screenshots`: takes every picture in docs/images from the packaged Pier. Only the model is scripted. */
import { join } from "node:path";
import type { Locator } from "playwright-core";
import { expect } from "vitest";
import { packageRoot } from "../../src/base/assets.ts";
import { REACTION_MS } from "../../src/protocol/cards.ts";
import { bash, edit, openFile } from "../e2e/agent-steps.ts";
import type { Chat } from "../support/chat.ts";
import { samplesOf } from "../support/doc-samples.ts";
import { editorTest } from "../support/editor-test.ts";
import { initRepository } from "../support/git.ts";
import { priceModels } from "../support/prices.ts";
import type { Workbench } from "../support/workbench.ts";
import { CSV, CSV_TEST, SHOP } from "./shop.ts";

const test = editorTest({
  files: SHOP,
  userSettings: {
    "breadcrumbs.enabled": false,
    "editor.lightbulb.enabled": "off",
    "editor.minimap.enabled": false,
    "editor.occurrencesHighlight": "off",
    "editor.renderLineHighlight": "none",
    "editor.scrollBeyondLastLine": false,
    "pier.approvals.allow": ["npm test", "edit:src"],
    "pier.approvals.style": "inline",
    "window.autoDetectHighContrast": false,
    "workbench.activityBar.location": "hidden",
  },
  prepare(project) {
    const { cwd, home, agentDir, read, write } = project;
    priceModels(project, { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 0 });
    const models = join(agentDir, "models.json");
    write({ [models]: read(models)?.replace('"id":"main"', '"id":"main","name":"Scripted model"') ?? "" });
    const { git, commit } = initRepository(cwd);
    commit("Open the shop");
    git("init", "--bare", join(home, "origin"));
    git("remote", "add", "origin", join(home, "origin"));
  },
});

/** Saves the part of the window from the top left of `first` to the bottom right of `last`. */
async function save({ page }: Workbench, name: string, first: Locator, last = first, maxHeight = Infinity) {
  const [from, to] = [await first.boundingBox(), await last.boundingBox()];
  if (!from || !to) throw new Error(`${name} is not on screen.`);
  const clip = { ...from, width: to.x + to.width - from.x, height: Math.min(to.y + to.height - from.y, maxHeight) };
  await page.mouse.move(0, 0);
  await page.screenshot({ path: join(packageRoot, "docs/images", `${name}.png`), clip });
}

/** Drags the edge of a side bar or the panel until it is `size` pixels wide or high. */
async function resize({ page }: Workbench, part: Locator, edge: "left" | "top", size: number) {
  const box = await part.boundingBox();
  if (!box) throw new Error("The part is closed.");
  const [x, y] = edge === "left" ? [box.x - 1, box.y + 200] : [box.x + 200, box.y - 1];
  await page.mouse.move(x, y);
  await page.mouse.down();
  await (edge === "left" ? page.mouse.move(x + box.width - size, y) : page.mouse.move(x, y + box.height - size));
  await page.mouse.up();
}

async function answer(chat: Chat, button: "Allow" | "Deny") {
  await chat.sees("Waiting for approval");
  await chat.frame.waitForTimeout(2 * REACTION_MS);
  await chat.frame.getByRole("button", { name: button, exact: true }).click();
}

async function newChat(chat: Chat) {
  await chat.send("/new");
  await chat.sees("What shall we work on?");
}

const part = ({ page }: Workbench, name: string) => page.locator(`.monaco-workbench .part.${name}`);

test("a fix, in the chat and in the file", async ({ workbench, chat, model }) => {
  const { page } = workbench;
  const [editor, sideBar] = [part(workbench, "editor"), part(workbench, "auxiliarybar")];
  await workbench.setTheme("dark", chat.frame);
  await workbench.runCommand("View: Close Primary Side Bar");
  await page.setViewportSize({ width: 1000, height: 600 });
  await resize(workbench, sideBar, "left", 480);

  model.reply(
    [bash("npm test")],
    [["read", { path: "src/cart.js" }]],
    [edit("src/cart.js", "sum += item.price;", "sum += item.price * item.quantity;")],
    [edit("src/cart.js", '  console.log("removing", id);\n', "")],
    [bash("npm test")],
    {
      text: "`total` in src/cart.js:5 ignored each item's **quantity**, so three mugs cost the same as one. The test passes now, and the debug line is gone.",
      usage: { input: 5200, output: 60 },
    },
  );
  await chat.send("The cart test fails. Fix it, and drop the debug output.");
  await chat.sees("the debug line is gone");
  await chat.idle();
  await openFile(workbench, "cart.js");
  await expect.poll(() => editor.locator(".codelens-decoration", { hasText: "Keep" }).count()).toBe(2);
  await save(workbench, "chat", editor, sideBar);

  await page.setViewportSize({ width: 1280, height: 680 });
  await resize(workbench, sideBar, "left", 480);
  await save(workbench, "in-the-file", editor, editor, 350);
  await workbench.runCommand("View: Close All Editors");
});

test("that chat's last request, by source", async ({ workbench, chat }) => {
  await workbench.page.setViewportSize({ width: 1280, height: 900 });
  await resize(workbench, part(workbench, "auxiliarybar"), "left", 600);
  const picture = chat.frame.getByRole("region", { name: "Context" });
  await chat.button(/^Context: /).click();
  await picture.locator("summary", { hasText: "Instructions" }).click();
  await picture.getByRole("checkbox", { name: "AGENTS.md" }).waitFor();
  await save(workbench, "context", picture);
  await picture.press("Escape");
});

test("a task in the sandbox", async ({ workbench, chat, model }) => {
  const sideBar = part(workbench, "auxiliarybar");
  await workbench.page.setViewportSize({ width: 1280, height: 720 });
  await resize(workbench, sideBar, "left", 800);
  await newChat(chat);
  await chat.send("/approvals sandboxed");
  await workbench.statusBar.getByText("Pier: Sandboxed").waitFor();

  model.reply(
    [bash("npm run export")],
    [["read", { path: "export.js" }]],
    [
      ["write", { path: "src/csv.js", content: CSV }],
      ["write", { path: "test/csv.test.js", content: CSV_TEST }],
      [
        "edit",
        {
          path: "export.js",
          edits: [
            { oldText: '{ homedir } from "node:os"', newText: '{ toCsv } from "./src/csv.js"' },
            { oldText: "`${homedir()}/prices.json`, JSON.stringify(", newText: '"prices.csv", toCsv(' },
          ],
        },
      ],
    ],
    [bash("npm run export && npm test")],
    {
      text: "The export is now CSV, with a test for commas in names. It used to write outside the project, which the sandbox refused, so it now writes `prices.csv` in the project.",
      usage: { input: 7400, output: 70 },
    },
  );
  await chat.send("Switch the price export to CSV and add a test. I'm off to lunch.");
  await chat.sees("The sandbox refused a write");
  await chat.sees("The export is now CSV");
  await chat.idle();
  await chat.button(/^4 files changed/).click();
  await chat.frame.waitForTimeout(2 * REACTION_MS);
  await save(workbench, "sandbox", sideBar);
});

test("the README's extension, tried on past chats", async ({ workbench, chat, model }) => {
  const pasts = [
    ["Squash and push", "git push --force origin main", "Deny"],
    ["Publish the branch", "git push -u origin main", "Allow"],
    ["Rebase the cart fix", "git push --force-with-lease", "Allow"],
    ["Push the release tags", "git push --tags --force", "Deny"],
  ] as const;
  for (const [prompt, command, button] of pasts) {
    await newChat(chat);
    model.reply([bash(command)], "That is all.");
    await chat.send(prompt);
    await answer(chat, button);
    await chat.sees("That is all.");
    await chat.idle();
  }

  const [editor, panel] = [part(workbench, "editor"), part(workbench, "panel")];
  await workbench.runCommand("Pier: New Extension");
  await workbench.pick("Gate");
  await workbench.pick("For This Project");
  await workbench.page.getByText("The file's name").first().waitFor();
  await workbench.quickInput.fill("no-force-push");
  await workbench.quickInput.press("Enter");
  await chat.sees("is live");
  await workbench.runCommand("View: Toggle Secondary Side Bar Visibility");
  await workbench.page.setViewportSize({ width: 900, height: 480 });
  await workbench.page.evaluate((code) => navigator.clipboard.writeText(code), samplesOf("../README")[0] ?? "");
  await editor.locator(".view-lines").click();
  await workbench.page.keyboard.press("Control+a");
  await workbench.page.keyboard.press("Control+v");
  await editor.getByText("Never force-push.").waitFor();
  await workbench.page.keyboard.press("Control+s");

  await workbench.runCommand("Pier: Try on Past Chats");
  await panel.getByText("you had allowed 1").waitFor();
  await resize(workbench, panel, "top", 160);
  await editor.locator(".view-lines").click({ position: { x: 300, y: 25 } });
  await workbench.page.keyboard.press("Control+Home");
  await editor.locator(".active-line-number", { hasText: /^1$/ }).waitFor();
  await save(workbench, "replay", editor, panel);
});
