import { join } from "node:path";
import * as vscode from "vscode";
import { errorMessage } from "../../base/errors.ts";
import type { ModelDefinition } from "../../models/providers/provider-config.ts";
import { describeModels } from "../../models/server-facts.ts";
import {
  baseUrlOf,
  KeyRefusedError,
  listServerModels,
  savedModels,
  saveServer,
  type Server,
} from "../../models/servers.ts";
import type { Chat } from "../chat/chat.ts";
import type { Pier } from "../commands/pier.ts";
import { labelText } from "../workbench/plain-text.ts";
import { completeFacts } from "./ask-facts.ts";
import { startUsing } from "./pick-model.ts";
import { answered, askKey, askText, choose, withProgress } from "../workbench/prompts.ts";

const TITLE = "Add a Model Server";
/** What is offered when a server does not state its window: the least that local ones start with, and a usual one. */
const LIKELY_WINDOW = { local: 4096, other: 128_000 };
/** Below this, Pier's own instructions and a few files fill the window. */
const ROOMY_WINDOW = 16_000;

interface Kind extends vscode.QuickPickItem {
  api: Server["api"];
  /** Where the program listens unless it is told otherwise. */
  address?: string;
}

const KINDS: readonly Kind[] = [
  { label: "Ollama", api: "openai-completions", address: "http://localhost:11434/v1" },
  { label: "LM Studio", api: "openai-completions", address: "http://localhost:1234/v1" },
  { label: "llama.cpp", api: "openai-completions", address: "http://localhost:8080/v1" },
  { label: "OpenAI-compatible", description: "vLLM, LiteLLM and most gateways", api: "openai-completions" },
  { label: "OpenAI Responses", api: "openai-responses" },
  { label: "Anthropic-compatible", api: "anthropic-messages" },
];

/** Asks for an address, lists its models and saves the chosen ones. Nothing is contacted before the user has named it. */
export async function addServer(pier: Pier, chat: Chat): Promise<void> {
  const kind = await choose(TITLE, KINDS);
  const { server, found } = await findModels(kind, await askServer(kind, kind.address));
  const { models, host } = await chat.ready();
  const path = join(host.agentDir, "models.json");
  const described = await withProgress(`Asking ${server.name} about its models, which may load one`, (signal) =>
    describeModels(server, found, signal),
  );
  const added = await completeFacts(
    described,
    savedModels(path, server),
    LIKELY_WINDOW[kind.address ? "local" : "other"],
  );
  const taken = [
    ...models.getRegisteredProviderIds(),
    ...(await models.listCredentials()).map(({ providerId }) => providerId),
  ];
  const id = await saveServer(path, server, added, taken);
  await models.refresh({ allowNetwork: false });
  const { apiKey } = server;
  if (apiKey) await models.login(id, "api_key", { prompt: () => Promise.resolve(apiKey), notify: () => undefined });
  await startUsing(
    pier,
    chat,
    id,
    added.map((model) => model.id),
  );
  // A window that the user typed in needs no notification.
  if (described.every(({ contextWindow }) => contextWindow)) warnOfSmallWindow(chat, server);
}

function warnOfSmallWindow(chat: Chat, server: Server): void {
  const model = chat.session?.selection.model;
  if (model?.baseUrl !== server.baseUrl || model.contextWindow >= ROOMY_WINDOW) return;
  chat.notify(
    "warning",
    `${model.name} has a context window of ${model.contextWindow.toLocaleString("en")} tokens, so it sees little of a task at a time. For more, raise the context length in ${server.name} and add the server again.`,
  );
}

async function askServer({ label, api, address }: Kind, value: string | undefined): Promise<Server> {
  const validateInput = (text: string): string | undefined => {
    try {
      return void baseUrlOf(text, api);
    } catch (error) {
      return errorMessage(error);
    }
  };
  const prompt = "The server's address. Pier will ask it for its models.";
  const baseUrl = baseUrlOf(
    await askText({ title: TITLE, prompt, value, placeHolder: "https://llm.example.com/v1", validateInput }),
    api,
  );
  return { name: address ? label : new URL(baseUrl).host, api, baseUrl };
}

async function findModels(kind: Kind, server: Server): Promise<{ server: Server; found: ModelDefinition[] }> {
  let listed: ModelDefinition[];
  try {
    listed = await withProgress(`Asking ${server.baseUrl} for its models`, (signal) =>
      listServerModels(server, signal),
    );
  } catch (error) {
    if (error instanceof vscode.CancellationError) throw error;
    if (error instanceof KeyRefusedError)
      return await findModels(kind, { ...server, apiKey: await askKey(TITLE, error.message) });
    return await recover(kind, server, errorMessage(error));
  }
  return { server, found: listed.length === 1 ? listed : await pickModels(listed) };
}

/** The cause is too long for a picker's title. */
async function recover(kind: Kind, server: Server, cause: string): ReturnType<typeof findModels> {
  const steps = ["Try Again", "Change Address", "Name a Model"] as const;
  const step = await answered(
    vscode.window.showErrorMessage("The server's models could not be listed", { modal: true, detail: cause }, ...steps),
  );
  if (step === "Try Again") return await findModels(kind, server);
  if (step === "Change Address") return await findModels(kind, await askServer(kind, server.baseUrl));
  const validateInput = (id: string): string | undefined =>
    id.trim() ? undefined : "Enter the id that the server knows the model by.";
  return { server, found: [{ id: await askText({ title: TITLE, prompt: "The model's id", validateInput }) }] };
}

async function pickModels(listed: readonly ModelDefinition[]): Promise<ModelDefinition[]> {
  // Servers list their embedding models too, and those cannot chat.
  const rows = listed.map((model) => ({ model, label: labelText(model.id), picked: !/embed|rerank/i.test(model.id) }));
  const options = { title: TITLE, placeHolder: "The models to add", canPickMany: true, ignoreFocusOut: true } as const;
  const picked = await vscode.window.showQuickPick(rows, options);
  if (!picked?.length) throw new vscode.CancellationError();
  return picked.map(({ model }) => model);
}
