import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { afterAll, expect } from "vitest";
import { editorTest } from "../support/editor-test.ts";
import { serve } from "../support/loopback.ts";
import { writeFiles } from "../support/project.ts";
import { anthropicEvents, responsesEvents, type Turn } from "../support/wire-formats.ts";

/** VS Code never sends 127.0.0.1 through a proxy, and only Linux answers on the other loopback addresses. */
const HAS_SECOND_LOOPBACK = process.platform === "linux";

/** Reads a file, then says what came back. */
function script(name: string, body: string): Turn {
  return body.includes("sesame") ? { text: `${name} read sesame` } : { tool: "read", input: { path: "word.txt" } };
}

const anthropic = await serve(({ body }) => anthropicEvents(script("Anthropic", body)));
const responses = await serve(({ body }) => responsesEvents(script("Responses", body)));
const remote = await serve(
  ({ url }) =>
    url.pathname.includes("converse")
      ? { status: 400, json: { message: "Bedrock was reached" } }
      : responsesEvents({ text: "Through the proxy" }),
  HAS_SECOND_LOOPBACK ? "127.0.0.2" : undefined,
);

/** A proxy that leads to `remote` and nowhere else. */
const proxied: string[] = [];
const { host, hostname, port } = new URL(remote.url);
const proxy = createServer((request, response) => {
  if (request.url?.startsWith(remote.url)) proxied.push(request.url);
  response.writeHead(400, { "content-type": "application/json" }).end('{"message":"The proxy was asked"}');
}).on("connect", ({ url }, client) => {
  if (url !== host) return void client.destroy();
  proxied.push(url);
  const upstream = connect(Number(port), hostname).on("error", () => client.destroy());
  client.on("error", () => upstream.destroy()).write("HTTP/1.1 200 OK\r\n\r\n");
  client.pipe(upstream).pipe(client);
});
await once(proxy.listen(0, "127.0.0.1"), "listening");
afterAll(() => [anthropic, responses, remote, proxy].forEach((server) => server.close()));

const providers = {
  anthropic: { baseUrl: anthropic.url },
  company: {
    baseUrl: `${responses.url}/v1`,
    api: "openai-responses",
    apiKey: "company-key",
    models: [{ id: "inhouse" }],
  },
  remote: { baseUrl: `${remote.url}/v1`, api: "openai-responses", apiKey: "none", models: [{ id: "faraway" }] },
  "amazon-bedrock": { baseUrl: remote.url, apiKey: "none", models: [{ id: "rock" }] },
};

const test = editorTest({
  files: { "word.txt": "sesame" },
  agentFiles: { "models.json": JSON.stringify({ providers }) },
  settings: { defaultProvider: "company", defaultModel: "inhouse", retry: { enabled: false } },
  env: { ANTHROPIC_API_KEY: "env-key" },
  userSettings: { "http.proxy": `http://127.0.0.1:${(proxy.address() as AddressInfo).port}` },
});

test("a tool call makes the round trip in the OpenAI Responses format", async ({ chat }) => {
  await chat.send("What is the word?");
  await chat.sees("Responses read sesame");
  expect(responses.requests[1]).toMatchObject({
    url: { pathname: "/v1/responses" },
    headers: { authorization: "Bearer company-key" },
  });
  expect(responses.requests[1]?.body).toContain('"function_call_output"');
});

test("and in Anthropic's, with the built-in provider and a key from the environment", async ({ chat }) => {
  await chat.send("/model anthropic/claude-opus-5-5");
  await chat.button(/Opus/).waitFor();
  await chat.send("/new");
  await chat.sees("What shall we work on?");
  await chat.send("What is the word?");
  await chat.sees("Anthropic read sesame");
  expect(anthropic.requests[1]).toMatchObject({
    url: { pathname: "/v1/messages" },
    headers: { "x-api-key": "env-key" },
  });
  expect(anthropic.requests[1]?.body).toContain('"tool_result"');
});

test.runIf(HAS_SECOND_LOOPBACK)("requests go through http.proxy, Bedrock's too", async ({ chat }) => {
  await chat.send("/model faraway");
  await chat.button(/faraway/).waitFor();
  await chat.send("hello");
  await chat.sees("Through the proxy");
  expect(proxied).toEqual([host]);
  await chat.send("/model amazon-bedrock/rock");
  await chat.button(/rock/).waitFor();
  await chat.send("hello");
  await expect.poll(() => proxied.at(-1)).toContain("/model/rock/converse-stream");
});

test("an edit of models.json reaches the open chat, and a mistake is named with its line", async ({
  chat,
  project,
}) => {
  writeFiles(project.agentDir, { "models.json": '{ "providers": {\n"company": { "baseUrl": 5 } } }' });
  await chat.sees(/models\.json:2: provider "company" is left out/);
});
