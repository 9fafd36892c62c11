/** Published packages, installed from npm by Pier and put to their main job. This needs the network. */
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { cpSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { packageRoot } from "../../src/base/assets.ts";
import { PIER, start } from "../support/command-line.ts";
import { textOf } from "../support/model-server.ts";
import { findNode22 } from "../support/node22.ts";
import { type ProjectOptions, useProject } from "../support/project.ts";

/** The developer's registry, certificates and cache, which a scratch home would lose. */
const NPM_SETUP = {
  npm_config_userconfig: join(homedir(), ".npmrc"),
  npm_config_cache: join(homedir(), ".npm"),
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => /^npm_config_|_proxy$|^node_extra_ca_certs$/i.test(name)),
  ),
};

async function withPackage(name: string, options?: ProjectOptions) {
  const project = await useProject(options);
  // A copy, as users have it: beside the repository's node_modules, a package could find the real pi.
  for (const part of ["dist", "package.json"])
    cpSync(join(packageRoot, part), join(project.home, "pier", part), { recursive: true });
  const pier = (args: string[], env?: Record<string, string>) =>
    start(project, [findNode22(), join(project.home, "pier/dist/cli.js"), ...args], { env, timeout: 240_000 }).finished;
  expect(await pier(["install", `npm:${name}`], { ...NPM_SETUP, PI_OFFLINE: "" })).toMatchObject({ code: 0 });

  /** Runs the prompts, and gives the events. */
  async function run(...args: string[]) {
    const { stdout, stderr, code } = await pier(["--mode", "json", ...args]);
    // Pier names the file when a package fails.
    expect({ code, stderr }).toEqual({ code: 0, stderr: expect.not.stringContaining("node_modules") });
    return stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  }
  const toolResults = () =>
    project.model.requests
      .at(-1)!
      .body.messages.filter(({ role }) => role === "tool")
      .map(textOf);
  return { project, model: project.model, run, toolResults };
}

test("pi-aliases: /clear begins a new chat, and /exit ends the run", async () => {
  const { project, model, run } = await withPackage("pi-aliases@1.0.7", { replies: ["one", "two"] });
  await run("before", "/clear", "after", "/exit", "never sent");
  expect(model.requests.map(({ body }) => body.messages.slice(1).map(textOf))).toEqual([["before"], ["after"]]);
  expect(project.chatFiles()).toHaveLength(2);
});

test("pi-mermaid: a diagram in a reply is drawn in text", async () => {
  const { run } = await withPackage("pi-mermaid@0.3.0", {
    replies: ["```mermaid\ngraph LR\n  Dock --> Pier\n```", "Seen."],
  });
  const drawn = (await run("draw")).find(
    ({ type, message }) => type === "message_end" && message.customType === "pi-mermaid",
  );
  expect(drawn.message.details.ascii).toMatch(/│\s+Dock\s+├─+►│\s+Pier\s+│/);
});

test("pi-prompt-template-model: a template runs on its own model, and the chat's comes back", async () => {
  const agentFiles = { "prompts/cheap.md": "---\ndescription: Cheaply\nmodel: scripted/other\n---\nBriefly: $@\n" };
  const { model, run } = await withPackage("pi-prompt-template-model@0.12.2", { agentFiles, replies: ["one", "two"] });
  await run("/cheap tides", "go on");
  expect(model.requests.map(({ body, prompt }) => [body.model, prompt.trim()])).toEqual([
    ["other", "Briefly: tides"],
    ["main", "go on"],
  ]);
});

test("@aliou/pi-processes: a process is started in the background, read and stopped", async () => {
  const { project, model, run, toolResults } = await withPackage("@aliou/pi-processes@0.12.0");
  const id = () => /proc_\w+/.exec(toolResults()[0]!)?.[0];
  model.reply(
    [["process", { action: "start", name: "server", command: "echo listening; echo $$ > pid; exec sleep 300" }]],
    [["bash", { command: "until test -s pid; do sleep 0.05; done; sleep 0.2" }]],
    () => [["process", { action: "output", id: id() }]],
    () => [["process", { action: "stop", id: id() }]],
    [["bash", { command: "kill -0 $(cat pid) 2>/dev/null && echo alive || echo gone" }]],
    "Done.",
  );
  await run("--auto-approve", "serve");
  expect(project.read("pid")).toMatch(/^\d+/);
  expect([toolResults()[2], toolResults()[4]]).toEqual([expect.stringContaining("listening"), "gone\n"]);
});

test("pi-mcp-adapter: a server's tool is found and called", async () => {
  const server = join(packageRoot, "node_modules/@modelcontextprotocol/server-everything/dist/index.js");
  const files = {
    ".mcp.json": JSON.stringify({ mcpServers: { everything: { command: process.execPath, args: [server] } } }),
  };
  const { model, run, toolResults } = await withPackage("pi-mcp-adapter@2.36.0", { files });
  model.reply(
    [["mcp", { connect: "everything" }]],
    [["mcp", { search: "echo" }]],
    [["mcp", { tool: "everything_echo", args: { message: "ahoy" } }]],
    "Done.",
  );
  await run("--auto-approve", "--approve", "use it");
  expect(toolResults().slice(1)).toEqual([
    expect.stringContaining("everything_echo"),
    expect.stringContaining("Echo: ahoy"),
  ]);
});

test("pi-subagents: a foreground agent works under the chat's rules and reports back", async () => {
  const agent = "---\nname: deckhand\ndescription: Does chores\ntools: read, bash\n---\nYou are the DECKHAND.\n";
  const { project, model, run, toolResults } = await withPackage("pi-subagents@0.88.1", {
    agentFiles: { "agents/deckhand.md": agent },
  });
  model.replyTo(
    "swab the deck",
    [
      ["bash", { command: "touch swabbed" }],
      ["bash", { command: "touch refused" }],
    ],
    "The deck is clean.",
  );
  model.reply([["subagent", { agent: "deckhand", task: "swab the deck", async: false }]], "Done.");
  await run("--allow", "tool:subagent", "--allow", "touch swabbed", "delegate");
  expect(toolResults()).toEqual([expect.stringContaining("The deck is clean.")]);
  expect(textOf(model.requests[1]!.body.messages[0]!)).toContain("You are the DECKHAND.");
  expect([project.read("swabbed"), project.read("refused")]).toEqual(["", undefined]);
});

test("@mjakl/pi-subagent: an agent in RPC mode works under the chat's rules and reports back", async ({ skip }) => {
  const name = "@mjakl/pi-subagent@3.0.0";
  const lookUp = spawnSync("npm", ["view", name, "version"], { encoding: "utf8" });
  skip(lookUp.stderr.includes("E404"), `This npm registry does not have ${name}.`);
  const agent = "---\nname: deckhand\ndescription: Does chores\ntools: read, bash\n---\nYou are the DECKHAND.\n";
  const modes = `import { appendFileSync } from "node:fs";
    export default (pi) => pi.on("session_start", (_, ctx) => appendFileSync(ctx.cwd + "/modes", ctx.mode + " "));`;
  const { project, model, run, toolResults } = await withPackage(name, {
    agentFiles: { "agents/deckhand.md": agent, "extensions/modes.ts": modes },
  });
  model.replyTo(
    "swab the deck",
    [
      ["bash", { command: "touch swabbed" }],
      ["bash", { command: "touch refused" }],
    ],
    "The deck is clean.",
  );
  model.reply([["subagent", { calls: [{ agent: "deckhand", prompt: "swab the deck" }] }]], "Done.");
  await run("--allow", "tool:subagent", "--allow", "touch swabbed", "delegate");
  expect(toolResults()).toEqual([expect.stringContaining("The deck is clean.")]);
  expect(model.requests[1]!.systemPrompt).toContain("You are the DECKHAND.");
  expect(["modes", "swabbed", "refused"].map(project.read)).toEqual(["json rpc ", "", undefined]);
});

test("pi-acp: an editor that speaks ACP drives Pier over RPC, and is asked for approval", async () => {
  const project = await useProject({ replies: [[["bash", { command: "touch moored" }]], "Made fast."] });
  // It is a program, and has nothing for Pier to install.
  execFileSync("npm", ["install", "--ignore-scripts", "--prefix", project.home, "pi-acp@0.0.34"], { stdio: "pipe" });
  const launcher = join(project.home, "launcher");
  writeFileSync(launcher, `#!/bin/sh\nexec "${PIER.join('" "')}" "$@"`, { mode: 0o700 });
  const adapter = spawn(findNode22(), [join(project.home, "node_modules/pi-acp/dist/index.js")], {
    env: { ...project.env, PI_ACP_PI_COMMAND: launcher, npm_config_offline: "true" },
  });
  onTestFinished(() => void adapter.kill());
  const send = (message: object) => adapter.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);

  const request = (method: string, params: object) => send({ id: method, method, params });
  request("initialize", { protocolVersion: 1 });
  let said = "";
  for await (const line of createInterface({ input: adapter.stdout })) {
    const { id, method, params, result, error } = JSON.parse(line);
    expect(error).toBeUndefined();
    if (params?.update?.sessionUpdate === "agent_message_chunk") said += params.update.content.text;
    else if (method === "session/request_permission") {
      expect(params.toolCall.rawInput.message).toContain("touch moored");
      send({ id, result: { outcome: { outcome: "selected", optionId: "yes" } } });
    } else if (id === "initialize") request("session/new", { cwd: project.cwd, mcpServers: [] });
    else if (id === "session/new")
      request("session/prompt", { sessionId: result.sessionId, prompt: [{ type: "text", text: "moor" }] });
    else if (id === "session/prompt") adapter.stdin.end();
  }
  expect([said, project.read("moored")]).toEqual([expect.stringContaining("Made fast."), ""]);
});
