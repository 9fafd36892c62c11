import { execSync } from "node:child_process";
import { existsSync } from "node:fs";
import { codeServer } from "../../scripts/code-server.mjs";

let found: string | undefined;

/** A Node that can run pi's command line: this one, code-server's, or else the `node` package from npm's cache. */
export function findNode22(): string {
  if (process.versions.node.localeCompare("22.19", "en", { numeric: true }) >= 0) return process.execPath;
  if (existsSync(codeServer.node)) return codeServer.node;
  found ??= execSync("npm exec --yes --package=node@22 -- node -p process.execPath", { encoding: "utf8" }).trim();
  return found;
}
