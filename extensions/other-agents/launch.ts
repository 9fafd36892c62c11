/** Something that another agent's file would have Pier start, and how to tell that it has changed. */
import { createHash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { readJsonFile } from "../../src/base/json-file.ts";
import { expandHome, isInside } from "../../src/base/paths.ts";
import { inProject } from "../../src/base/worktree-record.ts";

export interface Launch {
  /** The file that defines it. */
  file: string;
  /** Such as "MCP server docs". */
  title: string;
  /** All that decides what will run, as the user is shown it. */
  lines: string[];
  /** The words of its command, where scripts are looked for. */
  words: string[];
  /** Where it runs. */
  cwd: string;
  /** Files that count although they are not scripts. */
  reads?: string[];
}

const SCRIPT = /\.(sh|bash|zsh|fish|[cm]?[jt]s|py|rb|pl|php|lua|go|jar|ps1|bat|cmd|exe)$/i;
const INTERPRETER = /(^|\/)(\.|source|(ba|da|z)?sh|node|python[\d.]*|ruby|perl)$/;
const CHANGES_FOLDER = ["cd", "pushd", "-C", "--directory", "--prefix", "--cwd"];
const SECRET_NAME = /(KEY|TOKEN|SECRET|PASSWORD|_PAT)$/i;
/** Programs that run what a file says without being given its name. */
const RECIPES = new Map([
  ...["npm", "pnpm", "yarn", "bun"].map((runner) => [runner, ["package.json"]] as [string, string[]]),
  ["make", ["GNUmakefile", "makefile", "Makefile"]],
  ["just", ["justfile", "Justfile"]],
]);
/** A larger file is known by its size and its time of change. */
const MAX_HASHED_BYTES = 4 * 1024 * 1024;

/** The files of the project, or beside the definition, whose contents decide what runs. */
export function scriptsOf({ file, words, cwd, reads = [] }: Launch, project: string): string[] {
  // A word may be a command line itself, as after `sh -c`.
  const all = [...words, ...words.flatMap((word) => word.split(/[\s"'`;|&()=]+/))];
  const entered = all.filter((_word, index) => CHANGES_FOLDER.includes(all[index - 1] ?? ""));
  const folders = [cwd, ...entered.map((word) => resolve(cwd, expandHome(word)))];
  const named = all.flatMap((word, index) =>
    // The last reading is for what follows a prefix that only the shell knows, as in `$(pwd)/check.sh`.
    [...folders.map((folder) => resolve(folder, expandHome(word))), join(cwd, word)].filter((path) => {
      if (!isInside(project, path) && !isInside(dirname(file), path)) return false;
      const isExecutable = ((fileAt(path)?.mode ?? 0) & 0o111) !== 0;
      return isExecutable || SCRIPT.test(path) || INTERPRETER.test(all[index - 1] ?? "");
    }),
  );
  const recipes = all
    .flatMap((word) => RECIPES.get(word) ?? [])
    .flatMap((name) => folders.map((folder) => join(folder, name)));
  return [...new Set([...named, ...recipes, ...reads])].filter((path) => fileAt(path));
}

/** A line of the question for variables that a project sets, since they can change what a command runs. */
export function describeVariables(variables: Record<string, string>): string[] {
  const shown = Object.entries(variables).map(([name, value]) => [
    name,
    SECRET_NAME.test(name) ? "…" : value.replace(/(?<=:\/\/)[^/\s]+@/, "…@"),
  ]);
  return shown.length > 0 ? [`variables: ${JSON.stringify(Object.fromEntries(shown))}`] : [];
}

/** Differs once the definition or one of its scripts does. A worktree's copy of a script counts as the same. */
export function fingerprintOf(launch: Launch, project: string): string {
  const scripts = scriptsOf(launch, project).map((path) => [inProject(path), versionOf(path)]);
  return digest(JSON.stringify([launch.file, launch.title, launch.lines, scripts]));
}

function versionOf(path: string): string {
  const { size = 0, ctimeMs } = fileAt(path) ?? {};
  try {
    // A new dependency or version number is no reason to ask.
    if (path.endsWith("package.json")) return JSON.stringify(readJsonFile(path).scripts ?? {});
    if (size <= MAX_HASHED_BYTES) return digest(readFileSync(path));
  } catch {
    // What cannot be read may still be run.
  }
  return `${size} ${ctimeMs}`;
}

function fileAt(path: string): { mode: number; size: number; ctimeMs: number } | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() ? stats : undefined;
  } catch {
    // Most words are no path at all.
    return undefined;
  }
}

const digest = (data: string | Buffer): string => createHash("sha256").update(data).digest("hex");
