/** What the user has said and been shown of a guard that is not yet saved. It outlasts Stop and a window reload. */
import { firstWords } from "../../base/first-words.ts";
import type { Action } from "../../protocol/chat.ts";
import type { Chat } from "../chat/chat.ts";

/** Deny rules, one on each line, or the source of an extension. */
export interface Draft {
  kind: "rules" | "extension";
  text: string;
}

export interface Unfinished {
  sessionId: string | undefined;
  sentence: string;
  draft?: Draft;
  /** Its cards were up when the window last knew of it. */
  isOpen: boolean;
}

const KEY = "neverAgain";
const CONTINUE = "Continue";

/** By the address of the call. */
export const unfinishedIn = ({ memory }: Pick<Chat, "memory">): Partial<Record<string, Unfinished>> =>
  memory.get(KEY) ?? {};

export function keepUnfinished(chat: Pick<Chat, "memory">, address: string, work: Unfinished | undefined): void {
  const { [address]: _earlier, ...others } = unfinishedIn(chat);
  chat.memory.set(KEY, work ? { ...others, [address]: work } : others);
}

/** Leaves a line in the chat from which to go on. */
export function setAside(chat: Pick<Chat, "memory" | "notify">, address: string, work: Unfinished): void {
  const isEmpty = work.sentence.trim() === "";
  keepUnfinished(chat, address, isEmpty ? undefined : { ...work, isOpen: false });
  const actions = [{ label: CONTINUE, command: "pier.neverAgain", argument: address } as const];
  if (!isEmpty) chat.notify("info", `Put aside, with nothing saved: “${firstWords(work.sentence, 200)}”`, { actions });
}

/** Takes back the line that `setAside` left. */
export function takeUp(chat: Pick<Chat, "memory" | "notes">, address: string, work: Unfinished): void {
  keepUnfinished(chat, address, work);
  const leadsHere = ({ label, argument }: Action): boolean => label === CONTINUE && argument === address;
  chat.notes.remove((note) => note.kind === "notice" && (note.actions ?? []).some(leadsHere));
}

export function remindOfUnfinished(chat: Pick<Chat, "memory" | "notify" | "onDidChangeSession">): void {
  const first = chat.onDidChangeSession(({ history }) => {
    first.dispose();
    for (const [address, work] of Object.entries(unfinishedIn(chat)))
      if (work?.isOpen && work.sessionId === history.getSessionId()) setAside(chat, address, work);
  });
}
