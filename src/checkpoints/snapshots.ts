import { join } from "node:path";
import { isInside, realLocation } from "../base/paths.ts";
import { BorrowedFiles } from "./borrowed-files.ts";
import { type Copies, copyFiles, TooMuchToCopy } from "./copies.ts";
import { foldersAbove, gitFields, readBlobs } from "./git.ts";
import { findRepository, Lister, type Listing } from "./listing.ts";
import { ShadowGit } from "./shadow-git.ts";
import { type Change, contentId, type FileType, isSameVersion, MAX_FILE_BYTES, type Version } from "./version.ts";

/** A workspace folder at one moment. Paths are relative, with forward slashes, and a folder's ends in one. */
export interface Snapshot extends Copies, Pick<Listing, "nested" | "uncovered"> {
  /** Where there may be files that the snapshot does not have. */
  unseen: Set<string>;
  /** How many borrowed files had been touched. */
  touched: number;
  /** Call it when the snapshot has been compared and its contents read. Until then clean-up must keep it. */
  release(): Promise<void>;
}

export interface Difference {
  changes: Change[];
  /** What else may have changed and cannot be restored, each as "what, because why". Ignored files are not named. */
  gaps: string[];
}

type Versions = Map<string, Pick<Change, "before" | "after">>;

/** Up to this many files are quick to copy, and a copy outlives a command that removes `.git`. */
const BORROW_ABOVE = 5000;
const TYPES: Record<string, FileType> = { "100644": "file", "100755": "executable", "120000": "link" };

/** Finds out what commands change in a workspace folder, and what was there before. */
export class Snapshots {
  readonly root: string;
  /** Where in the store it is kept. */
  readonly folder: string;
  readonly #shadow: ShadowGit;
  readonly #lister: Lister;
  readonly #borrowAbove: number;
  #borrowed: BorrowedFiles | undefined;
  #isFirst = true;
  /** Why the folder gets no snapshots. Finding that out again for every command would be slow. */
  #refusal: Error | undefined;

  constructor(store: string, root: string, borrowAbove = BORROW_ABOVE) {
    this.root = realLocation(root);
    this.folder = join(store, contentId(Buffer.from(this.root)));
    this.#shadow = new ShadowGit(this.folder);
    this.#lister = new Lister(this.root, this.folder);
    this.#borrowAbove = borrowAbove;
    if (isInside(this.root, realLocation(store))) this.#refusal = new Error("the folder holds VS Code's own data");
  }

  /** Reads only the files that changed since the last one. The caller releases it. */
  take(): Promise<Snapshot> {
    return this.#shadow.exclusively(() => this.#take());
  }

  async compare(before: Snapshot, after: Snapshot): Promise<Difference> {
    const touched = this.#borrowed?.touched.slice(before.touched, after.touched) ?? [];
    const versions = await this.#compareCopies(before, after, new Set(touched.map(({ path }) => path)));
    const large = new Set([
      ...[...before.large.keys(), ...after.large.keys()].filter((at) => before.large.get(at) !== after.large.get(at)),
      ...touched.filter(({ size }) => size > MAX_FILE_BYTES).map(({ path }) => path),
    ]);
    const gaps = new Map([...before.uncovered, ...after.uncovered]);
    for (const path of large) gaps.set(path, "it is too large");
    for (const folder of [...before.nested, ...after.nested])
      if (before.nested.includes(folder) !== after.nested.includes(folder))
        gaps.set(`${folder}.git`, "it is git's own");

    const borrowed = touched.filter(({ path }) => !large.has(path));
    const ids = await this.#borrowed?.identify(borrowed);
    for (const { path } of borrowed) {
      const id = ids?.get(path);
      if (id) versions.set(path, { before: { id, type: "file" }, after: versions.get(path)?.after ?? null });
      else gaps.set(path, "git does not have it exactly as it was");
    }
    for (const path of after.unreadable) if (versions.has(path)) gaps.set(path, "it cannot be read");

    return {
      changes: [...versions]
        .filter(([path, { before, after }]) => !gaps.has(path) && !isSameVersion(before, after))
        .map(([path, change]) => ({ path: join(this.root, path), ...change })),
      gaps: [...gaps].map(([path, reason]) => `${path}, because ${reason}`),
    };
  }

  /** The content of each id, in order. */
  async contents(ids: readonly string[]): Promise<Buffer[]> {
    const copies = await readBlobs(ids, this.#shadow.options());
    const borrowed = await this.#borrowed?.contents(ids.filter((_, index) => !copies[index]));
    return ids.map((id, index) => {
      const content = copies[index] ?? borrowed?.get(id);
      if (!content) throw new Error("the snapshot is incomplete");
      return content;
    });
  }

  async #take(): Promise<Snapshot> {
    if (this.#refusal) throw this.#refusal;
    await this.#shadow.prepare(this.root);
    const top = await findRepository(this.root);
    const updating = this.#updateBorrowed(top);
    const listed = this.#lister.list(top !== undefined);
    // Neither may go on after the lock is given up.
    await Promise.allSettled([updating, listed]);
    const [touched, { files, ignored, nested, uncovered }] = await Promise.all([updating, listed]);
    const isHeld = await this.#shadow.isHeld();
    try {
      const copies = await copyFiles(this.#shadow, this.root, (earlier) => {
        // A command may change a file and have it ignored too, so none leaves while a snapshot awaits its comparison.
        const paths = isHeld ? files.concat(earlier, touched) : files;
        return new Set(paths.filter((path) => !this.#borrowed?.has(path)));
      });
      return {
        ...copies,
        nested,
        uncovered,
        unseen: new Set([...ignored, ...uncovered.keys(), ...copies.unreadable]),
        touched: this.#borrowed?.touched.length ?? 0,
        release: await this.#shadow.hold(copies.tree),
      };
    } catch (error) {
      if (!(error instanceof TooMuchToCopy)) throw error;
      if (!this.#lister.giveUp(nested)) this.#refusal = error;
      return this.#take();
    }
  }

  /** Borrowing can only begin with the first snapshot: later, the files would seem to vanish from among the copies. */
  async #updateBorrowed(top: string | undefined): Promise<string[]> {
    if (!this.#isFirst) return (await this.#borrowed?.refresh()) ?? [];
    this.#isFirst = false;
    // An index that is missing, or that cannot be read away from its repository, only means that all is copied.
    if (top)
      this.#borrowed = await BorrowedFiles.from(this.#shadow, top, this.root, this.#borrowAbove).catch(() => undefined);
    return [];
  }

  async #compareCopies(before: Snapshot, after: Snapshot, touched: Set<string>): Promise<Versions> {
    const args = ["diff-tree", "-r", "-z", before.tree, after.tree];
    const fields = before.tree === after.tree ? [] : await gitFields(args, this.#shadow.options());
    const versions: Versions = new Map();
    for (let at = 0; at < fields.length; at += 2) {
      const [summary = "", path = ""] = fields.slice(at, at + 2);
      const [oldMode, newMode, oldId, newId] = summary.slice(1).split(" ");
      const change = { before: toVersion(oldMode, oldId), after: toVersion(newMode, newId) };
      // A file that an ignore rule hid until now is not new, and undoing must not delete it.
      const wasHidden = [path, ...foldersAbove(path)].some((name) => before.unseen.has(name));
      if (change.before || touched.has(path) || !wasHidden) versions.set(path, change);
    }
    return versions;
  }
}

function toVersion(mode = "", id = ""): Version {
  const type = TYPES[mode];
  return type ? { id, type } : null;
}
