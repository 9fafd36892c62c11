import { isJsonObject } from "../../base/json-file.ts";

/** The system prompt in a provider's request, where the last handler may have changed it. Each API has its own place. */
export function systemPromptIn(payload: unknown): string | undefined {
  if (!isJsonObject(payload)) return undefined;
  const { system, instructions, config, messages, input } = payload;
  const conversation: unknown[] = [messages, input].find((list) => Array.isArray(list)) ?? [];
  const inConversation = conversation.filter(
    (message) => isJsonObject(message) && (message.role === "system" || message.role === "developer"),
  );
  const texts = textsIn([system, instructions, isJsonObject(config) && config.systemInstruction, inConversation]);
  return texts.join("\n\n") || undefined;
}

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (Array.isArray(value)) return value.flatMap(textsIn);
  return isJsonObject(value) ? textsIn(value.text ?? value.content ?? value.parts) : [];
}
