/** Which of Pier's events each of Claude Code's is. Each hook is a handler of its own, which the inspector names. */
import { contentText } from "@earendil-works/pi-ai";
import type {
  ExtensionAPI,
  ExtensionContext,
  SessionStartEvent,
  ToolResultEvent,
} from "@earendil-works/pi-coding-agent";
import { errorMessage } from "../../src/base/errors.ts";
import type { JsonObject } from "../../src/base/json-file.ts";
import { tell } from "../mcp/tell.ts";
import type { Verdict } from "./run-hook.ts";
import { commandLine, type Hook } from "./settings.ts";
import { changesFrom, toClaude } from "./tools.ts";

/** How often one Stop hook may send the agent back to work, in one run. */
const MAX_CONTINUATIONS = 5;
/** Less than a closing session waits for a handler, so that the hook is ended and not left behind. */
const SESSION_END_MS = 4000;

export interface Wiring {
  hook: Hook;
  pi: ExtensionAPI;
  /** `pi.on`, for a handler that stands for the hook. */
  on: ExtensionAPI["on"];
  started: SessionStartEvent;
  /** Says nothing if the user has not allowed the hook. */
  run: (fields: JsonObject, ctx: ExtensionContext, signal?: AbortSignal) => Promise<Verdict>;
}

export const WIRINGS: Record<Hook["event"], (wiring: Wiring) => void> = {
  // It waits for the first message, so that opening a chat runs nothing and waits for nothing.
  SessionStart({ hook, pi, on, started, run }) {
    const off = on("input", async (_event, ctx) => {
      off();
      const hasReplies = repliesIn(ctx).length > 0;
      const source = hasReplies ? "resume" : started.reason === "new" ? "clear" : "startup";
      if ((hasReplies && started.reason === "reload") || !hook.matches([source])) return;
      const { context } = await run({ source, model: ctx.model?.id }, ctx);
      if (context) sendNote(pi, ctx, context);
    });
    if (!hook.matches(["compact"])) return;
    on("session_compact", async (_event, ctx) => {
      const { context } = await run({ source: "compact" }, ctx);
      if (context) sendNote(pi, ctx, context);
    });
  },

  UserPromptSubmit({ pi, on, run }) {
    on("input", async ({ text, source, streamingBehavior }, ctx) => {
      if (source === "extension") return;
      const { block, halt, context } = await run({ prompt: text }, ctx);
      const refusal = block ?? halt;
      if (refusal) {
        tell(ctx, `A hook kept your message from being sent: ${refusal}`, "warning");
        if (!ctx.ui.getEditorText()) ctx.ui.setEditorText(text);
        return { action: "handled" };
      }
      if (context) pi.sendMessage(note(context), { deliverAs: (!ctx.isIdle() && streamingBehavior) || "nextTurn" });
    });
  },

  PreToolUse({ hook, pi, on, run }) {
    on("tool_call", async ({ toolName, toolCallId, input }, ctx) => {
      const call = toClaude(toolName, input, ctx.cwd);
      if (!hook.matches(call.names) || !hook.holdsFor(call)) return;
      const fields = { tool_name: call.names[0], tool_input: call.input, tool_use_id: toolCallId };
      const { block, halt, ask, context, updatedInput } = await run(fields, ctx);
      if (halt) stopRun(ctx, halt);
      if (block ?? halt) return { block: true, reason: block ?? halt };
      try {
        if (updatedInput) Object.assign(input, changesFrom(toolName, call.input, updatedInput));
      } catch (error) {
        return { block: true, reason: errorMessage(error) };
      }
      if (ask && !(await ctx.ui.confirm(ask, `Asked by the hook ${commandLine(hook)}`)))
        return { block: true, reason: `A hook asked for the user's yes, and did not get it: ${ask}` };
      if (context) sendNote(pi, ctx, context);
    });
  },

  PostToolUse: (wiring) => afterTool(wiring, false),
  PostToolUseFailure: (wiring) => afterTool(wiring, true),

  // The sub-agent has ended by now, so an objection goes to the agent that started it.
  SubagentStop({ hook, on, run }) {
    on("tool_result", async (event, ctx) => {
      const { agent = "general" } = event.input;
      if (event.toolName !== "task" || !hook.matches([String(agent)])) return;
      const fields = { agent_id: event.toolCallId, agent_type: agent, stop_hook_active: false };
      const verdict = await run({ ...fields, last_assistant_message: contentText(event.content) }, ctx);
      return withFeedback(event, verdict, ctx);
    });
  },

  Stop({ hook, pi, on, run }) {
    let continuations = 0;
    pi.on("agent_settled", () => void (continuations = 0));
    on("agent_before_settle", async ({ outcome, entries }, ctx) => {
      if (outcome !== "completed") return;
      const fields = { stop_hook_active: continuations > 0, last_assistant_message: repliesIn(ctx).at(-1) };
      const { block, halt } = await run(fields, ctx);
      if (halt) tell(ctx, halt);
      if (halt || !block) return;
      if (continuations++ >= MAX_CONTINUATIONS) {
        const text = `The hook ${commandLine(hook)} still objects after ${MAX_CONTINUATIONS} more tries: ${block}`;
        return tell(ctx, text, "warning");
      }
      const feedback = { ...note(`A hook says that you are not done: ${block}`), display: true };
      return { entries: [...entries, { type: "custom_message", ...feedback }], continue: true };
    });
  },

  PreCompact({ hook, on, run }) {
    on("session_before_compact", async ({ reason, customInstructions = "", signal }, ctx) => {
      const trigger = triggerOf(reason);
      if (!hook.matches([trigger])) return;
      const { block } = await run({ trigger, custom_instructions: customInstructions }, ctx, signal);
      if (!block) return;
      tell(ctx, `A hook kept the chat from being compacted: ${block}`, "warning");
      return { cancel: true };
    });
  },

  PostCompact({ hook, on, run }) {
    on("session_compact", async ({ reason, compactionEntry }, ctx) => {
      const trigger = triggerOf(reason);
      if (hook.matches([trigger])) await run({ trigger, compact_summary: compactionEntry.summary }, ctx);
    });
  },

  SessionEnd({ hook, on, run }) {
    on("session_shutdown", async (event, ctx) => {
      const reason = event.reason === "new" ? "clear" : event.reason === "resume" ? "resume" : "other";
      if (event.reason === "reload" || repliesIn(ctx).length === 0 || !hook.matches([reason])) return;
      await run({ reason }, ctx, AbortSignal.timeout(SESSION_END_MS));
    });
  },
};

function afterTool({ hook, on, run }: Wiring, isForFailures: boolean): void {
  on("tool_result", async (event, ctx) => {
    if (event.isError !== isForFailures) return;
    const call = toClaude(event.toolName, event.input, ctx.cwd);
    if (!hook.matches(call.names) || !hook.holdsFor(call)) return;
    const text = contentText(event.content);
    const { file_path: filePath } = call.input;
    const response = event.toolName === "bash" ? { stdout: text, stderr: "" } : { filePath, content: text };
    const outcome = isForFailures ? { error: text } : { tool_response: { success: true, ...response } };
    const fields = { tool_name: call.names[0], tool_input: call.input, tool_use_id: event.toolCallId };
    return withFeedback(event, await run({ ...fields, ...outcome }, ctx), ctx);
  });
}

function withFeedback({ content, structuredContent }: ToolResultEvent, verdict: Verdict, ctx: ExtensionContext) {
  if (verdict.halt) stopRun(ctx, verdict.halt);
  const said = [verdict.block, verdict.context].filter(Boolean).join("\n");
  if (!said) return undefined;
  return { content: [...content, { type: "text" as const, text: `\n[A hook says: ${said}]` }], structuredContent };
}

function stopRun(ctx: ExtensionContext, reason: string): void {
  tell(ctx, `A hook ended the run: ${reason}`, "warning");
  ctx.abort();
}

const note = (content: string) => ({ customType: "hook", content, display: false });

/** The model gets it with its next request, and no run is started for it. */
export const sendNote = (pi: ExtensionAPI, ctx: ExtensionContext, text: string): void =>
  pi.sendMessage(note(text), { deliverAs: ctx.isIdle() ? "nextTurn" : "steer" });

const triggerOf = (reason: string): string => (reason === "manual" ? "manual" : "auto");

const repliesIn = (ctx: ExtensionContext): string[] =>
  ctx.sessionManager
    .getBranch()
    .flatMap((entry) =>
      entry.type === "message" && entry.message.role === "assistant" ? contentText(entry.message.content) : [],
    );
