import { expect } from "vitest";
import { editorTest } from "../support/editor-test.ts";

const SLIPS = `import { readFile } from "node:fs/promises";
export default function (pi) {
  pi.registerCommand("timer", { handler: () => void setTimeout(() => { throw new Error("Too late"); }) });
  pi.registerCommand("forget", { handler: () => void readFile("/no/such/notes.json") });
  pi.registerTool({
    name: "lookup",
    label: "Lookup",
    description: "Looks something up.",
    parameters: { type: "object", properties: {} },
    execute: async () => ({ content: [{ type: "text", text: undefined }] }),
  });
}`;

const test = editorTest({
  agentFiles: { "extensions/clumsy.js": SLIPS },
  files: { ".pi/settings.json": "{}" },
  settings: { defaultProjectTrust: "always" },
  userSettings: { "pier.approvals.style": "inline", "pier.approvals.mode": "auto" },
});

test("what an extension leaves uncaught is shown under its name", async ({ chat }) => {
  await chat.send("/timer");
  await chat.sees(/Extension clumsy failed in the background: Too late/);
  await chat.send("/forget");
  await chat.sees(/Extension clumsy failed in the background: ENOENT/);
});

test("a tool's bad result fails its call, and the chat goes on", async ({ chat, model }) => {
  model.reply([["lookup", {}]], "The lookup failed.");
  await chat.send("Look it up.");
  await chat.sees(/Extension clumsy failed in tool lookup/);
  await chat.sees("The lookup failed.");
  await chat.idle();
});

test("settings that do not parse make Auto ask, until they are fixed", async ({ chat, workbench, model, project }) => {
  project.write({ ".pi/settings.json": '{ "extensions": [] "skills": [] }' });
  await workbench.runCommand("Pier: Reload Extensions and Settings");
  await chat.sees(/Some extensions may not have loaded: not valid JSON/);
  model.reply([["write", { path: "note.txt", content: "hello" }]], "It is written.");
  await chat.send("Write a note.");
  const card = chat.frame.locator("[data-card=approval]", { hasText: "An extension failed to load" });
  await card.getByRole("button", { name: "Allow", exact: true }).click();
  await chat.sees("It is written.");

  await chat.button("Open settings.json").click();
  const { page } = workbench;
  await page.locator(".editor-instance .view-lines", { hasText: "skills" }).click();
  await page.keyboard.press("Control+a");
  await page.keyboard.press("Delete");
  await page.keyboard.press("Control+s");
  await chat.sees("Extensions reloaded after a change to settings.json.");
  await expect.poll(() => chat.frame.locator("[data-banner]").count()).toBe(0);
});
