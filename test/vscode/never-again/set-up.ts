import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { ANSWER_CARD, CARD_TYPED } from "../../../src/protocol/cards.ts";
import { neverAgain } from "../../../src/vscode/never-again/never-again.ts";
import type { ToolCall } from "../../support/model-server.ts";
import { openPage, startChat } from "../start-chat.ts";

export const bash = (command: string): ToolCall => ["bash", { command }];
export const write = (path: string, content: string): ToolCall => ["write", { path, content }];
export const rules = (...lines: string[]) => `\`\`\`rules\n${lines.join("\n")}\n\`\`\``;
export const fenced = (code: string) => `Here it is.\n\n\`\`\`ts\n${code}\`\`\``;

/** A chat, and a user who works its cards through the page's own requests. */
export async function setUp({
  scope = "project",
  ...options
}: Parameters<typeof startChat>[0] & { scope?: "project" | "user" } = {}) {
  const started = await startChat(options);
  const { chat, model, send, project, approvals, changes, writes } = started;
  // For the process of a replay.
  vi.stubEnv("PI_CODING_AGENT_DIR", project.agentDir);
  vi.stubEnv("PI_CODING_AGENT_SESSION_DIR", join(project.agentDir, "sessions"));
  onTestFinished(() => void vi.unstubAllEnvs());
  const { page, request } = openPage();
  chat.link.attach(page);

  const card = async (title: string) => {
    await expect.poll(() => chat.cards.all.map((each) => each.title).join(), { interval: 10 }).toContain(title);
    return chat.cards.all[0]!;
  };
  const press = async (title: string, label: string, text?: string) => {
    const shown = await card(title);
    const choice = [...shown.choices, ...(shown.links ?? [])].find((each) => each.label === label);
    expect(choice, label).toBeDefined();
    request(chat.id, ANSWER_CARD, { id: shown.id, choice: choice!.id, text });
    await expect.poll(() => chat.cards.all.includes(shown), { interval: 10 }).toBe(false);
    return shown;
  };
  return {
    ...started,
    card,
    press,
    type: async (title: string, text: string) => request(chat.id, CARD_TYPED, { id: (await card(title)).id, text }),
    say: (sentence: string) => press("What must never", "Draft a Guard", sentence),
    turn: async (...calls: ToolCall[]) => {
      model.reply(calls, "Done");
      await send("Go");
      await changes.settled();
    },
    deny: async (call: ToolCall, reason?: string) => {
      const { mode } = approvals;
      approvals.setMode("ask");
      model.reply([call], "Very well");
      const sent = send("Go");
      await press("?", "Deny", reason);
      await sent;
      approvals.setMode(mode);
    },
    begin: (id?: string) =>
      neverAgain(chat, id, {
        scope,
        writes,
        showReport: async () => undefined,
        newTab: () => ({ open: async () => undefined, close: async () => undefined }),
      }),
  };
}
