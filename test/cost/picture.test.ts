import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { writeAttachment } from "../../src/history/user-message.ts";
import { RequestLog } from "../../src/runtime/trace/request-log.ts";
import { runPier } from "../support/command-line.ts";
import { unruly } from "../support/mcp-servers.ts";
import { useFolder, useProject } from "../support/project.ts";
import { FORMATS, PRICES, useCachingServer } from "./caching-server.ts";
import { extension, IMAGE, PIXEL, useChat, words } from "./open-picture.ts";

const SKILL = { "skills/deploy/SKILL.md": `---\nname: deploy\ndescription: ${words("ship", 100)}\n---\nShip it.` };
const AGENTS = { "AGENTS.md": words("rule", 800) };
const STYLE = `pi.on("before_agent_start", (e) => ({ systemPrompt: e.systemPrompt + "\\n" + "style ".repeat(400) }));`;
const sum = (numbers: number[]) => numbers.reduce((all, one) => all + one, 0);
const about = (tokens: number, margin = 0.15) =>
  expect.toSatisfy((given: number) => Math.abs(given / tokens - 1) < margin);

async function sendAttached(chat: Awaited<ReturnType<typeof useChat>>) {
  await chat.session().prompt("Look", { attachments: [writeAttachment({ label: "cart.js" }, words("cart", 400))] });
}

describe.each(FORMATS)("in the format %s", (api) => {
  test("each source has its share of the provider's count, and of the money", async () => {
    const chat = await useChat(api, {
      files: { ...AGENTS, "log.txt": words("line", 1600) },
      agentFiles: {
        ...SKILL,
        "extensions/style.ts": extension(STYLE),
        "extensions/memo.ts": extension(
          `pi.on("before_agent_start", () => ({ message: { customType: "x", content: "memo ".repeat(200) } }));`,
        ),
        "extensions/hint.ts": extension(
          `pi.on("context", (e) => { e.messages[0].content.push({ type: "text", text: "hint ".repeat(200) }); });`,
        ),
        "extensions/censor.ts": extension(
          `pi.on("context", (e) => { for (const m of e.messages) if (m.toolName) m.content[0].text = m.content[0].text.replace("line", "x"); });`,
        ),
        "extensions/wire.ts": extension(
          `pi.on("before_provider_request", (e) => { e.payload.messages.unshift({ role: "user", content: "wire ".repeat(200) }); });`,
        ),
      },
    });
    chat.turns.push({ tool: "read", input: { path: "log.txt" } });
    await sendAttached(chat);

    const { request, rows, breaks } = await chat.picture();
    const { total, read } = chat.counts[1]!;
    const paid = api === "anthropic-messages" ? PRICES.cacheWrite : PRICES.input;
    expect(request).toMatchObject({ isCounted: true, isRebuilt: false, input: { tokens: total, cacheRead: read } });
    expect(sum(rows.map(({ tokens }) => tokens))).toBe(total);
    expect(sum(rows.map(({ cost }) => cost!))).toBeCloseTo((read * PRICES.cacheRead + (total - read) * paid) / 1e6, 9);
    const find = (kind: string, label: string) => rows.find((row) => row.kind === kind && row.label === label)!;
    for (const [kind, label, tokens] of [
      ["instructions", "AGENTS.md", 1000],
      ["skill", "deploy", 160],
      ["extension", "style", 600],
      ["extension", "memo", 250],
      ["extension", "hint", 250],
      ["extension", "wire", 250],
      ["attachment", "cart.js", 500],
      ["result", "read", 2000],
    ] as const)
      expect(find(kind, label)?.tokens, label).toEqual(about(tokens));
    expect(find("extension", "censor")).toBeUndefined();
    expect(
      rows
        .filter(({ kind }) => kind === "tool")
        .map(({ label }) => label)
        .sort(),
    ).toEqual(["bash", "edit", "read", "write"]);
    // The instructions came from the cache, and the result is new.
    const price = (row: (typeof rows)[number]) => (row.cost! / row.tokens) * 1e6;
    expect(price(find("instructions", "AGENTS.md"))).toBeCloseTo(PRICES.cacheRead, 1);
    expect(price(find("result", "read"))).toBeGreaterThan(paid * 0.9);
    expect(breaks).toEqual([]);
  });

  test("thinking is a source for the model that thought it, and no other is sent it", async () => {
    const chat = await useChat(api, { files: AGENTS });
    const tokensOf = async (label: string) => (await chat.row(label))?.tokens;
    chat.turns.push({ text: "Thought.", thinking: words("hmm", 2000) });
    await chat.send("One", "Two");
    expect([await tokensOf("Thinking"), await tokensOf("AGENTS.md")]).toEqual([about(2000), about(1000)]);
    expect(await chat.causes()).toEqual([]);

    await chat.session().selection.setModel(chat.session().models.getModel("scripted", "other")!);
    await chat.send("Three");
    expect(chat.lastSent()).not.toContain("hmm");
    expect([await tokensOf("Thinking"), await tokensOf("AGENTS.md")]).toEqual([undefined, about(1000)]);
  });

  test("a request that was stopped has the count that had arrived, and breaks nothing", async () => {
    const chat = await useChat(api, { files: AGENTS });
    await chat.send("One");
    chat.turns.push({ text: words("half", 2000), hangs: true });
    const stopper = chat.session().subscribe(({ type }) => void (type === "message_update" && chat.session().abort()));
    await chat.send("Two");
    stopper.dispose();
    const { total, read } = chat.counts[1]!;
    const cost = expect.closeTo((read * PRICES.cacheRead + (total - read) * PRICES.cacheWrite) / 1e6, 9);
    const { isCounted, input } = (await chat.picture()).request!;
    expect([isCounted, input.tokens, input.cost]).toEqual(
      api === "anthropic-messages" ? [true, total, cost] : [false, about(total, 0.5), undefined],
    );

    await chat.send("Three");
    expect((await chat.row("Replies and calls"))?.tokens).toBeLessThan(10);
    expect([chat.counts[2]!.read, await chat.causes()]).toEqual([total, []]);
  });

  test("a resumed chat has its picture and its breaks at once", async () => {
    const chat = await useChat(api, { files: AGENTS });
    await chat.send("One");
    chat.project.write({ "AGENTS.md": `New. ${AGENTS["AGENTS.md"]}` });
    await chat.owner.reload();
    await chat.send("Two", "Three");
    const { rows, breaks } = await chat.picture();
    expect(breaks).toMatchObject([{ cause: "The instructions changed: AGENTS.md.", ago: 1 }]);

    expect(await (await chat.restart()).picture()).toMatchObject({ rows, breaks, request: { isRebuilt: true } });
  });
});

test("a chat has no picture until it sends something, and a model with no price has no money", async () => {
  const chat = await useChat("openai-completions", { settings: { defaultModel: "free" } });
  expect(await chat.picture()).toEqual({ request: undefined, rows: [], breaks: [] });
  await chat.send("One");
  await expect.poll(() => chat.shown()?.request?.input.tokens).toBe(chat.counts[0]!.total);
  expect(JSON.stringify(chat.shown())).not.toContain('"cost"');
});

test("a request that was refused is shown, so that what made it too large can be switched off", async () => {
  const chat = await useChat("openai-completions", { agentFiles: { "extensions/style.ts": extension(STYLE) } });
  chat.turns.push("refuse");
  await sendAttached(chat);
  expect((await chat.picture()).request).toMatchObject({ isCounted: false, isRebuilt: false });
  expect((await chat.row("style"))?.tokens).toBeGreaterThan(500);
  await chat.flip("cart.js", false);
  await chat.session().tryAgain();
  expect([chat.lastSent().includes("cart cart"), await chat.causes()]).toEqual([false, []]);
});

test("an image costs a model that cannot see only its note", async () => {
  const chat = await useChat("openai-completions", { settings: { defaultModel: "other" } });
  await chat.session().prompt("Look", { images: [IMAGE] });
  expect((await chat.row("Image 1"))?.tokens).toBeLessThan(20);
});

test("an extension has a row for its tools to stand under, also once either is off", async () => {
  const tool = `pi.registerTool({ name: "grep", description: "Confined.", parameters: { type: "object" }, execute() {} });`;
  const chat = await useChat("openai-completions", { agentFiles: { "extensions/jail.ts": extension(tool) } });
  await chat.send("One");
  const { kind, key, label, switch: control } = (await chat.row("jail"))!;
  expect(control?.warning).toContain("the grep tool");
  expect(await chat.row("grep")).toMatchObject({ owner: { kind, key, label } });
  await chat.flip("grep", false);
  await chat.send("Two");
  expect(await chat.row("grep")).toMatchObject({ owner: { key }, tokens: 0 });
});

describe("switches", () => {
  test("take a source out also for a model that is sent updates of its prompt", async () => {
    const compat = { supportsMidConvoSystemMessages: true };
    const chat = await useChat("openai-completions", { files: AGENTS, compat });
    await chat.send("One");
    await chat.flip("AGENTS.md", false);
    await chat.send("Two", "Three");
    expect(chat.lastSent()).not.toContain("rule rule");
    expect(chat.counts[2]!.read).toBe(chat.counts[1]!.total);
    const restarted = await chat.restart();
    expect(await restarted.row("AGENTS.md")).toMatchObject({ tokens: 0 });
    expect(await restarted.causes()).toEqual(["You switched off AGENTS.md."]);
  });

  test("an image keeps its name when Pier leaves out one before it", async () => {
    const chat = await useChat("anthropic-messages", { settings: { defaultModel: "two-images" } });
    await chat.session().prompt("Look", { images: [IMAGE, IMAGE, IMAGE] });
    const large = (await chat.picture()).rows.filter(({ kind, tokens }) => kind === "attachment" && tokens > 100);
    expect(large.map(({ label }) => label).sort()).toEqual(["Image 2", "Image 3"]);
  });

  test.each([
    ["AGENTS.md", "rule rule", false],
    ["deploy", "ship ship", true],
    ["write", "Create a file", false],
    ["cart.js", "cart cart", false],
    ["style", "style style", true],
  ])("%s stays off through a restart, takes the blame, and comes back", async (label, mark, isSaved) => {
    const first = await useChat("openai-completions", {
      files: AGENTS,
      agentFiles: { ...SKILL, "extensions/style.ts": extension(STYLE) },
    });
    await sendAttached(first);
    expect(first.lastSent()).toContain(mark);
    await first.flip(label, false);
    await first.send("Two");
    expect(first.lastSent()).not.toContain(mark);
    expect(await first.causes()).toEqual([`You switched off ${label}.`]);

    const chat = await first.restart();
    await chat.send("Three");
    expect(chat.lastSent()).not.toContain(mark);
    expect((await chat.row(label))?.switch).toMatchObject({ on: false, isSaved });
    await chat.flip(label, true);
    expect((await chat.row(label))?.switch?.on).toBe(true);
    await chat.send("Four");
    expect(chat.lastSent()).toContain(mark);
    expect((await chat.causes())[0]).toBe(`You switched on ${label}.`);
  });

  test("a tool stays off through a rewind, and through a restart before the next request", async () => {
    const chat = await useChat("openai-completions");
    await chat.send("One");
    const leaf = chat.session().history.getLeafId()!;
    await chat.send("Two");
    await chat.flip("write", false);
    await chat.session().navigateTree(leaf);
    expect(chat.session().tools.activeNames).not.toContain("write");
    expect((await chat.restart()).session().tools.activeNames).toEqual(["read", "bash", "edit"]);
  });

  test("one image of two goes off, and the other keeps its name", async () => {
    const chat = await useChat("anthropic-messages");
    const imagesSent = () => chat.lastSent().split(PIXEL).length - 1;
    await chat.session().prompt("Look", { images: [IMAGE, IMAGE] });
    await chat.flip("Image 1", false);
    await chat.send("Two");
    expect([imagesSent(), await chat.causes()]).toEqual([1, ["You switched off Image 1."]]);
    expect((await chat.row("Image 2"))?.switch?.on).toBe(true);
    await chat.flip("Image 1", true);
    await chat.send("Three");
    expect(imagesSent()).toBe(2);
  });

  test("an extension that guards calls goes off only once the user has been told", async () => {
    const guard = extension(`${STYLE} pi.on("tool_call", () => ({ block: true }));`);
    const chat = await useChat("openai-completions", { agentFiles: { "extensions/guard.ts": guard } });
    await chat.send("One");
    await chat.flip("guard", false);
    expect((await chat.row("guard"))?.switch).toMatchObject({
      on: true,
      warning: expect.stringContaining("tool calls"),
    });
    expect(chat.session().runner.hasHandlers("tool_call")).toBe(true);
    await chat.flip("guard", false, true);
    expect(chat.session().runner.hasHandlers("tool_call")).toBe(false);
  });

  test("an MCP server is one source, and its switch is that of mcp.json", async () => {
    const mcpServers = { "my-server": { ...unruly(), exposure: "direct" } };
    const chat = await useChat("openai-completions", {
      bundled: ["mcp"],
      agentFiles: { "mcp.json": JSON.stringify({ mcpServers }) },
    });
    await chat.send("One");
    expect(await chat.row("my-server")).toMatchObject({ kind: "mcp", switch: { on: true, isSaved: true } });
    await chat.flip("my-server", false);
    await chat.send("Two");
    expect(JSON.parse(chat.project.read("../agent/mcp.json")!).mcpServers["my-server"].enabled).toBe(false);
    expect(chat.lastSent()).not.toContain("mcp__my_server");
    expect(await chat.causes()).toEqual(["You switched off my-server."]);

    await chat.send("/mcp enable my-server", "Three");
    expect((await chat.causes())[0]).toMatch(/^The tools of the MCP server my-server changed: .* added\.$/);
    expect((await chat.row("my-server"))?.switch?.on).toBe(true);
  });
});

describe("while it is closed", () => {
  test("the log reads nothing of what it holds, and holds little", () => {
    const { proxy, revoke } = Proxy.revocable([], {});
    revoke();
    const untouchable = proxy as never;
    const log = new RequestLog();
    for (let request = 0; request < 100; request++) {
      log.edited({
        by: { extension: "a", extensionPath: "a", event: "context" },
        before: untouchable,
        after: untouchable,
      });
      log.prepared({ model: untouchable, messages: untouchable, isPromptForced: false });
      log.sent(untouchable);
      log.announce({
        type: "message_end",
        message: { role: "assistant", stopReason: "stop", timestamp: request } as never,
      });
    }
    expect(log.held.map(({ reply }) => reply?.timestamp)).toEqual([0, 98, 99]);
  });

  test.each([
    ["no handler", 0, ""],
    ["a handler that only looks", 1, `pi.on("before_provider_request", () => {});`],
  ])("with %s, it holds the history's own messages and %i payloads", async (_name, payloads, body) => {
    const chat = await useChat("openai-completions", { agentFiles: { "extensions/a.ts": extension(body) } });
    // The cache holds, so only the first and the last two are kept.
    await chat.send("One", "Two", "Three", "Four", "Five");
    const { held } = chat.trace.requests;
    const own = new Set<unknown>(chat.session().history.buildSessionProjection().messages);
    expect(held.map(({ messages }) => messages.every((message) => own.has(message)))).toEqual([true, true, true]);
    expect(held.filter(({ payload }) => payload)).toHaveLength(payloads);
    await chat.owner.newSession();
    expect(chat.trace.requests.held).toEqual([]);
  });

  test("a picture that was open follows the chat no more", async () => {
    const chat = await useChat("openai-completions");
    await chat.picture();
    chat.context.close();
    await chat.send("One");
    expect(chat.shown()).toBeNull();
  });

  test("its code is loaded by --trace alone, which writes the figures and the breaks", async () => {
    const { modelsFile, counts } = await useCachingServer("anthropic-messages");
    const project = await useProject({
      files: AGENTS,
      agentFiles: {
        "models.json": modelsFile,
        "extensions/clock.ts": extension(
          `pi.on("before_agent_start", (e) => ({ systemPrompt: n++ + "\\n" + e.systemPrompt }));`,
        ),
      },
    });
    // V8's coverage lists every file that a process has loaded.
    const loadsIt = async (...args: string[]) => {
      const folder = useFolder();
      expect(await runPier(project, ["-p", ...args], { env: { NODE_V8_COVERAGE: folder } })).toMatchObject({ code: 0 });
      return readdirSync(folder)
        .flatMap((name) => JSON.parse(readFileSync(join(folder, name), "utf8")).result)
        .filter(({ url }) => /^file:.*\/dist\//.test(url))
        .some(({ url }) => readFileSync(new URL(url), "utf8").includes("The thinking level changed from"));
    };
    expect(await loadsIt("Zero")).toBe(false);
    expect(await loadsIt("--trace", "trace.jsonl", "One", "Two")).toBe(true);

    const lines = project
      .read("trace.jsonl")!
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const [first, second] = lines.filter(({ type }) => type === "context");
    expect(first).toMatchObject({
      request: lines.find(({ type }) => type === "request").id,
      input: { tokens: counts[1]!.total },
    });
    expect(first.sources[0]).toMatchObject({ kind: "instructions", label: "AGENTS.md", cost: expect.any(Number) });
    expect(first.cacheBreak).toBeUndefined();
    expect(second.cacheBreak.by).toMatchObject({
      extension: "clock",
      event: "before_agent_start",
      location: { line: 2 },
    });
    expect(lines.at(-1).type).toBe("totals");
  });
});
