import { closeSync, openSync, readSync } from "node:fs";
import { FileError } from "../base/errors.ts";
import { repairEntry } from "../history/repair.ts";
import { readChat, type StoredChat } from "../history/read-chat.ts";

const HEAD = Buffer.alloc(4096);
/** Enough of an entry to hold its id and its time. */
const ROOT_LENGTH = 120;

/**
 * Groups the chats that may share a past, so that only one group's entries need be remembered at a time. A fork or a
 * copy begins with the same entry as its source, even when that is gone. Within a group the oldest comes first.
 */
export function families(files: readonly string[]): string[][] {
  const byRoot = new Map<string, string[]>();
  for (const file of files) {
    const root = firstEntryOf(file) || file;
    byRoot.set(root, [...(byRoot.get(root) ?? []), file]);
  }
  // A chat's file is named after the time at which it began.
  return [...byRoot.values()].map((family) => family.sort());
}

function firstEntryOf(path: string): string | undefined {
  let file: number | undefined;
  try {
    file = openSync(path, "r");
    const head = HEAD.subarray(0, readSync(file, HEAD));
    const start = head.indexOf("\n{") + 1;
    return start > 0 ? head.toString("latin1", start, start + ROOT_LENGTH).split(/[\r\n]/)[0] : undefined;
  } catch {
    // Reading it whole will say what is wrong.
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** Throws a `FileError` for a gap: with an entry missing, what became of a call could only be guessed. */
export function readWholeChat(path: string): StoredChat | undefined {
  const chat = readChat(path);
  if (chat?.hasGap) throw new FileError(path, "is damaged at this line", chat.problems[0]?.line);
  chat?.entries.forEach(repairEntry);
  return chat;
}
