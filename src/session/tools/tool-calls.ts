import type * as Core from "@earendil-works/pi-agent-core";
import type * as Api from "../../api/index.ts";
import { isJsonObject } from "../../base/json-file.ts";
import { deepCopy } from "../../base/deep-copy.ts";
import { abridged, errorMessage, toError } from "../../base/errors.ts";
import { CALL_NOTE, type CallNote } from "../../history/call-notes.ts";
import { repairContent } from "../../history/repair.ts";
import type { Caller, TimeLimits } from "../../runtime/call-site.ts";
import { extend } from "../../runtime/contexts.ts";
import { HandlerFailure } from "../../runtime/events/dispatch.ts";
import { Extension } from "../../runtime/extension.ts";
import { accept, toolResult, toolUpdate } from "../../runtime/shapes.ts";
import { type Action, type Authorize, type CallInfo, DeniedError, type Permit } from "../../tools/action.ts";
import { assertUsable } from "../../tools/arguments/check.ts";
import { builtinExecutor, throwIfStopped, throwIfStoppedBeforeStart } from "../../tools/builtin.ts";
import { type CallJobs, jobAfterMs } from "../../tools/jobs/jobs.ts";
import { limitResult, resultLimit } from "../../tools/limit-result.ts";
import type { SessionCore } from "../core.ts";
import type { ModelSelection } from "../model-selection.ts";
import { CallOrder } from "./call-order.ts";
import { prepareArguments } from "./call-repair.ts";
import { GateWatch } from "./gate-watch.ts";
import { NestedCalls } from "./nested-calls.ts";
import { SeenFiles } from "./seen-files.ts";
import type { SessionTool, ToolSet } from "./tool-set.ts";

/** A tool may take as long as it likes, and has a moment to clean up after Stop. */
const TOOL_TIME_LIMITS: TimeLimits = { afterStop: 3_000 };

/** The life of a tool call: extensions' gates, Pier's own check, the tool, and extensions' patches of its result. */
export class ToolCalls implements Required<Core.ToolCallHooks> {
  readonly nested: NestedCalls;
  readonly seen: SeenFiles;

  readonly #core: SessionCore;
  readonly #selection: ModelSelection;
  readonly #tools: () => ToolSet;
  /** The model's own arguments, by the object that a handler rewrote. */
  readonly #originals = new WeakMap<object, unknown>();
  readonly #order = new CallOrder();

  constructor(core: SessionCore, selection: ModelSelection, tools: () => ToolSet) {
    this.#core = core;
    this.#selection = selection;
    this.#tools = tools;
    this.nested = new NestedCalls(core, this, () => tools().callable());
    this.seen = new SeenFiles(core.history);
  }

  readonly beforeToolCall = async (
    call: Core.BeforeToolCallContext,
    signal?: AbortSignal,
  ): Promise<Core.BeforeToolCallResult | undefined> => {
    const { host, chatRunner: runner } = this.#core;
    // A tool that calls others puts them in order itself.
    if (!this.nested.parentOf(call.toolCall.id)) this.#order.expect(call.args, call.assistantMessage);
    if (!runner.hasHandlers("tool_call")) return undefined;
    const event = { type: "tool_call", ...this.#describe(call) } as const;
    const { input } = event;
    const watch = new GateWatch(input);
    const definition = this.#tools().get(event.toolName)?.definition;
    const verify =
      definition && builtinExecutor(definition) ? () => assertUsable(definition.parameters, input) : undefined;
    const block = await runner.emit(event, { onStart: watch.onStart, verify }).catch((failure: unknown) => {
      if (!(failure instanceof HandlerFailure)) throw failure;
      const reason = `The extension ${failure.extension.name} failed while checking this call, so it did not run: ${abridged(failure.message)}`;
      const result: Api.ToolCallEventResult = { reason };
      return { by: failure.extension, result };
    });
    const done = watch.finish(block !== undefined);
    if (done.rewrite) this.#originals.set(input, watch.original);
    if (done.rewrite ?? done.blockedBy) this.#note({ toolCallId: call.toolCall.id, ...done });
    if (!block) return undefined;
    if (!signal?.aborted)
      host.onBlock?.({ toolName: event.toolName, args: input, extension: block.by.name, reason: block.result.reason });
    return {
      block: true,
      reason: block.result.reason ?? `The extension ${block.by.name} blocked this call.`,
      terminate: block.result.terminate,
    };
  };

  /** A call's turn covers the handlers of its result, so that the next call finds a formatter's work done. */
  readonly afterToolCall = (call: Core.AfterToolCallContext): Promise<Core.AfterToolCallResult | undefined> =>
    this.#patchResult(call).finally(() => this.#order.leave(call.args));

  async #patchResult(call: Core.AfterToolCallContext): Promise<Core.AfterToolCallResult | undefined> {
    const { chatRunner: runner } = this.#core;
    const { content, details, structuredContent, usage } = call.result as Core.AgentToolResult<unknown>;
    const result = { content, details, structuredContent, usage, isError: call.isError };
    const patch = runner.hasHandlers("tool_result")
      ? await runner.emit({ type: "tool_result", ...this.#describe(call), ...result })
      : undefined;
    // Neither a patch nor the message of a tool that threw has been limited yet.
    const final = { content: patch?.content ?? content, details: undefined };
    // A handler may have changed it in place.
    repairContent(final, "toolResult");
    const limited = await limitResult(final, this.#maxBytes(call.toolCall.id));
    return limited.content === (patch?.content ?? content) ? patch : { ...patch, content: limited.content };
  }

  /** The result of a nested call goes to a program, and takes no room in the model's window. */
  #maxBytes(toolCallId: string): number {
    return resultLimit(this.nested.parentOf(toolCallId) ? undefined : this.#selection.model);
  }

  readonly toAgentTool = (tool: SessionTool): Core.AgentTool => {
    const { name, label, description, parameters, outputSchema, constrainedSampling, executionMode } = tool.definition;
    const execute: Core.AgentTool["execute"] = async (...call) =>
      await limitResult(await this.#execute(tool, ...call), this.#maxBytes(call[0]));
    return {
      name,
      label,
      description,
      parameters,
      outputSchema,
      constrainedSampling,
      prepareArguments: (args) => {
        try {
          return prepareArguments(tool.definition, args, this.#core.cwd);
        } catch (thrown) {
          throw toError(thrown);
        }
      },
      executionMode,
      execute,
    };
  };

  /**
   * The check wraps `execute`, so it comes after every handler. It judges a private copy of the arguments and the
   * tool is given that copy: a handler that kept the original cannot change what was approved.
   */
  async #execute(
    tool: SessionTool,
    toolCallId: string,
    given: unknown,
    signal?: AbortSignal,
    onUpdate?: Core.AgentToolUpdateCallback<unknown>,
  ): Promise<Core.AgentToolResult<unknown>> {
    const { host, chatRunner: runner } = this.#core;
    const { definition } = tool;
    const args = deepCopy(given);
    const turn = this.#order.enter(given, definition);
    if (turn) await turn.then(() => throwIfStoppedBeforeStart(signal));
    const call: CallInfo = {
      toolCallId,
      toolName: definition.name,
      originalArgs: this.#originals.get(given as object),
      signal,
    };
    const onAllowed = (): void => this.#note({ toolCallId, allowed: true });
    const authorize = (action: Action): Promise<Permit> =>
      host.approver.check(action, { ...call, onAllowed }).catch((refusal: unknown) => {
        if (refusal instanceof DeniedError) this.#note({ toolCallId, denial: refusal.denial });
        throw refusal;
      });
    const aroundEffect = <T>(run: () => Promise<T>): Promise<T> => host.aroundEffect?.(call, run) ?? run();
    const extension = tool.extension ?? new Extension(tool.sourceInfo);
    const context = this.#context(extension, call, authorize);

    const builtin = builtinExecutor(definition);
    if (builtin)
      return await builtin(toolCallId, args, signal, onUpdate, context, {
        files: host.files,
        memory: this.nested.parentOf(toolCallId) ? undefined : this.seen.forCall(toolCallId),
        ripgrepPath: host.ripgrepPath,
        authorize,
        sandbox: host.sandbox?.operations.bind(host.sandbox, call),
        aroundEffect,
        jobs: this.#jobsFor(call, given),
        maxBytes: this.#maxBytes(toolCallId),
      });

    const readOnly = definition.annotations?.readOnlyHint === true;
    await authorize({ kind: "tool", name: definition.name, args, readOnly, mcpServer: mcpServerOf(definition, args) });
    const caller = { extension, activity: `tool ${definition.name}` };
    const update = onUpdate && this.#checkUpdates(caller, onUpdate);
    const run = (): Promise<Core.AgentToolResult<unknown>> =>
      runner.calls.call(caller, TOOL_TIME_LIMITS, () => definition.execute(toolCallId, args, signal, update, context));
    const returned = await (readOnly ? run() : aroundEffect(run)).catch((thrown: unknown) => {
      // Stop takes a tool's screen down with no answer, and many a tool trips over that.
      if (thrown instanceof TypeError) throwIfStopped(signal);
      throw thrown;
    });
    try {
      const result = accept(toolResult, returned, "Its result");
      return { ...result, content: result.content ?? [] };
    } catch (refusal) {
      runner.calls.report(caller, refusal);
      const message = `The tool ${definition.name} of the extension ${extension.name} ran. ${errorMessage(refusal)}`;
      throw new Error(message, { cause: refusal });
    }
  }

  #jobsFor({ signal: _, ...call }: CallInfo, args: unknown): CallJobs {
    const { host, jobs, settings } = this.#core;
    return {
      list: jobs,
      toolCallId: call.toolCallId,
      originalArgs: call.originalArgs,
      // A program that calls the tool cannot go on without the result.
      afterMs: this.nested.parentOf(call.toolCallId) ? Infinity : jobAfterMs(settings),
      aroundEffect: (more, run) => host.aroundEffect?.({ ...call, ...more }, run) ?? run(),
      onUnfinished: () => this.#order.markUnfinished(args),
    };
  }

  #note(note: CallNote): void {
    this.#core.history.appendCustomEntry(CALL_NOTE, note);
  }

  /** An update often comes from a callback, where a throw would reach nobody. The first bad one is reported. */
  #checkUpdates(caller: Caller, onUpdate: Core.AgentToolUpdateCallback<unknown>): typeof onUpdate {
    let isReported = false;
    return (update) => {
      try {
        onUpdate(accept(toolUpdate, update, "An update"));
      } catch (refusal) {
        if (!isReported) this.#core.chatRunner.calls.report(caller, refusal);
        isReported = true;
      }
    };
  }

  #context(extension: Extension, call: CallInfo, authorize: Authorize): Api.ToolContext {
    const { toolCallId: callerId, signal } = call;
    const tools = this.#tools();
    return extend(this.#core.chatRunner.createContext(extension), {
      get tools() {
        return tools.callable();
      },
      executeTool: (name: string, args: unknown, options?: Api.ExecuteToolOptions) =>
        this.nested.execute(callerId, name, args, { signal, ...options }),
      runSubAgent: (options: Api.SubAgentOptions) => this.#core.runSubAgent(call, options),
      approveFetch: async (url: string) =>
        void (await authorize({ kind: "host", host: new URL(url).host, command: url, isFetch: true })),
    });
  }

  #describe({ toolCall, args }: Core.BeforeToolCallContext): Omit<Api.CustomToolCallEvent, "type"> {
    const { parent } = this.#core;
    // To the chat's extensions, a sub-agent's calls are nested in the call that started it.
    const inChat = (id: string): string => (parent ? `${parent.toolCallId}/${id}` : id);
    const caller = this.nested.parentOf(toolCall.id);
    const parentToolCallId = caller ? inChat(caller) : parent?.toolCallId;
    return {
      toolName: toolCall.name,
      toolCallId: inChat(toolCall.id),
      input: args as Record<string, unknown>,
      ...(parentToolCallId && { parentToolCallId }),
    };
  }
}

function mcpServerOf({ name, namespace }: Api.ToolDefinition, args: unknown): string | undefined {
  // One tool reads the resources of every server, and a resource may be any file that its server can reach.
  if (name === "read_mcp_resource" && isJsonObject(args)) return String(args.server);
  return /^mcp__(.+?)(?:__|$)/.exec(namespace?.name ?? name)?.[1];
}
