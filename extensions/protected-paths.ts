/** Keeps the agent from changing some files, whatever the approval mode. Add to them with the `protect` flag. */
import { readlinkSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

const PROTECTED = [".env", ".env.*", ".git", "node_modules", "*.pem", "*.key"];

/** A shell can hide a path in many ways. This catches the plain ones, and approvals are there for the rest. */
const CHANGES_FILES = />(?!&| ?\/dev\/null)|\b(rm|mv|cp|ln|tee|touch|truncate|chmod|dd|(sed|perl)\s+-\w*i)\b/;

export default function (pi: ExtensionAPI) {
  pi.registerFlag("protect", { type: "string", description: "More paths to protect, as in dist,db/*.sql" });

  pi.on("tool_call", ({ toolName, input }, { cwd }) => {
    const { path = "", command = "" } = input as { path?: string; command?: string };
    const words = toolName === "bash" && CHANGES_FILES.test(command) ? command.split(/[\s"'<>|;&()=]+/) : [];
    const paths = toolName === "write" || toolName === "edit" ? [path] : words;
    const patterns = [...PROTECTED, ...String(pi.getFlag("protect") ?? "").split(",")];
    for (const written of paths) {
      const names = spellings(cwd, written);
      const pattern = patterns.find((candidate) => names.some((name) => matches(candidate, name)));
      if (pattern) return { block: true, reason: `${written} is protected (${pattern}). Ask the user to change it.` };
    }
  });
}

/** A path from the workspace, as it was written and as its links lead. */
function spellings(cwd: string, written: string): string[] {
  const bare = written.replace(/^@/, "").replace(/^~(?=$|[\\/])/, homedir());
  const path = resolve(cwd, bare.startsWith("file://") ? fileURLToPath(bare) : bare);
  return [relative(cwd, path), relative(follow(cwd), follow(path))].map((name) => name.replaceAll("\\", "/"));
}

/** Like `realpath`, for a file that need not exist yet. */
function follow(path: string, hops = 0): string {
  if (dirname(path) === path || hops > 40) return path;
  const folder = follow(dirname(path), hops);
  try {
    return follow(resolve(folder, readlinkSync(path)), hops + 1);
  } catch {
    return join(folder, basename(path));
  }
}

/** A pattern names a file or a folder at any depth, in any letter case. `*` stands for a part of a name. */
function matches(pattern: string, path: string): boolean {
  const source = pattern
    .trim()
    .replace(/^\.?\/|\/$/g, "")
    .replace(/[^\w*]/g, "\\$&")
    .replaceAll("*", "[^/]*");
  return source !== "" && new RegExp(`(^|/)${source}(/|$)`, "i").test(path);
}
