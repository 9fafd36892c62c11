/**
 * What became of a tool call, where the model's call and its result do not say. A note is an entry between the two,
 * which the model never sees. A call may have several, and they add up.
 */
import * as v from "valibot";
import type { SessionEntry } from "../api/index.ts";

export const CALL_NOTE = "pier.call";

const POSITION = v.pipe(v.number(), v.integer(), v.minValue(1));
const HANDLER = v.object({
  extension: v.string(),
  extensionPath: v.string(),
  /** The line that registered it. A bundled extension has none. */
  location: v.optional(v.object({ path: v.string(), line: POSITION, column: POSITION })),
});
const NOTE = v.object({
  toolCallId: v.string(),
  /** The final arguments, and the handlers that changed them, in order. */
  rewrite: v.optional(v.object({ args: v.unknown(), by: v.array(HANDLER) })),
  blockedBy: v.optional(HANDLER),
  /** The user was asked, and said yes. */
  allowed: v.optional(v.boolean()),
  /** The reason is in words for the user. */
  denial: v.optional(v.object({ by: v.picklist(["user", "policy"]), reason: v.optional(v.string()) })),
  /** Stop ended it, so its error says nothing about the tool. */
  stopped: v.optional(v.boolean()),
});

export type GateHandler = v.InferOutput<typeof HANDLER>;
export type CallNote = v.InferOutput<typeof NOTE>;

/** A note of another shape is passed over. */
export function callNoteOf(entry: SessionEntry): CallNote | undefined {
  if (entry.type !== "custom" || entry.customType !== CALL_NOTE) return undefined;
  const parsed = v.safeParse(NOTE, entry.data);
  return parsed.success ? parsed.output : undefined;
}

/** By the id of a reply's entry, and then of a call: some providers restart their call numbers in each reply. */
export function callNotesByReply(branch: readonly SessionEntry[]): Map<string, Map<string, CallNote>> {
  const replies = new Map<string, Map<string, CallNote>>();
  let replyId = "";
  for (const entry of branch) {
    if (entry.type === "message" && entry.message.role === "assistant") replyId = entry.id;
    const note = callNoteOf(entry);
    if (!note) continue;
    const notes = replies.get(replyId) ?? new Map<string, CallNote>();
    replies.set(replyId, notes.set(note.toolCallId, { ...notes.get(note.toolCallId), ...note }));
  }
  return replies;
}

/** The names of the extensions, each once. */
export const namesOf = (handlers: readonly GateHandler[]): string =>
  [...new Set(handlers.map(({ extension }) => extension))].join(", ");
