// conda-forge's code-server: the real VS Code that the editor tests drive, and that `npm start` falls back on.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";

const PACKAGE = "code-server=4.114.0";
const prefix = resolve(process.env.CODE_SERVER_PREFIX ?? join(import.meta.dirname, "../.cache/code-server"));

/** Not `bin/code-server`: that wrapper takes any `node` from PATH and splits its arguments at spaces. */
export const codeServer = {
  node: join(prefix, "bin/node"),
  entry: join(prefix, "share/code-server/out/node/entry.js"),
};

/** Installs code-server unless it is there. False when that would take micromamba and there is none. */
export function installCodeServer() {
  if (existsSync(codeServer.entry)) return true;
  const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge", PACKAGE];
  const { error, status } = spawnSync("micromamba", args, { stdio: "inherit" });
  if (error) return false;
  if (status !== 0) throw new Error(`micromamba could not install ${PACKAGE} into ${prefix}.`);
  return true;
}
