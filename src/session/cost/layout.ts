/** A request as a provider's cache sees it: a row of pieces, each of one source. */
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { Api, Message, Model, Tool } from "@earendil-works/pi-ai";
import { getSystemMessageText } from "@earendil-works/pi-ai/utils/text";
import { resolveTranscript, resolveTranscriptTools } from "@earendil-works/pi-ai/utils/transcript";
import { isJsonObject } from "../../base/json-file.ts";
import { surplus } from "../../base/surplus.ts";
import { convertToLlm, hasFailed } from "../../history/messages.ts";
import { quotedFiles } from "../../history/user-message.ts";
import type { AgentSession } from "../agent-session.ts";
import type { Source } from "./figures.ts";
import { promptLines } from "./prompt-lines.ts";
import { attachmentsOf, messageSource, named, PIER, toolSource } from "./sources.ts";

export interface Piece {
  text: string;
  /** In characters. An image counts as the text that would cost as much. */
  size: number;
  source: Source;
  /** Stays the same when the piece is rewritten. */
  slot?: string;
}

/** In the order of the cache. */
export const REGIONS = ["tools", "prompt", "conversation"] as const;
export type Region = (typeof REGIONS)[number];
export type Layout = Record<Region, Piece[]>;

type Part = Exclude<Message["content"], string>[number];

const IMAGE_SIZE = 4_800;
/** What a model that cannot see gets in an image's place. */
const IMAGE_NOTE_SIZE = 50;
const CALLED_SKILL = /^<skill name="([^"]*)" location="([^"]*)">\n.*?\n<\/skill>/s;
const WRITTEN = named("conversation", "Your messages");

const piece = (text: string, source: Source, slot?: string): Piece => ({ text, size: text.length + 1, source, slot });

export const flatten = (layout: Partial<Layout>): Piece[] => REGIONS.flatMap((region) => layout[region] ?? []);

export const sizeOf = (pieces: readonly Piece[]): number => pieces.reduce((sum, { size }) => sum + size, 0);

export const without = (these: readonly Piece[], those: readonly Piece[]): Piece[] => surplus(these, those, "text");

export const supports = (model: Model<Api> | undefined, feature: string): boolean =>
  Reflect.get(model?.compat ?? {}, `supports${feature}`) === true;

/** A `model` that takes changes of its prompt and tools in the conversation has them there. Without one they lead. */
export function layOut(session: AgentSession, messages: readonly AgentMessage[], model?: Model<Api>): Layout {
  const takesUpdates = supports(model, "MidConvoSystemMessages");
  const transcript = resolveTranscript({ messages } as Parameters<typeof resolveTranscript>[0], takesUpdates).messages;
  const { requestTools, foldedSystemMessages } = resolveTranscriptTools(transcript, toolSupport(model));
  const declare = ({ name, description, parameters }: Tool): Piece =>
    piece(JSON.stringify({ name, description, parameters }), toolSource(session, name), name);

  const layout: Layout = { tools: requestTools.map(declare), prompt: [], conversation: [] };
  let systemMessages = 0;
  for (const [index, message] of transcript.entries()) {
    if (message.role !== "system") {
      layout.conversation.push(...messagePieces(session, message, model));
      continue;
    }
    const tools = systemMessages++ < foldedSystemMessages ? [] : (message.toolsAdded ?? []);
    layout[index === 0 ? "tools" : "conversation"].push(...tools.map(declare));
    const lines = promptPieces(session, getSystemMessageText(message));
    if (index === 0) layout.prompt = lines;
    else layout.conversation = layout.conversation.concat(lines);
  }
  return layout;
}

export const promptPieces = (session: AgentSession, text: string): Piece[] =>
  promptLines(session, text).map(({ line, source }) => piece(line, source));

function toolSupport(model: Model<Api> | undefined): "changes" | "additions" | "none" {
  if (!supports(model, "MidConvoSystemMessages")) return "none";
  if (supports(model, "MidConvoToolChanges") || supports(model, "AdditionalTools")) return "changes";
  return supports(model, "MidConvoToolAdditions") || supports(model, "ToolSearch") ? "additions" : "none";
}

function messagePieces(session: AgentSession, message: AgentMessage, model: Model<Api> | undefined): Piece[] {
  // Providers are not sent a reply that failed.
  if (message.role === "assistant" && hasFailed(message)) return [];
  const content: Message["content"] = convertToLlm([message])[0]?.content ?? [];
  const parts: Part[] = typeof content === "string" ? [{ type: "text", text: content }] : content;
  const attachments = message.role === "user" ? attachmentsOf(message) : [];
  const own = sourceOf(session, message);
  const imageSize = !model || model.input.includes("image") ? IMAGE_SIZE : IMAGE_NOTE_SIZE;
  return parts.flatMap((part, index) => {
    const source = attachments[index] ?? own;
    const slot = `${message.role === "toolResult" ? message.toolCallId : message.role} ${message.timestamp} ${index}`;
    if (part.type === "image") return { text: part.data, size: imageSize, source, slot };
    if (part.type === "thinking")
      return isForeign(message, model) ? [] : piece(part.thinking, named("conversation", "Thinking"), slot);
    if (part.type === "toolCall") return piece(part.name + JSON.stringify(part.arguments), source, slot);
    return source === WRITTEN ? writtenPieces(part.text, slot) : piece(part.text, source, slot);
  });
}

/** A model is not sent what another one thought. */
function isForeign(message: AgentMessage, model: Model<Api> | undefined): boolean {
  if (message.role !== "assistant" || !model) return false;
  return message.provider !== model.provider || message.api !== model.api || message.model !== model.id;
}

function sourceOf(session: AgentSession, message: AgentMessage): Source {
  switch (message.role) {
    case "user":
      return WRITTEN;
    case "assistant":
      return named("conversation", "Replies and calls");
    case "toolResult":
      return named("result", message.toolName);
    case "custom":
      return messageSource(session, message.customType);
    case "bashExecution":
      return named("conversation", "Commands that you ran");
    default:
      return named("conversation", "Summaries");
  }
}

/** A called skill and the command line's `@file` are part of the message's own text. */
function writtenPieces(text: string, slot: string): Piece[] {
  const [call, label = "", key = ""] = CALLED_SKILL.exec(text) ?? [];
  const quotes = [
    ...(call ? [piece(call, { kind: "skill", key, label })] : []),
    ...quotedFiles(text).map(({ quote, path }) => piece(quote, named("attachment", path))),
  ];
  const rest = quotes.reduce((left, quote) => left.replace(quote.text, ""), text);
  return [...quotes, piece(rest, WRITTEN, slot)];
}

/** Where the providers' formats keep what a cache depends on. */
const WIRE_FIELDS: Record<Region, string[]> = {
  tools: ["tools", "toolConfig"],
  prompt: [
    "model",
    "prompt_cache_key",
    "thinking",
    "reasoning",
    "reasoning_effort",
    "system",
    "instructions",
    "systemInstruction",
  ],
  conversation: ["messages", "input", "contents"],
};
/** The cache's marks move with each request, and text may be sent as a block only in order to carry one. */
const UNCACHED_KEYS = new Set(["cache_control", "cachePoint", "type"]);

/** The same for a request in a provider's own format. `undefined` if that is not a known one. */
export function layOutPayload(payload: unknown): Layout | undefined {
  if (!isJsonObject(payload)) return undefined;
  const fields = { ...(isJsonObject(payload.config) && payload.config), ...payload };
  const read = (region: Region): Piece[] => WIRE_FIELDS[region].flatMap((name) => leaves(fields[name]));
  const layout = { tools: read("tools"), prompt: read("prompt"), conversation: read("conversation") };
  return layout.conversation.length > 0 ? layout : undefined;
}

function leaves(value: unknown): Piece[] {
  if (typeof value === "number") return [piece(`${value}`, PIER)];
  if (typeof value === "object" && value !== null)
    return Object.entries(value).flatMap(([key, child]) => (UNCACHED_KEYS.has(key) ? [] : leaves(child)));
  if (typeof value !== "string") return [];
  const isEncoded = value.length > IMAGE_SIZE && !/\s/.test(value);
  return isEncoded
    ? [{ text: value, size: IMAGE_SIZE, source: PIER }]
    : value.split("\n").map((line) => piece(line, PIER));
}
