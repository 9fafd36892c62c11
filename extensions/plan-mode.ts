/** `/plan`: the agent may look but not touch, until you accept its plan. */
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";

const SEARCH_TOOLS = ["read", "grep", "find", "ls"];
const ACCEPT = "Carry it out";

/** While planning: the tools that were switched on for it. */
type State = { lent: string[] } | null;

type PierContext = ExtensionContext & { commandOnlyReads(command: string): Promise<boolean> };

export default function (pi: ExtensionAPI) {
  let state: State = null;
  let proposal: AbortController | undefined;

  function show({ ui }: ExtensionContext) {
    ui.setStatus("plan", state ? "Plan mode" : undefined);
    const line = state && ui.theme.fg("accent", "Plan mode") + ui.theme.fg("muted", " · read-only · /plan to leave");
    ui.setWidget("plan", line ? [line] : undefined);
  }

  function setPlanning(planning: boolean, ctx: ExtensionContext) {
    const active = pi.getActiveTools().filter((name) => !state?.lent.includes(name));
    state = planning ? { lent: [...SEARCH_TOOLS, "propose_plan"].filter((name) => !active.includes(name)) } : null;
    pi.setActiveTools([...active, ...(state?.lent ?? [])]);
    // In the history, so that the mode survives a reload and follows the branch.
    pi.appendEntry("pier.plan-mode", state);
    show(ctx);
  }

  function restore(ctx: ExtensionContext) {
    const saved = ctx.sessionManager
      .getBranch()
      .findLast((e) => e.type === "custom" && e.customType === "pier.plan-mode");
    state = saved?.type === "custom" ? (saved.data as State) : null;
    if (!saved && pi.getFlag("plan")) setPlanning(true, ctx);
    else show(ctx);
  }

  pi.on("session_start", (_event, ctx) => restore(ctx));
  pi.on("session_tree", (_event, ctx) => restore(ctx));

  // A message that is sent while the plan waits is a comment on it.
  pi.on("input", ({ source, streamingBehavior }) => {
    if (source !== "extension" && streamingBehavior === "steer") proposal?.abort();
  });

  pi.on("tool_call", async ({ toolName, input }, ctx) => {
    if (!state || SEARCH_TOOLS.includes(toolName)) return;
    if (toolName === "bash" && (await (ctx as PierContext).commandOnlyReads(String(input.command)))) return;
    if (pi.getAllTools().find(({ name }) => name === toolName)?.annotations?.readOnlyHint) return;
    const what = toolName === "bash" ? "this command" : toolName;
    return { block: true, reason: `Plan mode is on, and ${what} could change something. Propose a plan first.` };
  });

  pi.registerFlag("plan", { type: "boolean", description: "Start in plan mode" });

  pi.registerCommand("plan", {
    description: "Switch plan mode on or off, or plan the task that follows",
    async handler(task, ctx) {
      setPlanning(!state || task.trim() !== "", ctx);
      if (task.trim()) pi.sendUserMessage(task, { deliverAs: "followUp" });
    },
  });

  pi.registerTool({
    name: "propose_plan",
    label: "Propose plan",
    description: "Asks the user to accept the plan that you have just written out. Acceptance ends plan mode.",
    promptGuidelines: [
      "Plan mode is on: only tools and commands that read will run. Study the code, write a numbered plan in your reply, then call propose_plan.",
    ],
    parameters: { type: "object", properties: {} } as const,
    defaultActive: false,
    executionMode: "sequential",
    annotations: { readOnlyHint: true },
    async execute(_id, _params, stopped, _onUpdate, ctx) {
      proposal = new AbortController();
      const signal = stopped ? AbortSignal.any([stopped, proposal.signal]) : proposal.signal;
      const accepted =
        (await ctx.ui.select("Go ahead with this plan?", [ACCEPT, "Keep planning"], { signal })) === ACCEPT;
      if (accepted) setPlanning(false, ctx);
      const text = accepted
        ? "Accepted. Plan mode is off: carry out the plan."
        : "Not accepted yet. Plan mode stays on.";
      return { content: [{ type: "text", text }], details: { accepted }, terminate: !accepted };
    },
  });
}
