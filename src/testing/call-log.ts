import { contentText, type ToolResultMessage } from "@earendil-works/pi-ai";
import { isInside } from "../base/paths.ts";
import { callNoteOf } from "../history/call-notes.ts";
import type { AgentSession } from "../session/agent-session.ts";
import type { Action, Approver, CallInfo } from "../tools/action.ts";
import type { ToolCallRecord } from "./types.ts";

type OpenCall = Pick<ToolCallRecord, "input" | "blockedBy"> & { confined?: boolean };

/** Follows each tool call to its end, and stands in for the user who would approve it. */
export class CallLog implements Approver {
  readonly records: ToolCallRecord[] = [];
  readonly #open = new Map<string, OpenCall>();
  readonly #confinedTo: string | undefined;

  constructor(confinedTo: string | undefined) {
    this.#confinedTo = confinedTo;
  }

  async check(action: Action, { toolCallId }: CallInfo): Promise<void> {
    if (this.#confinedTo === undefined || action.kind === "read" || action.kind === "tool") return;
    if (action.kind === "write" && isInside(this.#confinedTo, action.path)) return;
    this.#note(toolCallId, { confined: true });
    throw new Error("The test kit runs commands, and writes outside its workspace, only with `unconfined: true`.");
  }

  /** A history outlasts its session at a reload, and getting its notes twice changes nothing. */
  follow(session: AgentSession): void {
    session.history.onDidAppend((entry) => {
      const { toolCallId = "", blockedBy, rewrite } = callNoteOf(entry) ?? {};
      if (blockedBy) this.#note(toolCallId, { blockedBy: blockedBy.extension });
      if (rewrite) this.#note(toolCallId, { input: rewrite.args });
    });
    session.subscribe((event) => {
      if (event.type === "tool_execution_start") this.#open.set(event.toolCallId, { input: event.args });
      if (event.type === "message_end" && event.message.role === "toolResult") this.#close(event.message);
    });
  }

  #note(toolCallId: string, facts: Partial<OpenCall>): void {
    this.#open.set(toolCallId, { input: undefined, ...this.#open.get(toolCallId), ...facts });
  }

  #close({ toolCallId, toolName, content, details, isError }: ToolResultMessage): void {
    const { input, blockedBy, confined } = this.#open.get(toolCallId) ?? {};
    this.#open.delete(toolCallId);
    const outcome = blockedBy ? "blocked" : confined ? "confined" : isError ? "failed" : "done";
    this.records.push({ name: toolName, input, outcome, blockedBy, output: contentText(content), details });
  }
}
