/** A message as `message_end` handlers leave it. */
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { ToolCall } from "@earendil-works/pi-ai";
import { repairMessage } from "../history/repair.ts";
import { isCall } from "../models/replies/call-labels.ts";

/** As in a chat, a replacement without `content` keeps the original's, and one of the wrong shape is repaired. */
export function asStored(original: AgentMessage, replacement: AgentMessage = original): AgentMessage {
  const stored = { ...("content" in original && { content: original.content }), ...replacement } as AgentMessage;
  repairMessage(stored);
  return stored;
}

export function callIn(message: AgentMessage, id: string | undefined): ToolCall | undefined {
  return message.role === "assistant" ? message.content.filter(isCall).find((call) => call.id === id) : undefined;
}
