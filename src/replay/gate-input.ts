/** A past call's arguments at the gates. `tool` is the built-in tool of its name, if there is one. */
import type { ToolDefinition } from "../api/index.ts";
import { deepCopy } from "../base/deep-copy.ts";
import { isJsonObject, type JsonObject } from "../base/json-file.ts";
import { assertUsable } from "../tools/arguments/check.ts";
import { repairArguments } from "../tools/arguments/repair.ts";

/** A copy, in the shape that a gate gets today. */
export function inputFor(tool: ToolDefinition | undefined, args: unknown): JsonObject {
  const copy = deepCopy(args);
  const prepared = tool ? repairArguments(tool.parameters, tool.prepareArguments?.(copy) ?? copy) : copy;
  return isJsonObject(prepared) ? prepared : {};
}

/** As in a chat, a rewrite that a built-in tool could not work with counts as the handler's throw. */
export function verifierOf(tool: ToolDefinition | undefined, input: JsonObject): (() => void) | undefined {
  if (!tool) return undefined;
  const verify = (): void => assertUsable(tool.parameters, input);
  try {
    verify();
    return verify;
  } catch {
    // It never fitted, so it went to an extension's tool of the same name.
    return undefined;
  }
}
