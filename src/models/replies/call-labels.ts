/** A strict server refuses a conversation in which a call has no valid name, or no id of its own. */
import { createHash, randomUUID } from "node:crypto";
import type { AssistantMessage, Message, Tool, ToolCall } from "@earendil-works/pi-ai";

type Content = AssistantMessage["content"];

export const isCall = (part: Content[number]): part is ToolCall => part.type === "toolCall";

/** Labels the calls of a new reply, and drops those that are nothing but a label. */
export function withValidCalls(content: Content, earlier: readonly Message[], tools: readonly Tool[]): Content {
  const free = new Set(content.filter(isCall).map(({ id }) => id));
  if (free.size === 0) return content;
  free.delete("");
  for (const message of earlier)
    if (message.role === "assistant") for (const part of message.content) if (isCall(part)) free.delete(part.id);
  return content.flatMap((part): Content => {
    if (!isCall(part)) return [part];
    if (!part.name && !part.argumentsError && Object.keys(part.arguments).length === 0) return [];
    const id = free.delete(part.id) ? part.id : callId(randomUUID());
    return [{ ...part, id, name: tools.some(({ name }) => name === part.name) ? part.name : validName(part.name) }];
  });
}

/** Labels the calls of a history that was stored with bad labels, in the same way for each request. */
export function relabelStoredCalls(messages: Message[]): Message[] {
  const taken = new Set([""]);
  let unanswered: { stored: string; id: string }[] = [];
  return messages.map((message) => {
    if (message.role === "toolResult") {
      const index = unanswered.findIndex(({ stored }) => stored === message.toolCallId);
      const [call] = index < 0 ? [] : unanswered.splice(index, 1);
      return call && call.id !== call.stored ? { ...message, toolCallId: call.id } : message;
    }
    if (message.role !== "assistant" || !message.content.some(isCall)) return message;
    unanswered = [];
    const content = message.content.map((part) => {
      if (!isCall(part)) return part;
      const id = taken.has(part.id) ? callId(`${message.timestamp}/${taken.size}`) : part.id;
      taken.add(id);
      unanswered.push({ stored: part.id, id });
      return id === part.id && part.name ? part : { ...part, id, name: part.name || validName("") };
    });
    return content.every((part, index) => part === message.content[index]) ? message : { ...message, content };
  });
}

/** Nine letters and digits, the only form that Mistral's models take. */
const callId = (seed: string): string => createHash("sha256").update(seed).digest("hex").slice(0, 9);

/** A model's own namespace and special tokens leak into names, as in `functions.read<|channel|>commentary`. */
function validName(name: string): string {
  const bare = name.trim().replace(/^functions\.|<\|[^]*/g, "");
  return bare.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed";
}
