import { join } from "node:path";
import * as vscode from "vscode";
import { errorMessage } from "../../base/errors.ts";
import type { ModelDefinition } from "../../models/providers/provider-config.ts";
import { baseUrlOf, KeyRefusedError, listServerModels, saveServer, type Server } from "../../models/servers.ts";
import type { Chat } from "../chat/chat.ts";
import type { Pier } from "../pier.ts";
import { labelText, messageText } from "../plain-text.ts";
import { startUsing } from "./pick-model.ts";
import { answered, askKey, askText, choose } from "./prompts.ts";

const TITLE = "Add a Model Server";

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
  const taken = [
    ...models.getRegisteredProviderIds(),
    ...(await models.listCredentials()).map(({ providerId }) => providerId),
  ];
  const id = await saveServer(join(host.agentDir, "models.json"), server, found, taken);
  await models.refresh({ allowNetwork: false });
  const { apiKey } = server;
  if (apiKey) await models.login(id, "api_key", { prompt: () => Promise.resolve(apiKey), notify: () => undefined });
  await startUsing(
    pier,
    chat,
    id,
    found.map((model) => model.id),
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
    listed = await listWithProgress(server);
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
  const step = await answered(undefined, () =>
    vscode.window.showErrorMessage("The server's models could not be listed", { modal: true, detail: cause }, ...steps),
  );
  if (step === "Try Again") return await findModels(kind, server);
  if (step === "Change Address") return await findModels(kind, await askServer(kind, server.baseUrl));
  const validateInput = (id: string): string | undefined =>
    id.trim() ? undefined : "Enter the id that the server knows the model by.";
  return { server, found: [{ id: await askText({ title: TITLE, prompt: "The model's id", validateInput }) }] };
}

function listWithProgress(server: Server): Thenable<ModelDefinition[]> {
  const title = messageText(`Asking ${server.baseUrl} for its models`);
  return vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title, cancellable: true },
    (_progress, token) => {
      const request = new AbortController();
      const subscription = token.onCancellationRequested(() => request.abort(new vscode.CancellationError()));
      return listServerModels(server, request.signal).finally(() => void subscription.dispose());
    },
  );
}

async function pickModels(listed: readonly ModelDefinition[]): Promise<ModelDefinition[]> {
  // Servers list their embedding models too, and those cannot chat.
  const rows = listed.map((model) => ({ model, label: labelText(model.id), picked: !/embed|rerank/i.test(model.id) }));
  const options = { title: TITLE, placeHolder: "The models to add", canPickMany: true, ignoreFocusOut: true } as const;
  const picked = await vscode.window.showQuickPick(rows, options);
  if (!picked?.length) throw new vscode.CancellationError();
  return picked.map(({ model }) => model);
}
