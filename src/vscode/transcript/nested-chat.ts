/** A sub-agent's chat, which its call's line expands to. It is read from its own history only while it is open. */
import { statSync } from "node:fs";
import type { SessionEntry } from "../../api/index.ts";
import { errorMessage } from "../../base/errors.ts";
import { readChat } from "../../history/read-chat.ts";
import { subAgentIn } from "../../history/sub-agents.ts";
import type { Item, ToolDetail } from "../../protocol/transcript.ts";
import { type Call, storedCall } from "./call.ts";
import { failureItem, userItem } from "./message-items.ts";
import { branchRows, type Row } from "./rows.ts";
import { toolDetail } from "./tool-detail.ts";
import { effortOf } from "./tool-item.ts";

/** Joins the id of a call's row and that of a row in its nested chat. */
const WITHIN = ">";
const MAX_ROWS = 500;

export class CallDetails {
  /** Each open call of a nested chat asks for its history. */
  #last: { file: string; size: number; entries: SessionEntry[] } | undefined;

  /** What the row with this id expands to, among `rows` or in a chat nested in one of them. */
  get(rows: readonly Row[], id: string): ToolDetail {
    const [outerId = ""] = id.split(WITHIN);
    const call = callIn(rows, outerId);
    if (!call) return [];
    const subAgent = subAgentIn(call.result?.details);
    if (!subAgent?.file) return toolDetail(call);
    let nested: Row[];
    try {
      nested = nestedRows(this.#read(subAgent.file), outerId, call);
    } catch (error) {
      return [...toolDetail(call), { type: "remark", text: errorMessage(error) }];
    }
    if (id !== outerId) {
      const inner = callIn(nested, id);
      return inner ? toolDetail(inner) : [];
    }
    // It has not replied yet, or its history was removed.
    if (nested.length === 0) return toolDetail(call);
    const omitted = nested.splice(1, nested.length - MAX_ROWS).length;
    const items = nested.map(itemOf);
    if (omitted > 0) items.splice(1, 0, { id: `${id}${WITHIN}`, kind: "marker", text: `${omitted} steps not shown` });
    return [
      { type: "remark", text: [subAgent.model, ...effortOf(subAgent)].join(" · ") },
      { type: "chat", items },
    ];
  }

  #read(file: string): SessionEntry[] {
    const size = statSync(file, { throwIfNoEntry: false })?.size;
    if (size === undefined) return [];
    if (this.#last?.file !== file || this.#last.size !== size)
      this.#last = { file, size, entries: readChat(file)?.entries ?? [] };
    return this.#last.entries;
  }
}

const callIn = (rows: readonly Row[], id: string): Call | undefined => rows.findLast((row) => row.id === id)?.call?.();

function itemOf(row: Row): Item {
  const body = row.read();
  // “Why?” looks only in the chat's own history.
  return { id: row.id, ...body, ...(body.kind === "tool" && { address: undefined }) };
}

function nestedRows(entries: readonly SessionEntry[], outerId: string, outer: Call): Row[] {
  const isRunning = outer.state === "running";
  const rows = branchRows(entries, [], {
    keyOf: (entryId) => entryId,
    callOf: (_key, call, stored) => ({
      ...storedCall(call, stored, { state: isRunning ? "running" : "stopped", revision: 0 }),
      // As approvals name it.
      toolCallId: `${outer.toolCallId}/${call.id}`,
      // The chat's history leads to the sub-agent's only once the task has ended.
      replyId: isRunning ? undefined : outer.replyId,
    }),
    userItem,
    failureItem: ({ errorMessage = "" }) => failureItem(errorMessage, undefined, false),
    isRunning: () => isRunning,
  });
  return rows.map((row) => ({ ...row, id: outerId + WITHIN + row.id }));
}
