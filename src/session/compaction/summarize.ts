import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { type AssistantMessage, contentText, type Context, type Message, type Usage } from "@earendil-works/pi-ai";
import type { CompactionPreparation, CompactionResult, FileOperations } from "../../api/index.ts";
import { convertToLlm } from "../../history/messages.ts";
import { addUsage } from "../../history/stats.ts";
import { fileOperations } from "./prepare.ts";

export interface Summarizer {
  complete(context: Context): Promise<AssistantMessage>;
  /** How much of a conversation fits into one request. */
  maxChars: number;
}

interface Summary {
  summary: string;
  usage: Usage;
}

const MAX_RESULT_CHARS = 2_000;

const ROLE = `You write handover notes. You are given the record of a session between a user and a coding agent, and \
another agent will go on from your notes alone. Do not answer or continue the conversation: reply with the notes only.`;

const FORMAT = `Use these headings, and leave out any that would be empty:

## Task
What the user wants, in their own terms, with every constraint and preference that they stated.
## Done
What has been changed or found out, and how it was checked.
## Decisions
What was chosen and why. What was tried and did not work.
## Open
What is unfinished or failing, and the next step.

Keep paths, names, commands and error messages exact. Leave out what can be read again from the files.`;

const TURN_START = `This is the beginning of a turn whose end the next agent can see. Say what the user asked for, \
and what had been done by this point that is needed to follow the rest.`;

export async function summarizeCompaction(
  preparation: CompactionPreparation,
  summarizer: Summarizer,
  focus?: string,
): Promise<CompactionResult> {
  const { messagesToSummarize, turnPrefixMessages, previousSummary, firstKeptEntryId, tokensBefore } = preparation;
  const update = previousSummary
    ? `\n\nThese notes cover what came before the record. Carry over all that still holds.\n<notes>\n${previousSummary}\n</notes>`
    : "";
  const earlier =
    messagesToSummarize.length > 0
      ? await summarize(summarizer, messagesToSummarize, FORMAT + update + withFocus(focus))
      : undefined;
  const turn =
    turnPrefixMessages.length > 0
      ? await summarize(summarizer, turnPrefixMessages, TURN_START + withFocus(focus))
      : undefined;
  const text = [earlier?.summary ?? previousSummary, turn && `## The present turn so far\n${turn.summary}`]
    .filter(Boolean)
    .join("\n\n");
  const usage = earlier && turn ? addUsage(earlier.usage, turn.usage) : (earlier ?? turn)?.usage;
  return { ...withFiles(text, preparation.fileOps), firstKeptEntryId, tokensBefore, usage };
}

/** Notes on a branch that the user is leaving. */
export async function summarizeBranch(
  messages: readonly AgentMessage[],
  summarizer: Summarizer,
  options: { customInstructions?: string; replaceInstructions?: boolean },
): Promise<Summary & { details: unknown }> {
  const { customInstructions, replaceInstructions } = options;
  const instructions =
    replaceInstructions && customInstructions ? customInstructions : FORMAT + withFocus(customInstructions);
  const { summary, usage } = await summarize(summarizer, messages, instructions);
  return { ...withFiles(summary, fileOperations(messages)), usage };
}

/** A conversation as plain text, so that a model reads it as a record and does not carry it on. */
export function serializeConversation(messages: readonly Message[]): string {
  const parts = messages.flatMap((message) => {
    const text = contentText(message.content);
    if (message.role === "user") return [`User: ${text}`];
    if (message.role === "toolResult") return [`Result of ${message.toolName}: ${shorten(text, MAX_RESULT_CHARS)}`];
    if (message.role === "system") return [];
    const calls = message.content.filter((part) => part.type === "toolCall");
    return [
      ...(text ? [`Agent: ${text}`] : []),
      ...calls.map((call) => `Agent called ${call.name}: ${shorten(JSON.stringify(call.arguments), MAX_RESULT_CHARS)}`),
    ];
  });
  return parts.join("\n\n");
}

async function summarize(
  summarizer: Summarizer,
  messages: readonly AgentMessage[],
  instructions: string,
): Promise<Summary> {
  const record = shorten(serializeConversation(convertToLlm(messages)), summarizer.maxChars);
  const request = {
    role: "user",
    content: `<record>\n${record}\n</record>\n\n${instructions}`,
    timestamp: Date.now(),
  } as const;
  const reply = await summarizer.complete({ systemPrompt: ROLE, messages: [request] });
  const summary = contentText(reply.content).trim();
  if (reply.stopReason === "error" || reply.stopReason === "aborted")
    throw new Error(reply.errorMessage ?? "The request was stopped.");
  if (reply.stopReason === "length") throw new Error("The summary was cut off at the model's output limit.");
  if (summary === "") throw new Error("The model gave an empty summary.");
  return { summary, usage: reply.usage };
}

function withFiles(text: string, files: FileOperations): { summary: string; details: unknown } {
  const modifiedFiles = [...new Set([...files.written, ...files.edited])].sort();
  const readFiles = [...files.read].filter((path) => !modifiedFiles.includes(path)).sort();
  const list = (heading: string, paths: string[]): string =>
    paths.length > 0 ? `\n\n## ${heading}\n${paths.map((path) => `- ${path}`).join("\n")}` : "";
  return {
    summary: text + list("Files changed", modifiedFiles) + list("Files read", readFiles),
    details: { readFiles, modifiedFiles },
  };
}

const withFocus = (focus: string | undefined): string => (focus ? `\n\nThe user asks for this too: ${focus}` : "");

/** Leaves out the middle, since a task is stated at the start and stands at the end. */
function shorten(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return `${text.slice(0, limit / 2)}\n[${text.length - limit} characters left out]\n${text.slice(-limit / 2)}`;
}
