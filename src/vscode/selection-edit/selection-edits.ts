import { contentText, type TextContent } from "@earendil-works/pi-ai";
import { errorMessage } from "../../base/errors.ts";
import { unlessAborted } from "../../base/queue.ts";
import { lastReplyIn } from "../../history/stats.ts";
import type { ChatApprovals } from "../approvals/chat-approvals.ts";
import { attachment, renewable } from "../chat/attachment.ts";
import { NOT_SHOWN } from "../chat/chat-records.ts";
import type { Chat } from "../chat/chat.ts";
import type { ChatChanges } from "../review/chat-changes.ts";

export interface EditParts {
  approvals: Pick<ChatApprovals, "withRequestedFile">;
  changes: Pick<ChatChanges, "settled" | "pendingFiles" | "hunksOf">;
}

interface ChatList<C> {
  readonly all: readonly C[];
  openBehind(cwd: string): C;
  close(chat: C): Promise<void>;
}

export interface EditRequest {
  path: string;
  instruction: string;
  /** The selection first, then what stands around it. */
  excerpts: TextContent[];
}

/** `text` is the model's last reply, or the cause of the failure. */
export type Outcome = { kind: "changed" | "stopped" } | { kind: "unchanged" | "failed"; text: string };

/** In a chat's memory: the id of the conversation that is the edit, or `true` until that is known. */
const EDIT = "selectionEdit";
const BRIEF = renewable(
  attachment(
    "Edit Selection",
    "The first attachment is what the user has selected in the editor. Make the requested change in that file with " +
      "the edit tool, and stay within the selection unless the change needs more. The user reviews the result in the " +
      "file and does not see this chat, so code in a reply is of no use. If you change nothing, say why in one sentence.",
  ),
);

/** Edits that are asked for in the editor. Each has a chat of its own, out of sight, for as long as it is under review. */
export class SelectionEdits<C extends Chat & EditParts> {
  readonly #chats: ChatList<C>;
  readonly #running = new Set<C>();
  /** The latest edit, if it came to nothing. Its chat stays until the next one, so that the user can see why. */
  #lastUnsuccessful: C | undefined;

  constructor(chats: ChatList<C>) {
    this.#chats = chats;
  }

  /** The chat, if its conversation began as an edit. Another request to it refines that edit. */
  find(chat: Chat): C | undefined {
    const edit = chat.memory.get<string | true>(EDIT);
    const isEdit = edit !== undefined && (edit === true || edit === chat.record.sessionId);
    return isEdit ? this.#chats.all.find((other) => other === chat) : undefined;
  }

  open(cwd: string): C {
    const chat = this.#chats.openBehind(cwd);
    chat.memory.set(EDIT, true);
    return chat;
  }

  /** `signal` stops it. What has been changed by then stays, to be kept or undone. */
  async run(chat: C, request: EditRequest, signal: AbortSignal): Promise<Outcome> {
    if (this.#running.has(chat) || chat.session?.activity.exclusive)
      return { kind: "failed", text: "Pier is still working on that edit. Wait for it, or stop it." };
    const stop = (): void => void chat.stop();
    signal.addEventListener("abort", stop);
    this.#running.add(chat);
    const outcome = await carryOut(chat, request, signal).catch((error: unknown): Outcome => {
      if (signal.aborted) return { kind: "stopped" };
      chat.notify("error", errorMessage(error));
      return { kind: "failed", text: errorMessage(error) };
    });
    signal.removeEventListener("abort", stop);
    this.#running.delete(chat);
    chat.memory.set(EDIT, chat.record.sessionId ?? true);
    this.#lastUnsuccessful = "text" in outcome ? chat : undefined;
    void this.closeFinished();
    return outcome;
  }

  /** Closes the chats with nothing left to review. One that the user has turned to is theirs to close. */
  async closeFinished(): Promise<void> {
    const isIdle = (chat: C): boolean =>
      chat.record.shownAt === NOT_SHOWN && chat !== this.#lastUnsuccessful && !this.#running.has(chat);
    const closing = this.#chats.all
      .filter((chat) => this.find(chat) && isIdle(chat))
      .map((chat) =>
        chat.attempt(async () => {
          // After a reload, nothing is pending until the chat has loaded.
          await chat.changes.settled();
          if ((await chat.changes.pendingFiles()).length === 0 && isIdle(chat)) await this.#chats.close(chat);
        }),
      );
    await Promise.all(closing);
  }
}

async function carryOut(chat: Chat & EditParts, request: EditRequest, signal: AbortSignal): Promise<Outcome> {
  const { path, instruction, excerpts } = request;
  const hunks = async (): Promise<string> => {
    await chat.changes.settled();
    return (await chat.changes.hunksOf(path)).map(({ id }) => id).join();
  };
  const before = await unlessAborted(hunks(), signal);
  const session = await unlessAborted(chat.ready(), signal);
  const known = session.history.getBranch().length;
  const attachments = [...excerpts, BRIEF];
  await chat.approvals.withRequestedFile(path, () => session.prompt(instruction, { attachments }));

  const reply = lastReplyIn(session.history.getBranch().slice(known));
  if (signal.aborted || reply?.stopReason === "aborted") return { kind: "stopped" };
  if (reply?.stopReason === "error") return { kind: "failed", text: reply.errorMessage ?? "The request failed." };
  if ((await hunks()) !== before) return { kind: "changed" };
  return { kind: "unchanged", text: contentText(reply?.content ?? []) };
}
