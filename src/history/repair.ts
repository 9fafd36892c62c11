/**
 * Gives an entry the shape that requests and views rely on, since one bad entry would break every later request. What
 * extensions hand over is checked in runtime/shapes.ts. This is for what they change in place, and what files hold.
 */
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { TextContent } from "@earendil-works/pi-ai";
import type { SessionEntry } from "../api/index.ts";
import { isJsonObject, type JsonObject } from "../base/json-file.ts";
import { noUsage } from "./stats.ts";

const UNREADABLE = "[Content that could not be read was left out here.]";
const ROLES_WITH_CONTENT = ["user", "assistant", "toolResult", "custom"];
const TEXT_FIELDS = ["summary", "name", "label", "customType", "output", "errorMessage"];
const COUNTS = ["input", "output", "cacheRead", "cacheWrite", "totalTokens", "total"];

/** In place, and only where something is wrong. Entries of unknown types are left as they are. */
export function repairEntry(entry: SessionEntry): void {
  const fields = entry as unknown as JsonObject;
  switch (entry.type) {
    case "message":
      return repairMessage(entry.message);
    case "context_edit":
      if (entry.replacement?.content !== undefined) repairContent(entry.replacement, "any");
      return;
    case "custom_message":
      repairContent(fields, "custom");
      return repairFields(fields);
    case "compaction":
    case "branch_summary":
      fields.summary ??= UNREADABLE;
      return repairFields(fields);
    case "custom":
    case "label":
    case "session_info":
    case "usage":
      return repairFields(fields);
    default:
  }
}

export function repairMessage(message: AgentMessage): void {
  const fields = message as unknown as JsonObject;
  if (ROLES_WITH_CONTENT.includes(message.role)) repairContent(fields, message.role);
  if (message.role === "system") fields.content ??= "";
  if (message.role === "assistant") fields.usage ??= noUsage();
  repairFields(fields);
}

export function repairContent(holder: { content?: unknown }, role: string): void {
  const { content } = holder;
  const needsBlocks = role === "assistant" || role === "toolResult";
  if (typeof content === "string" ? !needsBlocks : isSoundContent(content, role)) return;
  holder.content = [content ?? []].flat().map((block) => (isSoundBlock(block, role) ? block : asText(block)));
}

/** Plain text counts as valid for every role, since repairing it loses nothing. */
export function isSoundContent(content: unknown, role: string): boolean {
  if (typeof content === "string") return true;
  // Unlike `every`, this visits the holes of a sparse array.
  return Array.isArray(content) && content.findIndex((block) => !isSoundBlock(block, role)) === -1;
}

function isSoundBlock(block: unknown, role: string): boolean {
  if (!isJsonObject(block)) return false;
  if (block.type === "text") return typeof block.text === "string";
  if (block.type === "image") return typeof block.data === "string" && typeof block.mimeType === "string";
  if (block.type === "thinking" && typeof block.thinking !== "string") return false;
  if (block.type === "toolCall" && !isSoundCall(block)) return false;
  // Providers bring kinds of their own into replies.
  return typeof block.type === "string" && (role === "assistant" || role === "any");
}

const isSoundCall = (call: JsonObject): boolean =>
  typeof call.id === "string" && typeof call.name === "string" && call.arguments != null;

function asText(block: unknown): TextContent {
  const text = isJsonObject(block) ? block.text : block;
  return { type: "text", text: typeof text === "string" || typeof text === "number" ? String(text) : UNREADABLE };
}

function repairFields(fields: JsonObject): void {
  for (const name of TEXT_FIELDS) {
    if (fields[name] != null && typeof fields[name] !== "string") fields[name] = asText(fields[name]).text;
  }
  if (fields.usage == null) return;
  const usage = repairCounts(fields.usage);
  const cost = usage.cost == null ? usage.cost : repairCounts(usage.cost);
  if (usage !== fields.usage || cost !== usage.cost) fields.usage = { ...usage, cost };
}

function repairCounts(counts: unknown): JsonObject {
  if (!isJsonObject(counts)) return {};
  const wrong = COUNTS.filter((name) => counts[name] !== undefined && !Number.isFinite(counts[name]));
  return wrong.length === 0 ? counts : { ...counts, ...Object.fromEntries(wrong.map((name) => [name, 0])) };
}
