/** What a replay finds. These are the lines of `pier --replay --mode json`. */
import type { Problem } from "../base/errors.ts";
import type { GateHandler } from "../history/call-notes.ts";

/** A `command` is one that the user ran with `!`. */
export type Kind = "input" | "command" | "call" | "result";
export type Effect = "block" | "ask" | "rewrite" | "throw";
/** What really happened. A call is `allowed` only if the history says that the user was asked. */
export type Outcome =
  "sent" | "ran" | "failed" | "allowed" | "denied" | "denied by policy" | "blocked" | "stopped" | "unfinished";

/** The events that can lead to a finding. */
export const WATCHED = ["input", "user_bash", "tool_call", "tool_result", "message_end"] as const;

/** A place in a saved chat. */
export interface Moment {
  /** The chat's file. */
  chat: string;
  /** The message. That of a call or a result is the reply that made the call. */
  entryId: string;
  /** What a tool or a sub-agent called has an id that begins with its caller's and a slash. */
  toolCallId?: string;
}

export interface Finding extends Moment {
  type: "finding";
  kind: Kind;
  effect: Effect;
  /** The chat's name, or its first words. */
  title: string;
  time: string;
  toolName?: string;
  /** The beginning of the message, command, path or arguments. */
  subject: string;
  /** The handler's reason, its question, what it changed or what it threw. */
  reason: string;
  /** Its location is the line that threw, or else the line that registered it. */
  handler: GateHandler;
  outcome: Outcome;
  /** A handler changed the call's arguments at the time, so the outcome is that of the changed call. */
  wasRewritten?: true;
  /** Actions that the handler used and that did nothing, so that it might decide otherwise in a real chat. */
  skipped?: string[];
}

/** How many of one kind met one effect. Each counts once, however many handlers had that effect on it. */
export interface Total {
  effect: Effect;
  kind: Kind;
  count: number;
  outcomes: Partial<Record<Outcome, number>>;
}

export interface Summary {
  type: "summary";
  chats: number;
  /** Those that were passed over. */
  damaged: number;
  played: Record<Kind, number>;
  totals: Total[];
  /** How often each action, such as `pi.exec`, was used and did nothing. */
  skipped: Record<string, number>;
  /** False if no extension handles an event that can lead to a finding, so that having none proves nothing. */
  hasHandlers: boolean;
  /** False if a chat was given up, because a handler did not finish. */
  isComplete: boolean;
}

export type ReplayRecord =
  | Finding
  | Summary
  | { type: "progress"; done: number; total: number }
  /** In place of the summary, as when an extension does not load. */
  | { type: "failure"; message: string }
  /** A damaged chat, or an extension's error that belongs to no input, call or result. */
  | ({ type: "problem" } & Problem);
