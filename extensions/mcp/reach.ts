import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Hub } from "./hub.ts";
import { mayExpose } from "./server-spec.ts";
import { namespaceOf } from "./server-tools.ts";
import type { Server } from "./server.ts";

/** Just short of the time after which a handler is shown as stuck. */
const LONGEST_WAIT_MS = 9500;

/** Sees to it that the model can get at the servers' tools: declared in time, or named in its prompt for a search. */
export function keepReachable(pi: ExtensionAPI, hub: Hub): void {
  const awaited = new WeakSet<Server>();

  pi.on("before_agent_start", async ({ systemPromptOptions }, ctx) => {
    // A slow server delays one prompt at most.
    const needed = hub.servers.filter((server) => !awaited.has(server) && isDeclared(server, ctx));
    for (const server of hub.servers) awaited.add(server);
    await settled(needed);

    const searchable = searchableIn(hub);
    if (searchable.length === 0) return;
    const finder = activateFinder(pi);
    if (finder) systemPromptOptions.sections.mcp_servers = describeServers(searchable, finder);
    else
      hub.warnOnce('Some MCP tools cannot be reached without tool_search. Switch it on, or set "exposure": "direct".');
  });

  // Pier's own tool_search waits by itself. One that an extension put in its place may not.
  pi.on("tool_call", async ({ toolName }) => {
    if (!hub.servers.some(({ state }) => state === "connecting")) return;
    const tool = pi.getAllTools().find(({ name }) => name === toolName);
    if (tool?.reachesTools && tool.sourceInfo.source !== "builtin") await settled(hub.servers);
  });
}

/**
 * Other extensions' handlers run before the one above. One that returns the prompt with an addition would get it without
 * the finder's line the first time and with it the second, which breaks the provider's cache.
 */
export function activateFinderEarly(pi: ExtensionAPI, hub: Hub): void {
  if (searchableIn(hub).length > 0) activateFinder(pi);
}

const searchableIn = ({ servers }: Hub): Server[] =>
  servers.filter(({ state, spec }) => state !== "disabled" && mayExpose(spec.config, "deferred", "codemode"));

/** Whether the next request should hold tools of the server: direct ones, or those that a resumed chat was using. */
function isDeclared(server: Server, ctx: ExtensionContext): boolean {
  if (mayExpose(server.spec.config, "direct")) return true;
  const prefix = `${namespaceOf(server).name}__`;
  return ctx.sessionManager
    .getBranch()
    .some(
      (entry) =>
        entry.type === "message" && entry.message.role === "toolResult" && entry.message.toolName.startsWith(prefix),
    );
}

async function settled(servers: Server[]): Promise<void> {
  const connecting = servers.filter(({ state }) => state === "connecting").map((server) => server.client());
  if (connecting.length > 0)
    await Promise.race([Promise.allSettled(connecting), sleep(LONGEST_WAIT_MS, undefined, { ref: false })]);
}

/** Switches on a tool through which the model reaches undeclared ones, and returns its name. */
function activateFinder(pi: ExtensionAPI): string | undefined {
  const tools = pi.getAllTools();
  const finder = ["tool_search", "codemode"].find((name) =>
    tools.some((tool) => tool.name === name && tool.reachesTools),
  );
  const active = pi.getActiveTools();
  if (finder && !active.includes(finder)) pi.setActiveTools([...active, finder]);
  return finder;
}

function describeServers(servers: Server[], finder: string): string {
  const lines = servers.map((server) => {
    const { name, description } = namespaceOf(server);
    const isDown = server.state === "failed" || server.state === "needs sign-in";
    return `- ${name}${isDown ? ` (${server.state})` : ""}${description ? `: ${description}` : ""}`;
  });
  return [`These MCP servers have tools that you have not been given. Find them with ${finder}.`, ...lines].join("\n");
}
