// A user asks Pier to fix the sample project's failing test, with the project's own extension taking part.
import { expect } from "vitest";
import { copySample } from "../../scripts/sample.mjs";
import { Chat } from "../support/chat.ts";
import { editorTest } from "../support/editor-test.ts";
import { Hold, textOf } from "../support/model-server.ts";

const FIX = { oldText: "item.price;", newText: "item.price * item.quantity;" };

const FRAGILE_GATE = `export default (pi) => pi.on("tool_call", ({ input }) => {
  if (input.path === "fragile.txt") throw new Error("the gate broke");
});`;

const test = editorTest({
  restricted: true,
  agentFiles: { "extensions/fragile.ts": FRAGILE_GATE },
  prepare(project) {
    copySample(project.cwd);
    // The scripted server answers, in place of the sample's tour.
    project.write({ ".pi/settings.json": "{}", "keep/me.txt": "kept" });
  },
});

test("the project's extension loads once the workspace is trusted", async ({ chat, workbench }) => {
  await chat.button("Manage Trust").click();
  await workbench.grantTrust();
  await workbench.statusBar.getByText("Shop guard: on").waitFor();
});

test("the agent reads, edits and runs the test, asking before the edit and the command", async ({
  chat,
  workbench,
  model,
  project,
}) => {
  const streaming = new Hold();
  const original = project.read("src/cart.js");
  model.reply(
    { text: ["I will read ", streaming, "the cart first."], calls: [["read", { path: "src/cart.js" }]] },
    [["edit", { path: "src/cart.js", edits: [FIX] }]],
    [["bash", { command: "node --test" }]],
    "The cart now costs **1800 cents**.",
  );
  await chat.send("Fix the failing test");
  await chat.sees("I will read");
  streaming.release();

  await workbench.dialog.getByText("Edit src/cart.js?").waitFor();
  expect(project.read("src/cart.js")).toBe(original);
  await workbench.screenshot("story edit");
  await workbench.answer("Allow");

  await workbench.dialog.getByText("node --test").first().waitFor();
  expect(project.read("src/cart.js")).toContain(FIX.newText);
  expect(model.requests).toHaveLength(3);
  await workbench.answer("Allow");

  await chat.transcript.locator("strong").getByText("$18.00").waitFor();
  expect(model.requests.at(-1)?.body.messages.map(textOf).at(-1)).toMatch(/pass 2[^]*fail 0/);
  await chat.idle();
});

test("the extension blocks rm -rf before anyone is asked", async ({ chat, workbench, model, project }) => {
  model.reply([["bash", { command: "rm -rf keep" }]], "I may not delete it.");
  await chat.send("Tidy up");
  await chat.sees("I may not delete it.");
  await chat.transcript.locator("[data-tool=bash][data-state=blocked]").waitFor();
  await workbench.statusBar.getByText("Shop guard: 1 blocked").waitFor();
  expect(project.read("keep/me.txt")).toBe("kept");
  await workbench.screenshot("story blocked");
});

test("a gate that throws blocks the tool", async ({ chat, model, project }) => {
  model.reply([["write", { path: "fragile.txt", content: "x" }]], "It was not written.");
  await chat.send("Write the file");
  await chat.sees("It was not written.");
  expect(project.read("fragile.txt")).toBeUndefined();
  expect(model.requests.at(-1)?.body.messages.map(textOf).at(-1)).toMatch(/fragile.*the gate broke/);
});

test("/hello runs from the composer and from the palette, without the model", async ({ chat, workbench, model }) => {
  model.reset();
  await chat.send("/hello Ada");
  await chat.sees("Hello, Ada!");
  await workbench.runCommand("Pier: Run Command…");
  await workbench.pick("/hello");
  await chat.sees("Hello, world!");
  expect(model.requests).toEqual([]);
});

test("after a window reload the conversation is there, as rewritten, and goes on", async ({ workbench, model }) => {
  await workbench.reload();
  const chat = await Chat.open(workbench);
  await chat.sees("It was not written.");
  await workbench.statusBar.getByText("Shop guard: on").waitFor();
  model.reply("You are welcome.");
  await chat.send("Thanks");
  await chat.sees("You are welcome.");
  expect(model.requests.at(-1)?.body.messages.map(textOf)).toEqual(
    expect.arrayContaining(["Fix the failing test", "The cart now costs **$18.00**."]),
  );
});
