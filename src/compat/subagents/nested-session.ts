import { resolve } from "node:path";
import type * as Api from "../../api/index.ts";
import { sessionDirFor } from "../../history/location.ts";
import { SessionManager } from "../../history/session-manager.ts";
import type { ModelRuntime } from "../../models/model-runtime.ts";
import type { Discovery } from "../../resources/discovery.ts";
import type { Resources } from "../../resources/resources.ts";
import { byKind } from "../../resources/scanner.ts";
import type { ExtensionRuntime } from "../../runtime/extension-runtime.ts";
import type { LoadResult } from "../../runtime/loading/loader.ts";
import { AgentSession } from "../../session/agent-session.ts";
import type { Replacer } from "../../session/binding.ts";
import type { SessionOptions } from "../../session/host.ts";
import { onBehalfOf } from "../../session/on-behalf.ts";
import { lackingError } from "../pi/lacking.ts";
import { chosenExtensions } from "../pi/loaded-extensions.ts";
import { createModelRuntime } from "../pi/model-runtime.ts";
import { DefaultResourceLoader, type ResourceLoader } from "../pi/resource-loader.ts";
import { SettingsManager } from "../pi/settings-manager.ts";
import type { ExtensionScope } from "../scope.ts";
import { Bindings } from "./bindings.ts";
import { inheritedPlace, nextOrigin } from "./inheritance.ts";

type Services = "modelRuntime" | "resourceLoader" | "sessionManager" | "settingsManager";

export interface NestedOptions extends Omit<Api.CreateAgentSessionOptions, Services | "tools"> {
  modelRuntime?: ModelRuntime;
  resourceLoader?: ResourceLoader;
  sessionManager?: SessionManager;
  settingsManager?: SettingsManager;
  /** Names, or the tools themselves, as earlier versions of the API took them. */
  tools?: (string | Api.ToolDefinition)[];
}

export interface NestedSession {
  readonly session: AgentSession;
  readonly bindings: Bindings;
  readonly resourceLoader: ResourceLoader;
  readonly settingsManager: SettingsManager;
  readonly startEvent: Omit<Api.SessionStartEvent, "type">;
}

/** The caller's loader has done the discovering. */
const NOTHING_DISCOVERED: Discovery = {
  ...byKind(() => []),
  disabledExtensions: [],
  namedBundled: [],
  isBundledEnabled: () => false,
  problems: [],
};

/** An extension's instance belongs to one session. A loader that is used again loads again. */
const bound = new WeakSet<ExtensionRuntime>();

/** A session inside a chat, with the chat's policy, files, trust and credentials. */
export async function createNestedSession(scope: ExtensionScope, options: NestedOptions): Promise<NestedSession> {
  const cwd = resolve(scope.cwd, options.cwd ?? options.sessionManager?.getCwd() ?? ".");
  const inherited = inheritedPlace(scope, cwd, options.agentDir);
  const { agentDir } = inherited;
  const settingsManager = options.settingsManager ?? new SettingsManager(scope, inherited, {}, {});
  const resourceLoader = options.resourceLoader ?? new DefaultResourceLoader(scope, { cwd, agentDir, settingsManager });
  if (!options.resourceLoader) await resourceLoader.reload();
  const loaded = await takeExtensions(resourceLoader);
  const models = options.modelRuntime ?? (await createModelRuntime(scope, { agentDir }));
  const history = options.sessionManager ?? SessionManager.create(cwd, sessionDirFor(cwd, agentDir));

  const bindings = new Bindings(scope);
  loaded.runtime.calls.onError((error) => bindings.report(error));
  const session = await AgentSession.create({
    host: {
      ...scope.host,
      ...onBehalfOf(scope.host, nextOrigin(scope)),
      tracer: undefined,
      requestShutdown: () => bindings.shutDown(),
    },
    options: sessionOptions(options),
    history,
    replacer: noReplacement(scope),
    setup: {
      place: { ...inherited, trusted: inherited.trusted && settingsManager.isProjectTrusted() },
      neededTrust: false,
      discovery: NOTHING_DISCOVERED,
      settings: settingsManager.loaded,
      ui: bindings,
      resources: resourcesOf(resourceLoader, cwd),
      problems: [],
      loaded,
      models,
      release() {
        history.dispose();
        if (!options.modelRuntime) models.dispose();
      },
    },
  });
  countAsParentsWork(scope, session);
  const startEvent = options.sessionStartEvent ?? { reason: "startup" };
  return { session, bindings, resourceLoader, settingsManager, startEvent };
}

/** While the nested session is busy so is the chat, whose Stop then ends both. */
function countAsParentsWork(scope: ExtensionScope, nested: AgentSession): void {
  let counted = false;
  nested.onDidChange(() => {
    const parent = scope.session();
    if (counted || !parent || !nested.activity.isBusy) return;
    counted = true;
    void parent.activity.perform("sub-agent", async (stop) => {
      stop.addEventListener("abort", () => void nested.abort());
      while (nested.activity.isBusy) await nested.activity.settled();
      counted = false;
    });
  });
}

async function takeExtensions(loader: ResourceLoader): Promise<LoadResult> {
  let loaded = chosenExtensions(loader.getExtensions());
  while (bound.has(loaded.runtime)) {
    const taken = loaded.runtime;
    await loader.reload();
    loaded = chosenExtensions(loader.getExtensions());
    if (loaded.runtime === taken)
      throw new Error("This loader's extensions belong to another session. Load them again.");
  }
  bound.add(loaded.runtime);
  return loaded;
}

function resourcesOf(loader: ResourceLoader, cwd: string): Resources {
  return {
    cwd,
    skills: loader.getSkills().skills,
    prompts: loader.getPrompts().prompts,
    contextFiles: loader.getAgentsFiles().agentsFiles,
    systemPrompt: loader.getSystemPrompt(),
    appendSystemPrompt: loader.getAppendSystemPrompt(),
    themePaths: [],
    problems: [],
  };
}

function sessionOptions(options: NestedOptions): SessionOptions {
  const { model, thinkingLevel, scopedModels, tools, noTools, customTools = [] } = options;
  return {
    model,
    thinkingLevel,
    scopedModels: scopedModels?.map((scoped) => `${scoped.model.provider}/${scoped.model.id}`),
    tools: {
      select:
        tools?.map((tool) => (typeof tool === "string" ? tool : tool.name)) ?? (noTools === "all" ? [] : undefined),
      exclude: options.excludeTools,
      noBuiltins: noTools === "builtin",
      custom: [...(tools ?? []).filter((tool) => typeof tool !== "string"), ...customTools],
    },
  };
}

function noReplacement(scope: ExtensionScope): Replacer {
  const refuse = (name: string) => () => Promise.reject(lackingError(scope, `ctx.${name} in a nested session`));
  return {
    newSession: refuse("newSession"),
    fork: refuse("fork"),
    switchSession: refuse("switchSession"),
    reload: refuse("reload"),
  };
}
