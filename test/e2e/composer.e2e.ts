import { execFileSync } from "node:child_process";
import { expect } from "vitest";
import { seriousViolations } from "../support/accessibility.ts";
import { Chat } from "../support/chat.ts";
import { editorTest } from "../support/editor-test.ts";
import { Hold } from "../support/model-server.ts";
import { offerFix, openFile } from "./agent-steps.ts";

const EXTENSION = `import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
export default (pi) => {
  pi.registerCommand("slow-symbols", {
    handler: async (_, ctx) => {
      const location = new vscode.Location(vscode.Uri.file(ctx.cwd + "/src/greet.ts"), new vscode.Position(0, 0));
      vscode.languages.registerWorkspaceSymbolProvider({
        async provideWorkspaceSymbols(query) {
          if (query !== "mynotes") return [];
          while (!existsSync(ctx.cwd + "/../indexed")) await sleep(20);
          return [new vscode.SymbolInformation("myNotes", vscode.SymbolKind.Variable, "", location)];
        },
      });
      ctx.ui.notify("Symbols are slow");
    },
  });
  pi.registerCommand("deploy", {
    description: "Ship it somewhere",
    getArgumentCompletions: (typed) => ["staging", "production"].filter((to) => to.startsWith(typed)).map((to) => ({ value: to, label: to })),
    handler: async (to, ctx) => ctx.ui.notify("Deploying to " + to),
  });
}`;

const test = editorTest({
  files: {
    "src/greet.ts": "export function greetVisitor() {\n  return 'hello';\n}\nexport const count: number = 'three';\n",
    "my notes.md": "Remember the milk.\n",
    ".env": "TOKEN=hunter2\n",
  },
  agentFiles: { "extensions/deploy.ts": EXTENSION },
  // The other renderers draw the terminal on a canvas, where a test cannot read it.
  userSettings: { "terminal.integrated.gpuAcceleration": "off" },
  prepare(project) {
    const models = JSON.parse(project.read("../agent/models.json") ?? "");
    models.providers.scripted.models[0].input = ["text", "image"];
    project.write({ "../agent/models.json": JSON.stringify(models) });
    execFileSync("git", ["init", "-q"], { cwd: project.cwd });
    execFileSync("git", ["add", "-f", "."], { cwd: project.cwd });
  },
});

const textIn = (chat: Chat) => expect.poll(() => chat.composer.inputValue());

test("slash commands and their arguments complete by keyboard", async ({ chat }) => {
  await chat.sees("What shall we work on?");
  await chat.composer.pressSequentially("/depl");
  await chat.frame.getByRole("option", { name: "Ship it somewhere" }).waitFor();
  expect(await seriousViolations(chat.frame)).toEqual([]);
  await chat.composer.press("Enter");
  await chat.frame.getByRole("option", { name: "staging" }).waitFor();
  await chat.composer.pressSequentially("pr");
  await chat.composer.press("Tab");
  await textIn(chat).toBe("/deploy production");
  await chat.composer.press("Enter");
  await chat.sees("Deploying to production");
});

test("@ finds files and folders, and sends what it names", async ({ workbench, chat, model }) => {
  await chat.composer.pressSequentially("Read @notes");
  await chat.frame.getByRole("option", { name: "my notes.md" }).waitFor();
  await workbench.screenshot("mentions");
  await chat.composer.press("Enter");
  await textIn(chat).toBe('Read @"my notes.md" ');
  await chat.composer.pressSequentially("and @src/ with @diff, not @nobody.");
  model.reply("Read them.");
  await chat.composer.press("Enter");
  await chat.sees("Read them.");
  const prompt = model.requests.at(-1)?.prompt;
  expect(prompt).toMatch(/Remember the milk[^]*greet\.ts[^]*\+export function greetVisitor/);
  expect(prompt).not.toContain("hunter2");
  expect(await chat.transcript.locator(".chip").allInnerTexts()).toEqual([
    "my notes.md",
    "src/",
    "Uncommitted changes",
  ]);
});

test("Up recalls earlier prompts and Down gives the draft back", async ({ chat }) => {
  await chat.composer.fill("half written");
  await chat.composer.press("Home");
  await chat.composer.press("ArrowUp");
  await textIn(chat).toMatch(/^Read @/);
  await chat.composer.press("ArrowUp");
  await textIn(chat).toBe("/deploy production");
  await chat.composer.press("ArrowDown");
  await chat.composer.press("ArrowDown");
  await textIn(chat).toBe("half written");
});

test("the Enter that ends a composition sends nothing", async ({ chat }) => {
  await chat.composer.fill("にほん");
  await chat.composer.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await chat.composer.press("Shift+Enter");
  await textIn(chat).toBe("にほん\n");
});

test("during a run Enter steers and Alt+Enter queues, and Escape gives both back", async ({ chat, model }) => {
  model.reply({ text: ["Busy", new Hold()] });
  await chat.send("Work");
  await chat.sees("Busy");
  await chat.send("Turn left");
  await chat.composer.fill("Afterwards");
  await chat.composer.press("Alt+Enter");
  await chat.frame.locator("[data-queued=steer]", { hasText: "Turn left" }).waitFor();
  await chat.frame.locator("[data-queued=followUp]", { hasText: "Afterwards" }).waitFor();
  await chat.composer.press("Escape");
  await textIn(chat).toBe("Turn left\n\nAfterwards");
});

test("a pasted image is sent, and a dropped file that is none is refused", async ({ chat, model }) => {
  await chat.composer.evaluate(async (field) => {
    const canvas = new OffscreenCanvas(3000, 30);
    canvas.getContext("2d")?.fillRect(0, 0, 9, 9);
    const [pasted, dropped] = [new DataTransfer(), new DataTransfer()];
    pasted.items.add(new File([await canvas.convertToBlob()], "wide.png", { type: "image/png" }));
    dropped.items.add(new File(["%PDF"], "paper.pdf", { type: "application/pdf" }));
    field.dispatchEvent(new ClipboardEvent("paste", { clipboardData: pasted, bubbles: true }));
    field.dispatchEvent(new DragEvent("drop", { dataTransfer: dropped, bubbles: true, cancelable: true }));
  });
  await chat.sees("paper.pdf is not a PNG");
  await chat.button("Remove image 1").waitFor();
  model.reply("A stripe.");
  await chat.send("What is this?");
  await chat.sees("A stripe.");
  expect(JSON.stringify(model.requests.at(-1)?.body.messages.at(-1))).toContain("data:image/png;base64,");
  const sent = chat.transcript.getByAltText("Attached image 1");
  await expect.poll(() => sent.evaluate((image: HTMLImageElement) => image.naturalWidth)).toBe(2000);
  expect(await chat.button("Remove image 1").count()).toBe(0);
});

test("the selection goes as a chip, and a secret file never does", async ({ workbench, chat, model }) => {
  const chip = chat.frame.locator("[data-chip=editor]");
  await openFile(workbench, "greet.ts");
  await workbench.page.keyboard.press("Shift+ArrowDown");
  await chip.getByText("greet.ts:1").waitFor();
  model.reply("Seen.", "Unseen.");
  await chat.send("Explain");
  await chat.sees("Seen.");
  expect(model.requests.at(-1)?.prompt).toMatch(/greetVisitor\(\) \{\n<\/attachment>/);

  await openFile(workbench, ".env");
  await workbench.page.keyboard.press("Control+a");
  await chip.waitFor({ state: "detached" });
  await chat.send("And now");
  await chat.sees("Unseen.");
  expect(model.requests.at(-1)?.prompt).toBe("And now");
});

test("problems and symbols can be mentioned, and a problem can be handed to Pier", async ({
  workbench,
  chat,
  model,
}) => {
  await offerFix(workbench, "greet.ts");
  model.reply("Fixing.", "Listed.");
  await workbench.page.keyboard.press("Enter");
  await chat.sees("Fixing.");
  expect(model.requests.at(-1)?.prompt).toMatch(/src\/greet\.ts:4:14 error: Type 'string'[^]*= 'three'/);

  await chat.composer.fill("@problems @greetVis");
  await chat.frame.getByRole("option", { name: "greetVisitor" }).click();
  await textIn(chat).toBe("@problems @src/greet.ts:1-3 ");
  await chat.composer.press("Enter");
  await chat.sees("Listed.");
  expect(model.requests.at(-1)?.prompt).toMatch(
    /"Problems">\nsrc\/greet\.ts:4:14[^]*return 'hello';\n\}\n<\/attachment>/,
  );
});

test("symbols that come late join the open list, and leave its choice as it was", async ({ chat, project }) => {
  await chat.send("/slow-symbols");
  await chat.sees("Symbols are slow");
  await chat.composer.fill("@mynotes");
  const chosen = chat.frame.getByRole("option", { selected: true });
  await chosen.getByText("my notes.md").waitFor();
  project.write({ "../indexed": "" });
  await chat.frame.getByRole("option").first().getByText("myNotes", { exact: true }).waitFor();
  await chat.composer.press("Enter");
  await textIn(chat).toBe('@"my notes.md" ');
  await chat.composer.fill("");
});

test("a key adds the selection, and the explorer's menu a file", async ({ workbench, chat }) => {
  await openFile(workbench, "greet.ts");
  for (const key of ["Control+Home", "Shift+ArrowDown", "Shift+ArrowDown", "Control+Alt+l"])
    await workbench.page.keyboard.press(key);
  await chat.button("Remove src/greet.ts:1-2").waitFor();
  await workbench.page.getByRole("treeitem", { name: "my notes.md" }).click({ button: "right" });
  await workbench.page.getByRole("menuitem", { name: "Add File to Pier Chat" }).hover();
  await workbench.page.keyboard.press("Enter");
  await textIn(chat).toBe('@"my notes.md" ');
  await chat.button("Remove src/greet.ts:1-2").click();
});

test("@terminal sends the terminal's selection, and with nothing to attach says why and keeps the message", async ({
  workbench,
  chat,
  model,
}) => {
  await chat.send("Why @terminal ?");
  await chat.sees("No terminal is open");
  await textIn(chat).toBe("Why @terminal ?");

  await workbench.runCommand("Terminal: Create New Terminal");
  await workbench.page.locator(".terminal.xterm.focus").waitFor();
  await workbench.page.keyboard.type("echo $((6 * 7))nd\n");
  await workbench.page.locator(".terminal.xterm").getByText("42nd").waitFor();
  // The tests' shell is sh, which VS Code has no integration for.
  await chat.composer.press("Enter");
  await chat.sees("This terminal has no shell integration");
  await textIn(chat).toBe("Why @terminal ?");
  await workbench.runCommand("Terminal: Select All");
  model.reply("Because.");
  await chat.composer.press("Enter");
  await chat.sees("Because.");
  expect(model.requests.at(-1)?.prompt).toContain("42nd");
});

test("a draft and a chip that was turned off survive a reload", async ({ workbench, chat, model }) => {
  await chat.composer.fill("Not sent yet");
  await chat.button("Stop attaching the active file").click();
  await chat.button("Attach the active file").waitFor();
  await workbench.reload();
  const again = await Chat.open(workbench);
  await textIn(again).toBe("Not sent yet");
  await again.frame.locator(".chip.off").waitFor();
  const hold = new Hold();
  model.reply({ text: ["Plain.", hold] });
  await again.composer.press("Enter");
  await workbench.statusBar.getByText("Pier is working · main").waitFor();
  await again.sees("Plain.");
  expect(model.requests.at(-1)?.prompt).toBe("Not sent yet");
  hold.release();
});
