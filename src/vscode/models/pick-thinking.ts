import { getSupportedThinkingLevels } from "@earendil-works/pi-ai";
import { loadSettings, updateSettings } from "../../resources/settings.ts";
import type { Chat } from "../chat/chat.ts";
import { marks, pickOrPin } from "./default-picker.ts";

export async function pickThinkingLevel(chat: Chat, typed?: string): Promise<void> {
  const { selection, setup } = await chat.ready();
  const model = selection.require();
  const levels = getSupportedThinkingLevels(model);
  if (!model.reasoning) return void chat.notify("info", `${model.name} has no thinking levels.`);
  if (typed) {
    const level = levels.find((known) => known === typed.toLowerCase());
    if (!level) throw new Error(`The thinking levels of ${model.name} are: ${levels.join(", ")}.`);
    return selection.setThinkingLevel(level);
  }
  const current = selection.thinkingLevel;
  const { defaultThinkingLevel = "medium" } = loadSettings(setup.place).merged;
  const rows = levels.map((key) => ({
    key,
    label: key,
    description: marks(key, current, defaultThinkingLevel).join(" · "),
  }));
  const { row, asDefault } = await pickOrPin({ title: "Pick a Thinking Level", current, rows: () => rows });
  (await chat.ready()).selection.setThinkingLevel(row.key);
  if (asDefault) await updateSettings(setup.place, "user", { defaultThinkingLevel: row.key });
}
