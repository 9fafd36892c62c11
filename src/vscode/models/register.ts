import * as vscode from "vscode";
import type { ProviderEnv } from "@earendil-works/pi-ai";
import { getAgentDir } from "../../base/paths.ts";
import type { ModelRuntime } from "../../models/model-runtime.ts";
import type { Chat } from "../chat/chat.ts";
import type { Slash } from "../commands/commands.ts";
import type { Pier } from "../commands/pier.ts";
import { tellOfPlanOnce } from "./editor-models/plan-notice.ts";
import { editorModelsProvider } from "./editor-models/provider.ts";
import { refreshChats } from "./refresh.ts";

type Run = (pier: Pier, chat: Chat, argument?: string) => Promise<void>;

/** The ways to connect a model, and to pick one. Each loads when it is first used. */
export function registerModels(pier: Pier): void {
  const { chats, commands, context } = pier;
  const add = <Key extends string>(
    key: Key,
    load: () => Promise<NoInfer<Record<Key, Run>>>,
    slash: Slash,
    { endsInChoice = false } = {},
  ): void =>
    commands.register({
      id: `pier.${key}`,
      slash,
      endsInChoice,
      run: async (chat, given) => (await load())[key](pier, chat, given),
    });
  const accounts = () => import("./accounts.ts");
  add("signIn", accounts, { name: "login", description: "Sign in with a subscription", hint: "[provider]" });
  add("enterApiKey", accounts, { name: "api-key", description: "Enter an API key for a provider" });
  add("useEditorModels", accounts, { name: "vscode-models", description: "Use models from other VS Code extensions" });
  add("signOut", accounts, { name: "logout", description: "Remove a sign-in or a key", hint: "[provider]" });
  const choice = { endsInChoice: true };
  const [servers, models] = [() => import("./add-server.ts"), () => import("./pick-model.ts")];
  add("addServer", servers, { name: "add-server", description: "Add a local or company model server" }, choice);
  add("pickModel", models, { name: "model", description: "Pick this chat's model", hint: "[name]" }, choice);
  const [levels, images] = [() => import("./pick-thinking.ts"), () => import("./switch-images.ts")];
  add(
    "pickThinkingLevel",
    levels,
    { name: "thinking", description: "Set how hard the model thinks", hint: "[level]" },
    choice,
  );
  add("switchImages", images, {
    name: "images",
    description: "Set whether this model is sent images",
    hint: "[on|off]",
  });

  // The walkthrough ticks its first step off by this.
  const firstModel = chats.onDidChange(() => {
    if (!chats.all.some(({ status }) => status.model)) return;
    firstModel.dispose();
    void vscode.commands.executeCommand("setContext", "pier.hasModel", true);
  });

  const files = new vscode.RelativePattern(vscode.Uri.file(getAgentDir()), "{models,auth}.json");
  const watcher = vscode.workspace.createFileSystemWatcher(files);
  const refresh = (): Promise<void> => refreshChats(pier);
  context.subscriptions.push(
    firstModel,
    tellOfPlanOnce(pier),
    watcher,
    watcher.onDidCreate(refresh),
    watcher.onDidChange(refresh),
    watcher.onDidDelete(refresh),
  );
}

/** What the editor adds to a session's models. */
export async function prepareModels(models: ModelRuntime): Promise<void> {
  models.requestEnv = proxyVariables;
  models.registerNativeProvider(editorModelsProvider());
  await models.settled();
}

/** VS Code sends `fetch` through `http.proxy` by itself. Bedrock's client uses HTTP/2, and has to be told. */
function proxyVariables(): ProviderEnv {
  const http = vscode.workspace.getConfiguration("http");
  const proxy = http.get<string>("proxy");
  if (!proxy || http.get("proxySupport") === "off") return {};
  const exceptions = http.get<string[]>("noProxy", []).join(",");
  return { http_proxy: proxy, https_proxy: proxy, ...(exceptions && { no_proxy: exceptions }) };
}
