import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { withFileLock } from "../base/json-file.ts";
import { Queue } from "../base/queue.ts";
import { git, type GitOptions } from "./git.ts";

/** Bytes are stored as they are, whatever the project's own attributes say, and none of its filters runs. */
const ATTRIBUTES = "* -text -filter -ident -working-tree-encoding\n";
/** Left out of a folder that is not a repository, even where no `.gitignore` says so. */
const EXCLUDED = "node_modules/\n.venv/\n__pycache__/\n";
/** An older hold is taken for one that a crash left behind. */
const MAX_HOLD_MS = 24 * 3_600_000;

/** By folder. The lock file alone would give up on a long wait. */
const queues = new Map<string, Queue>();

/** A git repository of Pier's own, kept outside the workspace. It is only a cache: a journal has what a rewind needs. */
export class ShadowGit {
  readonly folder: string;
  readonly #holds: string;

  constructor(folder: string) {
    this.folder = folder;
    this.#holds = join(folder, "refs", "held");
  }

  /** Makes git work on this repository, with none of the user's settings. */
  options(workTree = this.folder): Required<Omit<GitOptions, "input">> {
    const isolated = { GIT_CONFIG_NOSYSTEM: "1", GIT_CONFIG_GLOBAL: join(this.folder, "no-config") };
    return { cwd: workTree, env: { GIT_DIR: this.folder, GIT_WORK_TREE: workTree, ...isolated } };
  }

  /** Runs work while nothing else, in any window, changes the repository. */
  exclusively<T>(work: () => Promise<T>): Promise<T> {
    const queue = queues.get(this.folder) ?? new Queue();
    queues.set(this.folder, queue);
    return queue.run(() => withFileLock(this.folder, work));
  }

  /** The caller works exclusively, so a lock of git's own is one that a crash left behind. */
  async prepare(workTree: string): Promise<void> {
    await rm(join(this.folder, "index.lock"), { force: true });
    const attributes = join(this.folder, "info", "attributes");
    if (existsSync(attributes)) return;
    await mkdir(join(this.folder, "info"), { recursive: true, mode: 0o700 });
    await git(["init", "--quiet", "--template="], this.options(workTree));
    await writeFile(join(this.folder, "info", "exclude"), EXCLUDED);
    await writeFile(attributes, ATTRIBUTES);
  }

  /** Keeps a tree from being pruned, and the repository from being evicted, until the result is called. */
  async hold(tree: string): Promise<() => Promise<void>> {
    const ref = join(this.#holds, randomUUID());
    await mkdir(this.#holds, { recursive: true });
    await writeFile(ref, `${tree}\n`);
    return () => rm(ref, { force: true });
  }

  async isHeld(): Promise<boolean> {
    for (const name of await namesIn(this.#holds)) {
      const heldAt = (await stat(join(this.#holds, name)).catch(() => undefined))?.mtimeMs ?? 0;
      if (Date.now() - heldAt > MAX_HOLD_MS) await rm(join(this.#holds, name), { force: true });
    }
    return (await namesIn(this.#holds)).length > 0;
  }

  /** Removes all content but that of the latest snapshot and the held ones. */
  prune(): Promise<void> {
    return this.exclusively(async () => {
      const isHeld = await this.isHeld();
      await git(["prune", "--expire=now"], this.options());
      // Rewriting packs takes seconds, so it is done once for each new one, and never beside a command.
      const packs = (await namesIn(join(this.folder, "objects", "pack"))).filter((name) => name.endsWith(".pack"));
      const repacked = join(this.folder, "repacked");
      if (isHeld || packs.length <= (existsSync(repacked) ? 1 : 0)) return;
      await git(["repack", "-a", "-d", "-n", "--quiet", "--window=0"], this.options());
      await writeFile(repacked, "");
    });
  }

  /** Removes the repository unless it is held, and says whether it did. */
  evict(): Promise<boolean> {
    return this.exclusively(async () => {
      if (await this.isHeld()) return false;
      await this.remove();
      return true;
    });
  }

  remove(): Promise<void> {
    return rm(this.folder, { recursive: true, force: true });
  }
}

const namesIn = (folder: string): Promise<string[]> => readdir(folder).catch(() => []);
