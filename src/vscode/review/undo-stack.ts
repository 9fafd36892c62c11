import * as v from "valibot";
import type { SessionManager } from "../../history/session-manager.ts";

/** What it takes to reverse an undo or a rewind. Without one of its parts, that part stays as it is. */
const UNDO_ENTRY = v.object({
  /** An entry without a kind is a rewind's. */
  kind: v.optional(v.picklist(["rewind", "undoRewind", "undo", "redo"]), "rewind"),
  /** That of the step in the chat's checkpoints. */
  time: v.optional(v.number()),
  /** Where the conversation was. */
  entryId: v.optional(v.string()),
  /** For an undo or a rewind: the first of its files, each with when the chat wrote the latest of what went. */
  files: v.optional(v.array(v.object({ path: v.string(), latest: v.number() }))),
  /** The earlier entries that this one took back. */
  closes: v.optional(v.array(v.string()), []),
});
export type UndoEntry = v.InferOutput<typeof UNDO_ENTRY>;
export type OpenUndoEntry = UndoEntry & { id: string; madeAt: number };

/** Being the last entry, it also keeps the conversation's place through a restart. */
const ENTRY = "pier.rewind";

export function appendUndoEntry(history: SessionManager, undoEntry: UndoEntry): string {
  return history.appendCustomEntry(ENTRY, undoEntry);
}

/** The undos and rewinds, on any branch, that have not been taken back. The latest comes last. */
export function openUndoEntries(history: SessionManager): OpenUndoEntry[] {
  const custom = history.getEntries().filter((entry) => entry.type === "custom");
  const all = custom.flatMap((entry) => {
    const parsed = entry.customType === ENTRY && v.safeParse(UNDO_ENTRY, entry.data);
    return parsed && parsed.success ? { ...parsed.output, id: entry.id, madeAt: Date.parse(entry.timestamp) } : [];
  });
  const closed = new Set(all.flatMap(({ closes }) => closes));
  return all.filter(({ id }) => !closed.has(id));
}
