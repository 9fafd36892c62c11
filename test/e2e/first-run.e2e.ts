import { createHash } from "node:crypto";
import { join } from "node:path";
import { afterAll, expect, onTestFinished } from "vitest";
import { Chat } from "../support/chat.ts";
import { editorTest } from "../support/editor-test.ts";
import { type Answer, type Received, serve } from "../support/loopback.ts";
import { startModelServer } from "../support/model-server.ts";
import { ollamaServer } from "../support/ollama.ts";
import { pack } from "../support/pack.ts";
import type { Workbench } from "../support/workbench.ts";

const PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

const completions = await startModelServer();
const accounts = await serve(accountService);
const company = await serve(companyServer);
afterAll(() => [completions, accounts, company].forEach(({ close }) => close()));

/** A served editor rewrites links to 127.0.0.1, and leaves this name for the same place alone. */
const signInPages = accounts.url.replace("127.0.0.1", "accounts.localhost");
let isDeviceApproved = false;

/** The OAuth endpoints of two providers: Acme, which an extension registers, and a gateway that uses pi-ai's own flow. */
function accountService({ url, body }: Received): Answer {
  const form = new URLSearchParams(body);
  const token = { json: { access_token: "granted-token", refresh_token: "refresh", expires_in: 3600 } };
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const model = {
    id: "gate",
    name: "Gate",
    input: ["text"],
    cost,
    reasoning: false,
    contextWindow: 9000,
    maxTokens: 900,
  };
  switch (url.pathname) {
    case "/v1/oauth":
      return { json: { authorizationEndpoint: `${signInPages}/authorize` } };
    case "/v1/oauth/device":
      return {
        json: { device_code: "d", user_code: "WXYZ-1234", verification_uri: url.origin, expires_in: 60, interval: 1 },
      };
    case "/v1/oauth/token":
      if (form.has("device_code"))
        return isDeviceApproved ? token : { status: 400, json: { error: "authorization_pending" } };
      return form.get("code") === "good-code" ? token : { status: 400, json: { error: "invalid_grant" } };
    case "/v1/config":
      return { json: { baseUrl: url.origin, models: [model] } };
    default:
      return { json: "Signed in" };
  }
}

/** Lists its models for one key, and has stopped taking that key for chats. */
function companyServer({ url, headers }: Received): Answer {
  if (url.pathname === "/v1/models" && headers.authorization === "Bearer right-key")
    return { json: { data: [{ id: "coder" }, { id: "text-embedding" }] } };
  return { status: 401, json: { error: { message: "Incorrect API key" } } };
}

const ACME = `export default (pi) => pi.registerProvider("acme", {
  name: "Acme", baseUrl: "${completions.url}", api: "openai-completions",
  models: [{ id: "acme-1", name: "Acme One", reasoning: true }, { id: "acme-2", name: "Acme Two" }],
  oauth: {
    name: "Acme Pro",
    async login(user) {
      user.onAuth({ url: "${signInPages}/authorize?next=a%26b%2Bc" });
      const body = new URLSearchParams({ code: await user.onManualCodeInput() });
      const token = await (await fetch("${accounts.url}/v1/oauth/token", { method: "POST", body })).json();
      if (token.error) throw new Error(token.error);
      return { access: token.access_token, refresh: token.refresh_token, expires: Date.now() + 3_600_000 };
    },
    refreshToken: async (credentials) => credentials,
    getApiKey: (credentials) => credentials.access,
  },
});`;

const test = editorTest({
  files: { "a.txt": "alpha", "b.txt": "beta", "dot.png": PIXEL },
  agentFiles: {
    "settings.json": JSON.stringify({ compaction: { keepRecentTokens: 20 } }),
    "models.json": JSON.stringify({
      providers: {
        gateway: { name: "Gateway", baseUrl: accounts.url, oauth: "radius" },
        groq: { baseUrl: completions.url },
      },
    }),
    "extensions/acme.ts": ACME,
  },
  async prepare({ home }) {
    return [await pack(join(import.meta.dirname, "model-supplier"), home)];
  },
});

/** Answers the input box that shows `prompt`. */
async function enter({ page, quickInput }: Workbench, prompt: string, text: string): Promise<void> {
  await page.locator(".quick-input-message").getByText(prompt).waitFor();
  await quickInput.fill(text);
  await quickInput.press("Enter");
}

async function filterAndPick(workbench: Workbench, title: string, label: string): Promise<void> {
  await workbench.page.locator(".quick-input-title").getByText(title).waitFor();
  await workbench.quickInput.fill(label);
  await workbench.pick(label);
}

const card = (chat: Chat) => chat.frame.locator("[data-card=question]");

test("with no model the chat offers ways to connect one, and has contacted nothing", async ({ chat, workbench }) => {
  for (const way of [/subscription/, /API key/, /server/, /VS Code's models/]) await chat.button(way).waitFor();
  await workbench.screenshot("first run");
  expect([accounts.requests, company.requests, completions.requests]).toEqual([[], [], []]);
});

test("an API key is kept out of the files, used, and survives a reload", async ({ chat, workbench, project }) => {
  await chat.button(/API key/).click();
  await filterAndPick(workbench, "Enter an API Key", "Groq");
  await enter(workbench, "Groq API key", " typed-key ");
  await chat.sees("Groq is set up");
  await workbench.reload();
  const again = await Chat.open(workbench);
  completions.reply("Hello from a key");
  await again.send("hello");
  await again.sees("Hello from a key");
  expect(completions.requests.at(-1)?.headers.authorization).toBe("Bearer typed-key");
  expect(project.read("../agent/auth.json")).toBeUndefined();
});

test("a sign-in opens its page, takes a pasted code, and says why a wrong one failed", async ({ chat, workbench }) => {
  const paste = async (code: string, start: () => Promise<void>) => {
    const [browserTab] = await Promise.all([workbench.page.context().waitForEvent("page"), start()]);
    await browserTab.waitForLoadState();
    await browserTab.close();
    await card(chat).getByRole("textbox").fill(code);
    await workbench.screenshot("sign in");
    await card(chat).getByRole("button", { name: "Continue" }).click();
  };
  await chat.send("/login");
  await paste("bad-code", () => workbench.pick("Acme Pro"));
  await chat.sees("Signing in to Acme failed: invalid_grant");
  await paste("good-code", () => chat.button("Try Again").click());
  await chat.sees("This chat uses Acme One");
  completions.reply("Hello from a subscription");
  await chat.send("hello");
  await chat.sees("Hello from a subscription");
  expect(completions.requests.at(-1)?.headers.authorization).toBe("Bearer granted-token");
  expect(accounts.requests.find(({ url }) => url.pathname === "/authorize")?.url.searchParams.get("next")).toBe(
    "a&b+c",
  );
});

test("the model and thinking level are picked or named, and a new chat starts with them", async ({
  chat,
  workbench,
}) => {
  await workbench.runCommand("Pier: Pick Thinking Level…");
  await workbench.pick("high");
  completions.reply("Thought hard");
  await chat.send("think");
  await chat.sees("Thought hard");
  expect(completions.requests.at(-1)?.body.reasoning_effort).toBe("high");
  await chat.send("/thinking harder");
  await chat.sees("The thinking levels of Acme One are: off");

  await chat.send("/model acme-2");
  await chat.button(/Acme Two/).click();
  await workbench.quickRows.getByText("in use · acme/acme-2").waitFor();
  await workbench.screenshot("model picker");
  await workbench.pick("Acme One");
  await chat.button(/Acme One/).waitFor();
  await chat.send("/new");
  await chat.sees("What shall we work on?");
  completions.reply("A fresh start");
  await chat.send("hello");
  await chat.sees("A fresh start");
  expect(completions.requests.at(-1)?.body).toMatchObject({ model: "acme-1", reasoning_effort: "high" });
});

test("pi-ai's own flow completes by callback and by device code, and can be cancelled", async ({ chat, workbench }) => {
  const start = async (method: RegExp) => {
    await chat.send("/login gateway");
    await workbench.pick("Sign in: Gateway");
    await workbench.quickRows.filter({ hasText: method }).click();
  };
  await start(/device code/);
  await card(chat).getByRole("button", { name: "Cancel" }).click();
  await card(chat).waitFor({ state: "detached" });

  const [browserTab] = await Promise.all([workbench.page.context().waitForEvent("page"), start(/with browser/)]);
  await browserTab.waitForURL(/authorize/);
  const asked = new URL(browserTab.url()).searchParams;
  await browserTab.goto(`${asked.get("redirect_uri")}?code=good-code&state=${asked.get("state")}`);
  await browserTab.close();
  await chat.sees("This chat uses Gate");
  const verifier = new URLSearchParams(
    accounts.requests.findLast(({ body }) => body.includes("code_verifier"))?.body,
  ).get("code_verifier")!;
  expect(createHash("sha256").update(verifier).digest("base64url")).toBe(asked.get("code_challenge"));

  await chat.send("/logout gateway");
  await chat.sees("Signed out of Gateway");
  await start(/device code/);
  await chat.sees("WXYZ-1234");
  await workbench.screenshot("device code");
  isDeviceApproved = true;
  await card(chat).waitFor({ state: "detached" });
  await chat.send("/logout");
  await workbench.quickRows.filter({ hasText: "Gateway" }).getByText("signed in").waitFor();
  await workbench.page.keyboard.press("Escape");
});

test("a server is added after a dead address and a wrong key were explained", async ({ chat, workbench, project }) => {
  const dead = await serve(companyServer);
  dead.close();
  await workbench.runCommand("Pier: Add Model Server…");
  await workbench.pick("Ollama");
  await enter(workbench, "server's address", dead.url);
  await workbench.dialog.getByText("nothing is listening there").waitFor();
  await workbench.screenshot("dead address");
  await workbench.answer("Change Address");
  await enter(workbench, "server's address", company.url.replace("http://", ""));
  await enter(workbench, "wants an API key", "wrong-key");
  await enter(workbench, "did not accept", "right-key");
  await workbench.quickRows.getByText("text-embedding").waitFor();
  await workbench.quickInput.press("Enter");
  await enter(workbench, "does not say how many tokens", "lots");
  await workbench.screenshot("asked for the window");
  await enter(workbench, "Enter 1024 tokens or more", "32k");
  await workbench.page.getByText("Can coder see images?").waitFor();
  await workbench.screenshot("asked about images");
  await workbench.pick("No");
  await chat.sees("This chat uses coder");
  const { providers } = JSON.parse(project.read("../agent/models.json")!) as { providers: Record<string, unknown> };
  expect(providers.ollama).toEqual({
    name: "Ollama",
    baseUrl: `${company.url}/v1`,
    api: "openai-completions",
    models: [{ id: "coder", contextWindow: 32_768, input: ["text"] }],
  });
});

test("a key that is refused gives the cause and the next step", async ({ chat, workbench }) => {
  await chat.send("hello");
  await chat.sees("ollama did not accept your key");
  expect(company.requests.at(-1)?.headers.authorization).toBe("Bearer right-key");
  await workbench.screenshot("wrong key");
  await chat.frame
    .locator("[data-kind=failure]")
    .getByRole("button", { name: /sign in|key/i })
    .click();
  await enter(workbench, "Ollama API key", "new-key");
  await expect.poll(() => chat.transcript.getByText("This chat uses coder").count()).toBe(2);
  await chat.send("again");
  await expect.poll(() => company.requests.at(-1)?.headers.authorization).toBe("Bearer new-key");
});

test("the composer switches images on for a model that was sent none", async ({ chat, workbench }) => {
  await chat.send("/model acme-2");
  await chat.button(/Acme Two/).waitFor();
  await chat.frame.getByLabel("Message Pier").evaluate(
    (field, bytes) => {
      const clipboardData = new DataTransfer();
      clipboardData.items.add(new File([new Uint8Array(bytes)], "dot.png", { type: "image/png" }));
      field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    },
    [...PIXEL],
  );
  const warning = chat.frame.getByText("Acme Two cannot see images.");
  await warning.waitFor();
  await workbench.screenshot("cannot see images");
  await chat.button("Switch Images On").click();
  await warning.waitFor({ state: "detached" });
  completions.reply("A dot");
  await chat.send("look");
  await chat.sees("A dot");
  expect(JSON.stringify(completions.requests.at(-1)?.body.messages.at(-1))).toContain("data:image/png;base64,");
});

test("Ollama's window is learned, and again after it was raised", async ({ chat, workbench, project }) => {
  const models = { gemma: { trained: 131_072, vision: true } };
  let answer = ollamaServer(4096, models);
  const ollama = await serve((request) => answer(request));
  onTestFinished(ollama.close);
  const add = async () => {
    await workbench.runCommand("Pier: Add Model Server…");
    await workbench.pick("Ollama");
    await enter(workbench, "server's address", ollama.url);
  };
  const saved = () => JSON.parse(project.read("../agent/models.json")!) as unknown;
  const withWindow = (contextWindow: number) => ({
    providers: { "ollama-2": { models: [{ id: "gemma", contextWindow, input: ["text", "image"] }] } },
  });
  await add();
  await chat.sees("gemma has a context window of 4,096 tokens");
  expect(saved()).toMatchObject(withWindow(4096));

  answer = ollamaServer(32_768, models);
  await add();
  await workbench.quickRows.getByText("32,768 tokens").waitFor();
  await workbench.screenshot("window raised");
  await workbench.pick("Use the server's");
  await expect.poll(saved).toMatchObject(withWindow(32_768));
  await expect.poll(() => chat.transcript.getByText("This chat uses gemma").count()).toBe(2);
});

test("a model of VS Code's calls tools, sees images, stops, and is there after a reload", async ({
  chat,
  workbench,
}) => {
  await workbench.runCommand("Pier: Use VS Code's Models");
  await chat.sees("This chat uses Echo");
  await chat.sees("may count against your plan");
  await workbench.screenshot("plan notice");
  await chat.send("read a.txt b.txt");
  await chat.sees("Echo got: alpha beta");
  await chat.send("read dot.png");
  await chat.sees(`image/png of ${PIXEL.length} bytes`);
  await chat.send("wait");
  await chat.sees("Waiting for Stop");
  await chat.button("Stop").click();
  await chat.transcript.getByText("Stopped").waitFor();
  await chat.idle();

  await workbench.reload();
  const again = await Chat.open(workbench);
  await again.send("still here");
  await again.sees("Echo got: still here");
  expect(await again.transcript.getByText("may count against your plan").count()).toBe(0);
  await again.send("/model");
  await workbench.quickRows.getByText("Echo", { exact: true }).waitFor();
  expect(await workbench.quickRows.getByText("Talker").count()).toBe(0);
  await workbench.page.keyboard.press("Escape");
});

test("a model of VS Code's thinks in view, and goes on after a rate limit and an overflow", async ({
  chat,
  workbench,
}) => {
  for (const [message, reply] of [
    ["think", "Thought it over"],
    ["refuse", "Echo got: refuse"],
    ["overflow", "Echo got: overflow"],
  ] as const) {
    await chat.send(message);
    await chat.sees(reply);
    await chat.idle();
  }
  await workbench.screenshot("editor model recovers");
  await chat.transcript.getByText("Thought", { exact: true }).last().click();
  await chat.sees("Weighing it up");
});

test("the walkthrough leads from a model to an extension", async ({ workbench }) => {
  // A narrow editor shows no pictures.
  await workbench.page.setViewportSize({ width: 1800, height: 900 });
  await workbench.runCommand("Welcome: Open Walkthrough...");
  await workbench.pick("Get Started with Pier");
  await workbench.page.getByText("Write your first extension").click();
  await (await workbench.webview("h1#reprogram-pier")).getByText("guard.ts").waitFor();
  await workbench.screenshot("walkthrough");
  expect(await workbench.page.locator(".getting-started-step").count()).toBe(4);
});
