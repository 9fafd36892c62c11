import { isAbsolute, join } from "node:path";
import {
  contentText,
  type ImageContent,
  type NestedToolCalls,
  type TextContent,
  type ToolCall,
  type ToolResultMessage,
} from "@earendil-works/pi-ai";
import type { BashExecutionMessage } from "../../api/index.ts";
import type { CallNote } from "../../history/call-notes.ts";
import type { ToolState } from "../../protocol/transcript.ts";

export interface CallResult {
  content: (TextContent | ImageContent)[];
  details?: unknown;
  durationMs?: number;
  nestedCalls?: NestedToolCalls;
}

/** All that is known of a tool call, or of a `!` command, at this moment. */
export interface Call {
  toolCallId?: string;
  name: string;
  /** The final ones. A model may have sent anything, and while it streams they are incomplete. */
  args: unknown;
  /** The model's own, if an extension rewrote them. */
  originalArgs?: unknown;
  note?: CallNote;
  /** The entry of the reply that made it, once that is in the history. */
  replyId?: string;
  state: ToolState;
  /** Partial while it runs. */
  result?: CallResult;
  runTimeMs?: number;
  /** Counts the changes to all of this. */
  revision: number;
}

/** What the history holds of a call. */
export interface StoredCall {
  replyId?: string;
  result?: ToolResultMessage;
  note?: CallNote;
}

export type Progress = Pick<Call, "state" | "result" | "revision">;

/** A call as the history has it. `progress` counts for as long as the history has no result. */
export function storedCall({ id, name, arguments: args }: ToolCall, stored: StoredCall, progress: Progress): Call {
  const { replyId, result, note } = stored;
  const ending = note?.stopped ? "stopped" : note?.blockedBy ? "blocked" : note?.denial && "denied";
  return {
    toolCallId: id,
    name,
    args: note?.rewrite ? note.rewrite.args : args,
    originalArgs: note?.rewrite && args,
    note,
    replyId,
    ...(result ? { state: result.isError ? "failed" : "done", result, revision: -1 } : progress),
    ...(ending && { state: ending }),
  };
}

/** Reads a field of a value whose shape nobody has promised. */
export function fieldOf(value: unknown, name: string): unknown {
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>)[name] : undefined;
}

export function textOf(value: unknown, name: string): string | undefined {
  const field = fieldOf(value, name);
  return typeof field === "string" ? field : undefined;
}

/** The result of a denied call is worded for the model, and is not output. */
export function outputOf({ result, state }: Call): string {
  return state === "denied" ? "" : contentText(result?.content ?? []);
}

/** Why a call was denied. Empty if no reason was given. */
export function denialOf({ note }: Call): string {
  const { by, reason = "" } = note?.denial ?? {};
  return by === "user" && reason ? `You said: ${reason}` : reason;
}

/** Parts a built-in tool's output from the remark in brackets that may end it. */
export function splitRemark(output: string): { text: string; remark?: string } {
  const start = output.lastIndexOf("\n\n[");
  const remark = /^\n\n\[(.+\.)\]$/.exec(output.slice(start))?.[1];
  return start >= 0 && remark ? { text: output.slice(0, start), remark } : { text: output };
}

export const isCommand = ({ name }: Call): boolean => name === "bash" || name === "powershell";

/** The job that a command's result tells of, in place of an exit. */
export function jobOf({ result }: Call): number | undefined {
  const job = fieldOf(result?.details, "job");
  return typeof job === "number" ? job : undefined;
}

/** A command's result keeps its exit code only in its last sentence. */
export function splitExitCode(call: Call): { text: string; exitCode?: number } {
  const text = outputOf(call);
  if (jobOf(call) !== undefined) return { text };
  if (call.state !== "failed") return { text, exitCode: call.state === "done" ? 0 : undefined };
  const ending = /(?:The command|Command) exited with code (-?\d+)\.?$/.exec(text);
  return ending ? { text: text.slice(0, ending.index).trimEnd(), exitCode: Number(ending[1]) } : { text };
}

/** The lines of a search or a listing, as places in files. */
export function hitsOf(
  call: Call,
): { path: string; line?: number; label: string; text?: string; isContext?: boolean }[] {
  const base = textOf(call.args, "path") ?? ".";
  const rows = splitRemark(outputOf(call)).text.split("\n");
  const inBase = (path: string): string => (isAbsolute(path) ? path : join(base, path));
  if (call.name !== "grep")
    return rows.filter((row) => row && !NOTHING_FOUND.test(row)).map((row) => ({ path: inBase(row), label: row }));
  return rows.flatMap((row) => {
    const [, path, mark, line, text] = /^(.+?)([:-])(\d+)\2 (.*)$/s.exec(row) ?? [];
    if (path === undefined) return [];
    // A search of one file names it without its folder.
    const file = base === path || base.endsWith(`/${path}`) ? base : inBase(path);
    return [{ path: file, line: Number(line), label: `${path}:${line}`, text: text?.trim(), isContext: mark === "-" }];
  });
}

const NOTHING_FOUND = /^(No files (match\.|found.*)|The folder is empty\.|\(empty directory\))$/;

export function shellCall(message: BashExecutionMessage): Call {
  const { command, output, exitCode, cancelled } = message;
  const text = exitCode ? `${output}\n\nThe command exited with code ${exitCode}.` : output;
  return {
    name: "bash",
    args: { command },
    state: cancelled ? "stopped" : exitCode === 0 ? "done" : "failed",
    result: { content: [{ type: "text", text }], details: message },
    revision: -1,
  };
}
