// Makes a scratch copy of the sample project. Run alone, it makes the one that F5 opens.
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";

/** @param {string} folder */
export function copySample(folder) {
  cpSync(join(import.meta.dirname, "../sample"), folder, { recursive: true });
  return folder;
}

if (process.argv[1] === import.meta.filename) {
  const folder = join(import.meta.dirname, "../.cache/sample");
  rmSync(folder, { recursive: true, force: true });
  copySample(folder);
}
