import { dirname } from "node:path";
import type { Disposable } from "../base/emitter.ts";
import { readDisk } from "./disk.ts";
import { type Change, type Content, isSameVersion, type Version, versionOf } from "./version.ts";

/** The writes that were announced for one file. */
interface Writes {
  /** What the first found, and what the last left. */
  first: Content | null;
  last: Content | null;
  found: Version[];
  left: Version[];
  isUnderWay: boolean;
  /** Something else wrote between two of them, or one gave no warning. */
  isInterleaved: boolean;
}

/** What else writes files while a chat's commands run. Snapshots see it all, and it is not the commands' doing. */
export class Observation {
  /** Something ran that may have written any file. */
  hasUnknownWriter = false;
  readonly #writes = new Map<string, Writes>();

  /** The commands' part of a change, in no, one or two pieces, and the content that those name and snapshots lack. */
  sift(change: Change): { changes: Change[]; contents: (Content | null)[] } {
    const { path, before, after } = change;
    const writes = this.#writes.get(path);
    if (this.#isInWrittenFolder(path) || writes?.isInterleaved || writes?.isUnderWay)
      return { changes: [{ ...change, shared: true }], contents: [] };
    const has = (versions: readonly Version[], one: Version): boolean => versions.some((v) => isSameVersion(v, one));
    // A write can fall just outside the two snapshots.
    const pieces = writes
      ? [
          ...(has(writes.left, before) ? [] : [{ path, before, after: versionOf(writes.first) }]),
          ...(has(writes.found, after) ? [] : [{ path, before: versionOf(writes.last), after }]),
        ].filter((piece) => !isSameVersion(piece.before, piece.after))
      : [change];
    return {
      changes: pieces.map((piece) => (this.hasUnknownWriter ? { ...piece, shared: true } : piece)),
      contents: writes && pieces.length > 0 ? [writes.first, writes.last] : [],
    };
  }

  /** `content` is `undefined` if the file could not be read. */
  note(path: string, moment: "before" | "after", content: Content | null | undefined): void {
    const [known, now] = [this.#writes.get(path), content ?? null];
    const writes = known ?? { first: now, last: now, found: [], left: [], isUnderWay: false, isInterleaved: false };
    const mayDiffer = moment === "after" && writes.isUnderWay;
    const differs = known ? !isSameVersion(versionOf(known.last), versionOf(now)) : moment === "after";
    writes.isInterleaved ||= content === undefined || (differs && !mayDiffer);
    writes[moment === "before" ? "found" : "left"].push(versionOf(now));
    this.#writes.set(path, { ...writes, last: now, isUnderWay: moment === "before" });
  }

  /** Of a folder that is moved or deleted, only the folder is announced. */
  #isInWrittenFolder(path: string): boolean {
    const folder = dirname(path);
    return folder !== path && (this.#writes.has(folder) || this.#isInWrittenFolder(folder));
  }
}

/** All that writes files in one window: the user's editors and terminals, and every chat. Paths are real ones. */
export class Writers {
  readonly #observations = new Map<Observation, object>();
  readonly #unseen = new Set<{ owner: object }>();

  /** For as long as an owner's commands run. To other owners, they may be writing anywhere. */
  observe(owner: object): Observation & Disposable {
    const observation = new Observation();
    observation.hasUnknownWriter = [...this.#unseen].some((other) => other.owner !== owner);
    this.#observations.set(observation, owner);
    const running = this.mayWriteAnywhere(owner);
    const dispose = (): void => {
      running.dispose();
      this.#observations.delete(observation);
    };
    return Object.assign(observation, { dispose });
  }

  /** Until the result is disposed, something runs that does not say what it writes. */
  mayWriteAnywhere(owner: object): Disposable {
    const writer = { owner };
    this.#unseen.add(writer);
    for (const [observation, observer] of this.#observations) observation.hasUnknownWriter ||= observer !== owner;
    return { dispose: () => void this.#unseen.delete(writer) };
  }

  /** Call it before a file is written, and wait for it, and call it again afterwards. */
  async announce(path: string, moment: "before" | "after"): Promise<void> {
    const observations = [...this.#observations.keys()];
    const content = observations.length > 0 ? await readDisk(path).catch(() => undefined) : undefined;
    for (const observation of observations) observation.note(path, moment, content);
  }

  async around(path: string, write: () => Promise<void>): Promise<void> {
    await this.announce(path, "before");
    await write().finally(() => this.announce(path, "after"));
  }
}
