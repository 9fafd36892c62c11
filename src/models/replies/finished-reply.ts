import { type AssistantMessage, type Context, getCurrentTools, type Tool, type ToolCall } from "@earendil-works/pi-ai";
import { isCall, withValidCalls } from "./call-labels.ts";
import { splitReasoning } from "./reasoning-tags.ts";
import { readTextCalls } from "./text-calls.ts";

type Content = AssistantMessage["content"];

/**
 * Gives a finished reply the shape that the loop can act on, and that a strict server will take back. One with nothing
 * to act on becomes an error, worded so that pi-ai counts it as passing.
 */
export function repairReply(reply: AssistantMessage, context: Context): AssistantMessage {
  const tools = context.tools ?? getCurrentTools(context.messages);
  const content = withValidCalls(withTextCalls(withReasoningApart(reply.content), tools), context.messages, tools);
  const repaired = { ...reply, content };
  // The loop runs no call of a reply that was cut off, and tells the model so.
  if (reply.stopReason !== "stop" && reply.stopReason !== "toolUse") return repaired;
  if (content.some(isCall)) return reply.content.some(isCall) ? repaired : { ...repaired, stopReason: "toolUse" };
  const failed = (errorMessage: string): AssistantMessage => ({ ...repaired, stopReason: "error", errorMessage });
  if (reply.stopReason === "toolUse") return failed("The reply ended without the tool call that it announced.");
  const answers = content.some((part) => part.type === "text" && /\S/.test(part.text));
  return answers ? repaired : failed("The model returned an empty response.");
}

/** Also for a reply that is still arriving. */
export function withReasoningApart(content: Content): Content {
  const [first, ...rest] = content;
  const split = first?.type === "text" ? splitReasoning(first.text) : undefined;
  if (!split) return content;
  return [{ type: "thinking", thinking: split.thinking }, ...textPart(split.text), ...rest];
}

function withTextCalls(content: Content, tools: readonly Tool[]): Content {
  const last = content.findLast((part) => part.type === "text");
  const read = last && tools.length > 0 && !content.some(isCall) ? readTextCalls(last.text, tools) : undefined;
  if (!read) return content;
  const calls = read.calls.map((call): ToolCall => ({ type: "toolCall", id: "", ...call }));
  return [...content.flatMap((part) => (part === last ? textPart(read.text) : part)), ...calls];
}

const textPart = (text: string): Content => (text ? [{ type: "text", text }] : []);
