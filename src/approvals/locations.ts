import { readlink, realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { CONFIG_DIR_NAME, isInside } from "../base/paths.ts";
import { isSecretFile } from "./secrets.ts";

/** The folders that give a path its meaning. */
export interface Places {
  /** The chat's own folder first. */
  workspace: readonly string[];
  agentDir: string;
  /** What Pier itself tells the model to read, such as skills and its own manual. */
  references?: readonly string[];
}

/** Where a path really leads. */
export interface Location {
  /** Absolute, with every link followed. */
  path: string;
  /** From the workspace folder that holds it, with forward slashes. `undefined` outside the workspace. */
  relative: string | undefined;
  secret: boolean;
  /** Writing here changes what git, the editor or Pier will run. */
  configuration: boolean;
  reference: boolean;
}

export type Locate = (path: string) => Promise<Location>;

const CONFIGURATION = new Set([".git", ".vscode", ".agents", CONFIG_DIR_NAME]);
const MAX_LINKS = 40;

export async function locator(places: Places): Promise<Locate> {
  const resolveAll = (paths: readonly string[]): Promise<string[]> => Promise.all(paths.map((p) => realLocation(p)));
  const workspace = await resolveAll(places.workspace);
  const references = await resolveAll(places.references ?? []);
  // A project's `.vscode` may itself be a link to a folder with a harmless name.
  const guarded = await resolveAll([
    places.agentDir,
    ...workspace.flatMap((folder) => [...CONFIGURATION].map((name) => join(folder, name))),
  ]);
  const within = (folders: readonly string[], path: string): string | undefined => {
    const folder = folders.find((candidate) => isInside(candidate, path));
    return folder === undefined ? undefined : relative(folder, path).replaceAll(sep, "/");
  };

  return async (given) => {
    const path = await realLocation(given);
    const inWorkspace = within(workspace, path);
    const names = [inWorkspace ?? path, within(places.workspace, given) ?? given];
    return {
      path,
      relative: inWorkspace,
      secret: names.some(isSecretFile) || within(guarded.slice(0, 1), path) === "auth.json",
      configuration: names.some(namesConfiguration) || within(guarded, path) !== undefined,
      reference: within(references, path) !== undefined,
    };
  };
}

function namesConfiguration(path: string): boolean {
  const steps = path.toLowerCase().split(/[\\/]/);
  return steps.some((step) => CONFIGURATION.has(step) || step.endsWith(".code-workspace"));
}

/** Like `realpath`, but also for a file that does not exist yet, and for a link to one. */
export async function realLocation(path: string, links = 0): Promise<string> {
  const existing = await realpath(path).catch(() => undefined);
  if (existing !== undefined || dirname(path) === path) return existing ?? path;
  if (links > MAX_LINKS) throw new Error(`${path} leads through too many links.`);
  const folder = await realLocation(dirname(path), links);
  const candidate = join(folder, basename(path));
  const target = await readlink(candidate).catch(() => undefined);
  return target === undefined ? candidate : await realLocation(joinAsWritten(folder, target), links + 1);
}

/** Keeps each `..`, which after a link leads somewhere other than the text suggests. */
export function joinAsWritten(folder: string, path: string): string {
  return isAbsolute(path) ? path : folder + sep + path;
}

export function showLocation({ relative, path }: Location): string {
  return relative === undefined ? path : relative || ".";
}
