/** What extensions stand on in a replay: a session that shows a moment of the past, and in which actions do nothing. */
import type { ThinkingLevel } from "@earendil-works/pi-agent-core";
import { type Api as ModelApi, getCurrentSystemPrompt, type Model } from "@earendil-works/pi-ai";
import type * as Api from "../api/index.ts";
import { commandOnlyReads } from "../approvals/only-reads.ts";
import { deepCopy } from "../base/deep-copy.ts";
import { createHostModules } from "../compat/host-modules.ts";
import type { SessionManager } from "../history/session-manager.ts";
import { ModelRegistry } from "../models/model-registry.ts";
import type { ModelRuntime } from "../models/model-runtime.ts";
import type { ContextBinding } from "../runtime/contexts.ts";
import { formatExtensionError } from "../runtime/extension-error.ts";
import { createExtensionRuntime, type ExtensionActions } from "../runtime/extension-runtime.ts";
import type { HostModules } from "../runtime/loading/host-modules.ts";
import { type ExtensionSource, loadExtensions, type LoadResult } from "../runtime/loading/loader.ts";
import type { CoreBinding, ExtensionRunner } from "../runtime/runner.ts";
import type { ExtensionUIHost } from "../runtime/ui-host.ts";
import { contextTokens } from "../session/compaction/tokens.ts";
import { silentUI } from "../session/headless-ui.ts";
import type { SessionHost } from "../session/host.ts";

/** What is the same for every chat. */
export interface Cast {
  sources: readonly ExtensionSource[];
  host: SessionHost;
  settings: Api.Settings;
  isTrusted: boolean;
  /** Takes what extensions print. */
  log: (text: string) => void;
}

export interface Scene {
  history: SessionManager;
  runner: ExtensionRunner;
  models: ModelRuntime;
  builtins: readonly Api.ToolDefinition[];
  isRunning: () => boolean;
}

/** Told the name of each action that is used, and does nothing. */
export type Skip = (action: string) => void;

const ignore = (): void => undefined;

/** New instances of the extensions, as a new chat has. Throws if one of them does not load. */
export async function loadCast({ sources, host, log }: Cast, cwd: string, skip: Skip = ignore): Promise<LoadResult> {
  const scope = { cwd, host, session: () => undefined, packages: { vscode: inert(() => skip("vscode")) } };
  const exec: HostModules["exec"] = async () => {
    skip("pi.exec");
    return { stdout: "", stderr: "pi.exec does nothing in a replay.", code: 1, killed: false, truncated: false };
  };
  const loaded = await loadExtensions(sources, createExtensionRuntime(), {
    cacheDir: undefined,
    reporter: host,
    hostModules: (extension) => ({ ...createHostModules({ ...scope, extension, log: (_, text) => log(text) }), exec }),
  });
  if (loaded.failures.length > 0)
    throw new Error(loaded.failures.map(({ error }) => formatExtensionError(error)).join("\n"));
  return loaded;
}

/** Has every member and takes every call, so that an extension that also uses the editor loads without one. */
function inert(onCall: () => void): object {
  const call = (): object => (onCall(), proxy);
  const proxy: object = new Proxy(function () {}, {
    get: (_, name) => (name === "then" ? undefined : name === Symbol.toPrimitive ? () => "" : proxy),
    apply: call,
    construct: call,
  });
  return proxy;
}

/** There is a user, so that guards ask as they do in the editor. Each question is dismissed. */
export function dismissingUI(onQuestion: (question: string) => void): ExtensionUIHost {
  const dismiss = async (title: string): Promise<undefined> => void onQuestion(String(title));
  const ui: Api.ExtensionUIContext = {
    ...silentUI(),
    confirm: async (title, message?: string) => (await dismiss(`${title} ${message ?? ""}`)) ?? false,
    select: dismiss,
    input: dismiss,
    editor: dismiss,
    custom: () => dismiss("A screen of its own") as Promise<never>,
  };
  return { mode: "tui", hasUI: true, createUI: () => ({ ...ui }), dispose: ignore };
}

export function bindingFor(cast: Cast, scene: Scene, skip: Skip): CoreBinding {
  return {
    actions: actions(cast, scene, skip),
    context: context(cast, scene, skip),
    providers: { registerProvider: ignore, registerNativeProvider: ignore, unregisterProvider: ignore },
    commands() {
      throw new Error("No command runs in a replay.");
    },
  };
}

function actions({ settings }: Cast, { history, runner, builtins }: Scene, skip: Skip): ExtensionActions {
  const tools = (): Api.ToolInfo[] => {
    const builtin = { path: "builtin", source: "builtin", scope: "temporary", origin: "top-level" } as const;
    const all = [
      ...builtins.map((tool) => ({ ...tool, sourceInfo: builtin })),
      ...runner.extensions.flatMap(({ tools, sourceInfo }) => [...tools.values()].map((t) => ({ ...t, sourceInfo }))),
    ];
    return all.map((tool) => ({ ...tool, exposure: tool.exposure ?? "direct" }));
  };
  return {
    sendMessage: async () => skip("pi.sendMessage"),
    sendUserMessage: async () => skip("pi.sendUserMessage"),
    appendEntry: () => skip("pi.appendEntry"),
    appendUsage: () => skip("pi.appendUsage"),
    setSessionName: () => skip("pi.setSessionName"),
    setLabel: () => skip("pi.setLabel"),
    setActiveTools: () => skip("pi.setActiveTools"),
    setThinkingLevel: () => skip("pi.setThinkingLevel"),
    setModel: async () => (skip("pi.setModel"), false),
    refreshTools: ignore,
    getSessionName: () => history.getSessionName(),
    getActiveTools: () => tools().map(({ name }) => name),
    getAllTools: tools,
    getSettings: () => deepCopy(settings),
    getCommands: () => [],
    getThinkingLevel: () => thinkingLevelOf(history),
  };
}

function context({ host, isTrusted }: Cast, { history, models, isRunning }: Scene, skip: Skip): ContextBinding {
  const cwd = history.getCwd();
  const { signal } = new AbortController();
  return {
    cwd,
    sessionManager: history,
    modelRegistry: lookupsOnly(models, skip),
    get model() {
      return modelOf(history, models);
    },
    scopedModels: [],
    get thinkingLevel() {
      return thinkingLevelOf(history);
    },
    get signal() {
      return isRunning() ? signal : undefined;
    },
    isIdle: () => !isRunning(),
    isProjectTrusted: () => isTrusted,
    commandOnlyReads: (command) => commandOnlyReads(command, cwd, { workspace: [cwd], agentDir: host.agentDir }),
    getResourceTerms: () => ({
      trusted: isTrusted,
      isVouchedFor: isTrusted,
      contextFiles: undefined,
      isDenied: () => false,
      areInherited: false,
      wantsSkills: false,
      wantsPrompts: false,
    }),
    hasPendingMessages: () => false,
    getSystemPrompt: () => systemPromptOf(history),
    getContextUsage() {
      const { contextWindow } = modelOf(history, models) ?? {};
      const { tokens } = contextTokens(history.buildSessionProjection());
      return contextWindow ? { tokens, contextWindow, percent: (100 * tokens) / contextWindow } : undefined;
    },
    abort: () => skip("ctx.abort"),
    shutdown: () => skip("ctx.shutdown"),
    compact(options) {
      skip("ctx.compact");
      // A handler may be waiting for one of its callbacks.
      options?.onError?.(new Error("ctx.compact does nothing in a replay."));
    },
  };
}

/** A guard that has a model judge each call would otherwise pay for every call ever made. */
function lookupsOnly(models: ModelRuntime, skip: Skip): Api.ModelRegistry {
  const requests = ["stream", "streamSimple", "complete", "classify", "generateImages", "refresh"] as const;
  const keys = ["getProviderAuth", "getApiKeyAndHeaders", "getApiKeyForProvider"] as const;
  const registry = new ModelRegistry(models);
  for (const name of [...requests, ...keys]) {
    registry[name] = (): never => {
      skip(`ctx.modelRegistry.${name}`);
      throw new Error("A replay reaches no model.");
    };
  }
  return registry as unknown as Api.ModelRegistry;
}

/** A model that is no longer set up is known by its name alone. */
export function modelOf(history: SessionManager, models: ModelRuntime): Model<ModelApi> | undefined {
  for (let entry = history.getLeafEntry(); entry; entry = history.getEntry(entry.parentId ?? "")) {
    const reply = entry.type === "message" && entry.message.role === "assistant" ? entry.message : undefined;
    const [provider, id] =
      entry.type === "model_change" ? [entry.provider, entry.modelId] : [reply?.provider, reply?.model];
    if (provider && id) return models.getModel(provider, id) ?? ({ provider, id, name: id } as Model<ModelApi>);
  }
  return undefined;
}

function thinkingLevelOf(history: SessionManager): ThinkingLevel {
  const change = history.getBranch().findLast((entry) => entry.type === "thinking_level_change");
  return (change?.thinkingLevel ?? "off") as ThinkingLevel;
}

export function systemPromptOf(history: SessionManager): string {
  return getCurrentSystemPrompt(history.buildSessionProjection().messages);
}
