import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { readJsonFile } from "../../src/base/json-file.ts";
import { resolveValue } from "../../src/models/auth/config-value.ts";
import { memorySecrets, useModels } from "./runtime.ts";

const typing = (text: string) => ({ prompt: () => Promise.resolve(text), notify: () => undefined });

test.each([
  ["plain", "plain"],
  ["$PART-${PART}s", "x-xs"],
  ["$$PART $!a 5$", "$PART !a 5$"],
  ["!echo from a command", "from a command"],
])("the value %j is sent as %j", async (value, sent) => {
  expect(await resolveValue(value, "It", { PART: "x" })).toBe(sent);
});

test.each([
  ["secret-$NOT_SET_ANYWHERE", "It needs the environment variable NOT_SET_ANYWHERE, which is not set."],
  ["!exit 3", "It comes from a command, which failed with exit code 3."],
  ["!exit 0", "It comes from a command, which printed nothing."],
])("the value %j fails without being quoted", async (value, message) => {
  await expect(resolveValue(value, "It")).rejects.toThrow(new Error(message));
});

test("a run's key goes before the secret store, auth.json, models.json and the environment", async () => {
  const { start, server, write, ask } = await useModels();
  const models = await start({ groq: { baseUrl: server.url } }, { secrets: memorySecrets() });
  const steps = {
    env: () => vi.stubEnv("GROQ_API_KEY", "env"),
    models: () => write("models.json", { providers: { groq: { baseUrl: server.url, apiKey: "models" } } }),
    auth: () => write("auth.json", { groq: { type: "api_key", key: "auth" } }),
    $typed: () => models.login("groq", "api_key", typing("$typed")),
    run: () => models.setRuntimeApiKey("groq", "run"),
  };
  expect(models.hasConfiguredAuth("groq")).toBe(false);
  for (const [key, add] of Object.entries(steps)) {
    await add();
    await models.refresh({ allowNetwork: false });
    expect(models.hasConfiguredAuth("groq")).toBe(true);
    expect((await ask(models, "groq", "openai/gpt-oss-120b")).headers?.authorization).toBe(`Bearer ${key}`);
  }
});

test("a typed key reaches other sessions, is in no file, and goes with signing out", async () => {
  const { start, agentDir } = await useModels();
  const secrets = memorySecrets();
  const [one, other] = [await start({}, { secrets }), await start({}, { secrets })];
  await one.login("groq", "api_key", typing("typed"));
  await other.settled();
  expect([other.hasConfiguredAuth("groq"), existsSync(join(agentDir, "auth.json"))]).toEqual([true, false]);
  await one.logout("groq");
  await other.settled();
  expect([other.hasConfiguredAuth("groq"), await secrets.keys()]).toEqual([false, []]);
});

test.each([
  ["models.json", "xx"],
  ["auth.json", "x"],
])("a command in %s does not run before a request", async (file, runs) => {
  const { start, local, write, ask, agentDir } = await useModels();
  const log = join(agentDir, "runs");
  const key = `!printf x >> "${log}"; echo fresh`;
  if (file === "auth.json") write(file, { local: { type: "api_key", key } });
  const models = await start({ local: { ...local, apiKey: file === "auth.json" ? undefined : key } });
  expect([(await models.getAvailable()).length, existsSync(log)]).toEqual([1, false]);
  await ask(models);
  expect((await ask(models)).headers?.authorization).toBe("Bearer fresh");
  expect(readFileSync(log, "utf8")).toBe(runs);
});

test("a key whose variable is not set makes its models unavailable, and a request says why", async () => {
  const { start, local, ask } = await useModels();
  const models = await start({ local: { ...local, apiKey: "$NOT_SET_ANYWHERE" } });
  expect(await models.getAvailable()).toEqual([]);
  expect((await ask(models)).errorMessage).toContain("NOT_SET_ANYWHERE");
});

test("a token from auth.json is renewed once for two sessions, and stays where pi finds it", async () => {
  const { start, local, write, agentDir } = await useModels();
  write("auth.json", { acme: { type: "oauth", access: "old", refresh: "r1", expires: 0 } });
  const fresh = { access: "new", refresh: "r2", expires: Date.now() + 3_600_000 };
  const refreshToken = vi.fn(() => Promise.resolve(fresh));
  const oauth = {
    name: "Acme",
    login: refreshToken,
    refreshToken,
    getApiKey: ({ access }: { access: string }) => access,
  };
  const secrets = memorySecrets();
  const sessions = [await start({}, { secrets }), await start({}, { secrets })];
  for (const models of sessions) models.registerProvider("acme", { baseUrl: local.baseUrl, oauth });
  const results = await Promise.all(sessions.map((models) => models.getAuth("acme")));
  expect(results.map((result) => result?.auth.apiKey)).toEqual(["new", "new"]);
  expect(refreshToken).toHaveBeenCalledOnce();
  expect([readJsonFile(join(agentDir, "auth.json")), await secrets.keys()]).toMatchObject([{ acme: fresh }, []]);
});

test("without a secret store, a key goes to a private auth.json, and a broken one is left alone", async () => {
  const { start, write, agentDir } = await useModels();
  const path = join(agentDir, "auth.json");
  await (await start()).login("groq", "api_key", typing("typed"));
  expect([readJsonFile(path), statSync(path).mode & 0o777]).toEqual([
    { groq: { type: "api_key", key: "typed" } },
    0o600,
  ]);
  write("auth.json", "{\n oops");
  const models = await start();
  expect(models.getError()).toContain("auth.json:2");
  await expect(models.login("groq", "api_key", typing("typed"))).rejects.toThrow("auth.json:2");
  expect(readFileSync(path, "utf8")).toBe("{\n oops");
});
