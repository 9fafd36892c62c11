/** The calls of a conversation that the user did not want: those that were denied, and those whose change was undone. */
import { basename } from "node:path";
import type { SessionEntry } from "../../api/index.ts";
import { isSamePath, realLocation } from "../../base/paths.ts";
import { readChat } from "../../history/read-chat.ts";
import type { SessionManager } from "../../history/session-manager.ts";
import { subAgentIn } from "../../history/sub-agents.ts";
import { callsByReply, type PastCall } from "../../replay/past-calls.ts";
import { subjectOf } from "../../replay/wording.ts";
import { resolveToolPath } from "../../tools/paths.ts";
import { openUndoEntries } from "../review/undo-stack.ts";
import { textOf } from "../transcript/call.ts";

export interface Call {
  name: string;
  input: unknown;
}

export interface Incident {
  /** `REPLY/CALL`, as the transcript has it. That of a sub-agent's call begins with its caller's. */
  address: string;
  call: Call;
  /** What the user gave as their reason for denying it. */
  reason?: string;
  /** The undo's entry, and the file that the call had changed. */
  undone?: { id: string; path: string };
}

interface MadeCall extends Call, Pick<PastCall, "note" | "isError"> {
  address: string;
  /** That of its reply. */
  time: number;
}

const READERS = ["read", "grep", "find", "ls"];
const WRITERS = ["write", "edit"];

/** The latest first, and each call once. `id` narrows them to one call's address, or to an undo's entry. */
export function incidentsIn(history: SessionManager, cwd: string, id?: string): Incident[] {
  const calls = callsIn(history.getBranch());
  const incident = ({ address, name, input }: MadeCall): Incident => ({ address, call: { name, input } });
  const denied = calls.flatMap((call) => {
    const { by, reason } = call.note?.denial ?? {};
    return by === "user" ? { ...incident(call), at: call.time, reason } : [];
  });
  const undone = openUndoEntries(history).flatMap(({ id, madeAt, entryId, files = [] }) => {
    // A rewind has left its calls on another branch.
    const suspects = entryId !== undefined && files.length > 0 ? callsIn(history.getBranch(entryId)) : calls;
    return files.toReversed().flatMap(({ path, latest }) => {
      const call = authorOf(path, latest, suspects, cwd);
      return call ? { ...incident(call), at: madeAt, undone: { id, path } } : [];
    });
  });
  const all: Incident[] = [...denied, ...undone].sort((a, b) => a.at - b.at).reverse();
  const named = all.filter(({ address, undone }) => id === undefined || id === address || id === undone?.id);
  return [...new Map(named.map((each) => [each.address, each])).values()];
}

/** In the order of their replies, with what their tools and sub-agents called. */
function callsIn(entries: readonly SessionEntry[], caller?: string): MadeCall[] {
  const replies = callsByReply(entries);
  const calls = entries.flatMap(({ id: replyId, timestamp }) =>
    (replies.get(replyId) ?? [])
      .flatMap((call) => [call, ...call.nested])
      .flatMap(({ id, name, args, note, isError, result }) => {
        const address = `${caller ?? replyId}/${id}`;
        const input = note?.rewrite ? note.rewrite.args : args;
        const call = { address, name, input, time: Date.parse(timestamp), note, isError };
        return [call, ...(caller ? [] : callsIn(subAgentEntries(result?.details), address))];
      }),
  );
  return calls.sort((a, b) => a.time - b.time);
}

function subAgentEntries(details: unknown): SessionEntry[] {
  const file = subAgentIn(details)?.file;
  try {
    return (file && readChat(file)?.entries) || [];
  } catch {
    // Its history is gone or damaged, which is no reason to withhold the chat's other calls.
    return [];
  }
}

/** The call that began to write a file at some time. Of a reply's commands, one that names the file is the likeliest. */
function authorOf(path: string, time: number, calls: readonly MadeCall[], cwd: string): MadeCall | undefined {
  const mayHaveWritten = ({ name, input, note, isError }: MadeCall): boolean =>
    WRITERS.includes(name)
      ? !isError && isSamePath(realLocation(resolveToolPath(cwd, textOf(input, "path") ?? "")), path)
      : !READERS.includes(name) && !note?.denial && !note?.blockedBy;
  const earlier = calls.filter((call) => call.time <= time);
  const last = earlier.findLast(mayHaveWritten);
  const suspects = earlier.filter((call) => call.time === last?.time && mayHaveWritten(call));
  return (
    suspects.findLast(({ name }) => WRITERS.includes(name)) ??
    suspects.findLast(({ input }) => JSON.stringify(input).includes(basename(path))) ??
    last
  );
}

/** A call in the few words by which the user knows it. */
export const describeCall = ({ name, input }: Call): string =>
  textOf(input, "command") ?? `${name} ${subjectOf(input)}`;
