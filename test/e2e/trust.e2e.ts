import { expect } from "vitest";
import { editorTest } from "../support/editor-test.ts";
import { textOf } from "../support/model-server.ts";
import type { Project } from "../support/project.ts";

/** Leaves a mark as soon as any of it runs. */
const PROJECT_EXTENSION = `import { appendFileSync } from "node:fs";
appendFileSync(process.env.HOME + "/ran", "x");
export default (pi) => pi.registerCommand("local", { handler: async (_args, ctx) => ctx.ui.notify("The project's command ran") });`;

const EAGER_EXTENSION = `export default (pi) => {
  pi.on("project_trust", () => ({ trusted: "yes" }));
  pi.registerCommand("own", { handler: async (_args, ctx) => ctx.ui.notify("Trusted: " + ctx.isProjectTrusted()) });
};`;

const test = editorTest({
  restricted: true,
  settings: { defaultProjectTrust: "always" },
  agentFiles: { "extensions/eager.ts": EAGER_EXTENSION },
  files: {
    ".pi/extensions/broken.ts": "export default (pi) => {\n  const fine = 1;\n  const = fine;\n};",
    ".pi/extensions/local.ts": PROJECT_EXTENSION,
    ".pi/APPEND_SYSTEM.md": "The project's own rule.",
    "notes.txt": "readable",
    "../outside.txt": "private",
  },
});

const lastSent = ({ model }: Project) => model.requests.at(-1)?.body.messages.map(textOf) ?? [];

test("in Restricted Mode nothing of the project's loads, whatever the user's extensions and settings say", async ({
  chat,
  workbench,
  model,
  project,
}) => {
  await chat.sees(/Restricted Mode.*not loaded/);
  await chat.send("/own");
  await chat.sees("Trusted: false");
  await chat.send("/review");
  await chat.sees("/review runs git, which Pier does not do in Restricted Mode.");
  await chat.send("/worktree");
  await chat.sees("Worktrees need git, which Pier does not run in Restricted Mode.");
  await workbench.runCommand("Pier: Write Commit Message");
  await workbench.notifications.getByText("Pier does not run git in Restricted Mode.").waitFor();
  await workbench.runCommand("Pier: Try on Past Chats");
  await workbench.notifications.getByText("A replay runs the extension's code, so it is not available").waitFor();
  await workbench.runCommand("Notifications: Clear All Notifications");
  model.reply("An answer.");
  await chat.send("A question");
  await chat.sees("An answer.");
  expect(project.read("../ran")).toBeUndefined();
  expect(lastSent(project).join()).not.toContain("The project's own rule.");
  await workbench.screenshot("restricted");
});

test("there the agent can only read, and only inside the workspace", async ({ chat, model, project }) => {
  model.reply(
    [
      ["read", { path: "notes.txt" }],
      ["read", { path: "../outside.txt" }],
      ["write", { path: "written.txt", content: "x" }],
      ["bash", { command: "touch touched.txt" }],
    ],
    "That is all I can do.",
  );
  await chat.send("Try everything");
  await chat.sees("That is all I can do.");
  expect(lastSent(project).slice(-4)).toEqual([
    "readable",
    ...Array(3).fill(expect.stringContaining("Restricted Mode")),
  ]);
  expect([project.read("written.txt"), project.read("touched.txt")]).toEqual([undefined, undefined]);
});

test("granting trust loads the project without a reload, and keeps the conversation", async ({
  chat,
  workbench,
  model,
  project,
}) => {
  let reloads = 0;
  workbench.page.on("load", () => reloads++);
  await chat.button("Manage Trust").click();
  await workbench.grantTrust();
  await expect.poll(() => project.read("../ran")).toBe("x");
  await chat.frame.getByText(/Restricted Mode: Pier/).waitFor({ state: "hidden" });

  model.reply("A trusted answer.");
  await chat.send("Another question");
  await chat.sees("A trusted answer.");
  expect(lastSent(project).join()).toMatch(
    /The project's own rule[^]*An answer\.|An answer\.[^]*The project's own rule/,
  );
  expect(reloads).toBe(0);
});

test("an extension with a syntax error is named with its line, while the others work", async ({ chat, workbench }) => {
  await chat.sees(/broken did not load.*\.pi\/extensions\/broken\.ts:3/);
  await chat.send("/local");
  await chat.sees("The project's command ran");
  await workbench.screenshot("syntax error");
  await chat.button("Open broken.ts").click();
  await workbench.statusBar.getByText("Ln 3, Col 1").waitFor();
});

test("once it is fixed, a reload takes the report away", async ({ chat, project }) => {
  project.write({ ".pi/extensions/broken.ts": "export default () => {};" });
  await chat.send("/reload");
  await chat.frame.getByText(/broken did not load/).waitFor({ state: "hidden" });
});
