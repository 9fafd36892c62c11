// Lets `npm start` and `npm test` work in a fresh clone, and after a pull that brought a new dependency.
import { execSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

/** @type {{ devDependencies: Record<string, string> }} */
const { devDependencies } = JSON.parse(readFileSync("package.json", "utf8"));

if (Object.keys(devDependencies).some((name) => !existsSync(`node_modules/${name}`))) {
  // On Node 20, npm would warn of each package that declares Node 22. See docs/troubleshooting.md.
  execSync("npm ci --include=dev --no-audit --no-fund --loglevel=error", { stdio: "inherit" });
}
