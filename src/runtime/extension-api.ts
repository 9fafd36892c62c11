import type { Provider } from "@earendil-works/pi-ai";
import type { ExtensionAPI, MarkdownMessageType, ProviderConfig, ToolDefinition } from "../api/index.ts";
import type { Disposable } from "../base/emitter.ts";
import type { ExtensionRuntime, ProviderSink } from "./extension-runtime.ts";
import type { Extension, Registration } from "./extension.ts";
import * as shapes from "./shapes.ts";

const TRANSCRIPT_MESSAGES: readonly MarkdownMessageType[] = ["user", "assistant", "assistant-thinking"];

/**
 * The `pi` that one extension's factory is given. Registering only stores into that extension's own maps; acting goes
 * through the shared runtime.
 */
export function createExtensionAPI(
  extension: Extension,
  runtime: ExtensionRuntime,
  exec: ExtensionAPI["exec"],
): ExtensionAPI {
  const assertActive = (): void => {
    runtime.assertActive();
    if (extension.isDiscarded) throw new Error(`This \`pi\` is no longer in use: ${extension.name} is not loaded.`);
  };
  /** Gives a method the check that its `pi` is still in use. */
  const live =
    <Args extends unknown[], Result>(method: (...args: Args) => Result) =>
    (...args: Args): Result => {
      assertActive();
      return method(...args);
    };
  const own = (subscription: Disposable): (() => void) => {
    extension.subscriptions.add(subscription);
    return () => subscription.dispose();
  };
  const changeProvider = (apply: (sink: ProviderSink) => void): void => runtime.registerProvider({ extension, apply });

  return {
    on: live((type: string, handler: (event: never, context: never) => unknown) => {
      requireFunction(handler, `The handler for "${type}"`);
      return subscribe(extension, type, { extension, handler: handler as Registration["handler"], site: new Error() });
    }),

    registerTool: live((tool) => {
      requireName(tool.name, "A tool");
      requireFunction(Reflect.get(tool, "execute"), `The execute of tool "${tool.name}"`);
      if (typeof tool.parameters !== "object") throw new Error(`Tool "${tool.name}" needs a parameters schema.`);
      shapes.accept(shapes.json, [tool.description, tool.parameters], `The declaration of tool "${tool.name}"`);
      extension.tools.set(tool.name, tool as ToolDefinition);
      runtime.actions.refreshTools();
    }),
    registerCommand: live((name, command) => {
      requireName(name, "A command");
      requireFunction(command.handler, `The handler of /${name}`);
      extension.commands.set(name, { ...command, name, sourceInfo: extension.sourceInfo });
    }),
    registerShortcut: live((shortcut, options) => {
      requireFunction(options.handler, `The handler of ${shortcut}`);
      extension.shortcuts.set(shortcut.toLowerCase(), { ...options, shortcut, extensionPath: extension.path });
    }),
    registerFlag: live((name, options) => {
      requireName(name, "A flag");
      extension.flags.set(name, { ...options, name, extensionPath: extension.path });
    }),
    getFlag: live((name) => {
      const flag = extension.flags.get(name);
      return flag && (runtime.flagValues.get(name) ?? flag.default);
    }),

    registerMessageRenderer: live((type, renderer) => void extension.messageRenderers.set(type, renderer as never)),
    registerEntryRenderer: live((type, renderer) => void extension.entryRenderers.set(type, renderer as never)),
    registerToolRenderer: live((resolver) => void extension.toolRenderers.push(resolver)),
    registerMarkdownTransformer: live((transformer, options) => {
      const messageTypes = new Set(options?.messageTypes ?? TRANSCRIPT_MESSAGES);
      extension.markdownTransformer = { transformer, messageTypes };
    }),

    registerProvider: live((provider: string | Provider, config: ProviderConfig = {}) => {
      const name = typeof provider === "string" ? provider : provider.id;
      changeProvider((sink) =>
        typeof provider === "string" ? sink.registerProvider(provider, config) : sink.registerNativeProvider(provider),
      );
      extension.providers.add(name);
    }),
    unregisterProvider: live((name) => {
      changeProvider((sink) => sink.unregisterProvider(name));
      extension.providers.delete(name);
    }),
    registerVirtualModel: unsupported("registerVirtualModel", extension),
    unregisterVirtualModel: unsupported("unregisterVirtualModel", extension),

    registerMcpServer: live((name, config) => {
      runtime.mcpServers.register(name, config, extension.path);
      own({ dispose: () => runtime.mcpServers.unregister(name, extension.path) });
    }),
    unregisterMcpServer: live((name) => runtime.mcpServers.unregister(name, extension.path)),
    getMcpServers: live(() => runtime.mcpServers.list()),
    registerPendingNamespace: live((namespace, ready) => {
      const pending = { namespace, ready: ready.then(() => undefined) };
      runtime.pendingNamespaces.set(namespace.name, pending);
      const remove = own({
        dispose: () => {
          if (runtime.pendingNamespaces.get(namespace.name) === pending)
            runtime.pendingNamespaces.delete(namespace.name);
        },
      });
      pending.ready.then(remove, remove);
    }),
    getPendingNamespaces: live(() => [...runtime.pendingNamespaces.values()]),

    sendMessage: live((message, options) => {
      inBackground("sendMessage", runtime.actions.sendMessage(message, options));
      extension.messageTypes.add(message?.customType);
    }),
    sendUserMessage: live((content, options) => {
      inBackground("sendUserMessage", runtime.actions.sendUserMessage(content, options));
    }),
    appendEntry: live((customType, data) =>
      runtime.actions.appendEntry(
        shapes.accept(shapes.name, customType, "The entry's type"),
        shapes.accept(shapes.data, data, "The entry's data"),
      ),
    ),
    appendUsage: live((record) => runtime.actions.appendUsage(shapes.accept(shapes.usageRecord, record, "The usage"))),
    setSessionName: live((name) => runtime.actions.setSessionName(shapes.accept(shapes.name, name, "The name"))),
    getSessionName: live(() => runtime.actions.getSessionName()),
    setLabel: live((entryId, label) =>
      runtime.actions.setLabel(entryId, shapes.accept(shapes.label, label, "The label")),
    ),
    getActiveTools: live(() => runtime.actions.getActiveTools()),
    getAllTools: live(() => runtime.actions.getAllTools()),
    setActiveTools: live((names) => runtime.actions.setActiveTools(names, extension)),
    getSettings: live(() => runtime.actions.getSettings()),
    getCommands: live(() => runtime.actions.getCommands()),
    setModel: live((model) => runtime.actions.setModel(model)),
    getThinkingLevel: live(() => runtime.actions.getThinkingLevel()),
    setThinkingLevel: live((level) => runtime.actions.setThinkingLevel(level)),
    exec: live(exec),

    events: {
      emit: live((channel, data) => runtime.events.emit(channel, data)),
      on: live((channel, handler) => own(runtime.events.on(extension, channel, handler))),
    },
  };

  /** The API returns nothing for these actions, so a failure can only be reported. */
  function inBackground(action: string, work: Promise<unknown>): void {
    void runtime.calls.attempt({ extension, activity: `pi.${action}` }, () => work);
  }
}

/** Any name is accepted: extensions subscribe to events that pi once had, or will have. */
function subscribe({ handlers }: Extension, type: string, registration: Registration): () => void {
  handlers.set(type, [...(handlers.get(type) ?? []), registration]);
  return () => {
    const rest = handlers.get(type)?.filter((other) => other !== registration) ?? [];
    if (rest.length > 0) handlers.set(type, rest);
    else handlers.delete(type);
  };
}

function requireName(name: unknown, owner: string): void {
  if (typeof name !== "string" || name === "") throw new Error(`${owner} needs a name.`);
}

function requireFunction(value: unknown, what: string): void {
  if (typeof value !== "function") throw new Error(`${what} must be a function.`);
}

function unsupported(method: string, extension: Extension): () => never {
  return () => {
    throw new Error(`Pier does not have pi.${method}(), which the extension ${extension.name} called.`);
  };
}
