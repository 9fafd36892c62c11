import { statSync } from "node:fs";

/** When each file that was left to Node had last changed, as of its first load. Node keeps that version forever. */
const loadedVersions = new Map<string, number | undefined>();

/** Notes that Node is about to load a file. True if it has an older version of it. */
export function isStale(filename: string): boolean {
  const version = statSync(filename, { throwIfNoEntry: false })?.ctimeMs;
  if (!loadedVersions.has(filename)) loadedVersions.set(filename, version);
  return loadedVersions.get(filename) !== version;
}
