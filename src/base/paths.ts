import { homedir } from "node:os";
import { isAbsolute, join, relative, resolve, sep } from "node:path";

/** The folder of a project that holds its settings, extensions, skills and templates. */
export const CONFIG_DIR_NAME = ".pi";

/** The user's own folder for settings, keys, extensions and history, shared with pi. */
export function getAgentDir(): string {
  const configured = process.env.PI_CODING_AGENT_DIR;
  return configured ? resolve(expandHome(configured)) : join(homedir(), CONFIG_DIR_NAME, "agent");
}

export function expandHome(path: string): string {
  return path === "~" || path.startsWith("~/") || path.startsWith(`~${sep}`) ? join(homedir(), path.slice(1)) : path;
}

/** Whether `path` is `folder` or lies below it, by name alone: links are not followed. */
export function isInside(folder: string, path: string): boolean {
  const steps = relative(folder, path);
  return steps !== ".." && !steps.startsWith(`..${sep}`) && !isAbsolute(steps);
}
