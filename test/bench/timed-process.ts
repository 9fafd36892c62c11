import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { type Command, PIER, start } from "../support/command-line.ts";
import { findNode22 } from "../support/node22.ts";
import { type Project, writeFiles } from "../support/project.ts";

const PROBE = `process.on("exit", () => require("fs").writeFileSync(__filename + ".kb", String(process.resourceUsage().maxRSS)));`;

/** Pier on the Node that pi needs. */
export const pierCommand = (): Command => [findNode22(), PIER[1]!, "--auto-approve"];

/** Times a whole process, from spawn to exit. Its output must end in `answer`, or it did not do the work. */
export async function timeProcess(project: Project, [node, ...args]: Command, answer: string) {
  writeFiles(project.home, { "probe.cjs": PROBE, "tmp/.keep": "" });
  const probe = join(project.home, "probe.cjs");
  const began = performance.now();
  const env = { TMPDIR: join(project.home, "tmp") };
  const { stdout, stderr, code } = await start(project, [node, "--require", probe, ...args], { env }).finished;
  const ended = performance.now();
  expect({ code, end: stdout.trimEnd().slice(-answer.length) }, stderr).toEqual({ code: 0, end: answer });
  return { ms: ended - began, ended, mb: Number(readFileSync(`${probe}.kb`, "utf8")) / 1024 };
}
