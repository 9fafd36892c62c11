import { join } from "node:path";
import { expect } from "vitest";
import { Chat } from "../support/chat.ts";
import { editorTest } from "../support/editor-test.ts";

const test = editorTest({
  files: { "cart.py": "total = 0\n" },
  userSettings: { "pier.approvals.mode": "auto-edit", "pier.approvals.style": "inline" },
});

const SENTENCE = "What must never happen?";
const GUARD = `import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export default function (pi: ExtensionAPI) {
  pi.on("tool_call", (event) => {
    if (event.toolName === "write" && String(event.input.content).includes("print(")) {
      return { block: true, reason: "Use the logger." };
    }
  });
}
`;

test("a denied call becomes a deny rule, across a window reload", async ({ chat, model, project, workbench }) => {
  model.reply([["bash", { command: "git push --force origin main" }]], "I will not.");
  await chat.send("Ship it");
  await chat.button(/^Deny$/).click();
  await chat.sees("I will not.");
  await chat.button("Never Again…").click();
  const field = chat.frame.getByRole("textbox", { name: SENTENCE });
  await field.fill("Never force-push");
  await workbench.screenshot("never again sentence");
  model.reply("```rules\ngit push --force\ngit push -f\n```");
  await field.press("Enter");
  await chat.sees("Would block 1 call; you denied it.");

  await workbench.reload();
  const restored = await Chat.open(workbench);
  await restored.button("Continue").click();
  await restored.sees("Add these deny rules?");
  await restored.button("Continue").waitFor({ state: "detached" });
  await workbench.screenshot("never again rule");
  await restored.button("Add to Settings").click();
  await restored.sees("now denies");
  expect(JSON.parse(project.read(".pi/settings.json")!).approvals.deny).toEqual(["git push --force", "git push -f"]);
});

test("an undone change becomes an extension, which is tried, accepted and loaded", async ({
  chat,
  model,
  project,
  workbench,
}) => {
  const logging = [["write", { path: "cart.py", content: "print(1)\n" }]] as [string, unknown][];
  model.reply(
    [["read", { path: "cart.py" }]],
    logging,
    "It logs now.",
    `\`\`\`ts\n${GUARD}\`\`\``,
    logging,
    "I could not.",
  );
  await chat.send("Debug the cart");
  await chat.sees("It logs now.");
  await chat.button(/^Undo all/i).click();
  await chat.frame.locator(".callout").getByRole("button", { name: "Never Again…" }).click();
  const field = chat.frame.getByRole("textbox", { name: SENTENCE });
  await field.fill("Never add print");
  await field.press("Enter");
  await chat.sees("none of it has run.");
  await workbench.screenshot("never again draft");
  await chat.button("Try on Past Chats").click();
  await workbench.page.getByRole("treeitem", { name: /^write cart\.py/ }).waitFor();
  await chat.sees("Would block 1 call; it ran.");
  await workbench.screenshot("never again accept");
  expect(project.read(".pi/extensions/never-add-print.ts")).toBeUndefined();
  await chat.button("Accept").click();
  await chat.sees("Extensions reloaded");
  expect(project.read(".pi/extensions/never-add-print.ts")).toBe(GUARD);

  await chat.send("Once more");
  await chat.sees("Blocked by never-add-print");
  await workbench.screenshot("never again loaded");
});

test("with no folder open, a sub-agent's denied call becomes a guard in the agent folder", async ({
  model,
  project,
  workbench,
}) => {
  await workbench.open();
  const chat = await Chat.open(workbench);
  const publish = [["bash", { command: "npm publish" }]] as [string, unknown][];
  const guard = GUARD.replace(/if \(.*\) \{/, 'if (event.input.command === "npm publish") {');
  model.replyTo("Release it", publish, "I was not allowed.");
  model.reply([["task", { description: "Release", prompt: "Release it" }]], "It is not released.");
  await chat.send("Ship it");
  await chat.button(/^Deny$/).click();
  await chat.sees("It is not released.");
  await chat.button("Task general: Release, done").click();
  await chat.button("Never Again…").click();
  const field = chat.frame.getByRole("textbox", { name: SENTENCE });
  await field.fill("Never publish");
  await workbench.screenshot("never again sub-agent");
  model.reply(`\`\`\`ts\n${guard}\`\`\``, publish, "I could not.");
  await field.press("Enter");
  await chat.button("Try on Past Chats").click();
  await chat.sees("Would block 1 call; you denied it.");
  await workbench.screenshot("never again no folder");
  await chat.button("Accept").click();
  await chat.sees("Extensions reloaded");
  expect(project.read(join(project.agentDir, "extensions/never-publish.ts"))).toBe(guard);

  await chat.send("Once more");
  await chat.sees("Blocked by never-publish");
});
