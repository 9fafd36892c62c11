/** What Pier remembers of the git worktrees that it made. Reading it runs no git. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, relative, sep } from "node:path";
import { readJsonFile } from "./json-file.ts";
import { isInside, realLocation } from "./paths.ts";

export interface Worktree {
  /** The top of its checkout. */
  folder: string;
  /** Where in it chats work: the counterpart of `project`. */
  cwd: string;
  branch: string;
  /** The commit that it began at. */
  base: string;
  /** The folder that it was made from, which may lie below `checkout`. */
  project: string;
  /** The top of the user's own checkout. */
  checkout: string;
  /** The record outlasts the folder, since chats name that as their home. */
  ended?: boolean;
}

/** Not in the agent folder, which edits ask about and the sandbox hides. */
const asWritten = (): string => join(homedir(), ".pier", "worktrees");

export const worktreesFolder = (): string => realLocation(asWritten());

/** Beside the folder, where a chat that works in it cannot write without asking. */
export const recordFile = (folder: string): string => `${folder}.json`;

/** The worktree that holds a path, or once did. */
export function worktreeAt(path: string): Worktree | undefined {
  if (!existsSync(asWritten())) return undefined;
  const root = worktreesFolder();
  const [name] = isInside(root, path) ? relative(root, path).split(sep) : [];
  const record = name ? readJsonFile(recordFile(join(root, name))) : {};
  return "folder" in record ? (record as unknown as Worktree) : undefined;
}

/** For a path in a worktree, the same place in the user's own checkout. Trust, grants and set-up go by that. */
export function inProject(path: string): string {
  const worktree = worktreeAt(path);
  if (!worktree) return path;
  const { cwd, project, folder, checkout } = worktree;
  return isInside(cwd, path) ? join(project, relative(cwd, path)) : join(checkout, relative(folder, path));
}

/** The copy that a chat in `cwd` works on, if `path` is in the user's own checkout and the chat's worktree has one. */
export function copyFor(cwd: string, path: string): string {
  const worktree = worktreeAt(cwd);
  if (!worktree) return path;
  const real = realLocation(path);
  const copy = join(worktree.folder, relative(worktree.checkout, real));
  return isInside(worktree.checkout, real) && existsSync(copy) ? copy : path;
}
