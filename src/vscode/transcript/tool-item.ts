import type { SubAgentRecord } from "../../api/index.ts";
import { firstWords } from "../../base/first-words.ts";
import { counted } from "../../base/numbers.ts";
import { namesOf } from "../../history/call-notes.ts";
import { subAgentIn } from "../../history/sub-agents.ts";
import type { ToolItem, ToolState } from "../../protocol/transcript.ts";
import { countLines } from "../../tools/truncate.ts";
import {
  type Call,
  denialOf,
  fieldOf,
  hitsOf,
  isCommand,
  jobOf,
  outputOf,
  splitExitCode,
  splitRemark,
  textOf,
} from "./call.ts";

const SUBJECT_LENGTH = 200;
const PREVIEW_LENGTH = 300;
const PREVIEW_LINES = 4;
const ENDINGS: Partial<Record<ToolState, string>> = { denied: "Denied", stopped: "Stopped" };

/** The line that stands for a call. Its size does not depend on the call's. */
export function toolItem(call: Call): ToolItem {
  const { toolCallId, name, state, note, replyId, revision } = call;
  const { subject = "", ...particulars } = describe(call);
  const address = note && replyId && `${replyId}/${toolCallId}`;
  return {
    kind: "tool",
    toolCallId,
    name,
    state,
    subject: firstWords(subject, SUBJECT_LENGTH),
    preview: previewOf(call),
    blockedBy: state === "blocked" ? note?.blockedBy?.extension : undefined,
    rewrittenBy: note?.rewrite && namesOf(note.rewrite.by),
    address,
    incident: state === "denied" && note?.denial?.by === "user" ? address : undefined,
    revision,
    ...particulars,
    outcome: ENDINGS[state] ?? particulars.outcome,
  };
}

function describe(call: Call): Partial<ToolItem> {
  const { name, args, state, result } = call;
  const path = textOf(args, "path");
  const done = state === "done";
  const file = (line: unknown): Partial<ToolItem> =>
    path
      ? { subject: path, location: { path, line: Number.isInteger(line) ? Math.max(Number(line), 1) : undefined } }
      : {};
  const subAgent = subAgentIn(result?.details);
  if (subAgent) return { isSubAgent: true, subject: subAgent.name, outcome: effortOf(subAgent).at(-1) };
  if (isCommand(call)) {
    const { exitCode } = splitExitCode(call);
    const job = jobOf(call);
    const outcome = exitCode ? `exit ${exitCode}` : job ? `job ${job}` : undefined;
    // The result's duration includes the wait for approval.
    const isRunTime = exitCode !== undefined && !call.note?.allowed;
    return {
      subject: textOf(args, "command"),
      outcome,
      durationMs: call.runTimeMs ?? (isRunTime ? result?.durationMs : undefined),
    };
  }
  switch (name) {
    case "read": {
      const isText = done && result?.content.every(({ type }) => type === "text");
      const { text, remark } = splitRemark(outputOf(call));
      // The last line before a remark has no line break of its own, and may be blank.
      const outcome = isText ? counted(countLines(remark && text ? `${text}\n` : text), "line") : undefined;
      return { ...file(fieldOf(args, "offset")), outcome };
    }
    case "write":
      return {
        ...file(undefined),
        outcome: done ? counted(countLines(textOf(args, "content") ?? ""), "line") : undefined,
      };
    case "edit":
      return {
        ...file(fieldOf(result?.details, "firstChangedLine")),
        changes: changesOf(textOf(result?.details, "diff")),
      };
    case "grep":
    case "find":
    case "ls": {
      const subject = name === "ls" ? (path ?? ".") : [textOf(args, "pattern"), path].filter(Boolean).join(" in ");
      return {
        subject,
        outcome: done ? counted(hitsOf(call).filter((hit) => !hit.isContext).length, "result") : undefined,
      };
    }
    default:
      return { subject: Object.values(args ?? {}).find((value) => typeof value === "string") };
  }
}

/** A sub-agent's calls, and its cost if its model has prices. */
export function effortOf({ toolCalls, cost }: SubAgentRecord): string[] {
  return [counted(toolCalls, "call"), ...(cost > 0 ? [cost < 0.005 ? "<$0.01" : `$${cost.toFixed(2)}`] : [])];
}

function previewOf(call: Call): string | undefined {
  const { state, toolCallId } = call;
  const { text, exitCode } = splitExitCode(call);
  const lastLines = (): string =>
    text
      .trimEnd()
      .slice(-PREVIEW_LENGTH * PREVIEW_LINES)
      .split("\n")
      .slice(-PREVIEW_LINES)
      .join("\n");
  if (state === "denied") return firstWords(denialOf(call), PREVIEW_LENGTH) || undefined;
  if (state === "running" || toolCallId === undefined) return lastLines() || undefined;
  if (state !== "blocked" && (state !== "failed" || exitCode !== undefined)) return undefined;
  // A command's output comes before the reason why it ended.
  return firstWords(isCommand(call) ? text.slice(text.lastIndexOf("\n\n") + 1) : text, PREVIEW_LENGTH);
}

function changesOf(diff: string | undefined): ToolItem["changes"] {
  if (diff === undefined) return undefined;
  return { added: diff.match(/^\+/gm)?.length ?? 0, removed: diff.match(/^-/gm)?.length ?? 0 };
}
