import type { ThinkingLevel } from "@earendil-works/pi-agent-core";
import { getSupportedThinkingLevels } from "@earendil-works/pi-ai";
import type { Chat } from "../chat/chat.ts";
import type { Pier } from "../commands/pier.ts";
import { pickLive } from "../workbench/live-picker.ts";
import { rememberChoice } from "./recent-choice.ts";

export async function pickThinkingLevel(pier: Pier, chat: Chat, typed?: string): Promise<void> {
  const { selection } = await chat.ready();
  const model = selection.require();
  if (!model.reasoning) return void chat.notify("info", `${model.name} has no thinking levels.`);
  const levels = getSupportedThinkingLevels(model);
  const level = typed
    ? levels.find((known) => known === typed.toLowerCase())
    : await pickLevel(levels, selection.thinkingLevel);
  if (!level) throw new Error(`The thinking levels of ${model.name} are: ${levels.join(", ")}.`);
  await takeThinkingLevel(pier, chat, level);
}

export async function takeThinkingLevel({ context }: Pier, chat: Chat, thinkingLevel: ThinkingLevel): Promise<void> {
  const { selection, settings } = await chat.ready();
  selection.setThinkingLevel(thinkingLevel);
  await rememberChoice(context, settings, { thinkingLevel });
}

async function pickLevel(levels: readonly ThinkingLevel[], current: ThinkingLevel): Promise<ThinkingLevel> {
  const rows = levels.map((key) => ({ key, label: key, description: key === current ? "in use" : undefined }));
  return (await pickLive({ title: "Pick a Thinking Level", current, rows: () => rows })).key;
}
