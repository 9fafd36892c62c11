import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { AssistantMessage, Message, ToolResultMessage, UserMessage } from "@earendil-works/pi-ai";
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

/** Results are stored when the last call of a reply ends, so any of its calls may have finished, or never begun. */
const NO_RESULT =
  "The result of this call was not recorded, as happens when Pier is closed while it works. The call may have run in full, in part or not at all. Check what it did before you repeat it.";

export const hasFailed = ({ stopReason }: AssistantMessage): boolean =>
  stopReason === "error" || stopReason === "aborted";

/** Answers each call that has no result. The provider library's own answer reads as if the call had done nothing. */
export function answerOpenCalls(messages: readonly Message[]): Message[] {
  const answered = new Set(messages.flatMap((message) => (message.role === "toolResult" ? message.toolCallId : [])));
  const complete: Message[] = [];
  const owed: ToolResultMessage[] = [];
  for (const message of messages) {
    if (message.role !== "toolResult") complete.push(...owed.splice(0));
    complete.push(message);
    // A failed reply is never sent.
    if (message.role !== "assistant" || hasFailed(message)) continue;
    for (const part of message.content)
      if (part.type === "toolCall" && !answered.has(part.id))
        owed.push({
          role: "toolResult",
          toolCallId: part.id,
          toolName: part.name,
          content: [{ type: "text", text: NO_RESULT }],
          isError: true,
          timestamp: message.timestamp,
        });
  }
  return [...complete, ...owed];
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
