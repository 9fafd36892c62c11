import { resolve } from "node:path";
import type { ExtensionFactory, RpcClientOptions } from "../../api/index.ts";
import { resolveCliModel } from "../../models/model-choice.ts";
import { ModelRegistry } from "../../models/model-registry.ts";
import type { ModelRuntime } from "../../models/model-runtime.ts";
import type { ExtensionScope } from "../scope.ts";
import { createNestedSession, type NestedOptions } from "../subagents/nested-session.ts";
import { AgentSession as BaseSession } from "./agent-session.ts";
import { createCompact } from "./compact.ts";
import { addLackingMembers, lackingError } from "./lacking.ts";
import { viewRuntime } from "./loaded-extensions.ts";
import { createModelRuntimeClass } from "./model-runtime.ts";
import { DefaultResourceLoader as BaseLoader, type ResourceLoaderOptions } from "./resource-loader.ts";
import { RpcClient as BaseClient } from "./rpc-client.ts";
import { createSessionManagerClass } from "./session-manager.ts";
import { createSettingsManagerClass, type SettingsManager as Settings } from "./settings-manager.ts";
import { createStores } from "./stored.ts";

interface Services extends Required<
  Pick<NestedOptions, "cwd" | "agentDir" | "modelRuntime" | "settingsManager" | "resourceLoader">
> {
  diagnostics: never[];
}

interface ServicesOptions {
  cwd: string;
  agentDir?: string;
  settingsManager?: Settings;
  modelRuntime?: ModelRuntime;
  extensionFlagValues?: Map<string, boolean | string>;
  resourceLoaderOptions?: ResourceLoaderOptions;
}

/** The exports that act for one extension in one chat. Each has its own classes, so patching one harms no other. */
export function createSdk(scope: ExtensionScope): object {
  const SettingsManager = createSettingsManagerClass(scope);
  const ModelRuntime = createModelRuntimeClass(scope);
  class AgentSession extends BaseSession {}
  class DefaultResourceLoader extends BaseLoader {
    constructor(options?: ResourceLoaderOptions) {
      super(scope, options);
    }
  }
  class RpcClient extends BaseClient {
    constructor(options?: RpcClientOptions) {
      super(scope, options);
    }
  }
  addLackingMembers(scope, AgentSession.prototype, "AgentSession");
  addLackingMembers(scope, DefaultResourceLoader.prototype, "DefaultResourceLoader");

  async function createAgentSession(options: NestedOptions = {}) {
    const nested = await createNestedSession(scope, options);
    const session = scope.extension.subscriptions.add(new AgentSession(scope, nested));
    return { session, extensionsResult: nested.resourceLoader.getExtensions() };
  }

  async function createAgentSessionServices(options: ServicesOptions): Promise<Services> {
    const cwd = resolve(scope.cwd, options.cwd);
    const { agentDir = scope.host.agentDir, settingsManager = SettingsManager.create(cwd, agentDir) } = options;
    const modelRuntime = options.modelRuntime ?? (await ModelRuntime.create({ agentDir }));
    const resourceLoader = new DefaultResourceLoader({
      ...options.resourceLoaderOptions,
      cwd,
      agentDir,
      settingsManager,
    });
    await resourceLoader.reload();
    const { flagValues } = resourceLoader.getExtensions().runtime;
    for (const [name, value] of options.extensionFlagValues ?? []) flagValues.set(name, value);
    return { cwd, agentDir, modelRuntime, settingsManager, resourceLoader, diagnostics: [] };
  }

  return {
    ...createStores(scope),
    AgentSession,
    DefaultResourceLoader,
    RpcClient,
    ModelRegistry,
    ModelRuntime,
    SessionManager: createSessionManagerClass(scope),
    SettingsManager,
    compact: createCompact(scope),
    async copyToClipboard(text: string): Promise<void> {
      if (!scope.host.writeClipboard)
        throw new Error(`${scope.extension.name} tried to copy text, but only the editor has a clipboard.`);
      await scope.host.writeClipboard(text);
    },
    createAgentSession,
    createAgentSessionFromServices: ({ services, ...options }: NestedOptions & { services: Services }) =>
      createAgentSession({ ...services, ...options }),
    createAgentSessionServices,
    createExtensionRuntime: () => viewRuntime(),
    createMcpExtension: bundledFactory(scope, "mcp"),
    createToolSearchExtension: bundledFactory(scope, "tool-search"),
    resolveCliModel,
  };
}

/** One of Pier's bundled extensions, for a nested session, which has none by itself. */
function bundledFactory(scope: ExtensionScope, name: string): (options?: object) => ExtensionFactory {
  return (options) => {
    const bundled = scope.host.bundledExtensions.find((one) => one.name === name);
    if (!bundled) throw new Error(`${scope.extension.name} asked for the ${name} extension, which is switched off.`);
    if (options && Object.keys(options).length > 0) throw lackingError(scope, `options for the ${name} extension`);
    return async (pi) => await (await bundled.importFactory())(pi);
  };
}
