import { createHash } from "node:crypto";
import * as vscode from "vscode";
import {
  type Api,
  type AssistantMessage,
  getCurrentSystemPrompt,
  getCurrentTools,
  type ImageContent,
  type Message,
  type Model,
  type TextContent,
  type ToolResultMessage,
  type TranscriptContext,
} from "@earendil-works/pi-ai";
import { transformMessages } from "@earendil-works/pi-ai/api/transform-messages";

const { User, Assistant } = vscode.LanguageModelChatMessageRole;

/** What `before_provider_request` sees and may replace. */
export interface EditorRequest {
  messages: vscode.LanguageModelChatMessage[];
  tools: vscode.LanguageModelChatTool[];
}

export function toEditorRequest(model: Model<Api>, { messages }: TranscriptContext): EditorRequest {
  const prompt = getCurrentSystemPrompt(messages);
  // The stable API has no system role.
  const instructions = prompt ? [vscode.LanguageModelChatMessage.User(prompt)] : [];
  const conversation = transformMessages(
    messages.filter(({ role }) => role !== "system"),
    model,
    portableId,
  );
  const tools = getCurrentTools(messages).map(({ name, description, parameters }) => ({
    name,
    description,
    inputSchema: parameters,
  }));
  return { messages: [...instructions, ...convert(conversation)], tools };
}

function convert(conversation: readonly Message[]): vscode.LanguageModelChatMessage[] {
  const converted: vscode.LanguageModelChatMessage[] = [];
  for (const [index, message] of conversation.entries()) {
    if (message.role === "toolResult") {
      // Suppliers want the results of one batch of calls in one message.
      const batch = conversation[index - 1]?.role === "toolResult" ? converted.pop()?.content : undefined;
      converted.push(new vscode.LanguageModelChatMessage(User, [...(batch ?? []), resultPart(message)]));
    } else if (message.role === "user") {
      const { content } = message;
      converted.push(vscode.LanguageModelChatMessage.User(typeof content === "string" ? content : content.map(part)));
    } else if (message.role === "assistant") {
      const parts = replyParts(message);
      if (parts.length > 0) converted.push(new vscode.LanguageModelChatMessage(Assistant, parts));
    }
  }
  return converted;
}

function replyParts({ content }: AssistantMessage): vscode.LanguageModelInputPart[] {
  return content.flatMap((block): vscode.LanguageModelInputPart[] => {
    if (block.type === "toolCall") return [new vscode.LanguageModelToolCallPart(block.id, block.name, block.arguments)];
    return block.type === "text" && block.text ? [part(block)] : [];
  });
}

function resultPart({ toolCallId, content }: ToolResultMessage): vscode.LanguageModelToolResultPart {
  return new vscode.LanguageModelToolResultPart(toolCallId, content.map(part));
}

function part(block: TextContent | ImageContent): vscode.LanguageModelTextPart | vscode.LanguageModelDataPart {
  return block.type === "text"
    ? new vscode.LanguageModelTextPart(block.text)
    : vscode.LanguageModelDataPart.image(Buffer.from(block.data, "base64"), block.mimeType);
}

/** A chat may come from another provider, whose call ids are longer or hold other signs than every supplier takes. */
function portableId(id: string): string {
  return /^[\w-]{1,40}$/.test(id) ? id : createHash("sha1").update(id).digest("hex");
}
