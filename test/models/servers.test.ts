import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { baseUrlOf, KeyRefusedError, listServerModels, saveServer, type Server } from "../../src/models/servers.ts";
import { type Answer, serve } from "../support/loopback.ts";
import { useModels } from "./runtime.ts";

async function useServer(answer: Answer) {
  const { url, requests, close } = await serve(() => answer);
  onTestFinished(close);
  const server: Server = { name: "LM Studio", api: "openai-completions", baseUrl: `${url}/v1` };
  return { server, requests, close };
}

test.each([
  [" localhost:11434 ", "http://localhost:11434/v1"],
  ["gpu-box:8000/v1/", "http://gpu-box:8000/v1"],
  ["llm.example.com", "https://llm.example.com/v1"],
  ["llm.example.com:443", "https://llm.example.com/v1"],
  ["HTTPS://llm.example.com/api/v2/chat/completions", "https://llm.example.com/api/v2"],
  ["[::1]:8080/v1/models", "http://[::1]:8080/v1"],
])("%j is the address %s", (typed, baseUrl) => {
  expect(baseUrlOf(typed, "openai-completions")).toBe(baseUrl);
});

test("an Anthropic address has no version", () => {
  expect(baseUrlOf("https://llm.example.com/a/v1/messages", "anthropic-messages")).toBe("https://llm.example.com/a");
});

test.each(["", "two words", "ftp://example.com", "http://me:secret@example.com"])("%j is no address", (typed) => {
  expect(() => baseUrlOf(typed, "openai-completions")).toThrow(/Enter an address|Leave out/);
});

test("lists models with the context windows that the server states", async () => {
  const data = [{ id: "a", max_model_len: 4096 }, { id: "b", meta: { n_ctx: 8192 } }, { id: "c" }, { id: 4 }, null];
  const { server, requests } = await useServer({ json: { data } });
  expect(await listServerModels({ ...server, apiKey: "key" })).toEqual([
    { id: "a", contextWindow: 4096 },
    { id: "b", contextWindow: 8192 },
    { id: "c" },
  ]);
  expect(requests).toMatchObject([{ url: { pathname: "/v1/models" }, headers: { authorization: "Bearer key" } }]);
});

test.each<[Answer, string | typeof KeyRefusedError]>([
  [{ status: 401, json: {} }, KeyRefusedError],
  [{ status: 404, json: {} }, "no list of models (status 404)"],
  [{ events: [] }, "no list of models (status 200)"],
  [{ json: { data: null } }, "no models yet"],
])("%j is explained", async (answer, error) => {
  await expect(listServerModels((await useServer(answer)).server)).rejects.toThrow(error);
});

test("a dead address is explained", async () => {
  const { server, close } = await useServer({ json: {} });
  close();
  await expect(listServerModels(server)).rejects.toThrow("nothing is listening there");
});

test("saving keeps the user's text and edits, writes no key, and gives each address its own id", async () => {
  const { agentDir, write, start } = await useModels();
  const path = join(agentDir, "models.json");
  const server: Server = { name: "LM Studio", api: "openai-completions", baseUrl: "http://127.0.0.1:1/v1" };
  write("models.json", "// mine\n{}\n");
  const ids = [
    await saveServer(path, server, [{ id: "a", contextWindow: 5 }], []),
    await saveServer(path, server, [{ id: "a" }, { id: "b" }, { id: "c" }], []),
    await saveServer(
      path,
      { ...server, baseUrl: "http://127.0.0.1:2/v1", apiKey: "secret" },
      [{ id: "d" }],
      ["lm-studio-2"],
    ),
  ];
  expect(ids).toEqual(["lm-studio", "lm-studio", "lm-studio-3"]);
  expect(await (await start()).getAvailable()).toMatchObject([{ id: "a", contextWindow: 5 }, { id: "b" }, { id: "c" }]);
  expect(readFileSync(path, "utf8")).toContain("// mine");
  expect(readFileSync(path, "utf8")).not.toContain("secret");
});
