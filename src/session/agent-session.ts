import type { Agent } from "@earendil-works/pi-agent-core";
import type * as Api from "../api/index.ts";
import { Emitter } from "../base/emitter.ts";
import type { Problem } from "../base/errors.ts";
import type { SessionManager } from "../history/session-manager.ts";
import type { ModelRuntime } from "../models/model-runtime.ts";
import { extendResources, type Resources } from "../resources/resources.ts";
import type { LoadFailure } from "../runtime/loading/loader.ts";
import { emitSessionShutdownEvent, ExtensionRunner } from "../runtime/runner.ts";
import type { CallInfo } from "../tools/action.ts";
import { Jobs } from "../tools/jobs/jobs.ts";
import type { Activity } from "./activity.ts";
import { coreBinding, type Replacer } from "./binding.ts";
import type { Parent, SessionCore } from "./core.ts";
import type { SessionHost, SessionOptions } from "./host.ts";
import type { ModelChoice, ModelSelection } from "./model-selection.ts";
import { createParts, type SessionParts } from "./parts.ts";
import type { MessageQueue, UserInput } from "./prompt/message-queue.ts";
import type { PromptPipeline, SubmitOptions } from "./prompt/prompt-pipeline.ts";
import type { SystemPrompt } from "./prompt/system-prompt.ts";
import type { SessionSetup } from "./setup.ts";
import type { ToolSet } from "./tools/tool-set.ts";
import { type Navigation, type NavigationOptions, navigateTree } from "./tree-navigation.ts";
import { runUserShell, type UserShellOptions } from "./user-shell.ts";

export interface SessionStart {
  host: SessionHost;
  options: SessionOptions;
  history: SessionManager;
  setup: SessionSetup;
  replacer: Replacer;
  /** What the session before this one hands on. */
  carried?: { choice?: ModelChoice; tools?: Map<string, boolean> };
  /** The conversation's, which are their owner's to end. Otherwise the session has its own, and ends them. */
  jobs?: Jobs;
  parent?: Parent;
}

/**
 * One conversation with one set of extension instances. It only coordinates: the work is done by its parts. New,
 * resume, fork and reload each make another session, which is the job of `SessionOwner`.
 */
export class AgentSession implements SessionCore {
  readonly #events = new Emitter<Api.AgentSessionEvent>();
  /** Subscribers get an event after the extensions have handled it. */
  readonly subscribe = this.#events.event;
  readonly #changes = new Emitter();
  /** Something that the getters show has changed. */
  readonly onDidChange = this.#changes.event;
  readonly #returns = new Emitter<UserInput[]>();
  /** Messages that belong in the composer again: those never sent, and one that the chat has gone back to. */
  readonly onDidReturnInput = this.#returns.event;

  readonly cwd: string;
  readonly host: SessionHost;
  readonly options: SessionOptions;
  readonly setup: SessionSetup;
  readonly settings: Api.Settings;
  readonly history: SessionManager;
  readonly jobs: Jobs;
  readonly models: ModelRuntime;
  readonly runner: ExtensionRunner;
  readonly parent: Parent | undefined;
  readonly chatRunner: ExtensionRunner;
  readonly loadFailures: readonly LoadFailure[];

  readonly activity: Activity;
  readonly agent: Agent;
  readonly pipeline: PromptPipeline;
  readonly queue: MessageQueue;
  readonly selection: ModelSelection;
  readonly systemPrompt: SystemPrompt;
  readonly tools: ToolSet;

  readonly #parts: SessionParts;
  readonly #ownsJobs: boolean;
  #resources: Resources;
  #modelWarning: string | undefined;

  private constructor({ host, options, history, setup, jobs, parent }: SessionStart) {
    this.cwd = setup.place.cwd;
    this.host = host;
    this.options = options;
    this.setup = setup;
    this.settings = setup.settings.merged;
    this.history = history;
    this.jobs = jobs ?? new Jobs();
    this.#ownsJobs = !jobs;
    this.models = setup.models;
    this.runner = new ExtensionRunner(setup.loaded, setup.ui, host.tracer);
    this.parent = parent;
    this.chatRunner = parent?.runner ?? this.runner;
    this.loadFailures = setup.loaded.failures;
    this.#resources = setup.resources;

    const parts = (this.#parts = createParts(this, () => this.#resources));
    this.activity = parts.activity;
    this.agent = parts.turns.agent;
    this.pipeline = parts.pipeline;
    this.queue = parts.queue;
    this.selection = parts.selection;
    this.systemPrompt = parts.prompt;
    this.tools = parts.tools;
    parts.runs.onDidReturnInput((inputs) => this.#returns.fire(inputs));
  }

  /** A session that is bound to its extensions, which are told of it in `start`. */
  static async create(start: SessionStart): Promise<AgentSession> {
    const { options, setup, replacer, carried } = start;
    const session = new AgentSession(start);
    try {
      const flags = new Map([...session.runner.registry.flags()].map(([name, { value }]) => [name, value]));
      for (const [name, value] of options.flags?.(flags) ?? []) setup.loaded.runtime.flagValues.set(name, value);
      session.runner.bindCore(coreBinding(session, replacer));
      session.tools.restore(carried?.tools);
      session.#modelWarning = await session.selection.initialize(carried?.choice);
      return session;
    } catch (error) {
      session.#release();
      throw error;
    }
  }

  get resources(): Resources {
    return this.#resources;
  }

  /** What was wrong with the files that this session was made from. Extensions that failed are in `loadFailures`. */
  get problems(): Problem[] {
    const warnings = [
      ...this.runner.registry.clashes().map(({ message }) => message),
      this.#modelWarning,
      this.tools.warnOfUnknown("The defaultTools setting", this.settings.defaultTools),
    ];
    return [
      ...[this.setup, this.models, this.#resources, this.history].flatMap(({ problems }) => problems),
      ...warnings.flatMap((message): Problem[] => (message ? [{ severity: "warning", message }] : [])),
    ];
  }

  get contextUsage(): Api.ContextUsage | undefined {
    return this.#parts.compactor.usage;
  }

  async start(event: Omit<Api.SessionStartEvent, "type">): Promise<void> {
    await this.activity.perform("lifecycle", async () => {
      await this.runner.emit({ type: "session_start", ...event });
      const reason = event.reason === "reload" ? "reload" : "startup";
      const found = await this.runner.emit({ type: "resources_discover", cwd: this.cwd, reason });
      if (found) this.#resources = await extendResources(this.#resources, found);
    });
  }

  /** Resolves when the text has been dealt with: its command or its run has ended, or it waits in the queue. */
  prompt(text: string, options?: SubmitOptions): Promise<void> {
    return this.pipeline.submit(text, options);
  }

  /** Asks the model again after a reply that failed or was stopped. */
  tryAgain(): Promise<void> {
    return this.#parts.runs.tryAgain();
  }

  runShell(command: string, options: UserShellOptions = {}): Promise<Api.BashResult> {
    return this.activity.perform("shell", (signal) => runUserShell(this, this.#parts, command, signal, options));
  }

  async runSubAgent(caller: CallInfo, options: Api.SubAgentOptions): Promise<Api.SubAgentResult> {
    const { runSubAgent } = await import("./sub-agent.ts");
    return await runSubAgent(this, caller, options, (start) => AgentSession.create(start));
  }

  /** Stop. It always ends in an idle session, and sends none of the queued messages. */
  async abort(): Promise<void> {
    this.#parts.runs.giveBack(this.queue.remove(() => true));
    await this.activity.stop();
  }

  /** Ends the wait for another try, and lets the failure stand. */
  abortRetry(): void {
    this.#parts.retry.callOff();
  }

  takeBack(queuedId: number): void {
    this.#parts.runs.giveBack(this.queue.remove(({ id }) => id === queuedId));
  }

  /** Stops a run that is in progress. */
  async compact(customInstructions?: string): Promise<Api.CompactionResult> {
    if (this.activity.exclusive === "run") await this.activity.stop("run");
    return await this.#exclusively("compaction", (signal) =>
      this.#parts.compactor.compactNow(signal, customInstructions),
    );
  }

  async navigateTree(targetId: string, options?: NavigationOptions): Promise<Navigation> {
    return await this.#exclusively("navigation", (signal) =>
      navigateTree(this, this.selection, targetId, signal, options),
    );
  }

  /** Puts a message into the composer, where there is one. */
  returnInput(input: UserInput | undefined): void {
    if (input) this.#returns.fire([input]);
  }

  setName(name: string): void {
    this.history.appendSessionInfo(name);
    const event = { type: "session_info_changed", name: this.history.getSessionName() } as const;
    this.publish(event);
    this.changed();
    void this.runner.emit(event);
  }

  /** The slash commands of extensions, templates and skills, in the order in which they are tried. */
  commands(): Api.SlashCommandInfo[] {
    const { prompts, skills } = this.#resources;
    const describe = (
      source: Api.SlashCommandSource,
      name: string,
      of: Omit<Api.SlashCommandInfo, "name" | "source">,
    ) => {
      return { name, description: of.description, source, sourceInfo: of.sourceInfo };
    };
    return [
      ...[...this.runner.registry.commands()].map(([name, { value }]) => describe("extension", name, value)),
      ...prompts.map((template) => describe("prompt", template.name, template)),
      ...skills.map((skill) => describe("skill", `skill:${skill.name}`, skill)),
    ];
  }

  /** Stops all work, tells the extensions why, and makes them stale. The history is its owner's to close. */
  async close(event?: Omit<Api.SessionShutdownEvent, "type">): Promise<void> {
    await this.abort();
    if (event) await emitSessionShutdownEvent(this.runner, { type: "session_shutdown", ...event });
    this.#release();
    // A shutdown handler may have sent a message.
    await this.abort();
    if (this.#ownsJobs) await this.jobs.stopAll();
    for (const emitter of [this.#events, this.#changes, this.#returns]) emitter.dispose();
  }

  publish(event: Api.AgentSessionEvent): void {
    this.#events.fire(event);
  }

  changed(): void {
    this.#changes.fire();
  }

  /** Does work that keeps runs out, and then starts one for whatever was sent meanwhile. */
  async #exclusively<T>(kind: "compaction" | "navigation", work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    try {
      return await this.activity.perform(kind, work);
    } finally {
      void this.#parts.runs.deliverQueued();
    }
  }

  #release(): void {
    this.runner.invalidate();
    this.setup.release();
  }
}
