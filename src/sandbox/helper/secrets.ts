/** The secrets outside the workspace, where no survey goes. */
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { expandHome } from "../../base/paths.ts";
import { isSecretFile } from "../../base/secret-files.ts";
import type { Command } from "../protocol.ts";
import { ancestors, inspect, namesIn } from "./disk.ts";
import { IN_PACKAGES } from "./survey.ts";

/** Below the home folder, and not known by their names alone. */
const IN_HOME = [
  ...[".docker/config.json", ".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials", ".m2/settings.xml"],
  ...[".config/gh", ".config/hub", ".config/glab-cli", ".config/git/credentials", ".config/github-copilot"],
  ...[".config/gcloud", ".azure", ".oci", ".terraform.d/credentials.tfrc.json", ".vault-token", ".config/op"],
  ...[".cache/huggingface/token", ".cache/huggingface/stored_tokens", ".claude/.credentials.json", ".codex/auth.json"],
  ...[".password-store", ".local/share/keyrings", ".local/share/kwalletd", ".pki", "Library/Keychains"],
  ...[
    ".mozilla",
    ".config/google-chrome",
    ".config/chromium",
    "Library/Cookies",
    ".config/Code",
    ".config/code-server",
  ],
  ...[".bash_history", ".zsh_history", ".pi/agent/auth.json", ".pi/agent/mcp-auth.json"],
];

/** Paths that need not exist. */
export function secretsOutside({ text, cwd, policy }: Command): string[] {
  const home = homedir();
  const nearby = [...new Set([home, ...policy.folders.flatMap(ancestors)])];
  const listed = nearby.flatMap((folder) =>
    namesIn(folder).flatMap((name) => (isSecretFile(name) ? join(folder, name) : [])),
  );
  const named = text
    .split(/[\s"'`=<>|;&(),]+/)
    .filter((word) => word.length < 1000 && isSecretFile(word) && !IN_PACKAGES.test(word))
    .map((word) => resolve(cwd, expandHome(word.replace(/^\$\{?HOME\}?/, "~"))));
  // A folder called `.env` is a Python environment.
  const holdsSecrets = (path: string): boolean => !inspect(path)?.isDirectory() || isSecretFile(join(path, "file"));
  // A pattern is taken for a path here. It spells a name's `(` as `[(]`.
  const denied = policy.hiddenPatterns.map((pattern) => pattern.replace(/\/\*\*$/, "").replace(/\[(.)\]/g, "$1"));
  return [
    ...[...listed, ...named].filter(holdsSecrets),
    ...IN_HOME.map((path) => join(home, path)),
    ...denied.filter((path) => !policy.folders.some((folder) => path.startsWith(`${folder}/`))),
    ...policy.hidden,
    policy.agentDir,
  ];
}
