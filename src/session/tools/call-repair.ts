import { isAbsolute, relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { AgentEvent } from "@earendil-works/pi-agent-core";
import { type AssistantMessage, contentText, type JsonObject, type ToolCall } from "@earendil-works/pi-ai";
import type { ToolDefinition } from "../../api/index.ts";
import { isJsonObject } from "../../base/json-file.ts";
import { isInside } from "../../base/paths.ts";
import { toolMeant } from "../../tools/arguments/aliases.ts";
import { invalidArguments, problemsWith, unmetOptions } from "../../tools/arguments/check.ts";
import { repairArguments } from "../../tools/arguments/repair.ts";
import { builtinExecutor } from "../../tools/builtin-tools.ts";
import { findLookalike } from "../../tools/lookalike.ts";
import { resolveToolPath } from "../../tools/paths.ts";
import type { ToolSet } from "./tool-set.ts";

const TOOLS_NAMED = 40;
const FILE_TOOLS = ["read", "edit", "write", "grep", "find", "ls"];

/** Why a call's text was no JSON object, by the empty arguments that stand for it, which are all that a tool is shown. */
const unreadable = new WeakMap<object, string>();

/**
 * Rewrites the calls of a reply into what they plainly mean. It comes before anything else sees them, so that gates,
 * approvals, the chat and the history all know a call by the real tool's name and arguments.
 */
export function repairCalls(reply: AssistantMessage, tools: ToolSet, cwd: string): void {
  for (const call of reply.content) {
    if (call.type !== "toolCall") continue;
    if (!tools.get(call.name)) call.name = toolMeant(call.name, tools.activeNames) ?? call.name;
    const definition = tools.get(call.name)?.definition;
    if (!definition) continue;
    if (call.argumentsError !== undefined) readArgumentsText(call, call.argumentsError);
    if (call.argumentsError !== undefined) continue;
    // An extension's own preparation expects the model's own words.
    if (!definition.prepareArguments || builtinExecutor(definition)) {
      const repaired = repairArguments(definition.parameters, call.arguments);
      const isChanged = isJsonObject(repaired) && !isDeepStrictEqual(repaired, call.arguments);
      if (isChanged && problemsWith(definition, repaired).length === 0) call.arguments = repaired as JsonObject;
    }
    if (FILE_TOOLS.includes(call.name)) repairPath(call, cwd);
  }
}

/** Not left to the tool, or a gate would judge one name and the tool would open another. */
function repairPath(call: ToolCall, cwd: string): void {
  const { path } = call.arguments;
  // The tool explains a malformed URL, which would throw here.
  if (typeof path !== "string" || path.includes("file://")) return;
  const given = resolveToolPath(cwd, path);
  const found = findLookalike(given);
  if (found === given) return;
  call.arguments = {
    ...call.arguments,
    path: isAbsolute(path) || !isInside(cwd, found) ? found : relative(cwd, found),
  };
}

/** The provider keeps the text only in its complaint. It may be an object that was encoded twice, or put in a list. */
function readArgumentsText(call: ToolCall, complaint: string): void {
  const [reason = "", text] = complaint.split(/\n\nReceived arguments:\n(.*)/s);
  if (text === undefined) return void unreadable.set(call.arguments, reason);
  const value = repairArguments({ type: "object" }, text);
  if (!isJsonObject(value))
    return void unreadable.set(call.arguments, `The arguments are not a JSON object: ${reason}`);
  call.arguments = value as JsonObject;
  delete call.argumentsError;
}

/** The arguments for the gates and the tool. Throws, with the shape to send, for those that do not fit. */
export function prepareArguments(definition: ToolDefinition, given: unknown, cwd: string): unknown {
  const reason = isJsonObject(given) && unreadable.get(given);
  if (reason) throw invalidArguments(definition, [reason]);
  const args = repairArguments(definition.parameters, definition.prepareArguments?.(given) ?? given);
  const problems = problemsWith(definition, args);
  if (builtinExecutor(definition)) problems.push(...unmetOptions(definition, args, cwd));
  if (problems.length > 0) throw invalidArguments(definition, problems);
  return args;
}

/** The loop answers a call of an unknown tool by itself, and says only that it was not found. */
export function explainUnknownTool(
  event: Extract<AgentEvent, { type: "tool_execution_end" }>,
  tools: ToolSet,
  reply?: AssistantMessage,
): void {
  const { toolName, isError } = event;
  const result = event.result as { content: Parameters<typeof contentText>[0] };
  if (!isError || contentText(result.content) !== `Tool ${toolName} not found`) return;
  const hidden = tools.hiddenDeclarations;
  const names = tools.activeNames.filter((name) => !hidden.includes(name));
  const list = names.slice(0, TOOLS_NAMED).join(", ") + (names.length > TOOLS_NAMED ? " and more" : "");
  const advice = list ? `The tools are: ${list}.` : "There are no tools, so answer in words.";
  const call = reply?.content.find(
    (part): part is ToolCall => part.type === "toolCall" && part.id === event.toolCallId,
  );
  const text = [`Tool ${toolName} not found. ${advice}`, call?.argumentsError ?? []].flat().join("\n");
  result.content = [{ type: "text", text }];
}
