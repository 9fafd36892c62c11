import fc from "fast-check";
import { expect, test } from "vitest";
import { SessionManager } from "../../src/history/session-manager.ts";
import { PIER, runPier, start } from "../support/command-line.ts";
import { Hold, type ModelRequest, type Reply } from "../support/model-server.ts";
import { type Project, useProject } from "../support/project.ts";

const RUN: Reply[] = [
  {
    text: "Let me look.",
    calls: [
      ["write", { path: "a.txt", content: "a".repeat(200_000) }],
      ["bash", { command: "echo one; sleep 0.02; echo two" }],
    ],
  },
  { thinking: "Hmm.", calls: [["read", { path: "a.txt" }]] },
  "That is all.",
];
/** A little fewer than the events of that run. */
const EVENTS = 50;
const POINTS = Array.from({ length: EVENTS }, (_, index) => index + 1);
/** Every point once, mixed, so that a chat is killed both early and late in a run. */
const KILLS = fc.sample(fc.shuffledSubarray(POINTS, { minLength: EVENTS }), { seed: 1, numRuns: 1 }).flat();

/** Continues the chat, and kills the process from outside once it has printed so many events. */
async function killAfter(project: Project, events: number) {
  project.model.reset();
  // The last request is never answered, so the process cannot finish first.
  project.model.reply(...RUN, { hold: new Hold() });
  const { child, finished } = start(project, [
    ...PIER,
    "--auto-approve",
    "--mode",
    "json",
    "-c",
    "-p",
    `run ${events}`,
    "wait",
  ]);
  let printed = 0;
  child.stdout.on("data", (data: Buffer) => {
    printed += String(data).split("\n").length - 1;
    if (printed >= events) child.kill("SIGKILL");
  });
  const { stdout, stderr } = await finished;
  expect([child.signalCode, stderr]).toMatchObject(["SIGKILL", expect.not.stringContaining("Error")]);
  const whole = stdout
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
  return whole.filter(({ type }) => type === "message_end").map(({ message }) => message);
}

function expectEveryCallAnswered({ body }: ModelRequest) {
  const calls = body.messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id));
  expect(body.messages.flatMap(({ tool_call_id }) => tool_call_id ?? [])).toEqual(calls);
}

const storedMessages = (project: Project) =>
  project
    .chatFiles()
    .flatMap((path) => SessionManager.open(path).getBranch())
    .flatMap((entry) => (entry.type === "message" ? [entry.message] : []));

test("killed after any event, a chat keeps every finished message and goes on", { timeout: 600_000 }, async () => {
  let endedInCall = 0;
  for (let first = 0; first < KILLS.length; first += 5) {
    const project = await useProject();
    for (const events of KILLS.slice(first, first + 5)) {
      const before = storedMessages(project);
      const finished = await killAfter(project, events);
      const stored = storedMessages(project);
      // The system prompt is written along with the first message that follows it.
      const spoken = (messages: { role: string }[]) => messages.filter(({ role }) => role !== "system");
      const expected = spoken([...before, ...finished]);
      expect(spoken(stored).slice(0, expected.length)).toEqual(expected);
      project.model.requests.forEach(expectEveryCallAnswered);
      const last = stored.at(-1);
      if (last?.role === "assistant" && last.stopReason === "toolUse") endedInCall++;
    }
    project.model.reset();
    project.model.reply("Still here.");
    expect(await runPier(project, ["-c", "-p", "go on"])).toMatchObject({ code: 0, stdout: "Still here.\n" });
    // A kill between creating a file and writing to it leaves an empty one, which is no chat.
    expect(project.chatFiles().filter((path) => SessionManager.open(path).isOnDisk())).toHaveLength(1);
    project.model.requests.forEach(expectEveryCallAnswered);
  }
  expect(endedInCall).toBeGreaterThan(0);
});
