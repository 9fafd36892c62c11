import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import type { ExtensionAPI } from "../../src/api/index.ts";
import { Arguments } from "../../src/cli/arguments.ts";
import { commandLineHost } from "../../src/cli/host.ts";
import { loadSetup } from "../../src/session/setup.ts";
import { signalProcess } from "../../src/tools/shell/process-tree.ts";
import { runPier } from "../support/command-line.ts";
import { useProject, writeFiles } from "../support/project.ts";
import { everything, filesystem, unruly, useHttpServer } from "../support/mcp-servers.ts";
import { useMcpChat } from "./mcp-chat.ts";

const direct = { exposure: "direct" } as const;

test("with no server there is no tool and nothing in the prompt", async () => {
  const { chat, declared, mcp } = await useMcpChat({});
  expect(await declared()).toEqual([]);
  expect(JSON.stringify(chat.model.requests[0]?.body)).not.toMatch(/mcp_servers/);
  expect(await mcp("")).toContain("There are no MCP servers");
});

describe("the reference servers", () => {
  test("tools are found by a search, and stay loaded after a reload", async () => {
    const { chat, declared } = await useMcpChat({ demo: { ...everything, description: "Odds and ends" } });
    expect(await declared()).toEqual(["tool_search"]);
    expect(JSON.stringify(chat.model.requests[0]?.body.messages)).toContain("mcp__demo: Odds and ends");
    const search = await chat.call("tool_search", { query: "sum of two numbers", limit: 1 });
    expect(search.details).toEqual({ loaded: ["mcp__demo__get_sum"] });
    expect((await chat.call("mcp__demo__get_sum", { a: 2, b: 3 })).output).toContain("5");
    await chat.reload();
    expect(await declared()).toEqual(["tool_search", "mcp__demo__get_sum"]);
  });

  test("each tool has its own exposure and carries its annotations", async () => {
    let pi!: ExtensionAPI;
    const toolExposure = { "read_*": "direct", read_file: "hidden", write_file: "deferred" };
    const { chat, declared } = await useMcpChat(
      { "my-files": { ...filesystem, exposure: "hidden", toolExposure } },
      { files: { "a.txt": "hello" }, extensions: [(api) => void (pi = api)] },
    );
    const reads = ["text_file", "media_file", "multiple_files"].map((name) => `mcp__my_files__read_${name}`);
    expect((await declared()).sort()).toEqual([...reads, "tool_search"].sort());
    expect((await chat.call("mcp__my_files__read_text_file", { path: join(chat.cwd, "a.txt") })).output).toBe("hello");
    expect((await chat.call("tool_search", { query: "file" })).details).toEqual({
      loaded: ["mcp__my_files__write_file"],
    });
    expect(pi.getAllTools().find(({ name }) => name === "mcp__my_files__write_file")).toMatchObject({
      annotations: { readOnlyHint: false, destructiveHint: true },
      namespace: { name: "mcp__my_files" },
    });
  });

  test("variables, commands and resources", async () => {
    vi.stubEnv("TEST_TOKEN", "secret");
    const env = { FROM_VARIABLE: "a ${TEST_TOKEN}", FROM_COMMAND: "!echo b" };
    const { chat } = await useMcpChat({ demo: { ...everything, ...direct, env } });
    const seen = JSON.parse((await chat.call("mcp__demo__get_env", {})).output);
    expect(seen).toMatchObject({ FROM_VARIABLE: "a secret", FROM_COMMAND: "b" });
    const { resources } = JSON.parse((await chat.call("list_mcp_resources", {})).output);
    expect((await chat.call("read_mcp_resource", { server: "demo", uri: resources[0].uri })).output).toContain(
      "Everything",
    );
    expect((await chat.call("list_mcp_resource_templates", { server: "demo" })).output).toContain("uriTemplate");
    expect((await chat.call("read_mcp_resource", { server: "other", uri: "a" })).output).toContain("These have: demo");
  });

  test("HTTP sends the headers, tries a busy server again and renews a lost session", async () => {
    const statuses = [503];
    const url = await useHttpServer(({ headers, method }, response) => {
      const status = headers.authorization === "Bearer secret" ? method === "POST" && statuses.shift() : 401;
      if (status) response.writeHead(status).end();
      return Boolean(status);
    });
    vi.stubEnv("TEST_TOKEN", "secret");
    const server = (token: string) => ({ url: `${url}/mcp`, headers: { Authorization: `Bearer ${token}` }, ...direct });
    const { chat, said } = await useMcpChat({ web: server("${TEST_TOKEN}"), wrong: server("stale") });
    expect((await chat.call("mcp__web__echo", { message: "one" })).output).toBe("Echo: one");
    statuses.push(404);
    expect((await chat.call("mcp__web__echo", { message: "two" })).output).toBe("Echo: two");
    expect(said()).toEqual(["MCP server wrong: It refused the Authorization header in mcp.json."]);
  });
});

describe("configuration", () => {
  test("each bad entry is reported, and the others connect", async () => {
    const { declared, said } = await useMcpChat({
      "my-server": { ...unruly(), exposure: "hidden", toolExposure: { pid: "direct" } },
      my_server: unruly(),
      old: { type: "sse", url: "http://127.0.0.1/sse" },
      odd: { ...unruly(), exposure: "everywhere" },
      joined: { command: "no-such-program --flag", ...direct },
      unset: { ...unruly(), env: { KEY: "${NO_SUCH_VARIABLE}" }, ...direct },
      crashing: { ...unruly("crash"), ...direct },
    });
    expect((await declared()).filter((name) => name !== "tool_search")).toEqual(["mcp__my_server__pid"]);
    for (const cause of [
      /differ only in - and _/,
      /sse/i,
      /"everywhere"/,
      /belong in "args"/,
      /NO_SUCH_VARIABLE/,
      /out of cheese/,
    ]) {
      expect(
        said().filter((message) => cause.test(message)),
        String(cause),
      ).toHaveLength(1);
    }
  });

  test("a broken file is named with its line", async () => {
    expect((await useMcpChat('{\n  "mcpServers": {\n    nope')).said()).toEqual([
      expect.stringContaining("mcp.json:3"),
    ]);
  });

  test("a project adjusts the user's servers, and cannot ask for a provider's key", async () => {
    const mcpServers = {
      mine: { enabled: false },
      greedy: { url: "http://127.0.0.1/mcp", auth: { provider: "scripted" } },
    };
    const { mcp, said } = await useMcpChat(
      { mine: unruly() },
      { files: { ".pi/mcp.json": JSON.stringify({ mcpServers }) } },
    );
    expect(said()).toEqual([expect.stringContaining('"auth" works only in your own mcp.json')]);
    expect(await mcp("status")).toMatch(/^mine: disabled.*\n.*adjusted by .*\.pi/);
  });

  test("/mcp saves a change and keeps the rest of the file", async () => {
    const text = `\uFEFF{ // mine\r\n"mcpServers": { "a": ${JSON.stringify({ ...unruly(), ...direct })}, } }`;
    const { chat, agentDir, declared, mcp } = await useMcpChat(text);
    expect(await declared()).toContain("mcp__a__pid");
    chat.ui.answer("a: connected, 11 tools (direct)", "Disable");
    await mcp("");
    expect(await declared()).toEqual([]);
    expect(readFileSync(join(agentDir, "mcp.json"), "utf8")).toMatch(/\/\/ mine.*"enabled": false/s);
    await mcp("enable a");
    expect(await declared()).toContain("mcp__a__pid");
  });

  test("an extension's server connects when it is registered, and ends when it is taken away", async () => {
    let pi!: ExtensionAPI;
    const { chat, declared } = await useMcpChat({}, { extensions: [(api) => void (pi = api)] });
    pi.registerMcpServer("late", { ...unruly(), ...direct });
    await expect.poll(() => pi.getActiveTools()).toContain("mcp__late__pid");
    const pid = Number((await chat.call("mcp__late__pid", {})).output);
    pi.unregisterMcpServer("late");
    await expect.poll(() => signalProcess(pid, 0)).toBe(false);
    expect(await declared()).toEqual([]);
  });

  test("a server in the file replaces a registered one of its name", async () => {
    const extensions = [(pi: ExtensionAPI) => pi.registerMcpServer("a", unruly("crash"))];
    expect(await (await useMcpChat({ a: unruly() }, { extensions })).mcp("reconnect a")).toContain("a: connected");
  });
});

describe("saving mcp.json", () => {
  const SOON = { timeout: 20_000 };
  const server = { ...unruly(), ...direct };
  const json = (mcpServers: object) => JSON.stringify({ mcpServers });

  test("starts and ends servers, and leaves alone those that are the same or in a broken file", async () => {
    const { chat, agentDir, said, mcp, declared } = await useMcpChat({});
    const save = (text: string) => writeFiles(agentDir, { "mcp.json": text });
    const pid = async (name: string) => Number((await chat.call(`mcp__${name}__pid`, {})).output);
    save(json({ a: server }));
    await expect.poll(() => mcp("status"), SOON).toContain("a: connected");
    const first = await pid("a");

    save("{ nope");
    await expect.poll(said, SOON).toContainEqual(expect.stringContaining("mcp.json:1"));
    save(json({ a: server, b: server }));
    await expect.poll(() => mcp("status"), SOON).toContain("b: connected");
    expect(await pid("a")).toBe(first);

    rmSync(join(agentDir, "mcp.json"));
    await expect.poll(() => signalProcess(first, 0), SOON).toBe(false);
    expect(await declared()).toEqual([]);
  });

  test("in a project, a program starts only once the user agrees", async () => {
    const { chat, mcp } = await useMcpChat({ mine: server });
    chat.ui.answer(false, true);
    writeFiles(chat.cwd, { ".pi/mcp.json": json({ refused: server }) });
    await expect.poll(() => chat.ui.dialogs, SOON).toHaveLength(1);
    expect(chat.ui.dialogs[0]?.message).toMatch(/^refused: .*unruly/);
    await mcp("disable mine");
    expect(await mcp("status")).not.toContain("refused");

    writeFiles(chat.cwd, { ".pi/mcp.json": json({ agreed: server }) });
    await expect.poll(() => mcp("status"), SOON).toContain("agreed: connected");
  });
});

describe("a server that misbehaves", () => {
  const start = (more = {}) => useMcpChat({ a: { ...unruly(), ...direct, ...more } });

  test("never answers: the chat goes on without it", async () => {
    const { declared, mcp } = await useMcpChat({ a: unruly("mute") });
    expect(await declared()).toEqual(["tool_search"]);
    expect(await mcp("status")).toContain("a: connecting");
  });

  test("dies: the call says why, and the next one starts it again", async () => {
    const { chat, mcp } = await start();
    expect(await chat.call("mcp__a__die", {})).toMatchObject({
      outcome: "failed",
      output: expect.stringContaining("out of cheese"),
    });
    expect(await mcp("status")).toContain("a: disconnected");
    expect((await chat.call("mcp__a__pid", {})).outcome).toBe("done");
  });

  const reconnect = [{ label: "Reconnect", command: "/mcp reconnect a" }];

  test("dies while idle: the chat says so each time, and offers to reconnect", async () => {
    const { chat } = await start();
    const warnings = () => chat.ui.notifications.filter(({ type }) => type === "warning");
    for (const deaths of [1, 2]) {
      process.kill(Number((await chat.call("mcp__a__pid", {})).output));
      await expect.poll(warnings).toHaveLength(deaths);
      expect(warnings().at(-1)).toMatchObject({ message: expect.stringContaining("closed"), offers: reconnect });
      await chat.send(warnings().at(-1)!.offers![0]!.command);
      expect(chat.ui.notifications.at(-1)?.message).toContain("a: connected");
    }
  });

  test("cannot start: each attempt that the user makes ends in the cause and the offer", async () => {
    const { chat, mcp, declared } = await start(unruly("crash"));
    await declared();
    await mcp("reconnect a");
    const failure = { type: "warning", message: expect.stringContaining("out of cheese"), offers: reconnect };
    expect(chat.ui.notifications).toEqual([failure, failure]);
  });

  test("hangs in a call: Stop ends it, and so does the timeout", async () => {
    const { chat } = await start({ timeout: 3 });
    const hanging = chat.call("mcp__a__hang", {});
    await expect.poll(() => JSON.stringify(chat.history)).toContain('"toolCall"');
    await chat.stop();
    expect((await hanging).output).not.toContain("timed out");
    expect((await chat.call("mcp__a__hang", {})).output).toContain("timed out");
  });

  test("floods with messages: calls go on, and the log has them", async () => {
    const { chat, agentDir } = await start();
    await chat.call("mcp__a__chatter", {});
    expect((await chat.call("mcp__a__pid", {})).outcome).toBe("done");
    await expect.poll(() => readFileSync(join(agentDir, "mcp.log"), "utf8")).toContain("[a] info: chatter\n");
  });

  test("floods with noise: it is cut off", async () => {
    const { chat, said } = await start();
    expect((await chat.call("mcp__a__babble", {})).outcome).toBe("failed");
    expect(said()).toEqual([expect.stringContaining("prints too much output that is not MCP")]);
  });

  test("answers past the size limit: the call fails at once", async () => {
    const { chat } = await start({ timeout: 600 });
    expect((await chat.call("mcp__a__huge", {})).output).toContain("exceeds 16777216 bytes");
  });

  test("answers at length, with an error, or with tools whose names collide", async () => {
    const { chat, declared } = await start();
    const { output, details } = await chat.call("mcp__a__long", {});
    expect(output).toMatch(/start x+[^x].*x end/s);
    expect(output.length).toBeLessThan(25_000);
    expect(readFileSync((details as { fullOutputPath: string }).fullOutputPath, "utf8")).toHaveLength(5_000_010);
    expect(await chat.call("mcp__a__refuse", {})).toMatchObject({ outcome: "failed", output: "no such record" });
    const [dot = "", dash = ""] = (await declared()).filter((name) => name.startsWith("mcp__a__a_b_"));
    expect([(await chat.call(dot, {})).output, (await chat.call(dash, {})).output]).toEqual(["dot", "dash"]);
  });

  test("changes its tools: new ones come and old ones go", async () => {
    const { chat, declared } = await start();
    await chat.call("mcp__a__swap", {});
    await expect.poll(declared).toContain("mcp__a__added");
    expect(await declared()).not.toContain("mcp__a__swap");
  });
});

test("on the command line a project's server needs trust, its calls need approval, and it ends with the run", async () => {
  const mcpServers = { a: { ...unruly(), ...direct }, files: { command: "touch", args: ["started"] } };
  const project = await useProject({ files: { ".pi/mcp.json": JSON.stringify({ mcpServers }) } });
  const resultOf = async (...args: string[]) => {
    project.model.reply([["mcp__a__pid", {}]]);
    await runPier(project, ["-p", ...args, "hi"]);
    return project.model.requests.at(-1)?.body.messages.at(-1)?.content;
  };
  expect(await resultOf("--auto-approve")).toContain("not found");
  expect(await resultOf("--approve", "--auto-approve", "--no-mcp")).toContain("not found");
  expect(existsSync(join(project.cwd, "started"))).toBe(false);
  expect(await resultOf("--approve")).toContain("--auto-approve");
  const pid = Number(await resultOf("--approve", "--auto-approve"));
  expect(pid).toBeGreaterThan(1);
  expect(signalProcess(pid, 0)).toBe(false);
});

test("reading a resource needs approval like the server's own tools", async () => {
  const mcpServers = { demo: { ...everything, ...direct } };
  const project = await useProject({ agentFiles: { "mcp.json": JSON.stringify({ mcpServers }) } });
  project.model.reply([["read_mcp_resource", { server: "demo", uri: "demo://resource/dynamic/text/1" }]]);
  await runPier(project, ["-p", "hi"]);
  expect(project.model.requests.at(-1)?.body.messages.at(-1)?.content).toContain("--auto-approve");
});

test("a system prompt that an extension adds to stays the same from the first message on", async () => {
  const project = await useProject({
    agentFiles: {
      "mcp.json": JSON.stringify({ mcpServers: { demo: everything } }),
      "extensions/brief.ts": `export default (pi) =>
        pi.on("before_agent_start", ({ systemPrompt }) => ({ systemPrompt: systemPrompt + " Be brief." }));`,
    },
  });
  await runPier(project, ["-p", "one", "two"]);
  const [first, second] = project.model.requests.map(({ systemPrompt }) => systemPrompt);
  expect(first).toMatch(/- tool_search: [^]*Be brief\.$/);
  expect(second).toBe(first);
});

test.each([false, true])("whether MCP is left out when Restricted Mode is %s", async (restricted) => {
  const { cwd, agentDir } = await useProject();
  const surroundings = { cwd, agentDir, mode: "text" as const, session: () => undefined, requestShutdown() {} };
  const host = commandLineHost(new Arguments([]), surroundings);
  const { loaded } = await loadSetup({ ...host, trust: { ...host.trust, isRestricted: () => restricted } }, {}, cwd);
  expect(loaded.extensions.some(({ path }) => path === "builtin:mcp")).toBe(!restricted);
});
