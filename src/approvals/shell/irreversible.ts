/** What a command destroys that no checkpoint holds, as far as its words tell. */
import { existsSync } from "node:fs";
import { type Location, showLocation, type Spelling } from "../locations.ts";
import { describesCommand } from "../rules.ts";
import { ignoreRules } from "./ignored.ts";
import type { Invocations } from "./invocations.ts";
import { treesOf } from "./operands.ts";
import { type Reach, TooManyFiles } from "./reach.ts";
import { programName, type ShellWord } from "./words.ts";

/** What is lost, and the commands that lose it, read as widely as deny rules are. */
const GIT_LOSSES: Record<string, string> = {
  "a branch": "branch -d, branch -D, branch --delete, update-ref -d",
  "a branch's commits": "branch -M, branch -C, branch -f, branch --force, checkout -B, switch -C",
  "a tag": "tag -d, tag --delete",
  "stashed changes": "stash drop, stash clear",
  "files that git ignores": "clean -x, clean -X, worktree remove -f, worktree remove --force",
  "commits that no branch holds": "reflog expire, reflog delete, gc --prune, prune",
  "the history as it is": "filter-branch, filter-repo",
  "commits on the remote": "push -f, push --force, push --force-with-lease, push -d, push --delete, push --mirror",
};
const REHEARSALS = ["git clean -n", "git clean --dry-run", "git push -n", "git push --dry-run"];
const REMOVERS = new Set(["rm", "unlink", "shred", "rimraf"]);
/** Checkpoints leave these out in a folder that is not a repository. */
const NEVER_KEPT = ["node_modules", ".venv"];
/** Nobody misses these when the folder around them goes. */
const LITTER = /(^|[\\/])(__pycache__|\.DS_Store)([\\/]|$)/;

export async function findIrreversible(
  { commands }: Invocations,
  reach: Reach,
  folders: readonly string[],
): Promise<string | undefined> {
  for (const { words } of commands) {
    const loss = gitLoss(words.map(({ value }) => value)) ?? (await fileLoss(words, reach, folders));
    if (loss) return `This command can delete ${loss}, which rewind cannot bring back.`;
  }
  return undefined;
}

function gitLoss(words: readonly string[]): string | undefined {
  if (programName(words[0] ?? "") !== "git" || REHEARSALS.some((rule) => describesCommand(rule, words)))
    return undefined;
  // As a push's refspec, `+main` and `:main` are short for these options.
  const spelled = words.map((word) => (word.startsWith("+") ? "--force" : word.startsWith(":") ? "--delete" : word));
  const given = describesCommand("git push", words) ? spelled : words;
  const loses = (forms: string): boolean => forms.split(", ").some((form) => describesCommand(`git ${form}`, given));
  return Object.entries(GIT_LOSSES).find(([, forms]) => loses(forms))?.[0];
}

async function fileLoss(words: ShellWord[], reach: Reach, folders: readonly string[]): Promise<string | undefined> {
  const [program = "", ...args] = words.map(({ value }) => programName(value));
  const removes =
    program === "find" ? args.some((word) => word === "-delete" || REMOVERS.has(word)) : REMOVERS.has(program);
  const trees = removes || program === "mv" ? treesOf(words) : undefined;
  if (!trees) return undefined;
  const isIgnored = ignoreRules({ extra: NEVER_KEPT });
  const isLost = (file: Spelling): boolean =>
    isRepository(file) || (!LITTER.test(file.path) && isIgnored(file.path) === true);
  const name = (location: Location): string =>
    isRepository(location) ? `git's own ${showLocation(location)}` : `the ignored ${showLocation(location)}`;
  try {
    for (const root of await reach.named(trees.paths, folders)) {
      // The sandbox keeps a command from what is outside.
      if (root.relative === undefined || !existsSync(root.path)) continue;
      if (!removes ? isRepository(root) : program !== "find" && isLost(root)) return name(root);
      const below = removes ? await reach.firstBelow(root, trees.descent, isLost) : undefined;
      if (below) return name(below);
    }
  } catch (error) {
    if (!(error instanceof TooManyFiles)) throw error;
    return "more files than Pier can check";
  }
  return undefined;
}

/** A stale lock is git's own advice to remove. */
const isRepository = ({ relative = "" }: Spelling): boolean =>
  /(^|\/)\.git(\/|$)/i.test(relative) && !relative.endsWith(".lock");
