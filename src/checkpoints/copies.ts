import { accessSync, constants, lstatSync, type Stats } from "node:fs";
import { join, posix } from "node:path";
import { setImmediate } from "node:timers/promises";
import { errorCode } from "../base/errors.ts";
import { git, gitFields } from "./git.ts";
import type { ShadowGit } from "./shadow-git.ts";
import { MAX_FILE_BYTES } from "./version.ts";

export interface Copies {
  tree: string;
  /** Files too large to keep, each with something that changes when it does. */
  large: Map<string, string>;
  unreadable: string[];
}

/** There is more to copy than snapshots take on. */
export class TooMuchToCopy extends Error {}

const MAX_FILES = 250_000;
const MAX_NEW_BYTES = 1024 ** 3;
/** From this many files on they go into one pack, which is far quicker than a file each. */
const BULK = 1000;
/** Git compares each file that it packs with all before it in that pack, so one huge pack takes quadratic time. */
const PACK_FILES = 10_000;

/**
 * Copies files of `root` into the shadow repository, reading only those that changed since the last time. `choose` is
 * given the paths of that time, and names the present ones. Those that are no files are passed over.
 */
export async function copyFiles(
  shadow: ShadowGit,
  root: string,
  choose: (earlier: readonly string[]) => Set<string>,
): Promise<Copies> {
  const options = shadow.options(root);
  const update = async (flags: readonly string[], paths: readonly string[]): Promise<void> => {
    const packing = paths.length >= BULK ? ["-c", "core.bigFileThreshold=1"] : [];
    const args = ["-c", "core.compression=1", ...packing, "update-index", ...flags, "-z", "--stdin"];
    for (let start = 0; start < paths.length; start += PACK_FILES)
      await git(args, { ...options, input: `${paths.slice(start, start + PACK_FILES).join("\0")}\0` });
  };
  // A damaged repository would fail for ever.
  const startOver = async (error: unknown): Promise<never> => {
    await shadow.remove();
    throw error;
  };

  const [earlier, changed] = await Promise.all([
    gitFields(["ls-files", "-z"], options),
    gitFields(["diff-files", "-z", "--name-only"], options),
  ]).catch(startOver);
  const wanted = choose(earlier);
  const current = new Set(earlier.filter((path) => wanted.has(path)));
  for (const path of changed) current.delete(path);
  const { kept, ...skipped } = await sort(root, [...wanted].filter((path) => !current.has(path)).sort());
  // The index is a sorted array, which is quickest to shorten and to lengthen at its end.
  await update(["--force-remove"], earlier.filter((path) => !current.has(path) && !kept.has(path)).reverse());
  await update(["--add", "--remove", "--replace"], [...kept]);
  return { ...skipped, tree: (await git(["write-tree"], options).catch(startOver)).toString().trim() };
}

async function sort(root: string, paths: readonly string[]): Promise<Omit<Copies, "tree"> & { kept: Set<string> }> {
  const sorted = { kept: new Set<string>(), unreadable: [] as string[], large: new Map<string, string>() };
  const statOf = fileStats(root);
  let bytes = 0;
  for (const [index, path] of paths.entries()) {
    if (index % BULK === 0) await setImmediate();
    const stats = statOf(path);
    if (stats === "unreadable") sorted.unreadable.push(path);
    else if (stats && stats.size > MAX_FILE_BYTES) sorted.large.set(path, `${stats.size} ${stats.mtimeMs}`);
    else if (stats) {
      sorted.kept.add(path);
      bytes += stats.size;
    }
    if (sorted.kept.size > MAX_FILES)
      throw new TooMuchToCopy(`the folder has more than ${MAX_FILES.toLocaleString("en")} files`);
    if (bytes > MAX_NEW_BYTES) throw new TooMuchToCopy("the folder holds more than 1 GB that git does not ignore");
  }
  return sorted;
}

/** Looks up files and links. As for git, there is none behind a link. A sparse checkout lacks whole folders. */
function fileStats(root: string): (path: string) => Stats | "unreadable" | undefined {
  const folders = new Map([[".", true]]);
  const lookUp = (path: string): Stats | undefined =>
    isFolder(posix.dirname(path)) ? lstatSync(join(root, path), { throwIfNoEntry: false }) : undefined;
  const isFolder = (path: string): boolean => {
    const answer = folders.get(path) ?? lookUp(path)?.isDirectory() ?? false;
    folders.set(path, answer);
    return answer;
  };
  return (path) => {
    try {
      const stats = lookUp(path);
      if (stats?.isFile()) accessSync(join(root, path), constants.R_OK);
      return stats?.isFile() || stats?.isSymbolicLink() ? stats : undefined;
    } catch (error) {
      return errorCode(error) === "ENOENT" ? undefined : "unreadable";
    }
  };
}
