import { expect } from "vitest";
import { Chat } from "../support/chat.ts";
import { editorTest } from "../support/editor-test.ts";
import { Hold, type ToolCall } from "../support/model-server.ts";
import { priceModels, QUARTER } from "../support/prices.ts";

const test = editorTest({
  prepare: priceModels,
  userSettings: { "pier.approvals.mode": "auto", "pier.limits.maxTurns": 2, "pier.notifyWhenDone": true },
});

const step = (command: string) => ({ calls: [["bash", { command }]] as ToolCall[], usage: QUARTER });

test("a run that ends out of sight says so, in plain text, and leads back to its chat", async ({
  chat,
  model,
  workbench,
}) => {
  const hold = new Hold();
  model.reply(step("touch cart.js total.js"), { hold, text: "Both are there.", usage: QUARTER });
  await chat.send("Fix [this](command:workbench.action.quit)");
  await hold.reached;
  await workbench.runCommand("View: Toggle Secondary Side Bar Visibility");
  await workbench.runCommand("Notifications: Show Notifications");
  hold.release();

  const notification = workbench.page.locator(".notifications-center .notification-list-item", { hasText: "is done" });
  await notification.getByText("2 files changed: cart.js, total.js. It cost $0.50.").waitFor();
  expect(await notification.locator(".notification-list-item-message a").count()).toBe(0);
  await workbench.screenshot("limits notification");
  await notification.getByRole("button", { name: "Show Chat" }).click();
  await workbench.webview('[role=log]:has-text("Both are there.")');
});

test("a run pauses at its limit, continues, and can still continue after a reload", async ({
  chat,
  model,
  workbench,
}) => {
  model.reset();
  model.reply(...["one", "two", "three", "four"].map((word) => step(`echo ${word}`)), "All done.");
  await chat.send("Count to four");
  await chat.sees("Paused at 2 turns");
  await workbench.screenshot("limits paused");
  expect(model.requests).toHaveLength(2);
  await chat.button("Continue").click();
  await chat.sees("echo four");
  await chat.sees("Paused at 2 turns");

  await workbench.reload();
  const restored = await Chat.open(workbench);
  await restored.sees("Paused at 2 turns");
  await workbench.screenshot("limits after reload");
  expect([model.requests.length, await restored.button("Continue").count()]).toEqual([4, 1]);
  await restored.button("Continue").click();
  await restored.sees("All done.");
  expect(model.requests).toHaveLength(5);
});

test("a run that a reload cut short goes on with one click", async ({ chat, model, workbench }) => {
  model.reset();
  model.reply(step("echo begun$((1 + 1)); sleep 600"), "Picked up again.");
  await chat.send("Take your time");
  await chat.sees("begun2");

  await workbench.reload();
  const restored = await Chat.open(workbench);
  await restored.sees("reloaded while the agent was working");
  await workbench.screenshot("run cut short");
  await restored.button("Continue").click();
  await restored.sees("Picked up again.");
  expect([model.requests.length, await restored.button("Continue").count()]).toEqual([2, 0]);
});
