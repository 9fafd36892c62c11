import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect } from "vitest";
import { editorTest } from "../support/editor-test.ts";
import { Hold } from "../support/model-server.ts";
import { type PackageServer, startPackageServer } from "../support/package-server.ts";
import { writeFiles } from "../support/project.ts";
import type { Workbench } from "../support/workbench.ts";
import { everything, unruly } from "../support/mcp-servers.ts";

const kit = (greeting: string) => ({
  "extensions/greet.ts": `export default (pi) => pi.on("session_start", (_, ctx) => ctx.ui.setStatus("kit", "${greeting}"));`,
  "prompts/tidy.md": "Tidy $1",
});

let server: PackageServer;
const env: Record<string, string> = {};
afterAll(() => server.close());

const test = editorTest({
  env,
  async prepare(project) {
    server = await startPackageServer(join(project.home, "served"));
    server.publish("kit", "1.0.0", kit("Kit one"));
    Object.assign(env, server.env);
    writeFiles(project.agentDir, { "mcp.json": JSON.stringify({ mcpServers: { demo: everything } }) });
  },
});

async function askToInstall(workbench: Workbench, source: string) {
  await workbench.runCommand("Pier: Install Package…");
  await workbench.page.getByText("Install a Package").waitFor();
  await workbench.quickInput.fill(source);
  await workbench.quickInput.press("Enter");
  await workbench.pick("For Me");
  await workbench.dialog.getByText("runs with your permissions").waitFor();
}

test("a cancelled install and a failed one leave the settings", async ({ chat, workbench, project }) => {
  const before = project.read("../agent/settings.json");
  const hold = new Hold();
  server.stall(hold);
  await askToInstall(workbench, "npm:kit");
  await workbench.screenshot("package-warning");
  await workbench.answer("Install");
  await hold.reached;
  await workbench.notifications.filter({ hasText: "Fetching kit" }).getByRole("button", { name: "Cancel" }).click();
  await chat.sees("was cancelled");

  server.stall();
  await askToInstall(workbench, "npm:unpublished");
  await workbench.answer("Install");
  await chat.sees("404");
  expect(project.read("../agent/settings.json")).toBe(before);
});

test("a package works at once, and can be updated, filtered and removed", async ({
  chat,
  workbench,
  model,
  project,
}) => {
  await askToInstall(workbench, "npm:kit");
  await workbench.answer("Install");
  await chat.sees("Installed npm:kit: 1 extension, 1 prompt.");
  await workbench.statusBar.getByText("Kit one").waitFor();
  model.reply("Tidied.");
  await chat.send("/tidy src");
  await chat.sees("Tidied.");
  expect(model.requests.at(-1)?.prompt).toBe("Tidy src");

  server.publish("kit", "2.0.0", kit("Kit two"));
  await workbench.runCommand("Pier: Update Packages");
  await workbench.statusBar.getByText("Kit two").waitFor();

  await workbench.runCommand("Pier: Manage Packages…");
  await workbench.pick("npm:kit");
  await workbench.pick("Choose What Loads…");
  await workbench.pick("extensions/greet.ts");
  await workbench.screenshot("package-filter");
  await workbench.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
  await chat.sees("Saved what loads");
  await workbench.statusBar.getByText("Kit two").waitFor({ state: "hidden" });

  await workbench.runCommand("Pier: Remove Package…");
  await workbench.pick("npm:kit");
  await workbench.answer("Remove");
  await chat.sees("Removed npm:kit.");
  expect(JSON.parse(project.read("../agent/settings.json") ?? "").packages).toEqual([]);
});

test("Update Packages runs a local package's new code", async ({ chat, workbench, project }) => {
  const folder = join(project.home, "local-kit");
  writeFiles(folder, kit("Local one"));
  await askToInstall(workbench, folder);
  await workbench.answer("Install");
  await workbench.statusBar.getByText("Local one").waitFor();
  writeFiles(folder, kit("Local two"));
  await workbench.runCommand("Pier: Update Packages");
  await workbench.statusBar.getByText("Local two").waitFor();
  await chat.sees("loads as it is now");
});

test("an MCP server's tool is found, asks first and answers", async ({ chat, workbench, model }) => {
  model.reply([["tool_search", { query: "echo" }]], [["mcp__demo__echo", { message: "ahoy" }]], "It echoed.");
  await chat.send("Echo something");
  await workbench.answer("Allow");
  await chat.sees("It echoed.");
  expect(model.requests.at(-1)?.body.messages.at(-1)?.content).toBe("Echo: ahoy");
  await chat.send("/mcp");
  await chat.button(/demo: connected/).click();
  await chat.button("Reconnect").waitFor();
  await workbench.screenshot("mcp");
  await chat.button("Show tools").click();
  await chat.sees("echo (");
});

test("a server that is saved into mcp.json and fails can be reconnected from the chat", async ({ chat, project }) => {
  await chat.send("/mcp status");
  await chat.sees("demo:");
  const program = join(project.home, "late.mjs");
  const late = { command: process.execPath, args: [program] };
  writeFiles(project.agentDir, { "mcp.json": JSON.stringify({ mcpServers: { late } }) });
  await chat.sees("Cannot find module");
  copyFileSync(unruly().args[0]!, program);
  await chat.button("Reconnect").last().click();
  await chat.sees("late: connected");
});
