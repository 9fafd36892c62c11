// One history file and several programs: pi, another Pier, and a disk that fills up.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { PIER, runPi, runPier, start } from "../support/command-line.ts";
import { Hold, textOf } from "../support/model-server.ts";
import { type Project, useProject } from "../support/project.ts";
import { recordsOf } from "./chats.ts";

/** The conversation in the last request. */
const lastSent = ({ model }: Project) =>
  model.requests
    .at(-1)
    ?.body.messages.filter(({ role }) => !["system", "developer"].includes(role))
    .map((message) => `${message.role} ${textOf(message)}`.trim());

const NOTES = `export default (pi) => {
  pi.on("session_start", () => console.error("name: " + pi.getSessionName()));
  pi.registerCommand("squeeze", { handler: (_args, ctx) => new Promise((onComplete, onError) => {
    pi.setSessionName("shared");
    ctx.compact({ onComplete, onError });
  }) });
};`;

test.for([
  { order: "pi continues a chat of Pier's", first: runPier, second: runPi },
  { order: "Pier continues a chat of pi's", first: runPi, second: runPier },
])("$order, through tool calls and a compaction, and hands it back", async ({ first, second }) => {
  const long = "filler ".repeat(100).trim();
  const project = await useProject({
    files: { "a.txt": "contents" },
    agentFiles: { "extensions/notes.ts": NOTES },
    settings: { compaction: { keepRecentTokens: 50 } },
    replies: [[["read", { path: "a.txt" }]], "first", "second", "summary", "third"],
  });
  expect(await first(project, ["-p", "one"])).toMatchObject({ code: 0 });
  expect(await second(project, ["-c", "-p", long])).toMatchObject({ code: 0, stdout: "second\n" });
  expect(lastSent(project)).toEqual(["user one", "assistant", "tool contents", "assistant first", `user ${long}`]);

  expect(await first(project, ["-c", "-p", "/squeeze"])).toMatchObject({ code: 0 });
  expect(await second(project, ["-c", "-p", "three"])).toMatchObject({ stdout: "third\n", stderr: "name: shared\n" });
  expect(lastSent(project)).toEqual([
    expect.stringContaining("summary"),
    `user ${long}`,
    "assistant second",
    "user three",
  ]);
  expect(project.chatFiles()).toHaveLength(1);
});

test("each program speaks with its own system prompt in the other's chat", async () => {
  const project = await useProject();
  const system = () =>
    project.model.requests
      .at(-1)
      ?.body.messages.filter(({ role }) => role === "system")
      .map(textOf)
      .join("\n");
  await runPier(project, ["-p", "one"]);
  const pier = system();
  await runPi(project, ["-c", "-p", "two"]);
  expect(system()).not.toContain("You are Pier");
  await runPier(project, ["-c", "-p", "three"]);
  expect(system()).toBe(pier);
});

test("a chat that another process has open is refused, with a fork as the way on", async () => {
  const hold = new Hold();
  const project = await useProject({ replies: [{ hold, text: "first" }, "forked"] });
  const owner = runPier(project, ["-p", "one"]);
  await hold.reached;
  const [path = ""] = project.chatFiles();
  const before = readFileSync(path, "utf8");

  expect(await runPier(project, ["-c", "-p", "two"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("fork"),
  });
  expect(await runPier(project, ["--fork", path, "-p", "two"])).toMatchObject({ code: 0, stdout: "forked\n" });
  expect(readFileSync(path, "utf8")).toBe(before);
  hold.release();
  expect(await owner).toMatchObject({ code: 0 });
});

test("when the disk takes no more, that is said once, the chat goes on and the file stays whole", async () => {
  const project = await useProject({ replies: ["first", { text: ["x".repeat(500_000)] }, "third"] });
  const limited = start(project, ["sh", "-c", 'ulimit -f 200; exec "$@"', "sh", ...PIER, "-p", "one", "two", "three"]);
  const { stdout, stderr } = await limited.finished;
  expect(stdout).toBe("third\n");
  expect(stderr.match(/cannot be saved/g)).toHaveLength(1);
  expect(lastSent(project)).toHaveLength(5);
  expect(recordsOf(project.chatFiles()[0]!).at(-1)).toMatchObject({ message: { content: [{ text: "two" }] } });
});
