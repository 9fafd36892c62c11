import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { branchIn, findGitHead } from "../../base/git-branch.ts";
import { worktreeAt } from "../../base/worktree-record.ts";
import { upToRepository } from "../../resources/place.ts";
import { defaultShell } from "../../tools/shell/shell-config.ts";

const SYSTEMS: Partial<Record<NodeJS.Platform, string>> = { linux: "Linux", darwin: "macOS", win32: "Windows" };

/** For each language, the files that show its package manager. The first that exists decides. */
const PACKAGE_MANAGERS: Record<string, string>[] = [
  { "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun", "package-lock.json": "npm" },
  { "uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile.lock": "pipenv", "requirements.txt": "pip" },
  { "Cargo.toml": "cargo" },
  { "go.mod": "go" },
  { Gemfile: "bundler" },
  { "composer.json": "composer" },
  { "pom.xml": "maven", "build.gradle": "gradle", "build.gradle.kts": "gradle" },
];

const IN_WORKTREE =
  "This is a git worktree for this task: leave the user's own checkout alone. It began without ignored files, such as installed packages.";

export interface Surroundings {
  cwd: string;
  shellPath?: string;
  /** Whether a person reads the replies as they come. */
  attended: boolean;
}

/** What a model would otherwise guess, or spend a turn to learn. It runs no program, so it is safe in any folder. */
export function describeEnvironment({ cwd, shellPath, attended }: Surroundings): string {
  const branch = branchIn(findGitHead(cwd));
  const managers = packageManagers(cwd);
  return [
    `Date: ${localDate(new Date())}`,
    `System: ${SYSTEMS[process.platform] ?? process.platform}, shell ${basename(shellPath ?? defaultShell())}`,
    branch === null ? "Git: not a repository" : `Git branch: ${branch}`,
    ...(worktreeAt(cwd) ? [IN_WORKTREE] : []),
    ...(managers.length > 0 ? [`Package manager: ${managers.join(", ")}`] : []),
    attended
      ? "The user is in their editor. Ask when a choice is theirs to make."
      : "Nobody is there to answer questions. Decide for yourself, finish the task, and say what you assumed.",
  ].join("\n");
}

/** As in 2030-01-31. `toLocaleDateString` would first load the data of a locale, which is slow. */
function localDate(now: Date): string {
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

function packageManagers(cwd: string): string[] {
  // A monorepo keeps its lock file at the top.
  const folders = upToRepository(cwd);
  const [javascript, ...others] = PACKAGE_MANAGERS.map((markers) => {
    const found = folders.flatMap((folder) => Object.keys(markers).filter((name) => existsSync(join(folder, name))));
    return found[0] && markers[found[0]];
  });
  const unlocked = existsSync(join(cwd, "package.json")) ? "npm" : undefined;
  return [javascript ?? unlocked, ...others].filter((name) => name !== undefined);
}
