import { fauxAssistantMessage, fauxProvider } from "@earendil-works/pi-ai";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ModelRegistry } from "../../src/models/model-registry.ts";
import { defaultModelIds } from "../../src/models/providers/catalog.ts";
import { serve } from "../support/loopback.ts";
import { HELLO, useModels } from "./runtime.ts";

const cost = { input: 1, output: 2, cacheRead: 0, cacheWrite: 0 };
const definition = (id: string) => ({
  id,
  name: id,
  reasoning: false,
  input: ["text" as const],
  cost,
  contextWindow: 9000,
  maxTokens: 900,
});
const ids = (models: readonly { id: string }[]) => models.map(({ id }) => id);

describe("the catalogue", () => {
  test("has every provider's default model, and none is available without a key", async () => {
    const models = await (await useModels()).start();
    expect([...defaultModelIds].filter(([provider, id]) => id && !models.getModel(provider, id))).toEqual([]);
    expect(await models.getAvailable()).toEqual([]);
  });

  test("when it comes late, goes under what was configured before", async () => {
    const { start, server } = await useModels();
    const models = await start({ groq: { baseUrl: server.url, models: [{ id: "extra" }] } }, { deferCatalog: true });
    models.registerProvider("anthropic", { baseUrl: server.url });
    expect([models.getProviders(), models.problems]).toEqual([[], []]);
    await models.loadCatalog();
    expect(models.getModel("groq", "extra")).toMatchObject({ api: "openai-completions", baseUrl: server.url });
    expect(models.getModels("anthropic")[0]?.baseUrl).toBe(server.url);
  });
});

describe("models.json", () => {
  test("a model with only an id gets the defaults and answers", async () => {
    const { start, local, server, ask } = await useModels();
    const models = await start({ local });
    expect(server.requests).toEqual([]);
    expect(await models.getAvailable()).toMatchObject([
      { id: "main", name: "main", input: ["text"], reasoning: false, contextWindow: 128_000, maxTokens: 16_384 },
    ]);
    expect(await ask(models)).toMatchObject({ stopReason: "stop", headers: { authorization: "Bearer none" } });
  });

  test("a server that has moved is followed, with the whole request", async () => {
    const { start, local, server, ask } = await useModels();
    const moved = await serve(() => ({ redirect: `${server.url}/chat/completions` }));
    onTestFinished(moved.close);
    const models = await start({ local: { ...local, baseUrl: moved.url } });
    expect(await ask(models)).toMatchObject({ stopReason: "stop" });
    expect(server.requests).toMatchObject([{ body: { messages: [{ role: "user", content: "hello" }] } }]);
  });

  test("redirects a built-in provider, which keeps its models and its key", async () => {
    const { start, server, ask } = await useModels();
    vi.stubEnv("GROQ_API_KEY", "from-env");
    const models = await start({ groq: { baseUrl: server.url } });
    expect((await ask(models, "groq", "openai/gpt-oss-120b")).headers?.authorization).toBe("Bearer from-env");
  });

  test("overrides merge field by field, also over an extension's model", async () => {
    const { start, local } = await useModels();
    const modelOverrides = { main: { cost: { output: 7 }, maxTokens: 5 }, unknown: { maxTokens: 1 } };
    const models = await start({ local: { ...local, modelOverrides } });
    models.registerProvider("local", { models: [definition("main")] });
    expect(models.getModels("local")).toMatchObject([
      { cost: { input: 1, output: 7 }, maxTokens: 5, contextWindow: 9000 },
    ]);
  });

  test("a model's compat goes over its provider's", async () => {
    const { start, local } = await useModels();
    const compat = { supportsStore: false, supportsDeveloperRole: false };
    const models = await start({
      local: { ...local, compat, models: [{ id: "main", compat: { supportsStore: true } }] },
    });
    expect(models.getModel("local", "main")?.compat).toEqual({ supportsStore: true, supportsDeveloperRole: false });
  });

  test("reads the same with a byte order mark, CRLF, comments and trailing commas", async () => {
    const { start, local, write } = await useModels();
    const clean = (await start({ local })).getModels("local");
    write("models.json", `\uFEFF// mine\r\n{"providers": {\r\n/* one */ "local": ${JSON.stringify(local)},\r\n},}\r\n`);
    const saved = await start();
    expect([saved.getModels("local"), saved.problems]).toEqual([clean, []]);
  });

  const at = '"baseUrl": "http://127.0.0.1:1"';
  test.each([
    [
      `{ ${at},\n"models": [{ "id": "a", "contextWindow": "8k" }] }`,
      4,
      "models[0].contextWindow must be a number above 0",
    ],
    [`{ ${at},\n"models": [{ "name": "a" }] }`, 4, "models[0].id must be text"],
    [`{ ${at},\n"models": ["a"] }`, 4, "models[0] must be an object"],
    [`{ ${at},\n"headers": { "x": 1 } }`, 4, "headers.x must be text"],
    ['{\n"baseUrl": "localhost:11434" }', 4, "baseUrl must be an address"],
    [`{ ${at}, "models": [{ "id": "a" }] }`, 3, 'model "a" needs an "api"'],
    ['{ "api": "openai-completions", "models": [{ "id": "a" }] }', 3, 'model "a" needs a "baseUrl"'],
    ["null", 3, "it must be an object"],
  ])("%j is reported with its line, and the other providers stay", async (entry, line, reason) => {
    const { start, local, write } = await useModels();
    write("models.json", `{ "providers": {\n"local": ${JSON.stringify(local)},\n"bad": ${entry} } }`);
    const models = await start();
    expect(models.getError()).toContain(`models.json:${line}: provider "bad" is left out: ${reason}`);
    expect(ids(await models.getAvailable())).toEqual(["main"]);
  });

  test("a broken file names its line, and a refresh takes up the fixed one", async () => {
    const { start, local, write } = await useModels();
    write("models.json", '{\n"providers": {\n"a" {} } }');
    const models = await start();
    expect(models.getError()).toMatch(/models\.json:3: not valid JSON/);
    write("models.json", { providers: { local } });
    await models.refresh({ allowNetwork: false });
    expect([models.problems, ids(models.getAvailableSnapshot())]).toEqual([[], ["main"]]);
  });

  test("an unknown api fails the request with the known ones", async () => {
    const { start, local, ask } = await useModels();
    const { errorMessage } = await ask(await start({ local: { ...local, api: "openai" } }));
    expect(errorMessage).toMatch(/Unknown api "openai".*openai-completions/);
  });
});

describe("registrations", () => {
  test("overlay the file and each other, count at once, and can be taken back", async () => {
    const { start, local, ask } = await useModels();
    const models = await start({ local: { ...local, headers: { "x-file": "1", "x-owner": "file" } } });
    models.registerProvider("local", { apiKey: "first", models: [definition("mine")] });
    models.registerProvider("local", { apiKey: undefined, headers: { "x-owner": "second" } });
    expect(ids(models.getAvailableSnapshot())).toEqual(["mine"]);
    const { headers } = await ask(models, "local", "mine");
    expect(headers).toMatchObject({ authorization: "Bearer first", "x-file": "1", "x-owner": "second" });
    models.unregisterProvider("local");
    expect(ids(models.getAvailableSnapshot())).toEqual(["main"]);
  });

  test("one that does not add up throws and leaves nothing", async () => {
    const models = await (await useModels()).start();
    expect(() => models.registerProvider("acme", { models: [definition("a")] })).toThrow(/"acme".*needs an "api"/);
    expect([models.getProvider("acme"), models.getRegisteredProviderIds()]).toEqual([undefined, []]);
  });

  test("an extension can stream by itself", async () => {
    const { start, ask } = await useModels();
    const models = await start();
    const faux = fauxProvider();
    faux.setResponses([fauxAssistantMessage("mine")]);
    const streamSimple = faux.provider.streamSimple.bind(faux.provider);
    models.registerProvider("own", { api: faux.api, apiKey: "none", streamSimple, models: [definition("a")] });
    expect((await ask(models, "own", "a")).content).toEqual([{ type: "text", text: "mine" }]);
  });

  test("models.json goes over a whole provider from an extension", async () => {
    const { start } = await useModels();
    const faux = fauxProvider();
    const { provider } = faux;
    const models = await start({ [provider.id]: { modelOverrides: { [faux.getModel().id]: { name: "Renamed" } } } });
    models.registerNativeProvider(provider);
    expect(await models.getAvailable()).toMatchObject([{ name: "Renamed" }]);
  });

  test("a live list is fetched only by a refresh", async () => {
    const { start, local } = await useModels();
    const models = await start();
    const refreshModels = ({ allowNetwork }: { allowNetwork: boolean }) =>
      Promise.resolve([definition(allowNetwork ? "fetched" : "cached")]);
    models.registerProvider("live", { ...local, models: [], refreshModels });
    expect(ids(await models.getAvailable())).toEqual(["cached"]);
    await models.refresh({ providers: ["live"] });
    expect(ids(await models.getAvailable())).toEqual(["fetched"]);
  });
});

test("the registry gives extensions a model's key and headers, and sends their requests", async () => {
  const { start, local, server } = await useModels();
  vi.stubEnv("TEAM", "blue");
  const entry = { ...local, headers: { "X-Team": "none" }, models: [{ id: "main", headers: { "x-team": "$TEAM" } }] };
  const registry = new ModelRegistry(await start({ local: entry }));
  const model = registry.find("local", "main")!;
  expect(await registry.getApiKeyAndHeaders(model)).toEqual({
    ok: true,
    apiKey: "none",
    headers: { "x-team": "blue" },
  });
  await registry.complete(model, HELLO);
  expect(server.requests[0]?.headers["x-team"]).toBe("blue");
});
