import { execFile } from "node:child_process";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { packageRoot } from "../../src/base/assets.ts";

/** Packs a VS Code extension's folder into `destination`, and gives the `.vsix`. */
export async function pack(folder: string, destination: string): Promise<string> {
  const vsix = join(destination, `${basename(folder)}.vsix`);
  const vsce = join(packageRoot, "node_modules/@vscode/vsce/vsce");
  const flags = ["--no-dependencies", "--allow-missing-repository", "--skip-license"];
  await promisify(execFile)(process.execPath, [vsce, "package", "--out", vsix, ...flags], { cwd: folder });
  return vsix;
}
