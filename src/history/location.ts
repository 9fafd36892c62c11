import { basename, join, resolve } from "node:path";
import type { SessionHeader } from "../api/index.ts";
import { expandPath, getAgentDir } from "../base/paths.ts";
import { inProject } from "../base/worktree-record.ts";

/** The folder in which pi keeps the chats of a working directory. Those of a worktree are with its project's. */
export function sessionDirFor(cwd: string, agentDir = getAgentDir()): string {
  const name = inProject(resolve(cwd))
    .replace(/^[/\\]/, "")
    .replace(/[/\\:]/g, "-");
  return join(agentDir, "sessions", `--${name}--`);
}

/** The folder that the environment or the `sessionDir` setting names in place of that one, if any. */
export function configuredSessionDir(cwd: string, setting: string | undefined): string | undefined {
  const configured = process.env.PI_CODING_AGENT_SESSION_DIR || setting;
  return configured ? resolve(inProject(cwd), expandPath(configured)) : undefined;
}

export function sessionFileName({ timestamp, id }: SessionHeader): string {
  return `${timestamp.replace(/[:.]/g, "-")}_${id}.jsonl`;
}

/** An id may have underscores of its own. */
export const idInFileName = (path: string): string => basename(path, ".jsonl").replace(/^[^_]*_/, "");
