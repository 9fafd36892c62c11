import { describe, expect, test } from "vitest";
import type { BreakRow } from "../../src/protocol/context.ts";
import { trimResults } from "../../src/session/compaction/trim-results.ts";
import { FORMATS, PRICES } from "./caching-server.ts";
import { extension, IMAGE, useChat, words } from "./open-picture.ts";

const READ = { tool: "read", input: { path: "a.txt" } };
const files = { "AGENTS.md": words("rule", 800), "a.txt": words("line", 400) };

/** Each adds `text` to a request, in its own way. */
const HANDLERS = {
  before_agent_start: (text: string) => `(e) => ({ systemPrompt: ${text} + e.systemPrompt })`,
  context: (text: string) =>
    `(e) => ({ messages: [{ role: "user", content: ${text}, timestamp: Date.now() }, ...e.messages] })`,
  context_with_system: (text: string) => `(e) => { e.messages[0].content += ${text}; }`,
  before_provider_request: (text: string) =>
    `(e) => { e.payload.messages.unshift({ role: "user", content: ${text} }); }`,
};
const EDIT_FIRST_MESSAGE = `(e, ctx) => ({ entries: [{ type: "context_edit", replacement: { content: "Gone" },
  targetId: ctx.sessionManager.getBranch().find((entry) => entry.message?.role === "user").id }] })`;
const steady = extension(
  [
    ...Object.entries(HANDLERS).map(([event, handler]) => `pi.on("${event}", ${handler('"Same. "')});`),
    `pi.on("context", (e) => ({ messages: [...e.messages, { role: "user", content: "Be brief.", timestamp: n++ }] }));`,
    `pi.on("before_provider_request", (e) => { e.payload.metadata = { user_id: "u" + n++ }; });`,
    `pi.on("turn_start", () => pi.setActiveTools(pi.getActiveTools()));`,
  ].join("\n"),
);
/** A culprit stands between two of these. */
const bystanders = { "extensions/a.ts": steady, "extensions/z.ts": steady };
const withCulprit = (body: string) => ({ ...bystanders, "extensions/m.ts": extension(body) });

describe.each(FORMATS)("in the format %s", (api) => {
  test("handlers that add the same text each time break nothing", async () => {
    const chat = await useChat(api, { files, agentFiles: bystanders });
    chat.turns.push(READ, { text: "Read." }, READ);
    await chat.send("One", "Two");
    expect(await chat.causes()).toEqual([]);
  });

  test.each([
    ["before_agent_start", "a prompt", HANDLERS.before_agent_start("n++")],
    ["before_agent_start", "a section", "(e) => { e.systemPromptOptions.sections.clock = `${n++}`; }"],
    ["before_agent_start", "the tools", `(e) => { if (n++) e.systemPromptOptions.selectedTools = ["read"]; }`],
    ["context", "a message", HANDLERS.context("`${n++}`")],
    ["context_with_system", "a section", HANDLERS.context_with_system("n++")],
    ["before_provider_request", "a message", HANDLERS.before_provider_request("`${n++}`")],
    ["before_provider_request", "the tools", "(e) => { if (n++) e.payload.tools.pop(); }"],
    ["turn_end", "a message", EDIT_FIRST_MESSAGE],
  ])("names the %s handler that changes %s, and what that cost", async (event, what, handler) => {
    const all = withCulprit(`pi.on("${event}", ${handler});`);
    // The bystanders replace the whole prompt, which would undo a change to a section.
    const agentFiles = what === "a section" ? { "extensions/m.ts": all["extensions/m.ts"] } : all;
    const chat = await useChat(api, { files, agentFiles });
    await chat.send(words("One", event === "turn_end" ? 1 : 1000), "Two");

    const { breaks } = await chat.picture();
    expect(breaks).toMatchObject([{ ago: 0, by: { extension: "m", event, location: { line: 2 } } }]);
    const [before, now] = [chat.counts[0]!, chat.counts[1]!];
    const lost = Math.min(before.total, now.total) - now.read;
    const paid = api === "anthropic-messages" ? PRICES.cacheWrite : PRICES.input;
    expect(Math.abs(breaks[0]!.tokens - lost)).toBeLessThan(now.total * 0.1);
    expect(breaks[0]!.cost).toBeCloseTo((breaks[0]!.tokens * (paid - PRICES.cacheRead)) / 1e6, 5);
  });

  test("names each change of the user's, and no bystander", async () => {
    const chat = await useChat(api, {
      files,
      agentFiles: bystanders,
      settings: { compaction: { keepRecentTokens: 50 } },
    });
    const next = async () => (
      await chat.send(words("Go", 100)),
      (await chat.picture()).breaks.find(({ ago }) => ago === 0)?.cause
    );
    await chat.send("One");
    chat.session().selection.setThinkingLevel("high");
    expect(await next()).toMatch(/^The thinking level changed from \w+ to high\.$/);
    chat.project.write({ "AGENTS.md": "Other rules." });
    await chat.owner.reload();
    expect(await next()).toBe("The instructions changed: AGENTS.md.");
    const leaf = chat.session().history.getLeafId()!;
    await chat.send("A wrong turn", "And on");
    await chat.session().navigateTree(leaf);
    expect(await next()).toBe("The chat was rewound, or moved to another branch.");
    await chat.session().compact();
    expect(await next()).toBe("The conversation was compacted.");
    await chat.session().selection.setModel(chat.session().models.getModel("scripted", "other")!);
    expect(await next()).toBe("The model changed from scripted/main to scripted/other.");
    expect(await next()).toBeUndefined();
  });

  test("a model that takes updates in its conversation keeps its cache through them", async () => {
    const chat = await useChat(api, { files, compat: { supportsMidConvoSystemMessages: true } });
    await chat.send("One");
    chat.project.write({ "AGENTS.md": "Other rules." });
    await chat.owner.reload();
    await chat.send("Two");
    expect(chat.counts[1]!.read).toBe(chat.counts[0]!.total);
    expect(await chat.causes()).toEqual([]);
  });
});

test("a break at the start of a run outlasts the requests after it, and a refusal before it", async () => {
  const agentFiles = withCulprit(`pi.on("before_agent_start", ${HANDLERS.before_agent_start("Math.min(n++, 1)")});`);
  const chat = await useChat("openai-completions", { files, agentFiles });
  await chat.send("One");
  chat.turns.push("refuse", READ, READ, READ, READ);
  await chat.send("Two", "Three", "Four");
  expect((await chat.picture()).breaks).toMatchObject([{ ago: 5, times: 1, by: { extension: "m" } }]);
});

test("so does one in the middle of a run", async () => {
  const prune = `pi.on("context", (e) => { if (n++ >= 3) e.messages[1].content = "Pruned."; });`;
  const chat = await useChat("anthropic-messages", { files, agentFiles: withCulprit(prune) });
  chat.turns.push(READ, READ, READ, READ, READ, READ);
  await chat.send("One");
  expect((await chat.picture()).breaks).toMatchObject([{ ago: 3, times: 1, by: { extension: "m" } }]);
});

test("names the line that changed the active tools", async () => {
  const agentFiles = withCulprit(
    `pi.registerCommand("few", { handler() {\npi.setActiveTools(["read", "bash", "edit"]); } });`,
  );
  const chat = await useChat("openai-completions", { agentFiles });
  await chat.send("One", "/few", "Two");
  expect(await chat.causes()).toEqual(["The extension m (m.ts:3) changed the active tools: write removed."]);
  expect(await chat.row("m")).toMatchObject({ tokens: 0, switch: { on: true } });
});

test("names Pier's own trimming", async () => {
  const chat = await useChat("openai-completions", { files });
  chat.turns.push(READ);
  await chat.send("One");
  trimResults(chat.session().history, 0);
  await chat.send("Two");
  expect(await chat.causes()).toEqual(["Pier shortened tool results, to fit the context window."]);
});

test("names the images that Pier left out", async () => {
  const chat = await useChat("anthropic-messages", { settings: { defaultModel: "two-images" } });
  for (const text of ["One", "Two", "Three"]) await chat.session().prompt(text, { images: [IMAGE] });
  expect(await chat.causes()).toEqual(["Pier left out or scaled earlier images, to fit the model's limits."]);
});

test("prices a break at the tier that the request was in", async () => {
  const chat = await useChat("openai-completions", { files });
  await chat.send("One");
  await chat.session().selection.setModel(chat.session().models.getModel("scripted", "tiered")!);
  await chat.send("Two");
  const [{ tokens, cost }] = (await chat.picture()).breaks as [BreakRow];
  expect([tokens > 1000, cost]).toEqual([true, expect.closeTo((tokens * (8 - 2)) / 1e6, 6)]);
});

describe("Pier keeps the cache", () => {
  test("when a failed reply is tried again", async () => {
    const chat = await useChat("openai-completions", {
      agentFiles: {
        "extensions/a.ts": extension(`pi.on("before_agent_start", ${HANDLERS.before_agent_start('"Same. "')});`),
      },
    });
    await chat.send("One");
    chat.turns.push("refuse");
    await chat.send("Two");
    await chat.session().tryAgain();
    expect(chat.counts[1]!.read).toBe(chat.counts[0]!.total);
  });

  test("through a reload, after a tool was switched on", async () => {
    const chat = await useChat("openai-completions");
    chat.session().tools.setActive([...chat.session().tools.activeNames, "grep"]);
    await chat.send("One");
    await chat.owner.reload();
    await chat.send("Two");
    expect(chat.counts[1]!.read).toBe(chat.counts[0]!.total);
  });
});
