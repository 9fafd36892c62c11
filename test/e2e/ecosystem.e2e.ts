import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { EXAMPLES, standingIn, WORKER } from "../compat/examples.ts";
import { delegating, LAUNCHES } from "../compat/launches.ts";
import type { Chat } from "../support/chat.ts";
import { editorTest } from "../support/editor-test.ts";
import { Screen, useExtensions } from "../support/extension-ui.ts";
import { textOf } from "../support/model-server.ts";
import { writeFiles } from "../support/project.ts";
import { bash, edit } from "./agent-steps.ts";

const test = editorTest({
  files: { "a.txt": "one\n" },
  agentFiles: { "agents/worker.md": WORKER },
  userSettings: { "pier.approvals.allow": ["tool:subagent"] },
  // A provider whose key can only be in the editor's secret storage.
  prepare({ agentDir, model }) {
    const server = { baseUrl: model.url, api: "openai-completions", models: [{ id: "main" }] };
    const providers = { scripted: { ...server, apiKey: "none" }, keyed: { ...server, name: "Keyed" } };
    writeFiles(agentDir, { "models.json": JSON.stringify({ providers }) });
  },
});

const cardOf = (chat: Chat) => chat.frame.locator("[data-card=approval]");

test("pi's subagent example asks in the chat's window, with the editor's key", async ({
  project,
  chat,
  model,
  workbench,
}) => {
  await workbench.runCommand("Pier: Enter API Key…");
  await workbench.quickInput.fill("Keyed");
  await workbench.pick("Keyed");
  await workbench.page.locator(".quick-input-widget input[type=password]").fill("typed-key");
  await workbench.page.keyboard.press("Enter");
  await chat.sees("Keyed is set up");
  writeFiles(project.agentDir, { "agents/worker.md": WORKER.replace("tools:", "model: keyed/main\ntools: edit,") });
  await useExtensions(project, chat, {
    "subagent.ts": `export { default } from ${JSON.stringify(join(EXAMPLES, "subagent/index.ts"))};`,
  });

  model.replyTo("Task:", [edit("a.txt", "one", "two")], [bash("touch refused")], "Half done.");
  model.reply([["subagent", { agent: "worker", task: "change it" }]], "It reported back.");
  await chat.send("delegate");
  await workbench.dialog.getByText("subagent #1").waitFor();
  await workbench.screenshot("sub-agent dialog");
  await workbench.answer("Allow");
  await workbench.dialog.getByText("touch refused").first().waitFor();
  await workbench.answer("Review");
  await cardOf(chat).getByText("subagent #1").waitFor();
  await workbench.screenshot("sub-agent card");
  await cardOf(chat).getByRole("button", { name: "Deny" }).click();
  await chat.sees("It reported back.");

  expect([project.read("a.txt"), project.read("refused")]).toEqual(["two\n", undefined]);
  expect(model.requests[1]!.headers.authorization).toBe("Bearer typed-key");
  expect(textOf(model.requests.at(-1)!.body.messages.at(-1)!)).toBe("Half done.");
});

test.for(["nested", "spawned as pi"] as const)(
  "Stop ends a sub-agent that is %s while it asks",
  async (kind, { project, chat, model, workbench }) => {
    await useExtensions(project, chat, { "delegate.ts": delegating(LAUNCHES[kind]) });
    model.reset();
    model.reply([bash("touch stopped")]);
    await chat.send("/delegate go");
    await workbench.answer("Review");
    await cardOf(chat).getByText("delegate #1").waitFor();
    await chat.button(/^Stop( |$)(?!attaching)/).click();
    await chat.idle();
    await cardOf(chat).waitFor({ state: "detached" });
    expect([project.read("stopped"), model.requests.length]).toEqual([undefined, 1]);
  },
);

test("an extension has the chat's folder, a log and the clipboard, and cannot end the host", async ({
  project,
  chat,
  workbench,
}) => {
  const own = `import { copyToClipboard } from "@earendil-works/pi-coding-agent";
    export default (pi) => pi.registerCommand("where", { async handler() {
      console.log("logged by", "me");
      await copyToClipboard(process.cwd());
      process.exit(1);
    } });`;
  await useExtensions(project, chat, { "own.ts": own });
  await chat.send("/where");
  await chat.sees("own called process.exit()");
  expect(await workbench.page.evaluate(() => navigator.clipboard.readText())).toBe(project.cwd);
  const logs = join(project.home, "vscode/data/logs");
  const log = readdirSync(logs, { recursive: true, encoding: "utf8" }).find((path) => path.endsWith("Pier.log"));
  await expect.poll(() => project.read(join(logs, log!))).toContain("[own] logged by me");
});

test("handoff drafts a prompt and carries it into a new chat", async ({ project, chat, model }) => {
  await useExtensions(project, chat, "handoff.ts");
  model.reset();
  model.reply("We chose oak.", "Build the jetty in oak.");
  await chat.send("Which wood?");
  await chat.sees("We chose oak.");
  await chat.idle();
  await chat.send("/handoff build it");
  await chat.sees("Edit handoff prompt");
  await chat.button("Submit").click();
  await chat.sees("Handoff ready");
  expect(model.requests[1]!.prompt).toMatch(/We chose oak[^]*build it/);
  await expect.poll(() => chat.composer.inputValue()).toBe("Build the jetty in oak.");
  expect(await chat.transcript.getByText("We chose oak.").count()).toBe(0);
});

test("summarize shows another model's summary on a screen", async ({ project, chat, model, workbench }) => {
  const summarize = readFileSync(join(EXAMPLES, "summarize.ts"));
  await useExtensions(project, chat, { "summarize.ts": summarize, "openai.ts": standingIn("openai", "gpt-5.2") });
  model.reset();
  model.reply("High at noon.", "# Tides\n\nThey are **high** at noon.");
  await chat.send("When is the tide?");
  await chat.sees("High at noon.");
  await chat.idle();
  await chat.send("/summarize");
  const screen = new Screen(chat.frame);
  await screen.shows(/Conversation Summary[^]*They are high at noon/);
  await workbench.screenshot("example summarize");
  await screen.press("Enter");
  await screen.closed();
  expect([model.requests[1]!.body.model, model.requests[1]!.prompt]).toEqual([
    "gpt-5.2",
    expect.stringContaining("User: When is the tide?"),
  ]);
});
