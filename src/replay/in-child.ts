/** A replay in a process of its own, where an extension that never returns can be ended and freezes nothing. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Problem } from "../base/errors.ts";
import { isJsonObject } from "../base/json-file.ts";
import { readJsonLines } from "../base/json-lines.ts";
import { COMMAND_LINE } from "../compat/node/process.ts";
import type { Finding, ReplayRecord, Summary } from "./report.ts";

export interface ReplayRequest {
  cwd: string;
  extensions: readonly string[];
  /** One chat's file, in place of all of the folder's. */
  session?: string;
  /** What `ctx.isProjectTrusted()` says. Otherwise the saved decision counts. */
  trusted?: boolean;
  env?: NodeJS.ProcessEnv;
}

export interface Report {
  summary: Summary;
  /** The first `MAX_ROWS` of each total, and as many problems. The summary counts all. */
  findings: Finding[];
  problems: Problem[];
}

interface Collected extends Omit<Report, "summary"> {
  summary?: Summary;
  failure?: string;
}

interface Watch {
  signal?: AbortSignal;
  onProgress?: (done: number, total: number) => void;
  /** Takes each line that the extensions print. */
  onLog?: (text: string) => void;
}

export const MAX_ROWS = 500;

/** Rejects with the reason if an extension does not load. */
export async function replayInChild(
  request: ReplayRequest,
  { signal, onProgress, onLog }: Watch = {},
): Promise<Report> {
  const { cwd, env = process.env } = request;
  const child = spawn(process.execPath, [COMMAND_LINE, ...argumentsFor(request)], {
    cwd,
    // In the desktop editor, `process.execPath` is the editor itself.
    env: { ...env, ELECTRON_RUN_AS_NODE: "1" },
    stdio: ["ignore", "pipe", "pipe"],
    signal,
    killSignal: "SIGKILL",
    windowsHide: true,
  });
  createInterface(child.stderr).on("line", (line) => onLog?.(line));
  const [{ summary, failure, ...rows }] = await Promise.all([collect(child.stdout, onProgress), once(child, "close")]);
  if (!summary) throw new Error(failure ?? "The replay ended before it was finished. Pier's output may say why.");
  return { summary, ...rows };
}

function argumentsFor({ extensions, session, trusted }: ReplayRequest): string[] {
  const args = ["--replay", "--mode", "json", ...extensions.flatMap((path) => ["-e", path])];
  if (session !== undefined) args.push("--session", session);
  if (trusted !== undefined) args.push(trusted ? "--approve" : "--no-approve");
  return args;
}

async function collect(output: AsyncIterable<Buffer>, onProgress: Watch["onProgress"]): Promise<Collected> {
  const collected: Collected = { findings: [], problems: [] };
  const counts: Record<string, number> = {};
  const hasRoom = (group: string): boolean => (counts[group] = (counts[group] ?? 0) + 1) <= MAX_ROWS;
  for await (const line of readJsonLines(output)) {
    // A program that an extension starts may write to the same pipe.
    if ("flaw" in line || !isJsonObject(line.value)) continue;
    const record = line.value as ReplayRecord;
    if (record.type === "summary") collected.summary = record;
    else if (record.type === "failure") collected.failure = record.message;
    else if (record.type === "progress") onProgress?.(record.done, record.total);
    else if (record.type === "finding" && hasRoom(record.effect + record.kind)) collected.findings.push(record);
    else if (record.type === "problem" && hasRoom(record.type)) collected.problems.push(record);
  }
  return collected;
}
