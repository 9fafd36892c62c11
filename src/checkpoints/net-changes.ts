import type { JournalRecord } from "./journal.ts";
import { type Change, isSameVersion } from "./version.ts";

/** All of a run of changes to one file. It is `shared` if somebody else changed the file between two of them. */
export interface NetChange extends Change {
  /** When the first began. */
  time: number;
}

/** Sums up records by file. A file that is back where it began, or that was kept, drops out. */
export function netChanges(records: readonly JournalRecord[]): Map<string, NetChange> {
  const files = new Map<string, NetChange>();
  const put = (change: NetChange): void => {
    if (isSameVersion(change.before, change.after)) files.delete(change.path);
    else files.set(change.path, change);
  };
  for (const record of records) {
    if (record.kind === "step") {
      for (const change of record.changes) put(follow(files.get(change.path), { ...change, time: record.time }));
      continue;
    }
    for (const path of record.paths) {
      const change = files.get(path);
      if (change) put({ ...change, before: record.baseline === undefined ? change.after : record.baseline });
    }
  }
  return files;
}

function follow(earlier: NetChange | undefined, later: NetChange): NetChange {
  if (!earlier) return later;
  const shared = Boolean(earlier.shared) || Boolean(later.shared) || !isSameVersion(earlier.after, later.before);
  return { ...earlier, after: later.after, shared };
}
