import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { getCurrentSystemMessage } from "@earendil-works/pi-ai";
import type { SessionEntry } from "../api/index.ts";

/** The `customType` of an entry that says that the user switched a source of context off or on. */
export const CONTEXT_SWITCH = "pier.context-switch";

export interface ContextSwitch {
  kind: string;
  /** A path or a name, by the kind. */
  key: string;
  label: string;
  on: boolean;
  /** A file of settings holds it, and this entry is only a record. */
  isSaved: boolean;
  /** Those that went with an extension. */
  tools?: string[];
}

export const switchesIn = (entries: readonly SessionEntry[]): ContextSwitch[] =>
  entries.flatMap((entry) =>
    entry.type === "custom" && entry.customType === CONTEXT_SWITCH && entry.data ? [entry.data as ContextSwitch] : [],
  );

/** Those whose last switch was to off. */
export function switchedOff(entries: readonly SessionEntry[]): ContextSwitch[] {
  const last = new Map(switchesIn(entries).map((one) => [`${one.kind} ${one.key}`, one]));
  return [...last.values()].filter(({ on }) => !on);
}

/**
 * Some models are sent the first prompt and tools, and then each update. A source that is off would still be among
 * those, so while there is one, the updates are applied to the head.
 */
export function withoutSwitchedOff(transcript: AgentMessage[], off: readonly ContextSwitch[]): AgentMessage[] {
  const head = off.some(({ kind }) => kind !== "attachment") && getCurrentSystemMessage(transcript);
  return head ? [head, ...transcript.filter(({ role }) => role !== "system")] : transcript;
}
