/** Which handlers interfered with which tool calls. It outlasts the trace, so "Why?" works on an old card too. */
import type { EventRecord, Step } from "../../runtime/trace/records.ts";
import type { Trace } from "../../runtime/trace/trace.ts";
import type { Chat } from "../chat/chat.ts";

const KEY = "causes";
const MAX_CAUSES = 300;

export type Cause = Omit<Step, "ms" | "note"> & Pick<EventRecord, "event" | "toolCallId">;

export function rememberCauses(chat: Chat, trace: Trace): void {
  trace.onDidComplete((record) => {
    if (record.type !== "event" || record.kind !== "gate") return;
    const { event, toolCallId } = record;
    const causes = record.steps
      .filter(({ outcome }) => outcome !== "observed" && outcome !== "skipped")
      .map(({ ms, note, ...step }): Cause => ({ ...step, event, toolCallId }));
    // Some providers use a call's id again.
    const others = allCauses(chat).filter((cause) => cause.toolCallId !== toolCallId);
    if (causes.length > 0 || others.length < allCauses(chat).length)
      chat.memory.set(KEY, [...others, ...causes].slice(-MAX_CAUSES));
  });
}

/** The handler that ended the call, or else all that rewrote it. */
export function causesOf(chat: Chat, toolCallId: string): Cause[] {
  const causes = allCauses(chat).filter((cause) => cause.toolCallId === toolCallId);
  const ending = causes.find(({ outcome }) => outcome !== "changed");
  return ending ? [ending] : causes;
}

const allCauses = (chat: Chat): Cause[] => chat.memory.get<Cause[]>(KEY) ?? [];
