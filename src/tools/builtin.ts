import type { AgentToolResult, AgentToolUpdateCallback } from "@earendil-works/pi-agent-core";
import type { Static, TSchema } from "typebox";
import type { ExtensionToolContext, ToolDefinition } from "../api/index.ts";
import { diskFiles } from "./disk-files.ts";
import type { ToolEnvironment } from "./environment.ts";
import { resultLimit } from "./limit-result.ts";

/** Built-in tools bring no renderers: the chat draws their cards itself. */
export type BuiltinTool<P extends TSchema, D> = Omit<ToolDefinition<P, D>, "renderCall" | "renderResult">;

export interface BuiltinCall<D = unknown> extends ToolEnvironment {
  maxBytes: number;
  signal?: AbortSignal;
  onUpdate?: AgentToolUpdateCallback<D>;
  /** Extensions that call `execute` themselves often leave it out. */
  context?: ExtensionToolContext;
}

/** A tool's `execute`, with the surroundings to run it in. */
export type BuiltinExecutor = (
  toolCallId: string,
  args: unknown,
  signal: AbortSignal | undefined,
  onUpdate: AgentToolUpdateCallback<unknown> | undefined,
  context: ExtensionToolContext,
  environment: ToolEnvironment,
) => Promise<AgentToolResult<unknown>>;

/**
 * No `annotations`: an extension that spreads a definition and swaps its `execute` would inherit a claim to be
 * read-only, and with it a way to read any file without asking.
 */
interface BuiltinSpec<P extends TSchema, D> extends Omit<BuiltinTool<P, D>, "execute" | "label" | "annotations"> {
  /** An extension's own operations can do anything, so a tool that has them is judged as that extension's. */
  operations: object | undefined;
  run: (args: Static<P>, call: BuiltinCall<D>) => Promise<AgentToolResult<D>>;
}

const executors = new WeakMap<object, BuiltinExecutor>();

/** Whoever calls `execute` directly is an extension, whose own tool has been through the check. */
const DIRECT: ToolEnvironment = { files: diskFiles, authorize: () => Promise.resolve() };

export function defineBuiltin<P extends TSchema, D>(spec: BuiltinSpec<P, D>): BuiltinTool<P, D> {
  const { operations, run, ...definition } = spec;
  const start = async (
    args: Static<P>,
    call: ToolEnvironment & Omit<BuiltinCall<D>, "maxBytes">,
  ): Promise<AgentToolResult<D>> => {
    throwIfStoppedBeforeStart(call.signal);
    const authorize: ToolEnvironment["authorize"] = async (action) => {
      const permit = await call.authorize(action);
      throwIfStopped(call.signal);
      return permit;
    };
    return await run(args, { ...call, authorize, maxBytes: call.maxBytes ?? resultLimit(call.context?.model) });
  };
  const execute: BuiltinTool<P, D>["execute"] = (_id, args, signal, onUpdate, context) =>
    start(args, { ...DIRECT, signal, onUpdate, context });
  if (!operations) {
    executors.set(execute, (_id, args, signal, onUpdate, context, environment) =>
      start(args as Static<P>, { ...environment, signal, onUpdate, context }),
    );
  }
  return { ...definition, label: definition.name, execute };
}

/** Recognises Pier's own tools by their implementation, since an extension can take any name. */
export function builtinExecutor(definition: { execute: object }): BuiltinExecutor | undefined {
  return executors.get(definition.execute);
}

/** The same tool, whose direct calls run in the surroundings that `environmentOf` gives, if it gives any. */
export function withDirectEnvironment<P extends TSchema, D>(
  tool: BuiltinTool<P, D>,
  environmentOf: (toolCallId: string, signal: AbortSignal | undefined) => ToolEnvironment | undefined,
): BuiltinTool<P, D> {
  const executor = builtinExecutor(tool);
  if (!executor) return tool;
  const execute: BuiltinTool<P, D>["execute"] = (id, args, signal, onUpdate, context) => {
    const environment = environmentOf(id, signal);
    if (!environment) return tool.execute(id, args, signal, onUpdate, context);
    const update = onUpdate as AgentToolUpdateCallback<unknown> | undefined;
    return executor(id, args, signal, update, context, environment) as Promise<AgentToolResult<D>>;
  };
  executors.set(execute, executor);
  return { ...tool, execute };
}

/** A model that goes on later needs to know which calls of a batch did nothing at all. */
export function throwIfStoppedBeforeStart(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw new Error("The call was stopped before it began.");
}

export function throwIfStopped(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw new Error("The call was stopped.");
}
