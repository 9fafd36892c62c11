import * as vscode from "vscode";
import { type Api, createProvider, lazyApi, type Model, type Provider } from "@earendil-works/pi-ai";

export const EDITOR_PROVIDER = "vscode";

/** VS Code gives these to every extension, but declares them only in a proposed API. */
interface EditorModel extends vscode.LanguageModelChat {
  readonly capabilities?: { readonly supportsImageToText?: boolean; readonly supportsToolCalling?: boolean };
}

/**
 * The models that other VS Code extensions supply, such as Copilot's. Listing them starts those extensions, so it is
 * done only once the user has opted in, which an empty credential records and signing out takes back.
 */
export function editorModelsProvider(): Provider {
  return createProvider({
    id: EDITOR_PROVIDER,
    name: "VS Code",
    auth: {
      apiKey: {
        name: "Models in VS Code",
        login: () => Promise.resolve({ type: "api_key" }),
        resolve: ({ credential }) => Promise.resolve(credential && { auth: {} }),
      },
    },
    models: [],
    fetchModels: listEditorModels,
    api: lazyApi(() => import("./stream.ts")),
  });
}

/** Those that can call tools, without which the agent could do nothing. */
export async function listEditorModels(): Promise<Model<Api>[]> {
  const models: EditorModel[] = await vscode.lm.selectChatModels();
  return models.filter(({ capabilities }) => capabilities?.supportsToolCalling !== false).map(describe);
}

function describe({ vendor, id, name, maxInputTokens, capabilities }: EditorModel): Model<Api> {
  return {
    provider: EDITOR_PROVIDER,
    id: `${vendor}/${id}`,
    name,
    api: "vscode-lm",
    baseUrl: "",
    reasoning: false,
    input: capabilities?.supportsImageToText === false ? ["text"] : ["text", "image"],
    cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
    contextWindow: maxInputTokens,
    // VS Code neither tells this limit nor takes one.
    maxTokens: 16_384,
  };
}
