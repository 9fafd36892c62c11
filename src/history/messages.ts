import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { Message, UserMessage } from "@earendil-works/pi-ai";
import type { BashExecutionMessage } from "../api/index.ts";

/** Gives the kinds of message that only an agent knows a form that a model can read. */
export function convertToLlm(messages: readonly AgentMessage[]): Message[] {
  return messages.map(toLlmMessage).filter((message) => message !== undefined);
}

function toLlmMessage(message: AgentMessage): Message | undefined {
  switch (message.role) {
    case "system":
    case "user":
    case "assistant":
    case "toolResult":
      return message;
    case "custom":
      return asUser(message, message.content);
    case "bashExecution":
      return message.excludeFromContext ? undefined : asUser(message, describeCommand(message));
    case "compactionSummary":
      return asUser(
        message,
        `The earlier part of this conversation has been replaced by these notes.\n\n<summary>\n${message.summary}\n</summary>`,
      );
    case "branchSummary":
      return asUser(
        message,
        `The user went back from another line of work. These are notes on it.\n\n<summary>\n${message.summary}\n</summary>`,
      );
    default:
      return undefined;
  }
}

function asUser({ timestamp }: AgentMessage, content: UserMessage["content"]): Message {
  return {
    role: "user",
    content: typeof content === "string" ? [{ type: "text", text: content }] : content,
    timestamp,
  };
}

/** Providers refuse a result whose call is missing, as it is after damage to a file or an edit of the context. */
export function adoptOrphanResults(messages: Message[]): Message[] {
  const calls = new Set<string>();
  return messages.map((message) => {
    if (message.role === "assistant")
      for (const part of message.content) if (part.type === "toolCall") calls.add(part.id);
    if (message.role !== "toolResult" || calls.has(message.toolCallId)) return message;
    const heading = { type: "text", text: `The result of an earlier call of ${message.toolName}:` } as const;
    return { role: "user", content: [heading, ...message.content], timestamp: message.timestamp };
  });
}

function describeCommand({ command, output, exitCode, cancelled, fullOutputPath }: BashExecutionMessage): string {
  return [
    `The user ran this command:\n<command>\n${command}\n</command>`,
    output ? `<output>\n${output}\n</output>` : "It printed nothing.",
    cancelled ? "They stopped it." : exitCode ? `Its exit code was ${exitCode}.` : "",
    fullOutputPath ? `That is only the end of the output. All of it is in ${fullOutputPath}.` : "",
  ]
    .filter(Boolean)
    .join("\n");
}
