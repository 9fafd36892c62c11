import { randomUUID } from "node:crypto";
import type { Chat } from "../support/chat.ts";
import { type ModelServer, textOf, type ToolCall } from "../support/model-server.ts";
import type { Workbench } from "../support/workbench.ts";

export const edit = (path: string, oldText: string, newText: string): ToolCall => [
  "edit",
  { path, edits: [{ oldText, newText }] },
];
export const bash = (command: string): ToolCall => ["bash", { command }];

/** Has the model make these calls in one batch. The result waits for the run's end, and gives what the model was told. */
export async function startCalls(chat: Chat, model: ModelServer, ...calls: ToolCall[]): Promise<() => Promise<string>> {
  const last = `Finished ${randomUUID().slice(0, 8)}`;
  model.reset();
  model.reply(calls, last);
  await chat.send(`Please ${calls.map(([name]) => name).join(", ")}`);
  return async () => {
    await chat.sees(last);
    await chat.frame.locator("[data-phase=idle]").waitFor();
    return (model.requests.at(-1)?.body.messages ?? []).slice(-calls.length).map(textOf).join("\n");
  };
}

export async function makeCalls(chat: Chat, model: ModelServer, ...calls: ToolCall[]): Promise<string> {
  return await (
    await startCalls(chat, model, ...calls)
  )();
}

/** Opens a file by Quick Open, and gives its editor's lines. */
export async function openFile(workbench: Workbench, name: string) {
  const { page, quickRows } = workbench;
  await workbench.quickOpen(name);
  await quickRows.filter({ hasText: name }).first().click();
  const lines = page.locator(`.monaco-editor[data-uri$="/${name}"] .view-lines`);
  await lines.click();
  await page.keyboard.press("Control+Home");
  return lines;
}

/** Goes to a file's first error, and opens the list in which Enter is "Fix with Pier". */
export async function offerFix(workbench: Workbench, name: string) {
  const { page, quickRows } = workbench;
  const editor = page.locator(`.monaco-editor[data-uri$="/${name}"]`);
  // Its actions are known once it shows. Ctrl+. asks for them, and VS Code drops that soon after the cursor has moved.
  const bulb = editor.locator('.lightBulbWidget:visible, [class*="codicon-gutter-lightbulb"]');
  // The empty last line has no bulb, so the next one is the error's.
  await workbench.quickOpen(`${name}:99`);
  await quickRows.filter({ hasText: name }).first().click();
  await editor.locator(".squiggly-error").first().waitFor({ timeout: 60_000 });
  await editor.locator(".view-lines").click();
  await bulb.waitFor({ state: "detached" });
  await page.keyboard.press("F8");
  await bulb.click();
  await page.locator(".action-widget").getByText("Fix with Pier").waitFor();
}
