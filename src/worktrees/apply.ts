import { chmodSync, readdirSync, rmdirSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import type { Worktree } from "../base/worktree-record.ts";
import { foldersAbove } from "../checkpoints/git.ts";
import { asInput, run, withScratch } from "./git.ts";
import { inspect, type Step } from "./merge.ts";

/** Writes the steps into the user's files. Their commits, and what they have staged, stay as they are. */
export async function applySteps({ checkout }: Worktree, steps: readonly Step[]): Promise<void> {
  for (const { path, write } of steps)
    if (write && write.path !== path && inspect(checkout, write.path))
      throw new Error(`Nothing was applied, because ${write.path} is in the way. Move it, and apply again.`);

  const writes = steps.flatMap(({ write }) => write ?? []);
  for (const { path, entry } of writes) if (!entry) remove(checkout, path);

  const files = writes.flatMap(({ path, entry }) => (entry ? { path, ...entry, old: inspect(checkout, path) } : []));
  await withScratch(checkout, async (scratch) => {
    const input = asInput(files.map(({ mode, id, path }) => `${mode} ${id}\t${path}`));
    await run(["update-index", "-z", "--index-info"], { ...scratch, input });
    await run(["checkout-index", "--all", "--force"], scratch);
  });
  // git recreates each file, which would open a private one to everybody.
  for (const { path, old } of files) {
    const now = inspect(checkout, path);
    if (old?.isFile() && now?.isFile() && (old.mode & 0o100) === (now.mode & 0o100))
      chmodSync(join(checkout, path), old.mode);
  }
}

/** With the folders that it leaves empty, as git does. */
function remove(checkout: string, path: string): void {
  unlinkSync(join(checkout, path));
  for (const folder of foldersAbove(path).reverse()) {
    if (readdirSync(join(checkout, folder)).length > 0) return;
    rmdirSync(join(checkout, folder));
  }
}
