import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";

export interface StoreLimits {
  maxBytes: number;
  maxAgeMs: number;
}

/** Removes whole folders of a store, the longest unused first, until it is within its limits. Those in use stay. */
export async function cleanUp(store: string, limits: StoreLimits, inUse: readonly string[]): Promise<void> {
  const entries = await readdir(store, { withFileTypes: true }).catch(() => []);
  const folders: { name: string; bytes: number; usedAt: number }[] = [];
  for (const { name } of entries.filter((entry) => entry.isDirectory() && !entry.name.endsWith(".lock")))
    folders.push({ name, ...(await measure(join(store, name))) });

  let total = folders.reduce((sum, { bytes }) => sum + bytes, 0);
  for (const { name, bytes, usedAt } of folders.toSorted((a, b) => a.usedAt - b.usedAt)) {
    if (inUse.includes(join(store, name)) || (total <= limits.maxBytes && Date.now() - usedAt <= limits.maxAgeMs))
      continue;
    await rm(join(store, name), { recursive: true, force: true });
    total -= bytes;
  }
}

async function measure(folder: string): Promise<{ bytes: number; usedAt: number }> {
  const measured = { bytes: 0, usedAt: 0 };
  for (const name of await readdir(folder, { recursive: true }).catch(() => [])) {
    const stats = await stat(join(folder, name)).catch(() => undefined);
    measured.bytes += stats?.size ?? 0;
    measured.usedAt = Math.max(measured.usedAt, stats?.mtimeMs ?? 0);
  }
  return measured;
}
