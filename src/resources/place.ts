import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { CONFIG_DIR_NAME, expandPath, withCapitalDrive } from "../base/paths.ts";
import { inProject } from "../base/worktree-record.ts";
import { hasOtherAgentsFiles } from "./other-agents.ts";

/** Where a chat runs, and how far it may rely on what it finds there. */
export interface Place {
  cwd: string;
  agentDir: string;
  /** The project's settings, code, skills and templates may load. */
  trusted: boolean;
  /** Nothing of the project's may load, not even its context files. */
  restricted: boolean;
}

export type Scope = "user" | "project";

/** The scopes that may be read, the one that takes precedence first. */
export function scopesOf(place: Place): Scope[] {
  return place.trusted && !place.restricted ? ["project", "user"] : ["user"];
}

/** The folder that holds a scope's settings, and that its relative paths start from. A worktree uses its project's. */
export function scopeDir({ cwd, agentDir }: Pick<Place, "cwd" | "agentDir">, scope: Scope): string {
  return scope === "user" ? agentDir : join(inProject(cwd), CONFIG_DIR_NAME);
}

/** The folders of the Agent Skills convention, which other agents read too. A project's end at its repository's root. */
export function sharedSkillDirs(cwd: string, scope: Scope): string[] {
  const own = join(homedir(), ".agents");
  if (scope === "user") return [own];
  const folders = ancestors(inProject(cwd));
  const root = folders.findIndex((folder) => existsSync(join(folder, ".git")));
  return folders
    .slice(0, root < 0 ? undefined : root + 1)
    .map((folder) => join(folder, ".agents"))
    .filter((folder) => canonical(folder) !== canonical(own));
}

const NEEDS_TRUST = [
  "settings.json",
  "mcp.json",
  "extensions",
  "skills",
  "prompts",
  "themes",
  "SYSTEM.md",
  "APPEND_SYSTEM.md",
];

/** Whether the folder, or the project of a worktree, has anything that loads only with trust. */
export function hasProjectResources(cwd: string): boolean {
  return [...new Set([cwd, inProject(cwd)])].some(holdsResources);
}

/** Files that wait for trust too, but that only bundled extensions read. They have no say in `Place.trusted`. */
export function hasAgentSetUp(cwd: string): boolean {
  return [...new Set([cwd, inProject(cwd)])].some(
    (folder) => existsSync(join(folder, CONFIG_DIR_NAME, "agents")) || hasOtherAgentsFiles(folder),
  );
}

function holdsResources(cwd: string): boolean {
  return (
    NEEDS_TRUST.some((name) => existsSync(join(cwd, CONFIG_DIR_NAME, name))) ||
    sharedSkillDirs(cwd, "project").some((folder) => existsSync(join(folder, "skills")))
  );
}

/** The folder and each one above it, nearest first. */
export function ancestors(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestors(parent)];
}

/** The folder and those above it, as far as the top of its repository. Outside a repository, the folder alone. */
export function upToRepository(folder: string): string[] {
  const folders = ancestors(folder);
  const top = folders.findIndex((above) => existsSync(join(above, ".git")));
  return top < 0 ? [folder] : folders.slice(0, top + 1);
}

/** One spelling for all the names of a file. A path that leads nowhere is its own. */
export function canonical(path: string): string {
  try {
    return withCapitalDrive(realpathSync(path));
  } catch {
    return withCapitalDrive(path);
  }
}

/** A path as people write it in settings or on a command line. */
export function resolveFrom(base: string, written: string): string {
  return resolve(base, expandPath(written.trim()));
}
