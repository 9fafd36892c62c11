import { execSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { isRunning } from "../../../src/base/processes.ts";
import { PIER, runPier, start } from "../../support/command-line.ts";
import { samplesOf } from "../../support/doc-samples.ts";
import { Hold, type ToolCall } from "../../support/model-server.ts";
import { useProject, writeFiles } from "../../support/project.ts";
import { connect } from "./connect.ts";

const touch = (name: string): ToolCall[] => [["bash", { command: `touch ${name}` }]];
const withExtension = (body: string) =>
  useProject({ agentFiles: { "extensions/test.ts": `export default (pi) => { ${body} };` } });

const NOISY = {
  "extensions/noisy/index.ts": 'export { default } from "noise";',
  "extensions/noisy/node_modules/noise/package.json": '{ "type": "module", "main": "index.mjs" }',
  "extensions/noisy/node_modules/noise/index.mjs":
    'console.log("at load"); export default (pi) => pi.on("input", () => void process.stdout.write("raw\\n"));',
};

test("the manual's example embeds Pier", async () => {
  const project = await useProject({ replies: [[["bash", { command: "npm test" }]], "It was not run."] });
  const bin = join(project.home, "bin");
  writeFiles(project.home, { "embed.mjs": samplesOf("rpc")[0]!, "bin/.keep": "" });
  writeFileSync(join(bin, "pier"), `#!/bin/sh\nexec "${PIER.join('" "')}" "$@"`, { mode: 0o700 });
  const env = { PATH: `${bin}:${project.env.PATH}` };
  const { finished } = start(project, [process.execPath, "../embed.mjs"], { env });
  expect(await finished).toMatchObject({ code: 0, stdout: "It was not run." });
  expect(JSON.stringify(project.model.requests[1]!.body.messages)).toContain("The user said no.");
});

test("the flags of a run hold across the client's chats", async () => {
  const replies = [touch("no"), "Done.", touch("yes"), "Done."];
  const project = await useProject({ files: { "a.txt": "" }, agentFiles: NOISY, replies });
  execSync("git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a", {
    cwd: project.cwd,
    env: project.env,
  });
  const flags = ["--worktree", "--max-turns", "4", "--summary", "../summary.json"];
  const { send, answer, next, finished } = connect(project, flags);
  for (const confirmed of [false, true]) {
    await send("prompt", { message: "go" });
    await answer("confirm", { confirmed });
    await next("agent_settled");
    await send("new_session");
  }
  await send("prompt", { message: "One too many" });
  expect([(await finished).code, project.read("yes")]).toEqual([3, undefined]);
  expect(JSON.parse(project.read("../summary.json")!)).toMatchObject({
    limit: "turns",
    filesChanged: [{ path: "yes" }],
    denials: [{ subject: "touch no", reason: "The user said no." }],
  });
});

describe("input", () => {
  test("that is bad gets an error that names the cause, and the next command works", async () => {
    const project = await useProject();
    const { send, next, child, run } = connect(project);
    for (const [type, fields, error] of [
      ["constructor", {}, "Unknown command: constructor"],
      ["prompt", {}, "message is missing"],
      ["prompt", { message: 5 }, "message must be string, not 5"],
      ["prompt", { message: "a", images: [{ type: "image" }] }, "images.0.data is missing"],
      ["prompt", { message: "a", streamingBehavior: "now" }, 'streamingBehavior must be ("steer" | "followUp")'],
      ["steer", { message: "a".repeat(4_000_001) }, "may hold 4,000,000 characters"],
      ["set_thinking_level", { level: "hard" }, "level must be"],
      ["set_auto_retry", { enabled: "false" }, "enabled must be boolean"],
      ["switch_session", { sessionPath: "none.jsonl" }, "There is no chat at"],
      ["export_html", { outputPath: "." }, "could not be saved"],
    ] as const)
      expect(await send(type, fields)).toMatchObject({ success: false, error: expect.stringContaining(error) });

    child.stdin.write(`null\n${"x".repeat(100_000_001)}`);
    expect((await next({ command: "parse" })).error).toContain("not a JSON object");
    expect((await next({ command: "parse" })).error).toContain("over the limit");
    child.stdin.write('\n{"id":7}\n{"type":"extension_ui_response","id":"unknown"}\n');
    expect((await next({ id: 7 })).error).toContain("no type");

    expect((await send("get_entries", { since: null })).success).toBe(true);
    project.model.reply("a\u2028b");
    await run("c\u2028d");
    expect(project.model.requests[0]!.prompt).toBe("c\u2028d");
    expect((await send("get_last_assistant_text")).data.text).toBe("a\u2028b");
  });

  test("in a burst does what it would one by one", async () => {
    const project = await useProject({ replies: [{ hold: new Hold() }] });
    const { send, child } = connect(project);
    child.stdin.cork();
    const responses = [
      send("set_auto_compaction", { enabled: false }),
      send("new_session"),
      send("set_model", { provider: "scripted", modelId: "other" }),
      send("prompt", { message: "go" }),
      send("follow_up", { message: "later" }),
      send("get_state"),
      send("abort"),
      send("get_state"),
    ];
    child.stdin.uncork();
    const [, , , prompted, , during, , after] = await Promise.all(responses);
    expect(prompted.data).toEqual({ disposition: "started" });
    expect(during.data).toMatchObject({ model: { id: "other" }, isStreaming: true, autoCompactionEnabled: false });
    expect(after.data).toMatchObject({ isStreaming: false, pendingMessageCount: 1 });
  });

  test("from a file is answered to its last line", async () => {
    const input = '{"type":"set_session_name","name":"Piped"}\r\n{"type":"get_state"}';
    const { code, stdout } = await runPier(await useProject(), ["--mode", "rpc"], { input });
    expect([code, JSON.parse(stdout.trim().split("\n").at(-1)!).data.sessionName]).toEqual([0, "Piped"]);
  });
});

describe("an approval", () => {
  test("runs the call on a plain yes alone, and deny rules are not up to the client", async () => {
    const project = await useProject();
    const { send, write, next, answer, run, records, close } = connect(project, ["--deny", "touch ruled-out"]);
    const answers = {
      yes: { confirmed: true },
      no: { confirmed: false },
      cancelled: { confirmed: true, cancelled: true },
      text: { confirmed: "true" },
      value: { value: "Allow" },
    };
    for (const [name, fields] of Object.entries(answers)) {
      project.model.reply(touch(name), "Done.");
      await send("prompt", { message: "go" });
      expect(await answer("confirm", fields)).toMatchObject({
        title: "Run this command?",
        message: expect.stringContaining(`touch ${name}`),
        approval: { toolName: "bash", toolCallId: (await next("tool_execution_start")).toolCallId },
      });
      await next("agent_settled");
    }
    project.model.reply(touch("ruled-out"), "Done.");
    await run("go");
    expect(records.filter(({ approval }) => approval)).toHaveLength(5);

    project.model.reply(touch("aborted"), touch("unanswered"));
    await send("prompt", { message: "go" });
    const stale = await next({ method: "confirm" });
    await send("abort");
    await send("prompt", { message: "go" });
    await next({ method: "confirm" });
    write({ type: "extension_ui_response", id: stale.id, confirmed: true });

    expect((await close()).code).toBe(0);
    const names = [...Object.keys(answers), "ruled-out", "aborted", "unanswered"];
    expect(names.filter((name) => project.read(name) !== undefined)).toEqual(["yes"]);
  });

  test.for(["abort", "the end of input"])("that %s cuts short is saved as stopped, not as denied", async (how) => {
    const project = await useProject({ replies: [touch("a")] });
    const { send, next, close } = connect(project);
    await send("prompt", { message: "go" });
    await next({ method: "confirm" });
    if (how === "abort") await send("abort");
    expect(await close()).toEqual({ code: 0, stderr: "" });
    const saved = project.read(project.chatFiles()[0]!);
    expect(saved).toContain("The call was stopped before it was approved.");
    expect(saved).not.toContain('"denial"');
  });
});

describe("a dialog", () => {
  test("can be answered at the start, lets queries by, and is dismissed by abort and by the end", async () => {
    const project = await withExtension(`
      const ask = async (ctx) => console.log("got " + await ctx.ui.select("Which?", ["a"]));
      pi.on("session_start", (_, ctx) => ask(ctx));
      pi.on("input", (_, ctx) => ask(ctx));
      pi.on("session_shutdown", (_, ctx) => ask(ctx));
      pi.registerCommand("ask", { handler: (_, ctx) => ask(ctx) });`);
    const { send, next, answer, close } = connect(project);
    await answer("select", { value: "a" });

    const asked = send("prompt", { message: "/ask" });
    await answer("select", { value: "not offered" });
    await asked;

    const refused = [send("prompt", { message: "held up" }), send("new_session")];
    await next({ method: "select" });
    expect((await send("get_state")).success).toBe(true);
    await send("abort");
    for (const response of refused) expect((await response).error).toContain("aborted before");

    const last = send("prompt", { message: "/ask" });
    await next({ method: "select" });
    expect(await close()).toEqual({ code: 0, stderr: `got a\n${"got undefined\n".repeat(4)}` });
    expect([(await last).success, project.model.requests]).toEqual([true, []]);
  });
});

describe("output", () => {
  test("holds nothing that an extension prints, and an exported page none of a model's markup", async () => {
    const project = await useProject({
      agentFiles: NOISY,
      replies: ["**Bold** <code><img src=x>\n\n<script>1</script>"],
    });
    const { run, send, close } = connect(project, ["--name", "</title>"]);
    await run("go");
    const page = project.read((await send("export_html")).data.path);
    expect(page).toContain("<strong>Bold</strong> &lt;code&gt;&lt;img src=x&gt;");
    expect(page).not.toMatch(/<script|<\/title>[^]*<\/title>/);
    expect(await close()).toEqual({ code: 0, stderr: "at load\nraw\n" });
  });

  test("that is not read waits, without a command's flood, and arrives later", async () => {
    const project = await useProject();
    const { send, child, records } = connect(project);
    await send("get_state");
    child.stdout.pause();
    const flood = send("bash", { command: "head -c 20000000 /dev/zero | tr '\\0' x; touch printed" });
    await expect.poll(() => project.read("printed")).toBe("");
    child.stdout.resume();
    expect((await flood).data).toMatchObject({ exitCode: 0, truncated: true, fullOutputPath: expect.any(String) });
    expect(records.reduce((sum, { delta = "" }) => sum + delta.length, 0)).toBeLessThan(10_000_000);
  });
});

describe("the end", () => {
  type Child = ReturnType<typeof connect>["child"];
  test.each([
    ["standard input closes", (child: Child) => child.stdin.end(), 0],
    ["standard output closes", (child: Child) => (child.stdout.destroy(), child.stdin.write("?\n")), 0],
    ["SIGTERM comes", (child: Child) => child.kill(), 143],
  ])("when %s stops the run and its command, and tells the extensions", async (_name, end, code) => {
    const project = await withExtension('pi.on("session_shutdown", ({ reason }) => console.log(reason));');
    project.model.reply([["bash", { command: "echo $$ > pid; exec sleep 50" }]]);
    const { send, child, finished } = connect(project, ["--auto-approve"]);
    await send("prompt", { message: "go" });
    await expect.poll(() => project.read("pid")).toMatch(/\d\n/);
    end(child);
    expect(await finished).toEqual({ code, stderr: "quit\n" });
    await expect.poll(() => isRunning(Number(project.read("pid")), Date.now())).toBe(false);
  });

  test("comes at once if an extension does not load", async () => {
    const { finished } = connect(await withExtension('throw new Error("Broken");'));
    expect(await finished).toEqual({ code: 1, stderr: expect.stringContaining("Broken") });
  });
});
