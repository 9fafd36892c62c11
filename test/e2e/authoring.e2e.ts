import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { packageRoot } from "../../src/base/assets.ts";
import { seriousViolations } from "../support/accessibility.ts";
import { Chat } from "../support/chat.ts";
import { editorTest } from "../support/editor-test.ts";
import type { Workbench } from "../support/workbench.ts";

const WATCHER = `import * as vscode from "vscode";
export default function (pi) {
  pi.registerCommand("where", { handler: async (_, ctx) => ctx.ui.notify("In " + vscode.workspace.name) });
  pi.on("message_update", () => {});
  pi.on("before_agent_start", (event) => ({ systemPrompt: event.systemPrompt + "\\nAnswer in few words." }));
  pi.on("before_provider_headers", (event) => { event.headers["x-api-key"] = "very-secret-value"; });
  pi.on("tool_call", () => {});
  pi.on("turn_start", ({ turnIndex }) => {
    if (turnIndex === 1) throw new Error("No second turns");
  });
}`;

const twin = `export default (pi) => pi.registerFlag("shared", { type: "boolean" })`;

const test = editorTest({
  agentFiles: { "extensions/watcher.ts": WATCHER, "extensions/twin-a.ts": twin, "extensions/twin-b.ts": twin },
  settings: { defaultProjectTrust: "always" },
  userSettings: { "pier.approvals.style": "inline", "editor.autoClosingBrackets": "never" },
});

const problem = ({ page }: Workbench, text: RegExp) =>
  page.locator(".markers-panel .monaco-list-row", { hasText: text });
const row = ({ page }: Workbench, text: string | RegExp) =>
  page.getByRole("tree", { name: "Extensions" }).getByRole("treeitem").filter({ hasText: text });

async function typeAtLine(workbench: Workbench, line: number, text: string) {
  await workbench.page.locator(".editor-instance .view-lines").first().click();
  await workbench.page.keyboard.press("Control+g");
  await workbench.quickInput.fill(`:${line}`);
  await workbench.page.keyboard.press("Enter");
  await workbench.page.keyboard.insertText(text);
}

test("an extension is made from a template, broken, fixed, and followed from its block to its line", async ({
  chat,
  workbench,
  model,
  project,
}) => {
  const { keyboard } = workbench.page;
  await workbench.runCommand("Pier: New Extension");
  await workbench.pick("Gate");
  await workbench.pick("For This Project");
  await workbench.page.getByText("The file's name").first().waitFor();
  await workbench.quickInput.fill("guard");
  await keyboard.press("Enter");
  await chat.sees("The extension guard is live");
  expect(readdirSync(join(project.cwd, ".pi/extensions"))).toEqual(["guard.ts", "tsconfig.json"]);

  await workbench.runCommand("Problems: Focus on Problems View");
  await typeAtLine(workbench, 6, "pi.of();");
  await keyboard.press("Control+s");
  await problem(workbench, /did not load: pi\.of is not a function.*Ln 6/).waitFor();
  await chat.sees(/tools will ask/);
  // The compiler knows the API, with nothing installed, and finds no other fault in the template.
  await problem(workbench, /Property 'of' does not exist on type 'ExtensionAPI'/).waitFor({ timeout: 60_000 });
  expect(await problem(workbench, /Ln \d/).count()).toBe(2);
  await workbench.screenshot("authoring broken");

  await keyboard.press("Control+z");
  await keyboard.press("Control+s");
  await chat.sees("Extensions reloaded after a change to guard.ts.");
  await expect.poll(() => problem(workbench, /Ln \d/).count()).toBe(0);
  expect(await chat.frame.locator("[data-banner]").count()).toBe(0);

  await workbench.runCommand("View: Close All Editors");
  model.reply([["bash", { command: "git push --force" }]], "It was blocked.");
  await chat.send("Push it.");
  await chat.sees("It was blocked.");
  await problem(workbench, /No second turns.*Ln 9/).waitFor();
  await chat.button("Why?").click();
  await workbench.page.locator(".tab.active", { hasText: "guard.ts" }).waitFor();
  await workbench.statusBar.getByText("Ln 7, Col 3").waitFor();
}, 180_000);

test("the inspector shows handlers, diffs and the request, with contents only from when it opened", async ({
  chat,
  workbench,
  model,
  project,
}) => {
  await workbench.runCommand("View: Close All Editors");
  for (const [part, toggle] of Object.entries({ panel: "Panel", sidebar: "Primary Side Bar" }))
    if (await workbench.page.locator(`.part.${part}`).isVisible())
      await workbench.runCommand(`View: Toggle ${toggle} Visibility`);
  project.write({ ".pi/extensions/guard.ts": readFileSync(join(packageRoot, "extensions/templates/gate.ts"), "utf8") });
  // The chat that takes its place has the guard, and no events yet.
  await chat.send("/where");
  await chat.sees("In work");
  await workbench.runCommand("Pier: Close Chat");
  await chat.transcript.getByText("In work").waitFor({ state: "detached" });
  model.reply([["bash", { command: "git push --force" }]], "It was blocked.");
  await chat.send("Push it.");
  await chat.sees("It was blocked.");
  await chat.send("/inspect");
  const page = await workbench.webview(".inspector");
  const event = (name: string) => page.locator(`[data-event=${name}]`).last();
  const details = page.getByRole("region", { name: "Details" });
  const select = (name: string) => event(name).locator(".heading").click();

  await select("tool_call");
  await details.getByText("Contents are kept only").waitFor();
  expect(await event("tool_call").locator(".verdict").allTextContents()).toSatisfy(
    ([first, ...rest]) => first === "blocked" && rest.length > 0 && rest.every((verdict) => verdict === "skipped"),
  );

  model.reply([["bash", { command: "git push -f" }]], "Blocked once more.");
  await chat.send("Again.");
  await page.getByRole("group", { name: "Turn 4" }).locator("[data-event=message_update]").getByText(/× \d+/).waitFor();
  await select("before_provider_headers");
  await details.locator("ins", { hasText: /x-api-key: ‹masked/ }).waitFor();
  await select("request");
  await details
    .getByText(/Answer in few words\.$/)
    .first()
    .waitFor();
  await select("before_agent_start");
  await details.locator("ins", { hasText: "Answer in few words." }).waitFor();
  for (const theme of ["light", "high-contrast", "dark"] as const) {
    await workbench.setTheme(theme, page);
    await workbench.screenshot(`inspector ${theme}`);
    expect.soft(await seriousViolations(page), theme).toEqual([]);
  }

  await page.getByRole("button", { name: "Totals" }).click();
  await page.getByRole("row", { name: /^guard 2 .* 0 2 0$/ }).waitFor();
  await workbench.screenshot("inspector totals");
  await page.getByRole("button", { name: "watcher" }).click();
  await event("turn_start").getByRole("button", { name: "watcher:8" }).click();
  await workbench.statusBar.getByText("Ln 8, Col 3").waitFor();
  await workbench.screenshot("inspector narrow");
});

test("an extension that the agent writes is live in the same chat, and can use vscode", async ({
  chat,
  workbench,
  model,
}) => {
  await workbench.runCommand("View: Close All Editors");
  const content = `export default (pi) => pi.registerCommand("hi", { handler: (_, ctx) => ctx.ui.notify("Hello there") })`;
  model.reply(({ systemPrompt }) => [
    ["read", { path: /\S*\/write-extension\/SKILL\.md/.exec(systemPrompt)?.[0].replace(/^<\w+>/, "") }],
  ]);
  model.reply([["write", { path: ".pi/extensions/hello.ts", content }]], "Written.");
  await chat.send("Make me an extension.");
  await chat.frame
    .locator("[data-card=approval]", { hasText: "hello.ts" })
    .getByRole("button", { name: "Allow", exact: true })
    .click();
  await chat.sees("Extensions reloaded after a change to hello.ts.");
  expect(JSON.stringify(model.requests.at(-1)?.body.messages)).toContain("Writing a Pier extension");
  await chat.send("/hi");
  await chat.sees("Hello there");
  await chat.send("/where");
  await chat.sees("In work");
});

test("plan mode, the to-do list and questions are on from the start", async ({ chat, workbench, model }) => {
  const items = [
    { text: "Read the code", status: "done" },
    { text: "Draft the change", status: "doing" },
    { text: "Test it", status: "pending" },
  ];
  model.reply([["todo", { items }]], [["question", { question: "Which database?", options: ["SQLite", "Postgres"] }]]);
  model.reply({ text: "1. Add a table.", calls: [["propose_plan", {}]] }, "Starting.");
  await chat.send("/plan Store the orders");
  await chat.sees("1 of 3 done");
  await chat.button("SQLite").waitFor();
  await workbench.screenshot("bundled question");
  await chat.button("SQLite").click();
  await chat.button("Carry it out").click();
  await chat.sees("Starting.");
  await workbench.statusBar.getByText("Plan mode").waitFor({ state: "detached" });
  await workbench.screenshot("bundled plan");
});

test("the Extensions view shows origins and clashes, and switches extensions", async ({ workbench, project }) => {
  await workbench.runCommand("Pier: Focus on Extensions View");
  await row(workbench, /^guard.*project · \d+ ms/).waitFor();
  await row(workbench, /^twin-b/).click();
  await row(workbench, /--shared.*loses to twin-a/).waitFor();
  await workbench.screenshot("extensions view");

  await row(workbench, /^twin-a/).hover();
  await row(workbench, /^twin-a/)
    .getByRole("button", { name: "Disable" })
    .click();
  await row(workbench, /^twin-a.*user · disabled/).waitFor();
  await row(workbench, /^--sharedflag$/).waitFor();
  expect(project.read(join(project.agentDir, "settings.json"))).toContain("-extensions/twin-a.ts");
});

test("after a start that died in an extension, a restart without them is offered", async ({ workbench, project }) => {
  project.write({ ".pi/extensions/fatal.ts": `globalThis.process.kill(process.pid, "SIGKILL");` });
  await workbench.runCommand("Pier: Reload Extensions and Settings");
  await workbench.page
    .getByText(/extension host.*terminated/i)
    .first()
    .waitFor();
  await workbench.open(project.cwd);
  const chat = await Chat.open(workbench);
  await chat.sees("The last start died while loading the extension fatal.");
  await workbench.screenshot("start that died");
  await chat.button("Restart Without Extensions").click();
  await chat.sees("Pier is running without extensions");

  project.write({
    ".pi/extensions/fatal.ts": `export default (pi) => pi.on("session_start", (_, ctx) => ctx.ui.notify("Mended"))`,
  });
  await chat.button("Restart With Extensions").click();
  await chat.sees("Mended");
});

test("the manual opens in the editor, with its pictures and links", async ({ workbench }) => {
  await workbench.runCommand("Pier: Open Manual");
  const contents = await workbench.webview("h1#the-pier-manual");
  await contents.waitForFunction(() => document.images[0]?.naturalWidth);
  await contents.getByRole("link", { name: "Tutorial" }).click();
  await workbench.webview("h1#your-first-extension-in-ten-minutes");
});
