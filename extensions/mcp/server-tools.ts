import type { ToolDefinition, ToolNamespace } from "@earendil-works/pi-coding-agent";
import {
  createMcpResultSchema,
  createMcpToolName,
  isMcpInputSchemaDeclarable,
  mcpNamespace,
  mcpServerSummary,
  normalizeMcpInputSchema,
  type ProgressNotification,
  type Tool,
} from "@earendil-works/pi-mcp";
import { isJsonObject } from "../../src/base/json-file.ts";
import { asJson, forModel } from "./results.ts";
import { exposureOf } from "./server-spec.ts";
import type { Server } from "./server.ts";

const PROGRESS_INTERVAL_MS = 100;
const HINTS = ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"] as const;

export function namespaceOf({ spec: { name, config }, instructions }: Server): ToolNamespace {
  return {
    name: mcpNamespace(name),
    aliases: [name],
    description: mcpServerSummary(config.description, instructions),
    instructions,
  };
}

/** A server's tools, as Pier's. Those whose names would come out the same all get a suffix. */
export function toolsOf(server: Server): ToolDefinition[] {
  const counts = new Map<string, number>();
  for (const tool of server.tools) {
    const plain = createMcpToolName(server.spec.name, tool.name);
    counts.set(plain, (counts.get(plain) ?? 0) + 1);
  }
  const isShared = (name: string): boolean => (counts.get(name) ?? 0) > 1;
  return server.tools.map((tool) => define(server, tool, createMcpToolName(server.spec.name, tool.name, isShared)));
}

/** Some providers refuse every request that declares such a tool. */
export const isUndeclarable = (tool: Tool): boolean => !isMcpInputSchemaDeclarable(tool.inputSchema);

function define(server: Server, tool: Tool, name: string): ToolDefinition {
  const exposure = exposureOf(server.spec.config, tool.name);
  const hints = HINTS.map((hint) => [hint, tool.annotations?.[hint]] as const);
  return {
    name,
    label: `${server.spec.name}: ${tool.title ?? tool.annotations?.title ?? tool.name}`,
    description: tool.description ?? tool.title ?? tool.name,
    parameters: normalizeMcpInputSchema(tool.inputSchema),
    outputSchema: createMcpResultSchema(tool.outputSchema),
    exposure: exposure === "direct" && isUndeclarable(tool) ? "deferred" : exposure,
    namespace: namespaceOf(server),
    // The approval policy reads these, so "false" in quotes must not pass for true.
    annotations: Object.fromEntries(hints.filter(([, value]) => typeof value === "boolean")),

    async execute(_id, input, signal, onUpdate) {
      const details = { server: server.spec.name, tool: tool.name };
      const onProgress = throttled((text) => onUpdate?.({ content: [{ type: "text", text }], details }));
      const args = isJsonObject(input) ? input : {};
      const { _meta, ...result } = await server.request(signal, (client) =>
        client.callTool(tool.name, args, { signal, onProgress }),
      );
      const { content, ...saved } = await forModel(server, result);
      return {
        content,
        details: { ...details, ...saved },
        structuredContent: asJson(result),
        isError: result.isError === true,
      };
    },
  };
}

function throttled(show: (text: string) => void): (update: ProgressNotification) => void {
  let next = 0;
  return ({ progress, total, message }) => {
    if (performance.now() < next) return;
    next = performance.now() + PROGRESS_INTERVAL_MS;
    show(message ?? (total === undefined ? `Step ${progress}` : `${progress} of ${total}`));
  };
}
