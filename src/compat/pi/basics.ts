import type { ToolCallEvent, ToolResultEvent } from "../../api/index.ts";

export { CONFIG_DIR_NAME, getAgentDir } from "../../base/paths.ts";

/** The version of pi whose API this is. Extensions compare it to learn what they can use. */
export const VERSION = "1.10.0";

export function defineTool<T>(tool: T): T {
  return tool;
}

export function isToolCallEventType(toolName: string, event: ToolCallEvent): boolean {
  return event.toolName === toolName;
}

const isResultOf = (toolName: string) => (event: ToolResultEvent) => event.toolName === toolName;

export const isBashToolResult = isResultOf("bash");
export const isEditToolResult = isResultOf("edit");
export const isFindToolResult = isResultOf("find");
export const isGrepToolResult = isResultOf("grep");
export const isLsToolResult = isResultOf("ls");
export const isReadToolResult = isResultOf("read");
export const isWriteToolResult = isResultOf("write");
