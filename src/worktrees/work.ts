/** What has been done in a worktree, committed or not. */
import { existsSync, readdirSync } from "node:fs";
import { cp } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Worktree } from "../base/worktree-record.ts";
import { asInput, ask, commitAt, fields, isAncestor, run, type Scratch, withScratch } from "./git.ts";

/** A file as git stores it. */
export interface Entry {
  mode: string;
  id: string;
}

/** `path` is from the top of the checkout. An absent side has no such file. */
export interface Change {
  path: string;
  before?: Entry;
  after?: Entry;
}

export interface Work {
  /** Its last commit. */
  tip: string;
  /** Its files as they are now. */
  tree: string;
  /** The commit that `changes` count from. */
  base: string;
  changes: Change[];
  /** What no tree holds, and so goes with the folder. */
  ignored: string[];
  /** Repositories inside it that have changed. A tree holds none of their files. */
  nested: string[];
}

const GITLINK = "160000";

/** Where the folder was removed by hand, the work is what the branch holds. */
export async function readWork(worktree: Worktree): Promise<Work> {
  const { folder, checkout } = worktree;
  const tip = await tipOf(worktree);
  const { tree, ignored, nested } = existsSync(folder)
    ? await readFolder(folder)
    : { tree: await run(["rev-parse", `${tip}^{tree}`], { cwd: checkout }), ignored: [], nested: [] };
  const base = await sharedCommit(worktree, tip);
  const changes = await changesBetween(base, tree, checkout);
  const links = changes.filter(({ before, after }) => before?.mode === GITLINK || after?.mode === GITLINK);
  return { tip, tree, base, changes, ignored, nested: [...new Set([...links.map(({ path }) => path), ...nested])] };
}

export async function tipOf({ folder, checkout, branch, base }: Worktree): Promise<string> {
  return (await (existsSync(folder) ? commitAt("HEAD", folder) : commitAt(`refs/heads/${branch}`, checkout))) ?? base;
}

export function ignoredIn(cwd: string): Promise<string[]> {
  return fields(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"], { cwd });
}

export async function changesBetween(from: string, to: string, cwd: string): Promise<Change[]> {
  const output = await fields(["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to], { cwd });
  const entry = (mode = "", id = ""): Entry | undefined => (Number(mode) === 0 ? undefined : { mode, id });
  return Array.from({ length: output.length / 2 }, (_, index) => {
    const [oldMode, newMode, oldId, newId] = (output[2 * index] ?? "").slice(1).split(" ");
    return { path: output[2 * index + 1] ?? "", before: entry(oldMode, oldId), after: entry(newMode, newId) };
  });
}

function readFolder(folder: string): Promise<Pick<Work, "tree" | "ignored" | "nested">> {
  return withScratch(folder, async (scratch) => {
    // A copy knows the files that were added by force, and avoids reading those that have not changed.
    const index = resolve(folder, await run(["rev-parse", "--git-path", "index"], { cwd: folder }));
    await cp(index, scratch.index, { preserveTimestamps: true });
    const tracked = await trackedFiles(scratch);
    // `add` would pass over a file that git was told not to look at. One that a sparse checkout leaves out is not deleted.
    const hidden = tracked.filter(({ tag, path }) => tag === "h" || (tag !== "H" && existsSync(join(folder, path))));
    const input = asInput(hidden.map(({ path }) => path));
    for (const flag of hidden.length > 0 ? ["--no-assume-unchanged", "--no-skip-worktree"] : [])
      await run(["update-index", flag, "-z", "--stdin"], { ...scratch, input });

    // Only a repository is listed as a folder, and `add` fails on one that has no commit.
    const untracked = await fields(["ls-files", "-z", "--others", "--exclude-standard"], scratch);
    const repositories = untracked.filter((path) => path.endsWith("/")).map((path) => path.slice(0, -1));
    await run(["add", "--all", "--", ":/", ...repositories.map((path) => `:(exclude,literal)${path}`)], scratch);

    const filled = tracked.filter(({ mode, path }) => mode === GITLINK && holdsLooseFiles(join(folder, path)));
    const nested = [...repositories, ...filled.map(({ path }) => path), ...(await changedSubmodules(folder))];
    return { tree: await run(["write-tree"], scratch), ignored: await ignoredIn(folder), nested };
  });
}

/** `tag` is H for an ordinary file, S with skip-worktree, and in lower case with assume-unchanged. */
async function trackedFiles(scratch: Scratch): Promise<{ tag: string; mode: string; path: string }[]> {
  return (await fields(["ls-files", "-z", "-v", "--stage"], scratch)).map((line) => {
    const [tag = "", mode = ""] = line.split(" ", 2);
    return { tag, mode, path: line.slice(line.indexOf("\t") + 1) };
  });
}

/** git does not see what is put into the folder of a submodule that is not checked out. */
function holdsLooseFiles(submodule: string): boolean {
  // With the dot, a file in its place does not count.
  const names = existsSync(`${submodule}/.`) ? readdirSync(submodule) : [];
  return names.length > 0 && !names.includes(".git");
}

/** The commit that it began at, or a later one if either side has since merged the other. */
async function sharedCommit({ base, checkout: cwd }: Worktree, tip: string): Promise<string> {
  const head = await commitAt("HEAD", cwd);
  const shared = head && (await ask(["merge-base", head, tip], { cwd }));
  return shared && (await isAncestor(base, shared, cwd)) ? shared : base;
}

async function changedSubmodules(cwd: string): Promise<string[]> {
  const status = await fields(["status", "--porcelain=2", "-z", "--no-renames", "--ignore-submodules=none"], { cwd });
  return status.flatMap((line) => /^1 .. S... (?:\S+ ){5}(.*)/s.exec(line)?.[1] ?? []);
}
