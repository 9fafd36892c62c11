import type * as Api from "../api/index.ts";
import type { Event } from "../base/emitter.ts";
import { type CallSite, STALL_MS } from "./call-site.ts";
import { type CommandBinding, type ContextBinding, createCommandContext, createContext } from "./contexts.ts";
import { type AroundHandlers, type Audience, dispatch, hasHandlers, type Tracer } from "./events/dispatch.ts";
import type { EventType, OutcomeOf, PierEvent } from "./events/table.ts";
import type { ExtensionError } from "./extension-error.ts";
import type { ExtensionActions, ExtensionRuntime, ProviderSink } from "./extension-runtime.ts";
import type { Extension } from "./extension.ts";
import type { LoadResult } from "./loading/loader.ts";
import { PromptSpan } from "./prompt-span.ts";
import { Registry } from "./registry.ts";
import type { ExtensionUIHost, UICaller } from "./ui-host.ts";

/** The session's side of the extension API. */
export interface CoreBinding {
  actions: ExtensionActions;
  providers: ProviderSink;
  context: ContextBinding;
  /** Commands that replace the session hand `withSession` a context, which belongs to the extension that asked. */
  commands(caller: UICaller): CommandBinding;
}

/** Connects loaded extensions to one session: it gives them their contexts and sends them its events. */
export class ExtensionRunner implements Audience {
  readonly extensions: readonly Extension[];
  readonly registry: Registry;
  readonly calls: CallSite;
  readonly onError: Event<ExtensionError>;
  readonly tracer: Tracer | undefined;

  readonly #runtime: ExtensionRuntime;
  readonly #ui: ExtensionUIHost;
  readonly #contexts = new Map<Extension, Api.ExtensionContext>();
  readonly #prompts = new PromptSpan((event) => {
    this.calls.waitingForUser = event.type === "ui_prompt_start";
    void this.emit(event);
  });
  #core: CoreBinding | undefined;

  constructor({ extensions, runtime }: LoadResult, ui: ExtensionUIHost, tracer?: Tracer) {
    this.extensions = extensions;
    this.registry = new Registry(extensions);
    this.calls = runtime.calls;
    this.onError = runtime.calls.onError;
    this.tracer = tracer;
    this.#runtime = runtime;
    this.#ui = ui;
  }

  get hasUI(): boolean {
    return this.#ui.hasUI;
  }

  /** From here on `pi.*` acts on the session, and provider registrations take effect at once. */
  bindCore(core: CoreBinding): void {
    this.#core = core;
    this.#runtime.bind(core.actions, core.providers);
    const { mcpServers } = this.#runtime;
    mcpServers.onDidChange(() => void this.emit({ type: "mcp_servers_change", servers: mcpServers.list() }));
  }

  /** From here on no event is sent, and every `ctx` and `pi` of this session throws. */
  invalidate(): void {
    // First, since a component may use its `ctx` as it is disposed.
    this.#ui.dispose();
    this.#runtime.invalidate();
    this.#core = undefined;
    for (const extension of this.extensions) extension.discard();
  }

  /** Lets a caller skip building an event that nobody would see. */
  hasHandlers(type: EventType): boolean {
    return !this.#runtime.isStale && hasHandlers(this.extensions, type);
  }

  /** Dispatches an event by its row in the event table. `undefined` means that things go on as they were. */
  async emit<Event extends PierEvent>(
    event: Event,
    around?: AroundHandlers,
  ): Promise<OutcomeOf<Event["type"]> | undefined> {
    this.tracer?.announce(event);
    return this.hasHandlers(event.type) ? await dispatch(this, event, around) : undefined;
  }

  contextFor(extension: Extension, event: PierEvent): Api.ExtensionContext {
    if (event.type !== "tool_call") return this.createContext(extension);
    const { toolCallId, toolName, input } = event;
    return this.#context({ extension, gate: { toolCallId, toolName, input, signal: this.#core?.context.signal } });
  }

  createContext(extension: Extension): Api.ExtensionContext {
    const context = this.#contexts.get(extension) ?? this.#context({ extension });
    this.#contexts.set(extension, context);
    return context;
  }

  createCommandContext(caller: UICaller): Api.ExtensionCommandContext {
    return createCommandContext(this.#context(caller), () => this.#bound().commands(caller));
  }

  /** Runs an extension's slash command to its end, and reports its failure. False if there is none of that name. */
  async runCommand(name: string, args: string, { byUser = false } = {}): Promise<boolean> {
    const found = this.registry.commands().get(name);
    if (!found) return false;
    const { extension, value: command } = found;
    // A chat stays usable while a command runs, but a script waits for it.
    const timeLimits = this.hasUI ? {} : { stalledAfter: STALL_MS };
    const invocation = { startedAt: Date.now(), isRunning: true };
    const run = (): unknown =>
      command.handler(args, this.createCommandContext({ extension, invocation: byUser ? invocation : undefined }));
    await this.calls.attempt({ extension, activity: `/${name}` }, run, timeLimits);
    invocation.isRunning = false;
    return true;
  }

  /** Runs the handler of a key as the registry names it, and reports its failure. */
  async runShortcut(key: string): Promise<void> {
    const found = this.registry.shortcuts().get(key);
    if (!found) return;
    const { extension, value: shortcut } = found;
    const invocation = { startedAt: Date.now(), isRunning: true };
    await this.calls.attempt({ extension, activity: `shortcut ${key}` }, () =>
      shortcut.handler(this.#context({ extension, invocation })),
    );
    invocation.isRunning = false;
  }

  #context(caller: UICaller): Api.ExtensionContext {
    let ui: Api.ExtensionUIContext | undefined;
    const createUI = (): Api.ExtensionUIContext => {
      const created = this.#ui.createUI(caller);
      return this.#ui.hasUI ? this.#prompts.watch(created) : created;
    };
    const { mode, hasUI } = this.#ui;
    return createContext(() => ({ session: this.#bound().context, mode, hasUI, ui: () => (ui ??= createUI()) }));
  }

  #bound(): CoreBinding {
    this.#runtime.assertActive();
    if (!this.#core) throw new Error("The extensions are not bound to a session yet.");
    return this.#core;
  }
}

/** Asks the user's own extensions whether to trust a project. There is no session yet, and no project code has run. */
export async function emitProjectTrustEvent(
  { extensions, runtime }: LoadResult,
  cwd: string,
  ui: ExtensionUIHost,
  tracer?: Tracer,
): Promise<Api.ProjectTrustEventResult | undefined> {
  const prompts = new PromptSpan(({ type }) => (runtime.calls.waitingForUser = type === "ui_prompt_start"));
  const contextFor = (extension: Extension): Api.ProjectTrustContext => {
    return { cwd, mode: ui.mode, hasUI: ui.hasUI, ui: prompts.watch(ui.createUI({ extension })) };
  };
  const decision = await dispatch(
    { extensions, calls: runtime.calls, tracer, contextFor },
    { type: "project_trust", cwd },
  );
  return decision?.result;
}

/** Tells extensions that their session ends. False if none was listening. */
export async function emitSessionShutdownEvent(
  runner: ExtensionRunner,
  event: Api.SessionShutdownEvent,
): Promise<boolean> {
  if (!runner.hasHandlers(event.type)) return false;
  await runner.emit(event);
  return true;
}
