import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packageRoot } from "../../src/base/assets.ts";
import { type Command, piCommand } from "../support/command-line.ts";
import type { Reply } from "../support/model-server.ts";
import { type Project, useProject, writeFiles } from "../support/project.ts";
import { longHistory } from "./long-history.ts";
import { reportRatio, sideBySide } from "./report.ts";
import { pierCommand, timeProcess } from "./timed-process.ts";

/** Gates, tools, commands, renderers and screens, as someone who uses extensions would have them. */
const EXAMPLES = `bookmark claude-rules commands confirm-destructive custom-footer dynamic-tools handoff hello
  input-transform message-renderer model-status permission-gate pirate preset protected-paths question session-name
  status-line todo tools`
  .split(/\s+/)
  .flatMap((name) => [
    "-e",
    join(packageRoot, "node_modules/@earendil-works/pi-coding-agent/examples/extensions", `${name}.ts`),
  ]);

interface Work {
  name: string;
  limit: number;
  args?: string[];
  toolTurns?: number;
  /** How many messages the last request must hold, the system prompt aside. */
  messages: number;
  /** Before each run, untimed. */
  prepare?: (project: Project) => void;
}

/** pi keeps transpiled files and Node's compile cache in the temporary folder, and Pier in the agent folder. */
function emptyCaches({ home, agentDir }: Project) {
  for (const folder of [join(home, "tmp"), join(agentDir, "cache")]) rmSync(folder, { recursive: true, force: true });
}

let history: string | undefined;
const writeHistory = ({ home, cwd }: Project) =>
  writeFiles(home, { "long.jsonl": (history ??= longHistory(cwd, 20_000, 6_700)) });

/** The whole file each time, in a call that differs, or Pier would stop the model for going round in circles. */
const readNotes = (turn: number): Reply => [["read", { path: "notes.txt", limit: 100 + turn }]];

const WORK: Work[] = [
  { name: "One prompt, no extensions", limit: 0.55, messages: 1 },
  { name: "One prompt, 20 extensions, cache warm", limit: 0.65, messages: 1, args: EXAMPLES },
  { name: "One prompt, 20 extensions, cache cold", limit: 0.6, messages: 1, args: EXAMPLES, prepare: emptyCaches },
  { name: "300 tool turns in one run", limit: 0.65, messages: 601, toolTurns: 300 },
  {
    name: "Resume 20,000 entries (40 MB) and prompt",
    limit: 0.5,
    messages: 20_001,
    args: ["--session", "../long.jsonl"],
    prepare: writeHistory,
  },
];

test.for(WORK)("$name", async ({ name, limit, args = [], toolTurns = 0, messages, prepare }) => {
  const project = await useProject({
    files: { "notes.txt": "A line of notes.\n".repeat(40) },
    settings: { compaction: { enabled: false } },
  });
  const { model } = project;
  const run = (command: Command) => async () => {
    model.reset();
    model.reply(...Array.from({ length: toolTurns }, (_, turn) => readNotes(turn)), "Finished.");
    prepare?.(project);
    const result = await timeProcess(project, [...command, ...args, "-p", "Go"], "Finished.");
    expect(model.requests.at(-1)?.body.messages.filter(({ role }) => role !== "system")).toHaveLength(messages);
    return result;
  };
  await sideBySide(run(pierCommand()), run(piCommand()), 1);
  const [pier, pi] = await sideBySide(run(pierCommand()), run(piCommand()));
  reportRatio(
    `${name}: Pier / pi`,
    pier.map(({ ms }) => ms),
    pi.map(({ ms }) => ms),
    "ms",
    limit,
  );
  reportRatio(
    "  peak memory",
    pier.map(({ mb }) => mb),
    pi.map(({ mb }) => mb),
    "MB",
    1,
  );
});
