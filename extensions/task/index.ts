/** The `task` tool hands a piece of work to a sub-agent. The rest of this folder loads when there is a use for it. */
import { existsSync } from "node:fs";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { ToolContext } from "../../src/api/index.ts";
import { type Agent, BUILT_IN, listForModel } from "./agents.ts";
import type { Delegate } from "./delegate.ts";
import { agentFolders } from "./folders.ts";

const PARAMETERS = {
  type: "object",
  required: ["description", "prompt"],
  properties: {
    description: { type: "string", description: "A title of a few words" },
    prompt: { type: "string" },
    agent: { type: "string", description: "Default: general" },
  },
} as const;

export default function task(pi: ExtensionAPI): void {
  let delegate: Promise<Delegate> | undefined;

  function register(agents: readonly Agent[]): void {
    pi.registerTool({
      name: "task",
      label: "Task",
      description: `Has a sub-agent do a wide search or a separate piece of work, and returns its answer. It sees none of this chat: put all it needs in the prompt. Calls in one reply run in parallel. Agents:\n${listForModel(agents)}`,
      parameters: PARAMETERS,
      // The editor names it among its default tools.
      defaultActive: false,
      // Starting a sub-agent changes nothing, and each call that it makes is checked.
      annotations: { readOnlyHint: true },
      async execute(_id, request, signal, onUpdate, ctx) {
        delegate ??= import("./delegate.ts").then(({ createDelegate }) => createDelegate(pi));
        return (await delegate)(request, ctx as ToolContext, signal, onUpdate);
      },
    });
  }

  async function announceAgents(ctx: ExtensionContext): Promise<void> {
    if (!agentFolders(ctx.cwd).some(({ path }) => existsSync(path))) return;
    const { findAgents, reportAgentFiles } = await import("./discover.ts");
    const found = findAgents(pi, ctx);
    register(found.agents);
    reportAgentFiles(found.files, pi, ctx);
  }

  register(BUILT_IN);
  pi.on("session_start", (_event, ctx) => announceAgents(ctx));
}
