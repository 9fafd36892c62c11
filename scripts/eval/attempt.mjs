// One agent's attempt at one task.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { agentBox, CONFINED_SHELL, INSIDE, judgeBox } from "./confine.mjs";

export const AGENTS = {
  pi: [`${INSIDE.pier}/node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js`],
  pier: [`${INSIDE.pier}/dist/cli.js`, "--auto-approve"],
};

/** An attempt is ended, and judged as it stands, at either limit. */
const MAX_TURNS = 5;
const MAX_MINUTES = 20;

/**
 * @typedef {object} Setup
 * @property {string} node
 * @property {string} model As `--model` takes it.
 * @property {Record<string, string>} agentFiles Such as models.json.
 *
 * @typedef {{ type: string, message?: any, result?: any, isError?: boolean }} AgentEvent
 */

/**
 * @param {keyof typeof AGENTS} agent
 * @param {import("./tasks.mjs").Task} task
 * @param {Setup} setup
 */
export async function attempt(agent, task, { node, model, agentFiles }) {
  const folder = mkdtempSync(join(tmpdir(), "pier-eval-"));
  const paths = { node, project: join(folder, "project"), agentDir: join(folder, "agent") };
  try {
    createProject(paths.project, task.files);
    const settings = JSON.stringify({ shellPath: `${INSIDE.agentDir}/bash` });
    writeFiles(paths.agentDir, { ...agentFiles, "settings.json": settings });
    writeFileSync(join(paths.agentDir, "bash"), CONFINED_SHELL, { mode: 0o755 });
    // A box in which no command can run would pass for a model that solves nothing.
    const check = `node -e 0 && touch .git/HEAD && test ! -e ${INSIDE.agentDir}`;
    execFileSync("bwrap", [...agentBox(paths), `${INSIDE.agentDir}/bash`, "-c", check]);

    const args = [...AGENTS[agent], "--mode", "json", "--no-session", "--model", model, task.prompt];
    const events = await runAgent([...agentBox(paths), "node", ...args]);
    const judge = [...judgeBox(paths), "node", "--input-type=module"];
    return { solved: spawnSync("bwrap", judge, { input: task.judge, timeout: 30_000 }).status === 0, events };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** @param {string[]} box */
async function runAgent(box) {
  const child = spawn("bwrap", box, { stdio: ["ignore", "pipe", "pipe"], timeout: MAX_MINUTES * 60_000 });
  const closed = once(child, "close");
  let errors = "";
  child.stderr.on("data", (chunk) => (errors += chunk));
  /** @type {AgentEvent[]} */
  const events = [];
  let turns = 0;
  for await (const line of createInterface(child.stdout)) {
    const event = JSON.parse(line);
    if (!event.type.endsWith("_update")) events.push(event);
    if (event.type === "turn_end" && ++turns === MAX_TURNS) break;
  }
  child.kill("SIGKILL");
  child.stdout.resume();
  await closed;
  // A wrong model name or a missing key does not count as a result.
  const replies = events.flatMap(({ message }) => (message?.role === "assistant" ? [message] : []));
  if (replies.every((reply) => reply.stopReason === "error" && reply.content.length === 0))
    throw new Error(`The model never answered: ${replies.at(-1)?.errorMessage ?? errors.trim()}`);
  return events;
}

/**
 * @param {string} folder
 * @param {Record<string, string>} files
 */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

/**
 * @param {string} folder
 * @param {Record<string, string>} files
 */
function createProject(folder, files) {
  writeFiles(folder, files);
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  const git = (/** @type {string[]} */ ...args) => execFileSync("git", args, { cwd: folder, env });
  git("init", "--quiet", "--initial-branch=main");
  git("add", ".");
  git("-c", "user.name=eval", "-c", "user.email=eval@example.com", "commit", "--quiet", "--message=Start");
}
