/** The tool calls of a saved chat, as the model made them, with what became of each. */
import { contentText, type NestedToolCallRecord, type ToolCall, type ToolResultMessage } from "@earendil-works/pi-ai";
import type { SessionEntry } from "../api/index.ts";
import { type CallNote, callNoteOf } from "../history/call-notes.ts";
import { isCall } from "../models/replies/call-labels.ts";
import type { Finding } from "./report.ts";

export type Fate = Pick<Finding, "outcome" | "wasRewritten">;

export interface PastCall {
  id: string;
  name: string;
  args: unknown;
  fate: Fate;
  note: CallNote | undefined;
  /** `undefined` if it never ended. */
  isError: boolean | undefined;
  result?: ToolResultMessage;
  /** What its tool called in turn. The history has no results of those. */
  nested: PastCall[];
}

type MadeCall = Pick<NestedToolCallRecord, "id" | "name" | "arguments">;

interface Reply {
  calls: ToolCall[];
  results: Map<string, ToolResultMessage>;
  notes: Map<string, CallNote>;
}

/** The calls of such a reply may be half written, and no gate is shown them. */
const UNFINISHED = ["error", "aborted", "length"];
/** How Pier and pi answer a call that gets no further: there is no such tool, or its arguments do not fit. */
const REFUSED_AT_ONCE = /^(Tool \S+ not found|Validation failed for tool |\S+ did not run\. .*\nCall it again with )/;

/** By the id of the reply's entry, on every branch. Calls that never came to the gates are left out. */
export function callsByReply(entries: readonly SessionEntry[]): Map<string, PastCall[]> {
  const replies = new Map<string, Reply>();
  /** Some providers restart their call numbers in each reply, so an entry belongs to the nearest reply above it. */
  const above = new Map<string | null, Reply | undefined>();
  for (const entry of entries) {
    const message = entry.type === "message" ? entry.message : undefined;
    let reply = above.get(entry.parentId);
    if (message?.role === "assistant") {
      const calls = UNFINISHED.includes(message.stopReason) ? [] : message.content.filter(isCall);
      replies.set(entry.id, (reply = { calls, results: new Map(), notes: new Map() }));
    }
    above.set(entry.id, reply);
    if (message?.role === "toolResult") reply?.results.set(message.toolCallId, message);
    const note = callNoteOf(entry);
    if (note) reply?.notes.set(note.toolCallId, { ...reply.notes.get(note.toolCallId), ...note });
  }
  return new Map([...replies].map(([id, reply]) => [id, callsOf(reply)]));
}

function callsOf({ calls, results, notes }: Reply): PastCall[] {
  const pastCall = ({ id, name, arguments: args }: MadeCall, isError: boolean | undefined): PastCall => {
    const note = notes.get(id);
    const fate: Fate = { outcome: outcomeOf(note, isError), wasRewritten: note?.rewrite && true };
    return { id, name, args, fate, note, isError, nested: [] };
  };
  return calls.flatMap((call) => {
    const result = results.get(call.id);
    if (result?.isError && REFUSED_AT_ONCE.test(contentText(result.content))) return [];
    const nested = (result?.nestedCalls?.calls ?? [])
      .filter((inner) => inner.arguments)
      .map((inner) => pastCall(inner, inner.status === "unfinished" ? undefined : inner.status === "error"));
    return [{ ...pastCall(call, result && Boolean(result.isError)), result, nested }];
  });
}

function outcomeOf(note: CallNote | undefined, isError: boolean | undefined): Fate["outcome"] {
  if (note?.denial) return note.denial.by === "user" ? "denied" : "denied by policy";
  if (note?.allowed) return "allowed";
  if (note?.stopped) return "stopped";
  if (note?.blockedBy) return "blocked";
  return isError === undefined ? "unfinished" : isError ? "failed" : "ran";
}
