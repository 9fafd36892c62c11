import type { AgentMessage } from "@earendil-works/pi-agent-core";
import {
  type Api,
  type AssistantMessage,
  contentText,
  type Context,
  type Message,
  type Model,
  type Usage,
} from "@earendil-works/pi-ai";
import type { CompactionResult, FileOperations } from "../../api/index.ts";
import { convertToLlm } from "../../history/messages.ts";
import { addUsage } from "../../history/stats.ts";
import { type Advice, adviceFor } from "../../models/advice.ts";
import { isOverflow } from "../../models/overflow.ts";
import { fileOperations, type Preparation } from "./prepare.ts";
import { shorten } from "./shorten.ts";
import { charsIn } from "./tokens.ts";
import { quoteRequests } from "./user-requests.ts";

export interface Summarizer {
  complete(context: Context): Promise<AssistantMessage>;
  /** How much text fits into one request. */
  maxChars: number;
  model?: Model<Api>;
}

/** A gateway may answer with a whole web page. */
const MAX_ERROR_CHARS = 1000;

/** The request for a summary failed. The message gives the cause and the cure, then the provider's own words. */
export class SummaryRefused extends Error {
  readonly next: Advice["next"];

  constructor(error: string, model: Model<Api> | undefined) {
    const { cause, next } = adviceFor(error, model);
    const words = /"message":\s*"((?:[^"\\]|\\.)+)"/.exec(error)?.[1]?.replaceAll('\\"', '"') ?? error;
    super(`${cause} (${words.slice(0, MAX_ERROR_CHARS)})`);
    this.next = next;
  }
}

interface Summary {
  summary: string;
  usage: Usage;
}

const MAX_RESULT_CHARS = 2_000;
const MIN_RECORD_CHARS = 1_000;
/** Models write less than this anyway. */
const LONG_NOTES_WORDS = 2_000;
const CHARS_PER_WORD = 8;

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
  preparation: Preparation,
  summarizer: Summarizer,
  focus?: string,
): Promise<CompactionResult> {
  const { messagesToSummarize, turnPrefixMessages, firstKeptEntryId, tokensBefore } = preparation;
  const { requests = [], previousNotes = preparation.previousSummary, room = Infinity } = preparation;
  // A turn gets notes of its own only if the user began it: an extension's reminder is not worth a second request.
  const [before, turnStart] =
    turnPrefixMessages[0]?.role === "user"
      ? [messagesToSummarize, turnPrefixMessages]
      : [[...messagesToSummarize, ...turnPrefixMessages], []];
  const maxNotesChars = charsIn(room / 3);
  const parts = turnStart.length > 0 && (before.length > 0 || previousNotes) ? 2 : 1;
  const wishes = withLength(maxNotesChars / parts) + withFocus(focus);
  const update = previousNotes
    ? `\n\nThese notes cover what came before the record. Carry over all that still holds.\n<notes>\n${shorten(previousNotes, summarizer.maxChars / 3)}\n</notes>`
    : "";
  const earlier = before.length > 0 ? await summarize(summarizer, before, FORMAT + update + wishes) : undefined;
  const turn = turnStart.length > 0 ? await summarize(summarizer, turnStart, TURN_START + wishes) : undefined;
  const notes = [earlier?.summary ?? previousNotes, turn && `## The present turn so far\n${turn.summary}`]
    .filter(Boolean)
    .join("\n\n");
  const files = listFiles(preparation.fileOps);
  return {
    summary: quoteRequests(requests) + shorten(notes, maxNotesChars) + shorten(files.text, maxNotesChars / 2),
    details: { ...files.details, ...(requests.length > 0 && { requests }) },
    firstKeptEntryId,
    tokensBefore,
    usage: earlier && turn ? addUsage(earlier.usage, turn.usage) : (earlier ?? turn)?.usage,
  };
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
  const { text, details } = listFiles(fileOperations(messages));
  return { summary: summary + text, details, usage };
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
  const whole = serializeConversation(convertToLlm(messages));
  const ask = (maxChars: number): Promise<AssistantMessage> => {
    const content = `<record>\n${shorten(whole, maxChars)}\n</record>\n\n${instructions}`;
    return summarizer.complete({ systemPrompt: ROLE, messages: [{ role: "user", content, timestamp: Date.now() }] });
  };
  let size = Math.min(
    whole.length,
    Math.max(MIN_RECORD_CHARS, summarizer.maxChars - ROLE.length - instructions.length),
  );
  let reply = await ask(size);
  // The window may be smaller than it is set, or the text denser than code.
  while (isOverflow(reply) && (size /= 2) >= MIN_RECORD_CHARS) reply = await ask(size);
  const summary = contentText(reply.content).trim();
  if (reply.stopReason === "error") throw new SummaryRefused(reply.errorMessage ?? "", summarizer.model);
  if (reply.stopReason === "aborted") throw new Error(reply.errorMessage ?? "The request was stopped.");
  if (reply.stopReason === "length") throw new Error("The summary was cut off at the model's output limit.");
  if (summary === "") throw new Error("The model gave an empty summary.");
  return { summary, usage: reply.usage };
}

function listFiles(files: FileOperations): { text: string; details: object } {
  const modifiedFiles = [...new Set([...files.written, ...files.edited])].sort();
  const readFiles = [...files.read].filter((path) => !modifiedFiles.includes(path)).sort();
  const list = (heading: string, paths: string[]): string =>
    paths.length > 0 ? `\n\n## ${heading}\n${paths.map((path) => `- ${path}`).join("\n")}` : "";
  return {
    text: list("Files changed", modifiedFiles) + list("Files read", readFiles),
    details: { readFiles, modifiedFiles },
  };
}

const withFocus = (focus: string | undefined): string => (focus ? `\n\nThe user asks for this too: ${focus}` : "");

function withLength(maxChars: number): string {
  const words = Math.floor(maxChars / CHARS_PER_WORD);
  return words < LONG_NOTES_WORDS ? `\n\nWrite at most ${words} words.` : "";
}
