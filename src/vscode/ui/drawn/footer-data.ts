import { existsSync, statSync, unwatchFile, watchFile } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { ReadonlyFooterDataProvider } from "../../../api/index.ts";
import { type Disposable, Emitter } from "../../../base/emitter.ts";
import { readTextFile } from "../../../base/files.ts";

interface FooterSources {
  cwd: string;
  statuses: () => ReadonlyMap<string, string>;
  providerCount: () => number;
}

/** What a footer can show beyond what its `ctx` knows. */
export function footerData({ cwd, statuses, providerCount }: FooterSources): ReadonlyFooterDataProvider & Disposable {
  const changes = new Emitter();
  const head = findHead(cwd);
  let branch = branchIn(head);
  const reread = (): void => {
    const before = branch;
    branch = branchIn(head);
    if (branch !== before) changes.fire();
  };
  // Git replaces the file, which polling notices on every file system.
  if (head) watchFile(head, { interval: 1000, persistent: false }, reread);
  return {
    getGitBranch: () => branch,
    getExtensionStatuses: statuses,
    getAvailableProviderCount: providerCount,
    onBranchChange: (listener) => {
      const subscription = changes.event(listener);
      return () => subscription.dispose();
    },
    dispose: () => {
      if (head) unwatchFile(head, reread);
      changes.dispose();
    },
  };
}

/** In a worktree or a submodule, `.git` is a file that names the real folder. */
function findHead(folder: string): string | undefined {
  const marker = join(folder, ".git");
  if (!existsSync(marker)) return dirname(folder) === folder ? undefined : findHead(dirname(folder));
  if (statSync(marker).isDirectory()) return join(marker, "HEAD");
  return resolve(folder, readTextFile(marker)?.replace("gitdir:", "").trim() ?? "", "HEAD");
}

function branchIn(head: string | undefined): string | null {
  const text = head && readTextFile(head);
  return text ? (/^ref: refs\/heads\/(.+)/.exec(text)?.[1] ?? "detached") : null;
}
