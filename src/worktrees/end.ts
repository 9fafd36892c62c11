/** The three ends of a worktree. Each removes the folder last, and only if it still holds what the user agreed on. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { errorMessage } from "../base/errors.ts";
import { isInside, isSamePath, realLocation } from "../base/paths.ts";
import type { Worktree } from "../base/worktree-record.ts";
import { applySteps } from "./apply.ts";
import { saveRecord } from "./create.ts";
import { ask, commitAt, GitError, isAncestor, run } from "./git.ts";
import { planSteps, type Step } from "./merge.ts";
import { listed } from "./wording.ts";
import { readWork, tipOf, type Work } from "./work.ts";

export interface Surroundings {
  /** The files that have unsaved text in an editor. */
  unsaved(): Promise<string[]>;
  /** Throws if the user says no. */
  confirm(question: { message: string; detail: string; yes: string }): Promise<void>;
  /** Ends whatever still runs in the folder. */
  leave(): Promise<void>;
}

/** Nothing was changed on either side. */
export class Conflicts extends Error {
  readonly paths: string[];

  constructor(steps: readonly Step[]) {
    super(`Nothing was applied, because of conflicts with your checkout:\n${describeConflicts(steps)}`);
    this.paths = steps.map(({ path }) => path);
  }
}

/** Each of the three gives a sentence on what came of it. */
export async function apply(worktree: Worktree, around: Surroundings, { withConflicts = false } = {}): Promise<string> {
  const { checkout, branch } = worktree;
  const work = await workToCarry(worktree, around, "Apply");
  const steps = await planSteps(worktree, work);
  const targets = steps.flatMap(({ write }) => (write ? realLocation(join(checkout, write.path)) : []));
  await requireSaved(around, (path) => targets.some((target) => isSamePath(target, path)));
  const conflicts = steps.filter(({ conflict }) => conflict);
  if (conflicts.length > 0 && !withConflicts) throw new Conflicts(conflicts);

  await applySteps(worktree, steps);
  await remove(worktree, work, around).catch((cause: unknown) => {
    throw new Error(`The changes so far were applied. ${errorMessage(cause)}`, { cause });
  });
  await deleteBranch(worktree, work);
  const paths = steps.map(({ path }) => path);
  if (paths.length === 0) return `The worktree on ${branch} had no changes to apply, and was removed.`;
  const applied = `Applied the worktree on ${branch} to ${checkout}, uncommitted: ${listed(paths)}.`;
  if (conflicts.length === 0) return applied;
  return `${applied}\nThese are left to resolve:\n${conflicts.map(describeLeft).join("\n")}`;
}

/** Commits what is not yet committed, with `message`. */
export async function keepBranch(worktree: Worktree, around: Surroundings, message: string): Promise<string> {
  const { checkout: cwd } = worktree;
  const work = await workToCarry(worktree, around, "Keep the Branch");
  const isCommitted = work.tree === (await run(["rev-parse", `${work.tip}^{tree}`], { cwd }));
  const commit = isCommitted ? work.tip : await commitWork(work, message, cwd);
  const branch = await branchToKeep(worktree, work);
  if (commit !== (await commitAt(`refs/heads/${branch}`, cwd)))
    await run(["update-ref", `refs/heads/${branch}`, commit], { cwd });
  await remove(worktree, { ...work, tip: await tipOf(worktree) }, around);
  return `The work is committed on the branch ${branch}, and the worktree was removed. Your checkout is unchanged.`;
}

export async function discard(worktree: Worktree, around: Surroundings): Promise<string> {
  const { branch, checkout } = worktree;
  const work = await readWork(worktree);
  const commits = Number(await run(["rev-list", "--count", `${work.base}..${work.tip}`], { cwd: checkout }));
  const paths = [...new Set([...work.changes.map(({ path }) => path), ...work.nested])];
  const losses = [
    paths.length > 0 ? `These changes will be lost: ${listed(paths)}.` : "It has no changes.",
    commits > 0 && `The branch will be deleted, with ${commits === 1 ? "its commit" : `its ${commits} commits`}.`,
    work.ignored.length > 0 && `These ignored files will be deleted: ${listed(work.ignored)}.`,
    "Your own checkout and the chat are not affected.",
  ];
  const detail = losses.filter(Boolean).join("\n");
  await around.confirm({ message: `Discard the worktree on ${branch}?`, detail, yes: "Discard" });
  await remove(worktree, work, around);
  await deleteBranch(worktree, work);
  return `The worktree on ${branch} was discarded, with its changes.`;
}

/** For a worktree that has neither a chat nor a folder to begin one in. */
export async function endRemains(worktree: Worktree, around: Surroundings): Promise<string> {
  if (await isGone(worktree)) return await discard(worktree, around);
  const detail = `Its folder ${worktree.cwd} has been removed. The branch keeps what is left.`;
  await around.confirm({ message: `End the worktree on ${worktree.branch}?`, detail, yes: "Keep the Branch" });
  return await keepBranch(worktree, around, "Work from a worktree");
}

async function isGone({ folder, branch, checkout }: Worktree): Promise<boolean> {
  return !existsSync(folder) && !(await commitAt(`refs/heads/${branch}`, checkout));
}

/** For a worktree that was made for a run which never began. One that holds anything stays. */
export async function removeIfUnused(worktree: Worktree): Promise<boolean> {
  const work = await readWork(worktree);
  if (work.tip !== worktree.base || work.changes.length + work.ignored.length + work.nested.length > 0) return false;
  await remove(worktree, work);
  await deleteBranch(worktree, work);
  return true;
}

/** The work, once it is sure that nothing else of the folder's is lost without asking. */
async function workToCarry(worktree: Worktree, around: Surroundings, yes: string): Promise<Work> {
  const { folder, branch } = worktree;
  if (await isGone(worktree))
    throw new Error(`The folder ${folder} and the branch ${branch} have both been removed. Discard ends the worktree.`);
  await requireSaved(around, (path) => isInside(folder, path));
  const work = await readWork(worktree);
  if (work.nested.length > 0)
    throw new Error(
      `The changes in ${listed(work.nested)} belong to another repository, and would be lost. Move them out of ${folder} first.`,
    );
  if (work.ignored.length > 0) {
    const detail = `git ignores these, so they are not carried over, and will be deleted with the folder: ${listed(work.ignored)}.`;
    await around.confirm({ message: "Leave the worktree's ignored files behind?", detail, yes });
    await requireUnchanged(worktree, work);
  }
  return work;
}

/** A question may stay open for long, and a job may write until it is stopped. */
async function requireUnchanged(worktree: Worktree, work: Work): Promise<void> {
  const { tip, tree, ignored, nested } = await readWork(worktree);
  const known = new Set([...work.ignored, ...work.nested]);
  if (tip !== work.tip || tree !== work.tree || [...ignored, ...nested].some((path) => !known.has(path)))
    throw new Error(`Files in ${worktree.folder} changed meanwhile, so the worktree is still there. Try again.`);
}

async function requireSaved(around: Surroundings, matters: (path: string) => boolean): Promise<void> {
  const unsaved = (await around.unsaved()).filter((path) => matters(realLocation(path)));
  if (unsaved.length > 0) throw new Error(`Nothing was changed. First save or revert ${listed(unsaved)}.`);
}

async function commitWork({ tree, tip }: Work, message: string, cwd: string): Promise<string> {
  const identity = Object.entries(process.env).filter(([name]) => /^GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL)$/.test(name));
  const options = { cwd, env: Object.fromEntries(identity) as Record<string, string> };
  for (const role of ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"])
    await run(["var", role], options).catch((cause: unknown) => {
      const remedy = "Set user.name and user.email with git config, and try again.";
      throw new Error(`The work cannot be committed, because git does not know who you are. ${remedy}`, { cause });
    });
  return await run(["commit-tree", tree, "-p", tip], { ...options, input: `${message}\n` });
}

/** The chat may have moved to another branch, or to none. */
async function branchToKeep({ folder, branch }: Worktree, { tip }: Work): Promise<string> {
  if (!existsSync(folder)) return branch;
  const present = await ask(["symbolic-ref", "--quiet", "HEAD"], { cwd: folder });
  return present?.replace("refs/heads/", "") ?? `${branch}-${tip.slice(0, 7)}`;
}

async function remove(worktree: Worktree, work: Work, around?: Surroundings): Promise<void> {
  const { folder, checkout } = worktree;
  await around?.leave();
  await requireUnchanged(worktree, work);
  await run(["worktree", "remove", "--force", folder], { cwd: checkout }).catch((error: unknown) => {
    // The user may have removed it with git, which then no longer knows it.
    if (existsSync(folder)) throw error;
  });
  await saveRecord({ ...worktree, ended: true });
}

/** It stays if it has commits that are no part of the work, or if the user has it checked out. */
async function deleteBranch({ branch, checkout: cwd }: Worktree, { tip }: Work): Promise<void> {
  const commit = await commitAt(`refs/heads/${branch}`, cwd);
  if (!commit || !(await isAncestor(commit, tip, cwd))) return;
  await run(["branch", "-D", branch], { cwd }).catch((error: unknown) => {
    if (!(error instanceof GitError)) throw error;
  });
}

function describeConflicts(steps: readonly Step[]): string {
  return steps.map(({ path, conflict }) => `${path}: ${conflict}`).join("\n");
}

function describeLeft({ path, write }: Step): string {
  if (!write) return `${path}: yours stays, though the worktree deleted it`;
  return write.path === path ? `${path}: has conflict markers` : `${path}: the worktree's version is ${write.path}`;
}
