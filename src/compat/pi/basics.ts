import { join } from "node:path";
import type * as Api from "../../api/index.ts";
import { packageRoot } from "../../base/assets.ts";

export { CONFIG_DIR_NAME } from "../../base/paths.ts";

/** The version of pi whose API this is. Extensions compare it to learn what they can use. */
export const VERSION = "1.10.0";

export const getPackageDir = (): string => packageRoot;
export const getDocsPath = (): string => join(packageRoot, "docs");
export const getExamplesPath = (): string => join(packageRoot, "extensions");
export const getReadmePath = (): string => join(packageRoot, "README.md");

export const defineTool = <T>(tool: T): T => tool;

export const createSyntheticSourceInfo: typeof Api.createSyntheticSourceInfo = (path, options) => {
  const { source, scope = "temporary", origin = "top-level", baseDir } = options;
  return { path, source, scope, origin, baseDir };
};

export const isToolCallEventType = (toolName: string, event: Api.ToolCallEvent): boolean => event.toolName === toolName;

const isResultOf = (toolName: string) => (event: Api.ToolResultEvent) => event.toolName === toolName;

export const isBashToolResult = isResultOf("bash");
export const isEditToolResult = isResultOf("edit");
export const isFindToolResult = isResultOf("find");
export const isGrepToolResult = isResultOf("grep");
export const isLsToolResult = isResultOf("ls");
export const isPowerShellToolResult = isResultOf("powershell");
export const isReadToolResult = isResultOf("read");
export const isWriteToolResult = isResultOf("write");

/** As it follows a path: `:10-19`, `:10`, or nothing. A model may send numbers as text, or anything else. */
export function formatReadLineRange(offset: unknown, limit: unknown): string {
  if (offset == null && limit == null) return "";
  const toNumber = (value: unknown): number =>
    typeof value === "number" || (typeof value === "string" && value.trim()) ? Number(value) : NaN;
  const first = toNumber(offset ?? 1);
  const range = limit == null ? [first] : [first, first + toNumber(limit) - 1];
  return range.every(Number.isFinite) ? `:${range.join("-")}` : "";
}
