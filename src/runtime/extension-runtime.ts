import type { Provider } from "@earendil-works/pi-ai";
import type * as Api from "../api/index.ts";
import { CallSite } from "./call-site.ts";
import { EventBus } from "./event-bus.ts";
import type { Extension } from "./extension.ts";
import { McpServerRegistry } from "./mcp-servers.ts";

/** What `pi.*` does in a session. Sending gives a promise, so that a failure can be put down to its extension. */
export interface ExtensionActions extends Omit<Api.ExtensionActions, "sendMessage" | "sendUserMessage"> {
  setActiveTools(this: void, names: string[], by?: Extension): void;
  sendMessage(...args: Parameters<Api.ExtensionActions["sendMessage"]>): Promise<unknown>;
  sendUserMessage(...args: Parameters<Api.ExtensionActions["sendUserMessage"]>): Promise<unknown>;
}

/** Where provider registrations go once there is a session. */
export interface ProviderSink {
  registerProvider(name: string, config: Api.ProviderConfig): void;
  registerNativeProvider(provider: Provider): void;
  unregisterProvider(name: string): void;
}

export interface ProviderRegistration {
  readonly extension: Extension;
  apply(sink: ProviderSink): void;
}

export const STALE =
  "This `ctx` or `pi` is stale: its session was replaced, reloaded or closed. After newSession, fork or " +
  "switchSession, use the `ctx` that `withSession` is given. After reload, return: a new instance has taken over.";

/**
 * What the extensions of one session share. It exists before the session does, so its actions begin as stubs that
 * throw, and provider registrations wait in a queue.
 */
export class ExtensionRuntime {
  readonly calls = new CallSite();
  readonly events = new EventBus(this.calls);
  readonly mcpServers = new McpServerRegistry();
  readonly flagValues = new Map<string, boolean | string>();
  readonly pendingNamespaces = new Map<string, Api.PendingNamespace>();
  readonly pendingProviderRegistrations: ProviderRegistration[] = [];

  #actions = loadTimeStubs();
  #providers: ProviderSink | undefined;
  #stale = false;

  get actions(): ExtensionActions {
    this.assertActive();
    return this.#actions;
  }

  get isStale(): boolean {
    return this.#stale;
  }

  /** Swaps the stubs for the session's actions and flushes the provider queue, in order. */
  bind(actions: ExtensionActions, providers: ProviderSink): void {
    this.#actions = actions;
    this.#providers = providers;
    for (const registration of this.pendingProviderRegistrations.splice(0)) {
      const { extension } = registration;
      if (extension.isDiscarded) continue;
      this.calls.attemptSync({ extension, activity: "registerProvider" }, () => registration.apply(providers));
    }
  }

  registerProvider(registration: ProviderRegistration): void {
    if (this.#providers) registration.apply(this.#providers);
    else this.pendingProviderRegistrations.push(registration);
  }

  assertActive(): void {
    if (this.#stale) throw new Error(STALE);
  }

  invalidate(): void {
    this.#stale = true;
    // An extension may hold on to its `pi` forever. It must not keep the whole session alive through it.
    this.#actions = loadTimeStubs();
    this.#providers = undefined;
  }
}

export function createExtensionRuntime(): ExtensionRuntime {
  return new ExtensionRuntime();
}

function loadTimeStubs(): ExtensionActions {
  const stub = (name: string) => (): never => {
    throw new Error(
      `pi.${name}() needs a session, and there is none while extensions load. Call it from a handler, such as session_start.`,
    );
  };
  return {
    sendMessage: stub("sendMessage"),
    sendUserMessage: stub("sendUserMessage"),
    appendEntry: stub("appendEntry"),
    appendUsage: stub("appendUsage"),
    setSessionName: stub("setSessionName"),
    getSessionName: stub("getSessionName"),
    setLabel: stub("setLabel"),
    getActiveTools: stub("getActiveTools"),
    getAllTools: stub("getAllTools"),
    setActiveTools: stub("setActiveTools"),
    getSettings: stub("getSettings"),
    getCommands: stub("getCommands"),
    setModel: stub("setModel"),
    getThinkingLevel: stub("getThinkingLevel"),
    setThinkingLevel: stub("setThinkingLevel"),
    // Tools that are registered while loading are read when the session is built.
    refreshTools: () => undefined,
  };
}
