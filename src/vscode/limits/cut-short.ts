import type { Note } from "../../protocol/chat.ts";
import type { ChatWith } from "../chat/chat.ts";
import type { ChatLimits } from "./chat-limits.ts";

/** The id of the conversation whose run has begun and not ended. */
const RUNNING = "running";
const TEXT = "The window was closed or reloaded while the agent was working.";

/** Offers to go on with a run that ended only because its window did. */
export function offerToContinue(
  chat: ChatWith<"cards" | "memory" | "notes" | "notify">,
  limits: Pick<ChatLimits, "isPaused">,
): void {
  const isOffer = (note: Note): boolean => note.kind === "notice" && note.text === TEXT;
  let isRunning = false;
  chat.onDidChangeSession((session) => {
    const id = session.history.getSessionId();
    // A pause at a limit has a Continue of its own.
    if (chat.memory.get(RUNNING) !== id || limits.isPaused) chat.memory.set(RUNNING, undefined);
    else if (!isRunning) chat.notify("info", TEXT, { actions: [{ label: "Continue", command: "pier.tryAgain" }] });
    session.onDidChange(() => {
      if (chat.cards.isClosed || isRunning === (session.activity.exclusive === "run")) return;
      isRunning = !isRunning;
      chat.memory.set(RUNNING, isRunning ? id : undefined);
      if (chat.notes.all.some(({ note }) => isOffer(note))) chat.notes.remove(isOffer);
    });
  });
}
