import { Emitter } from "../../base/emitter.ts";
import { realLocation } from "../../base/paths.ts";
import type { Chat } from "../chat/chat.ts";
import type { ChatChanges } from "../review/chat-changes.ts";
import type { PendingHunk } from "../review/pending-changes.ts";
import { HAS_MARKS, hasMarks } from "./has-marks.ts";

/** A pending hunk, with its file's real path and the chat that made it. */
export interface Mark extends PendingHunk {
  path: string;
  chat: Chat;
}

export type Decision = "keep" | "undo";
export type Direction = "next" | "previous";

type Changes = Pick<ChatChanges, "pendingFiles" | "hunksOf" | "keepHunk" | "undoHunk" | "onDidChangePending">;

/** The editor moves marks along with the typing, so they are worked out again only in a pause. */
const PAUSE_MS = 100;

/** The pending hunks of all of a window's chats. It keeps none: each answer is asked of the chats. */
export class Marks {
  readonly #changes = new Emitter();
  readonly onDidChange = this.#changes.event;
  readonly #chats = new Map<Chat, Changes>();

  follow(chat: Chat, changes: Changes): void {
    let timer: NodeJS.Timeout | undefined;
    const announce = async (): Promise<void> => {
      const hasAny = (await presentFiles(changes)).length > 0;
      if (hasAny !== hasMarks(chat.record)) chat.memory.set(HAS_MARKS, hasAny);
      this.#changes.fire();
    };
    const listener = changes.onDidChangePending(() => {
      clearTimeout(timer);
      timer = setTimeout(() => void chat.attempt(announce), PAUSE_MS);
    });
    this.#chats.set(chat, changes);
    chat.own({
      dispose: () => {
        listener.dispose();
        clearTimeout(timer);
        this.#chats.delete(chat);
        this.#changes.fire();
      },
    });
  }

  /** Real paths, in the order in which they are gone through. */
  async files(): Promise<string[]> {
    const paths = await Promise.all([...this.#chats.values()].map(presentFiles));
    return [...new Set(paths.flat())].sort();
  }

  /** From the top of the file. */
  async in(file: string): Promise<Mark[]> {
    const path = realLocation(file);
    const marks = await Promise.all(
      [...this.#chats].map(async ([chat, changes]) =>
        (await changes.hunksOf(path)).map((hunk) => ({ ...hunk, path, chat })),
      ),
    );
    return marks.flat().sort((a, b) => a.lines[0] - b.lines[0]);
  }

  /** The nearest mark after or before a line. It goes on into the other files, and round to this one again. */
  async step(direction: Direction, from?: { file: string; line: number }): Promise<Mark | undefined> {
    const inOrder = <T>(items: T[]): T[] => (direction === "next" ? items : items.toReversed());
    const here = from && realLocation(from.file);
    if (from) {
      const isAhead = (mark: Mark): boolean =>
        direction === "next" ? mark.lines[0] > from.line : lastLineOf(mark) < from.line;
      const ahead = inOrder(await this.in(from.file)).find(isAhead);
      if (ahead) return ahead;
    }
    const files = inOrder(await this.files());
    const after = files.findIndex((path) => path === here) + 1;
    for (const path of [...files.slice(after), ...files.slice(0, after)]) {
      const [first] = inOrder(await this.in(path));
      if (first) return first;
    }
    return undefined;
  }

  /** Also throws what the chat was only told, since it may be out of sight. */
  async decide({ chat, path, id }: Mark, decision: Decision): Promise<void> {
    const changes = this.#chats.get(chat);
    if (!changes) throw new Error("The chat that made this change has been closed.");
    const known = new Set(chat.notes.all);
    await changes[`${decision}Hunk`](path, id);
    for (const { note } of chat.notes.all.filter((placed) => !known.has(placed)))
      if (note.kind === "notice" && note.severity === "error") throw new Error(note.text);
  }
}

/** A hunk that only removes has no line of its own, and stands on the one that follows. */
export const lastLineOf = ({ lines: [start, end] }: PendingHunk): number => Math.max(start, end - 1);

/** Whether a hunk stands on any of these lines, the last included. */
export const touches = (hunk: PendingHunk, first: number, last = first): boolean =>
  hunk.lines[0] <= last && lastLineOf(hunk) >= first;

async function presentFiles(changes: Changes): Promise<string[]> {
  return (await changes.pendingFiles()).flatMap(({ path, status }) => (status === "deleted" ? [] : [path]));
}
