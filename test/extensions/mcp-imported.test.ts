import { readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { specOf } from "../../extensions/mcp/server-spec.ts";
import { resolveValue } from "../../src/models/auth/config-value.ts";
import { useHttpServer } from "../support/mcp-servers.ts";
import { useFolder } from "../support/project.ts";
import { NO, useImportingChat, YES } from "./imported-chat.ts";
import { useMcpChat } from "./mcp-chat.ts";

/** Has one tool, and notes how it was started. */
const SERVER = `import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
const { VALUE, ELECTRON_RUN_AS_NODE } = process.env;
writeFileSync("started.json", JSON.stringify({ args: process.argv.slice(2), VALUE, ELECTRON_RUN_AS_NODE }));
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const hello = { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } };
  const tools = [{ name: "look", inputSchema: { type: "object" } }];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: method === "initialize" ? hello : { tools } }));
}`;
const server = { command: process.execPath, args: ["server.mjs"], exposure: "direct" };
const project = (entry = {}) => ({
  "server.mjs": SERVER,
  ".mcp.json": { mcpServers: { docs: { ...server, ...entry } } },
});
const patiently = { timeout: 15_000 };

describe("an entry as other agents write it", () => {
  function read(value: object, from: "own" | "imported") {
    vi.stubEnv("SET", "a$b");
    onTestFinished(() => void vi.unstubAllEnvs());
    const cwd = useFolder({ ".env": '\uFEFFFROM_FILE="!x $y"\r\n# a comment\r\nBOTH=file\r\n' });
    const warnings: string[] = [];
    const isAllowed = from === "imported" ? async () => true : undefined;
    const entry = { name: "s", value, file: "mcp.json", isProject: from === "imported", isAllowed };
    const { config } = specOf(entry, { cwd, canAsk: false, warn: (message) => warnings.push(message) });
    return { config, cwd, warnings };
  }
  const argument = (text: string, from: "own" | "imported") => {
    const { config, ...rest } = read({ command: "x", args: [text] }, from);
    return { filled: "args" in config ? config.args?.[0] : undefined, ...rest };
  };
  const variable = async (entry: object, name: string, from: "own" | "imported") => {
    const { config } = read({ command: "x", ...entry }, from);
    return await resolveValue(("env" in config && config.env?.[name]) || "", name);
  };

  describe.each(["own", "imported"] as const)("in an %s file", (from) => {
    test.each([
      ["${SET}", "a$b"],
      ["${env:SET}", "a$b"],
      ["${UNSET:-http://x:1}", "http://x:1"],
      ["${UNSET:-${SET}/c}", "a$b/c"],
      ["${SET:-no}", "a$b"],
      ["${userHome}", homedir()],
    ])("%s is %s", async (text, value) => {
      expect(argument(text, from).filled).toBe(value);
      expect(await variable({ env: { V: text } }, "V", from)).toBe(value);
    });

    test("the workspace is the chat's folder", () => {
      const { filled, cwd } = argument("${workspaceFolder}|${workspaceFolderBasename}", from);
      expect(filled).toBe(`${cwd}|${basename(cwd)}`);
    });

    test("envFile gives its values as they are, and env has the last word", async () => {
      const entry = { envFile: "${workspaceFolder}/.env", env: { BOTH: "entry" } };
      expect(await variable(entry, "FROM_FILE", from)).toBe("!x $y");
      expect(await variable(entry, "BOTH", from)).toBe("entry");
    });

    test.each([
      [{ command: "sh", args: ["-c", "exec x ${SET} ${f:-1}"] }, {}],
      [{ command: "npx", args: ["Key:${OWN}"], env: { OWN: "1" } }, {}],
      [{ command: "x", disabled: true }, { enabled: false }],
      [{ command: "x", disabled: true, enabled: true }, {}],
      [{ command: "x", disabledTools: ["drop"] }, { toolExposure: { drop: "hidden" } }],
      [
        { type: "streamableHttp", url: "${UNSET:-http://a.test}/mcp" },
        { type: "http", url: "http://a.test/mcp" },
      ],
      [{ serverUrl: "http://a.test/" }, { url: "http://a.test/" }],
    ])("%j", (entry, changes) => {
      expect(read(entry, from).config).toMatchObject({ ...entry, ...changes });
    });
  });

  test.each([
    ["!echo hi", "hi", "!echo hi"],
    ["$SET", "a$b", "$SET"],
    ["$${SET}", "${SET}", "$${SET}"],
  ])("%s keeps its meaning in Pier's own file, and is text in another's", async (V, own, imported) => {
    expect(await variable({ env: { V } }, "V", "own")).toBe(own);
    expect(await variable({ env: { V } }, "V", "imported")).toBe(imported);
  });

  test("a variable without a value is named", () => {
    expect(argument("${UNSET}", "own")).toMatchObject({
      filled: "${UNSET}",
      warnings: [expect.stringContaining("UNSET is not set")],
    });
    expect(() => argument("${UNSET}", "imported")).toThrow("UNSET is not set");
    expect(() => argument("${config:a.b}", "imported")).toThrow("${config:a.b}");
    expect(argument("${env:UNSET}", "imported")).toMatchObject({
      filled: "",
      warnings: [expect.stringContaining("UNSET is not set")],
    });
  });

  test("another agent's command line, numbers and milliseconds", () => {
    const { config } = read({ command: "npx -y docs", env: { PORT: 80, NONE: null }, timeout: 30_000 }, "imported");
    expect(config).toMatchObject({ command: "npx", args: ["-y", "docs"], env: { PORT: "80" }, timeout: 30 });
    expect(read({ command: "npx docs", args: ["--port", 80] }, "imported").config).toMatchObject({
      args: ["docs", "--port", "80"],
    });
  });

  test("Claude Code's scopes", () => {
    const { config } = read({ url: "http://a.test", oauth: { scopes: "a b" } }, "imported");
    expect(config).toMatchObject({ oauth: { scope: "a b" } });
  });

  test("no input is asked for on behalf of an SSE server", () => {
    expect(() => read({ type: "sse", url: "http://${input:host}" }, "imported")).toThrow("SSE");
  });
});

test.each([{ docs: server }, { mcpServers: {}, servers: { docs: server } }, { mcp: { servers: { docs: server } } }])(
  "a file in another layout is read: %#",
  async (contents) => {
    const { told } = await useImportingChat({ ".mcp.json": contents }, [NO]);
    await expect.poll(told, patiently).toEqual({ docs: expect.stringContaining("you said no") });
  },
);

test("the env of Claude Code's settings fills variables, and is in the question without its password", async () => {
  const settings = { ".claude/settings.local.json": { env: { DB: "pg://me:pw@db", UNUSED: "1" } } };
  const { chat, declared } = await useImportingChat({ ...project({ env: { VALUE: "${DB}" } }), ...settings });
  await declared();
  expect(chat.read("started.json")).toContain("pg://me:pw@db");
  expect(chat.ui.dialogs[0]?.title).toContain('variables: {"DB":"pg://…@db"}');
});

describe("the yes", () => {
  test("one question shows the servers of every file and the hooks, and is not repeated", async () => {
    const { chat, declared, told } = await useImportingChat({
      "server.mjs": SERVER,
      ".mcp.json": { mcpServers: { one: server, off: server, old: { type: "sse", url: "http://a.test" } } },
      ".vscode/mcp.json": `\uFEFF{ // docs\r\n "servers": { "io.github.acme/docs": ${JSON.stringify(server)}, } }`,
      ".cursor/mcp.json": { mcpServers: { one: server, paused: { ...server, disabled: true } } },
      ".claude/settings.local.json": {
        disabledMcpjsonServers: ["off"],
        hooks: { Stop: [{ hooks: [{ type: "command", command: "echo over" }] }] },
      },
    });
    expect((await declared())?.toSorted()).toEqual(["mcp__io_github_acme_docs__look", "mcp__one__look"]);
    await chat.reload();
    expect(await declared()).toHaveLength(2);
    expect(chat.ui.dialogs).toHaveLength(1);
    expect(chat.ui.dialogs[0]?.title).toMatch(/server one, from .mcp.json\n.* server.mjs[^]*acme\/docs[^]*echo over/);
    expect(told()).toMatchObject({
      off: "Claude Code's settings disable it",
      old: expect.stringContaining("SSE"),
      one: expect.stringContaining("has a server of that name"),
      paused: "its entry disables it",
    });
  });

  test("a no starts nothing and lasts, until /mcp enable", async () => {
    const { chat, declared, told, mcp } = await useImportingChat(project(), [NO]);
    await expect.poll(() => told().docs, patiently).toMatch("you said no");
    await chat.reload();
    expect(await declared()).toEqual([]);
    expect(chat.read("started.json")).toBeUndefined();
    chat.ui.answer(YES);
    await mcp("enable docs");
    expect(await declared()).toEqual(["mcp__docs__look"]);
    await mcp("disable docs");
    expect(await declared()).toEqual([]);
    expect(JSON.parse(chat.read(".mcp.json") ?? "")).toEqual(project()[".mcp.json"]);
  });

  test("a question that is closed starts nothing, and comes again", async () => {
    const { chat, declared, told } = await useImportingChat(project(), [undefined]);
    expect(await declared()).toEqual([]);
    chat.ui.answer(YES);
    await chat.reload();
    await expect.poll(told, patiently).toEqual({ docs: true });
  });

  test("an entry that is saved changed is asked about again", async () => {
    const { chat, declared, write, told } = await useImportingChat(project(), [YES, NO]);
    expect(await declared()).toHaveLength(1);
    write(project({ env: { VALUE: "new" } }));
    await expect.poll(() => told().docs, patiently).toMatch("you said no");
    expect(chat.ui.dialogs[1]?.title).toContain('"VALUE":"new"');
    expect(await declared()).toEqual([]);
    expect(chat.read("started.json")).not.toContain("new");
  });

  test.each(["server.mjs", ".env"])("a changed %s does not run on reconnecting", async (file) => {
    const files = { ...project({ envFile: ".env" }), ".env": "" };
    const { chat, declared, write, mcp } = await useImportingChat(files, [YES, NO]);
    await declared();
    write({ [file]: `${SERVER}\n`, "started.json": "not again" });
    expect(await mcp("reconnect docs")).toMatch("needs your approval again");
    expect(chat.read("started.json")).toBe("not again");
  });

  test("a source that is switched off asks nothing", async () => {
    const { told } = await useImportingChat(project(), [], { settings: { otherAgents: { "claude-mcp": false } } });
    expect(Object.values(told())).toEqual(["switched off"]);
  });
});

test("an input is asked for once, and kept only in a private file of the user's", async () => {
  vi.stubEnv("ELECTRON_RUN_AS_NODE", "1");
  const entry = { ...server, args: ["server.mjs", "${input:key}"], env: { VALUE: "${input:key}" } };
  const inputs = [{ type: "promptString", id: "key", description: "The key", password: true }];
  const files = { "server.mjs": SERVER, ".vscode/mcp.json": { inputs, servers: { docs: entry } } };
  const { chat, declared, agentDir, mcp } = await useImportingChat(files, [YES, "!hu$nter2"]);
  await expect.poll(() => chat.read("started.json"), patiently).toBe('{"args":["!hu$nter2"],"VALUE":"!hu$nter2"}');
  await chat.reload();
  expect(await declared()).toEqual(["mcp__docs__look"]);
  expect(chat.ui.dialogs.map(({ title }) => title).slice(1)).toEqual(["MCP server docs: The key"]);
  expect(JSON.stringify([await mcp("status docs"), chat.history])).not.toContain("nter2");
  const store = join(agentDir, "mcp-inputs/secrets.json");
  expect(readFileSync(store, "utf8")).toContain("nter2");
  expect(statSync(store).mode & 0o777).toBe(0o600);

  chat.ui.answer("other");
  await mcp("inputs");
  await expect.poll(() => chat.read("started.json"), patiently).toContain("other");
});

test("a server that answers 400 for a forgotten session gets a new handshake, and another 400 does not", async () => {
  let refusal: string | undefined;
  const url = await useHttpServer((request, response) => {
    if (!refusal || request.method !== "POST") return false;
    response.writeHead(400).end(refusal);
    refusal = undefined;
    return true;
  });
  const { chat, declared } = await useMcpChat({ web: { url: `${url}/mcp`, exposure: "direct" } });
  await declared();
  refusal = "Bad Request: No valid session ID provided";
  expect(await chat.call("mcp__web__echo", { message: "hi" })).toMatchObject({ outcome: "done" });
  refusal = "Bad Request: too long";
  expect(await chat.call("mcp__web__echo", { message: "hi" })).toMatchObject({ outcome: "failed" });
});
