import { once } from "node:events";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { replayInChild } from "../../src/replay/in-child.ts";
import { isAlive } from "../jobs/steps.ts";
import { PIER, runPi, runPier, start } from "../support/command-line.ts";
import { useProject } from "../support/project.ts";
import { chatText, ran, saveChat, says } from "./chats.ts";

const GUARD = `import "noisy";
export default function (pi) {
  pi.registerFlag("word", { type: "string", default: "rm" });
  pi.on("tool_call", ({ input }) => {
    console.log(input.command);
    Promise.reject(new Error("Forgotten."));
    if (input.command.startsWith(pi.getFlag("word"))) return { block: true, reason: "Not that." };
  });
}`;
const files = { "guard.ts": GUARD, "node_modules/noisy/index.js": `console.log("A package speaks");` };

async function withChats() {
  const project = await useProject({
    files,
    agentFiles: { "extensions/installed.ts": `throw new Error("Only -e loads.");` },
  });
  const items = [
    says("Tidy \x1b[2J up"),
    ...ran("rm -r \x1b[31mdist", { allowed: true }),
    ...ran("rm x"),
    ...ran("ls"),
  ];
  saveChat(project, "2025-01-01T00-00-00-000Z_abc", chatText(project.cwd, 1, items));
  return project;
}

test("the report is plain text, whatever a chat holds and an extension prints, and nothing is written", async () => {
  const project = await withChats();
  const everything = () =>
    [project.cwd, project.agentDir].flatMap((folder) =>
      ["", ...readdirSync(folder, { recursive: true, encoding: "utf8" })].map(
        (name) => `${name} ${statSync(join(folder, name)).mtimeMs}`,
      ),
    );
  const before = everything();
  const { stdout, stderr, code } = await runPier(project, ["--replay", "-e", "guard.ts"]);
  expect(stdout.split("\n")).toEqual([
    "Tidy ‹U+001B›[2J up (2025-01-01, abc)",
    "  would block bash rm -r ‹U+001B›[31mdist",
    "      guard.ts:4: Not that.",
    "      then: you allowed it",
    "  would block bash rm x",
    "      guard.ts:4: Not that.",
    "      then: it ran",
    "",
    "Would block 2 calls; you had allowed 1 of them and 1 had run.",
    "Played 1 chat: 1 message, 3 calls and 1 result.",
    "",
  ]);
  expect(stderr).toMatch(/A package speaks[^]*guard\.ts:6: .*Forgotten/);
  expect(stderr).not.toContain("\x1b");
  expect([code, everything()]).toEqual([0, before]);
});

test("a replay ends quietly once its reader has gone", async () => {
  const project = await withChats();
  for (let day = 2; day <= 20; day++) saveChat(project, `chat${day}`, chatText(project.cwd, day, ran("rm y")));
  const { child, finished } = start(project, [...PIER, "--replay", "-e", "guard.ts"]);
  finished.catch(() => {});
  let logged = "";
  child.stderr.on("data", (chunk) => (logged += chunk));
  child.stdout.destroy();
  await once(child, "close");
  expect(child.exitCode).toBe(0);
  expect(logged).not.toMatch(/EPIPE|abort/);
  expect(logged.match(/^rm /gm)?.length).toBeLessThan(10);
});

test("one chat that pi wrote is replayed as JSON, with the extension's flags", async () => {
  const project = await withChats();
  project.model.reply([["bash", { command: "ls -a" }]], "Done");
  await runPi(project, ["-ne", "-p", "--session", "by-pi.jsonl", "List"]);
  const flags = ["--session", "by-pi.jsonl", "--mode", "json", "--word", "ls", "--deny", "ls"];
  const { stdout, stderr } = await runPier(project, ["--replay", "-e", "guard.ts", ...flags]);
  expect(stderr.match(/--\S+ does nothing in a replay/g)).toEqual(["--deny does nothing in a replay"]);
  const records = stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(records[0]).toMatchObject({ type: "finding", effect: "block", subject: "ls -a", outcome: "ran" });
  expect(records.at(-1)).toMatchObject({ type: "summary", chats: 1, totals: [{ count: 1, outcomes: { ran: 1 } }] });
});

test.for([
  [[], 2, "needs the extensions to try"],
  [["-e", "guard.ts", "--session", "none.jsonl"], 2, 'no saved chat "none.jsonl"'],
  [["-e", "guard.ts", "--summary", "out.json"], 2, "--replay and --summary cannot be used together."],
  [["-e", "builtin:hooks"], 1, "starts programs"],
] as const)("--replay %j is refused", async ([args, code, words]) => {
  const project = await useProject({ files });
  expect(await runPier(project, ["--replay", ...args])).toMatchObject({ code, stderr: expect.stringContaining(words) });
  expect([project.chatFiles(), project.model.requests]).toEqual([[], []]);
});

test("an extension that has a flag of that name keeps it", async () => {
  const own = `export default (pi) => pi.registerFlag("replay", { type: "boolean" });`;
  const project = await useProject({ files: { "own.ts": own }, replies: ["Hello"] });
  expect(await runPier(project, ["--replay", "-e", "own.ts"], { input: "Hi" })).toMatchObject({ stdout: "Hello\n" });
});

test("in a child, a failure to load is told, and an endless loop can be cancelled", async () => {
  const project = await withChats();
  const { cwd, env } = project;
  project.write({
    "broken.ts": `\nthrow new Error("First line\\nand second");`,
    "spin.ts": `export default (pi) => pi.on("tool_call", () => { console.log(process.pid); for (;;); });`,
  });
  await expect(replayInChild({ cwd, env, extensions: ["broken.ts"] })).rejects.toThrow(/broken\.ts:2: .*First line/);

  const cancel = new AbortController();
  let pid = "";
  const onLog = (text: string) => ((pid = text), cancel.abort());
  await expect(replayInChild({ cwd, env, extensions: ["spin.ts"] }, { signal: cancel.signal, onLog })).rejects.toThrow(
    /abort/,
  );
  expect(pid).toMatch(/^\d+$/);
  await vi.waitFor(() => expect(isAlive(pid)).toBe(false));
});

test("a call that was stopped is not put down to the user, since a signal or a limit stops one too", async () => {
  const project = await useProject({ files, replies: [[["bash", { command: "touch started; sleep 600" }]]] });
  const { child, finished } = start(project, [...PIER, "--auto-approve", "go"]);
  await expect.poll(() => project.read("started")).toBe("");
  child.kill("SIGTERM");
  await finished;
  const { stdout } = await runPier(project, ["--replay", "-e", "guard.ts", "--word", "touch"]);
  expect(stdout).toContain("then: it was stopped\n");
});
