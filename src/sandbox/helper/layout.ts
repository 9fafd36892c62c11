/** What one command sees of the file system. All that no rule names can be read and not written. */
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, extname, join, relative, resolve } from "node:path";
import type { OpenedPath } from "../../tools/action.ts";
import type { Policy } from "../protocol.ts";
import { ancestors, attempt, existing, inspect, isWithin, located } from "./disk.ts";

/** `protected` is `read` that no grant changes. */
export type Access = "write" | "read" | "protected" | "hidden";

/** Skills come with scripts to run, and packages bring skills. */
const OPEN_IN_AGENT_DIR = ["skills", "bin", "npm", "git"];

/** Rules by real path. The deepest one decides. */
export class Layout {
  readonly rules = new Map<string, Access>();

  /** The path of the rule that decides. */
  ruleFor(path: string): string | undefined {
    return [path, ...ancestors(path)].find((candidate) => this.rules.has(candidate));
  }

  accessTo(path: string): Access {
    return this.rules.get(this.ruleFor(path) ?? "") ?? "read";
  }

  pathsWith(...accesses: Access[]): string[] {
    return [...this.rules].flatMap(([path, access]) => (accesses.includes(access) ? path : []));
  }
}

export interface Parts {
  writable: readonly string[];
  grants: readonly OpenedPath[];
  secrets: readonly string[];
  protectedPaths: readonly string[];
  agentDir: string;
}

export function layOut({ writable, grants, secrets, protectedPaths, agentDir }: Parts): Layout {
  const layout = new Layout();
  const { rules } = layout;
  const granted = (access: string): string[] => grants.flatMap((grant) => (grant.access === access ? grant.path : []));
  const real = (paths: readonly string[]): string[] => paths.flatMap((path) => existing(path) ?? []).sort();
  const guarded = [...protectedPaths, located(agentDir)];

  for (const path of writable) rules.set(path, "write");
  for (const path of granted("write")) if (!guarded.some((folder) => isWithin(folder, path))) rules.set(path, "write");
  for (const path of [...protectedPaths].sort()) if (layout.accessTo(path) === "write") rules.set(path, "protected");
  for (const path of real(secrets))
    if (rules.get(path) !== "write" && layout.accessTo(path) !== "hidden") rules.set(path, "hidden");
  const opened = [...OPEN_IN_AGENT_DIR.map((name) => join(located(agentDir), name)), ...grants.map(({ path }) => path)];
  for (const path of opened) if (layout.accessTo(path) === "hidden" && existing(path) === path) rules.set(path, "read");
  // What is mounted on can be neither removed nor replaced.
  for (const path of granted("write"))
    if (rules.get(path) === "write" && layout.accessTo(dirname(path)) === "write") rules.delete(path);
  return layout;
}

/** The grants by real path. What is to be written and does not exist is made, as only what exists can be mounted. */
export function resolveGrants(
  { paths, folders }: Policy,
  isFolder: (path: string) => boolean | undefined,
): Parts["grants"] {
  const writable = [...folders, ...paths.flatMap(({ path, access }) => (access === "write" ? path : []))];
  return paths.flatMap(({ path: given, access }) => {
    const path = located(resolve(given));
    // A command can put a link where it writes, and so must not be able to lead a grant elsewhere.
    const isLed = (root: string): boolean =>
      root !== given &&
      [root, located(root)].some(
        (form) => isWithin(form, given) && join(located(root), relative(form, given)) !== path,
      );
    if (writable.some(isLed)) return [];
    if (access === "write" && !inspect(path) && !folders.some((folder) => isWithin(located(folder), path)))
      attempt(() => create(path, isFolder(path) ?? extname(path) === ""));
    return inspect(path) ? { path, access } : [];
  });
}

function create(path: string, asFolder: boolean): void {
  mkdirSync(asFolder ? path : dirname(path), { recursive: true });
  if (!asFolder) writeFileSync(path, "", { flag: "wx" });
}
