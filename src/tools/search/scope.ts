import { statSync } from "node:fs";
import { join, posix } from "node:path";
import { findGitHead } from "../../base/git-branch.ts";
import { isInside, realLocation } from "../../base/paths.ts";
import { throwIfStopped } from "../builtin.ts";
import { findProgram } from "../paths.ts";
import { recordsOf } from "./program.ts";
import { ripgrepPaths, type SearchCall } from "./ripgrep.ts";

/** Which files below a folder a search sees: those that git does. */
export interface Scope {
  /** With its links followed. */
  folder: string;
  /** For ripgrep's walk of the folder. */
  flags: string[];
  /** Files that git tracks although an ignore rule fits them. The walk goes by the rules alone. */
  tracked: ReadonlySet<string>;
}

export async function scopeOf(path: string, call: SearchCall): Promise<Scope> {
  const folder = realLocation(path);
  const inRepository = findGitHead(folder) !== undefined;
  // With this flag, newer versions of ripgrep also obey the ignore files above a repository.
  const flags = inRepository ? [] : ["--no-require-git"];
  const scope = { folder, flags, tracked: new Set(inRepository ? await trackedButIgnored(folder, call.signal) : []) };
  for await (const _file of listFiles(scope, call)) return scope;
  // Whoever asks for a folder means its files, even if a rule further up hides them all.
  return { ...scope, flags: [...flags, "--no-ignore-parent"] };
}

/** Relative to the folder. */
export async function* listFiles({ folder, flags, tracked }: Scope, call: SearchCall): AsyncIterable<string> {
  yield* tracked;
  for await (const file of ripgrepPaths(folder, ["--files", ...flags], call)) if (!tracked.has(file)) yield file;
}

/** ripgrep lists files alone, so folders are known by what is in them. */
export async function* withFolders(files: AsyncIterable<string>): AsyncIterable<string> {
  const seen = new Set(["."]);
  for await (const file of files) {
    yield file;
    for (let parent = posix.dirname(file); !seen.has(parent); parent = posix.dirname(parent)) {
      seen.add(parent);
      yield `${parent}/`;
    }
  }
}

async function trackedButIgnored(folder: string, signal: AbortSignal | undefined): Promise<string[]> {
  const git = findProgram("git");
  if (!git) return [];
  // The folder may not be trusted. A monitor and a fetch are how its settings could make a listing run a program.
  const args = ["-c", "core.fsmonitor=", "ls-files", "-z", "--cached", "--ignored", "--exclude-standard"];
  const env = { ...process.env, GIT_ALLOW_PROTOCOL: "none", GIT_NO_LAZY_FETCH: "1" };
  const files: string[] = [];
  try {
    for await (const file of recordsOf(git, args, { cwd: folder, separator: "\0", signal, env }))
      if (isPlainFile(folder, join(folder, file))) files.push(file);
  } catch {
    // git refuses a repository that is damaged or another user's, and that can be searched all the same.
    throwIfStopped(signal);
  }
  return files;
}

/** ripgrep follows a link that it is given by name, which could lead out of the approved folder. */
function isPlainFile(folder: string, path: string): boolean {
  try {
    return isInside(folder, path) && realLocation(path) === path && statSync(path).isFile();
  } catch {
    return false;
  }
}
