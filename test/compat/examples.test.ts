import { execSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startChat } from "../../src/testing/index.ts";
import { runPier } from "../support/command-line.ts";
import { Hold, textOf } from "../support/model-server.ts";
import { useProject, writeFiles } from "../support/project.ts";
import { EXAMPLES, standingIn, WORKER } from "./examples.ts";
import { PACKAGE, probeBoth } from "./probe.ts";

/** One needs a virtual machine, and the other virtual models. */
const LEFT_OUT = ["README.md", "gondolin", "jev-router.ts"];

const example = (name: string) => join(EXAMPLES, name, name.endsWith(".ts") ? "" : "index.ts");

test("every example registers what it does under pi", { timeout: 300_000 }, async () => {
  const names = readdirSync(EXAMPLES).filter((name) => !LEFT_OUT.includes(name));
  const { pier, pi } = await probeBoth(
    await useProject(),
    `import * as api from "${PACKAGE}";`,
    `const found = {};
    const modelRuntime = await api.ModelRuntime.create();
    for (const [name, ...additionalExtensionPaths] of ${JSON.stringify(names.map((name) => [name, example(name)]))}) {
      const resourceLoader = new api.DefaultResourceLoader({ cwd: ctx.cwd, agentDir: api.getAgentDir(), additionalExtensionPaths });
      await resourceLoader.reload();
      const { extensions, errors, runtime } = resourceLoader.getExtensions();
      const providers = runtime.pendingProviderRegistrations.map(({ name }) => name);
      const { session } = await api.createAgentSession({ resourceLoader, modelRuntime, sessionManager: api.SessionManager.inMemory() });
      await session.bindExtensions({ onError: ({ error }) => errors.push(error) });
      const keys = (kind) => extensions.flatMap((extension) => [...extension[kind].keys()]);
      const tools = session.getAllTools().filter(({ sourceInfo }) => sourceInfo.source !== "builtin").map(({ name }) => name).sort();
      found[name] = { loaded: extensions.length, errors, tools, providers, commands: keys("commands"), flags: keys("flags"),
        shortcuts: keys("shortcuts"), events: keys("handlers") };
      session.dispose();
    }
    return found;`,
  );
  expect(names.filter((name) => pier[name].loaded !== 1)).toEqual([]);
  expect(pier).toEqual(pi);
});

test("subagent runs an agent in a child process and returns its answer", async () => {
  const project = await useProject({ agentFiles: { "agents/worker.md": WORKER } });
  project.model.replyTo("Task:", [["write", { path: "note.txt", content: "by the child" }]], "Wrote the note.");
  project.model.reply([["subagent", { agent: "worker", task: "write a note" }]], "Finished.");
  const run = await runPier(project, ["-e", example("subagent"), "--auto-approve", "-p", "delegate"]);

  expect(run).toMatchObject({ stdout: "Finished.\n", stderr: "" });
  expect(project.read("note.txt")).toBe("by the child");
  const [, child, , last] = project.model.requests;
  expect(textOf(child!.body.messages[0]!)).toContain("You are the WORKER.");
  expect(child!.body.tools!.map((tool) => tool.function.name).sort()).toEqual(["bash", "read", "write"]);
  expect(textOf(last!.body.messages.at(-1)!)).toBe("Wrote the note.");
});

test("custom-compaction has another model write the summary", async () => {
  const compacting = `export default (pi) => pi.registerCommand("squeeze", {
    handler: (_, ctx) => new Promise((onComplete, onError) => ctx.compact({ onComplete, onError })) });`;
  const project = await useProject({
    agentFiles: {
      "extensions/google.ts": standingIn("google", "gemini-2.5-flash"),
      "extensions/squeeze.ts": compacting,
    },
    settings: { compaction: { keepRecentTokens: 1 } },
    replies: ["first answer", "second answer", "THE SUMMARY", "third answer"],
  });
  await runPier(project, [
    "-e",
    example("custom-compaction.ts"),
    "-p",
    "first question",
    "second question",
    "/squeeze",
    "third",
  ]);

  const [, , summary, after] = project.model.requests;
  expect([summary!.body.model, summary!.prompt]).toEqual([
    "gemini-2.5-flash",
    expect.stringContaining("first question"),
  ]);
  expect(JSON.stringify(after!.body.messages)).toContain("THE SUMMARY");
  expect(JSON.stringify(after!.body.messages)).not.toContain("first question");
});

test("git-checkpoint restores the files of the point that is forked", async () => {
  await using chat = await startChat({
    files: { "a.txt": "committed" },
    extensions: [
      example("git-checkpoint.ts"),
      (pi) =>
        pi.registerCommand("fork-at", { handler: async (id, ctx) => void (await ctx.fork(id, { position: "at" })) }),
    ],
  });
  execSync("git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm first", {
    cwd: chat.cwd,
  });
  execSync("git config user.name t && git config user.email t@example.com", { cwd: chat.cwd });
  // It forgets its checkpoints when the agent settles, so the fork comes during the run.
  const hold = new Hold();
  chat.model.reply([["write", { path: "a.txt", content: "at the checkpoint" }]], { hold });
  const running = chat.send("change it");
  await hold.reached;
  writeFiles(chat.cwd, { "a.txt": "committed" });
  const call = chat.history.findLast((entry) => entry.type === "message" && entry.message.role === "assistant");
  chat.ui.answer("Yes, restore code to that point");
  await Promise.all([chat.send(`/fork-at ${call!.id}`), running]);

  expect(chat.read("a.txt")).toBe("at the checkpoint");
});

test("tool-override takes the place of read, refuses secrets and keeps a log", async () => {
  await using chat = await startChat({
    extensions: [example("tool-override.ts")],
    files: { "a.txt": "plain", ".env": "KEY=1" },
  });
  expect((await chat.call("read", { path: "a.txt" })).output).toBe("plain");
  expect((await chat.call("read", { path: ".env" })).output).toContain("Access denied");
  await chat.send("/read-log");
  expect(chat.ui.notifications[0]?.message).toMatch(/ALLOWED: .*a\.txt\n.*BLOCKED: .*\.env/);
});

test("dynamic-resources adds a skill and a template", async () => {
  await using chat = await startChat({ extensions: [example("dynamic-resources")] });
  await chat.send("/dynamic");
  await chat.send("/skill:dynamic-resources");
  const [template, skill] = chat.model.requests;
  expect(template!.prompt).toContain("Summarize the current repository structure");
  expect(textOf(template!.body.messages[0]!)).toContain("Example skill loaded from resources_discover");
  expect(skill!.prompt).toContain("This skill is provided by the dynamic-resources extension.");
});
