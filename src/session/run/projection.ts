import type { AgentEvent, AgentMessage } from "@earendil-works/pi-agent-core";
import type { AssistantMessage } from "@earendil-works/pi-ai";
import { CALL_NOTE, type CallNote } from "../../history/call-notes.ts";
import { hasFailed } from "../../history/messages.ts";
import type { SessionCore } from "../core.ts";
import { explainUnknownTool, repairCalls } from "../tools/call-repair.ts";
import type { NestedCalls } from "../tools/nested-calls.ts";
import type { SeenFiles } from "../tools/seen-files.ts";
import type { ToolSet } from "../tools/tool-set.ts";
import type { Recorder } from "./recorder.ts";
import type { Retry } from "./retry.ts";

interface Parts {
  recorder: Recorder;
  retry: Retry;
  nested: NestedCalls;
  seen: SeenFiles;
  tools: ToolSet;
}

/**
 * Turns the low-level loop's events into the session's. Extensions get each first and subscribers after them, so what
 * is shown and what is stored is what the extensions left.
 */
export class EventProjection {
  readonly #core: SessionCore;
  readonly #parts: Parts;
  /** Counted from 0 in each low-level run. */
  turnIndex = 0;
  /** The model's last message in the present low-level run. */
  lastReply: AssistantMessage | undefined;

  constructor(core: SessionCore, parts: Parts) {
    this.#core = core;
    this.#parts = parts;
  }

  readonly project = async (event: AgentEvent, signal: AbortSignal): Promise<void> => {
    const core = this.#core;
    switch (event.type) {
      case "agent_start":
        this.turnIndex = 0;
        this.lastReply = undefined;
        await core.runner.emit(event);
        break;
      case "turn_start":
        await core.runner.emit({ type: "turn_start", turnIndex: this.turnIndex, timestamp: Date.now() });
        break;
      case "message_end":
        await this.#finishMessage(event.message);
        break;
      case "turn_end":
        // Extensions had this one as a boundary, before the loop chose how to go on.
        this.turnIndex++;
        break;
      case "agent_end": {
        await core.runner.emit(event);
        const willRetry =
          !signal.aborted && this.lastReply !== undefined && this.#parts.retry.appliesTo(this.lastReply);
        core.publish({ ...event, willRetry });
        return;
      }
      default:
        if (event.type === "tool_execution_end") this.#finishCall(event, signal);
        if (core.runner.hasHandlers(event.type)) await core.runner.emit(event);
    }
    core.publish(event);
  };

  #finishCall(event: Extract<AgentEvent, { type: "tool_execution_end" }>, signal: AbortSignal): void {
    explainUnknownTool(event, this.#parts.tools, this.lastReply);
    const note: CallNote = { toolCallId: event.toolCallId, stopped: true };
    if (event.isError && signal.aborted) this.#core.history.appendCustomEntry(CALL_NOTE, note);
  }

  async #finishMessage(message: AgentMessage): Promise<void> {
    const { recorder, retry, nested, seen } = this.#parts;
    if (message.role === "assistant") repairCalls(message, this.#parts.tools, this.#core.cwd);
    if (message.role === "toolResult") nested.close(message);
    const replacement = await this.#core.runner.emit({ type: "message_end", message });
    if (replacement) overwrite(message, replacement);
    if (message.role === "toolResult") seen.close(message);
    recorder.record(message);
    if (message.role !== "assistant") return;
    this.lastReply = message;
    if (!hasFailed(message)) retry.finish();
  }
}

/** The loop holds on to the message, so its object must become the replacement for later events to see it. */
function overwrite(message: AgentMessage, replacement: AgentMessage): void {
  // Requests are built from `content`. A replacement without any keeps the original's.
  const dropped = Object.keys(message).filter((key) => key !== "content" && !(key in replacement));
  for (const key of dropped) Reflect.deleteProperty(message, key);
  Object.assign(message, replacement);
}
