import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionAPI, PendingNamespace, ToolInfo } from "@earendil-works/pi-coding-agent";
import { rankTools } from "./rank.ts";

const DEFAULT_LIMIT = 8;
/** How long a search waits for tools that are on their way, such as those of a server that is starting. */
const LONGEST_WAIT_MS = 10_000;

// Plain JSON Schema: this extension loads with every chat, and typebox is slow to load.
const PARAMETERS = {
  type: "object",
  properties: {
    query: { type: "string", description: "Words for what the tool should do, or its exact name" },
    limit: { type: "number", minimum: 1, description: `The most tools to load. Default ${DEFAULT_LIMIT}` },
  },
  required: ["query"],
} as const;

/** `tool_search` lets the model load tools that are registered but not declared to it. It begins inactive. */
export default function toolSearch(pi: ExtensionAPI): void {
  pi.registerTool({
    name: "tool_search",
    label: "Find tools",
    description:
      "Finds tools that you have not been given yet, such as those of MCP servers, and loads the best matches. You can call them from your next step on.",
    promptSnippet: "Find and load more tools, such as those of MCP servers",
    parameters: PARAMETERS,
    defaultActive: false,
    annotations: { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false },
    reachesTools: () => "all",

    async execute(_id, { query, limit = DEFAULT_LIMIT }, signal) {
      const remarks = await waitFor(pi.getPendingNamespaces(), signal);
      const active = pi.getActiveTools();
      const deferred = pi.getAllTools().filter(({ exposure }) => exposure === "deferred" || exposure === "codemode");
      const matches = rankTools(deferred, query).slice(0, limit);
      const loaded = matches.map(({ name }) => name).filter((name) => !active.includes(name));
      if (loaded.length > 0) pi.setActiveTools([...active, ...loaded]);
      const text = [matches.length > 0 ? listMatches(matches) : explainMiss(deferred), ...remarks].join("\n\n");
      return { content: [{ type: "text", text }], details: { loaded } };
    },
  });
}

/** Returns a remark on each namespace whose tools did not arrive. */
async function waitFor(pending: PendingNamespace[], signal: AbortSignal | undefined): Promise<string[]> {
  if (pending.length === 0) return [];
  const late = sleep(LONGEST_WAIT_MS, "is still connecting. Search again later for its tools.", { signal, ref: false });
  const remarks = pending.map(async ({ namespace, ready }) => {
    const failure = ready.catch(
      (error: unknown) => `failed: ${error instanceof Error ? error.message : String(error)}`,
    );
    const remark = await Promise.race([failure, late]);
    return remark ? [`${namespace.name} ${remark}`] : [];
  });
  return (await Promise.all(remarks)).flat();
}

function listMatches(tools: ToolInfo[]): string {
  const lines = tools.map(
    ({ name, description }) => `- ${name}: ${description.trim().split("\n", 1).join("").slice(0, 200)}`,
  );
  return ["You can now call these tools:", ...lines].join("\n");
}

function explainMiss(deferred: ToolInfo[]): string {
  if (deferred.length === 0) return "There are no more tools to load.";
  const groups = new Set(deferred.flatMap(({ namespace }) => namespace?.name ?? []));
  return `No tool matches. Try other words${groups.size > 0 ? `, or the name of a group: ${[...groups].join(", ")}` : ""}.`;
}
