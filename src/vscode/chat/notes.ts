import { isDeepStrictEqual } from "node:util";
import { Emitter } from "../../base/emitter.ts";
import type { Note } from "../../protocol/chat.ts";

/** An extension that reports in a loop must not fill the memory. */
const MAX_NOTES = 500;

export interface PlacedNote {
  readonly id: string;
  /** The history entry that it follows, or `null` at the very start. */
  readonly after: string | null;
  readonly note: Note;
}

/** Notices and answered questions. They may hold secrets, so they are kept in memory alone. */
export class Notes {
  readonly #changes = new Emitter<Note | undefined>();
  /** With the note, if one was added. */
  readonly onDidChange = this.#changes.event;

  readonly #leaf: () => string | null;
  #all: readonly PlacedNote[] = [];
  #count = 0;

  constructor(leaf: () => string | null) {
    this.#leaf = leaf;
  }

  /** The oldest first. */
  get all(): readonly PlacedNote[] {
    return this.#all;
  }

  /** False for a notice that would only repeat the last one. */
  add(note: Note): boolean {
    const after = this.#leaf();
    const last = this.#all.at(-1);
    if (note.kind === "notice" && last?.after === after && isDeepStrictEqual(last.note, note)) return false;
    this.#all = [...this.#all.slice(1 - MAX_NOTES), { id: `note-${++this.#count}`, after, note }];
    this.#changes.fire(note);
    return true;
  }

  /** Takes back notes that are no longer true. */
  remove(isOutdated: (note: Note) => boolean): void {
    this.#all = this.#all.filter(({ note }) => !isOutdated(note));
    this.#changes.fire(undefined);
  }

  clear(): void {
    this.#all = [];
    this.#changes.fire(undefined);
  }
}
