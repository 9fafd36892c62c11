import type { SessionEntry } from "../api/index.ts";
import type { SessionManager } from "./session-manager.ts";

export const isUserMessage = (entry: SessionEntry): boolean =>
  entry.type === "message" && entry.message.role === "user";

/** Entries such as a change of model or of the system prompt stand between the messages that people see. */
const isBookkeeping = (entry: SessionEntry): boolean => entry.type !== "message" || entry.message.role === "system";

/** The user messages that were sent at the same point of the conversation as this one, itself too, oldest first. */
export function alternativesOf(history: SessionManager, entryId: string): string[] {
  let point = history.getEntry(history.getEntry(entryId)?.parentId ?? "");
  while (point && isBookkeeping(point)) point = history.getEntry(point.parentId ?? "");
  const found: SessionEntry[] = [];
  const open = history.getChildren(point?.id ?? null);
  for (const entry of open) {
    if (isUserMessage(entry)) found.push(entry);
    else if (isBookkeeping(entry)) open.push(...history.getChildren(entry.id));
  }
  return found.sort((a, b) => a.timestamp.localeCompare(b.timestamp)).map(({ id }) => id);
}

/** Where the conversation below an entry was last left. */
export function latestBelow(history: SessionManager, entryId: string): string {
  const below = new Set([entryId]);
  let latest = entryId;
  for (const { id, parentId } of history.getEntries()) {
    if (parentId === null || !below.has(parentId)) continue;
    below.add(id);
    latest = id;
  }
  return latest;
}
