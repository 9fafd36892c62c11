import {
  type AgentTool,
  type AgentToolCallOutcome,
  runToolCall,
  type ToolCallHooks,
} from "@earendil-works/pi-agent-core";
import {
  contentText,
  type JsonObject,
  type NestedToolCallRecord,
  type NestedToolCalls,
  type ToolResultMessage,
  type Usage,
} from "@earendil-works/pi-ai";
import type * as Api from "../../api/index.ts";
import { addUsage } from "../../history/stats.ts";
import type { SessionCore } from "../core.ts";

// The limits of pi's history format on what is recorded.
const MAX_CALLS = 256;
const MAX_ARGUMENT_BYTES = 8 * 1024;
const MAX_TOTAL_BYTES = 32 * 1024;
const MAX_ERROR_CHARS = 500;

/** The calls made, at any depth, on behalf of one call by the model. */
interface Ledger extends NestedToolCalls {
  bytes: number;
  usages: Usage[];
  /** Each nested call's id, and the id of its caller. */
  parents: Map<string, string>;
}

/** `ctx.executeTool`: a tool's calls of other tools pass the same hooks and the same check as the model's. */
export class NestedCalls {
  readonly #core: SessionCore;
  readonly #hooks: ToolCallHooks;
  readonly #callable: () => AgentTool[];
  /** By the id of the model's call and by that of each call below it. */
  readonly #ledgers = new Map<string, Ledger>();

  constructor(core: SessionCore, hooks: ToolCallHooks, callable: () => AgentTool[]) {
    this.#core = core;
    this.#hooks = hooks;
    this.#callable = callable;
  }

  parentOf(toolCallId: string): string | undefined {
    return this.#ledgers.get(toolCallId)?.parents.get(toolCallId);
  }

  async execute(
    parentToolCallId: string,
    toolName: string,
    args: unknown,
    options: Api.ExecuteToolOptions,
  ): Promise<AgentToolCallOutcome> {
    const { messages } = this.#core.history.buildSessionProjection();
    const assistantMessage = messages.findLast((message) => message.role === "assistant");
    if (!assistantMessage)
      throw new Error("ctx.executeTool() works only while the model's call of the tool is running.");

    const ledger = this.#ledgers.get(parentToolCallId) ?? {
      calls: [],
      complete: true,
      bytes: 0,
      usages: [],
      parents: new Map<string, string>(),
    };
    const toolCallId = `${parentToolCallId}/${[...ledger.parents.values()].filter((id) => id === parentToolCallId).length + 1}`;
    ledger.parents.set(toolCallId, parentToolCallId);
    this.#ledgers.set(parentToolCallId, ledger).set(toolCallId, ledger);
    const toolCall = {
      type: "toolCall",
      id: toolCallId,
      name: toolName,
      arguments: (args ?? {}) as JsonObject,
    } as const;
    const record = enter(ledger, toolCall);

    const call = { toolCallId, toolName, parentToolCallId };
    await this.#announce({ type: "tool_execution_start", ...call, args });
    const outcome = await runToolCall(toolCall, {
      beforeToolCall: this.#hooks.beforeToolCall,
      afterToolCall: this.#hooks.afterToolCall,
      tools: this.#callable(),
      assistantMessage,
      context: { messages },
      signal: options.signal,
      onUpdate: (partialResult) => {
        options.onUpdate?.(partialResult);
        return this.#announce({ type: "tool_execution_update", ...call, args, partialResult });
      },
    });
    const { result, isError, durationMs } = outcome;
    Object.assign(record, { status: isError ? "error" : "ok", durationMs });
    if (isError) record.error = contentText(result.content).slice(0, MAX_ERROR_CHARS);
    if (result.usage) ledger.usages.push(result.usage);
    await this.#announce({ type: "tool_execution_end", ...call, result, isError, durationMs });
    return outcome;
  }

  /** Writes the record and the usage of a call's nested calls into its result. */
  close(message: ToolResultMessage): void {
    const ledger = this.#ledgers.get(message.toolCallId);
    if (!ledger) return;
    for (const id of [message.toolCallId, ...ledger.parents.keys()]) this.#ledgers.delete(id);
    const calls = ledger.calls.map((record) => ({ ...record }));
    message.nestedCalls = { calls, complete: ledger.complete && calls.every(({ status }) => status !== "unfinished") };
    for (const usage of ledger.usages) message.usage = message.usage ? addUsage(message.usage, usage) : usage;
  }

  async #announce(
    event: Api.ToolExecutionStartEvent | Api.ToolExecutionUpdateEvent | Api.ToolExecutionEndEvent,
  ): Promise<void> {
    await this.#core.runner.emit(event);
    this.#core.publish(event);
  }
}

function enter(ledger: Ledger, call: { id: string; name: string; arguments: JsonObject }): NestedToolCallRecord {
  const json = JSON.stringify(call.arguments);
  const bytes = Buffer.byteLength(json);
  const fits = bytes <= MAX_ARGUMENT_BYTES && ledger.bytes + bytes <= MAX_TOTAL_BYTES;
  const kept = fits ? { arguments: JSON.parse(json) as JsonObject } : { argumentsBytes: bytes };
  const record: NestedToolCallRecord = { id: call.id, name: call.name, ...kept, status: "unfinished" };
  if (fits) ledger.bytes += bytes;
  ledger.complete &&= fits && ledger.calls.length < MAX_CALLS;
  if (ledger.calls.length < MAX_CALLS) ledger.calls.push(record);
  return record;
}
