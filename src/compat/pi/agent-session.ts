import type { AgentMessage, AgentState, ThinkingLevel } from "@earendil-works/pi-agent-core";
import { getSupportedThinkingLevels, type ImageContent, type Model } from "@earendil-works/pi-ai";
import type * as Api from "../../api/index.ts";
import { lastReplyText, sessionStats } from "../../history/stats.ts";
import type { PierEvent } from "../../runtime/events/table.ts";
import type { AgentSession as Session } from "../../session/agent-session.ts";
import type { Delivery } from "../../session/prompt/message-queue.ts";
import type { ExtensionScope } from "../scope.ts";
import type { GivenBindings } from "../subagents/bindings.ts";
import type { NestedSession } from "../subagents/nested-session.ts";
import { addLackingMembers } from "./lacking.ts";

type Face = Api.AgentSession;
type Args<Name extends keyof Face> = Face[Name] extends (...args: infer Given) => unknown ? Given : never;

/** A nested session by the names that pi's SDK gives its members. Methods are on the prototype, where packages wrap them. */
// prettier-ignore
export class AgentSession {
  readonly #scope: ExtensionScope;
  readonly #nested: NestedSession;
  readonly #session: Session;
  #started = false;
  #toldOfShutdown = false;
  #disposed = false;

  constructor(scope: ExtensionScope, nested: NestedSession) {
    this.#scope = scope;
    this.#nested = nested;
    this.#session = nested.session;
  }

  get agent() { return this.#session.agent; }
  get sessionManager() { return this.#session.history; }
  get settingsManager() { return this.#nested.settingsManager; }
  get resourceLoader() { return this.#nested.resourceLoader; }
  get modelRuntime() { return this.#session.models; }
  get model() { return this.#session.selection.model; }
  get thinkingLevel() { return this.#session.selection.thinkingLevel; }
  get scopedModels() { return this.#session.selection.scoped; }
  get systemPrompt() { return this.#session.systemPrompt.text; }
  get promptTemplates() { return this.#session.resources.prompts; }
  get sessionFile() { return this.sessionManager.getSessionFile(); }
  get sessionId() { return this.sessionManager.getSessionId(); }
  get sessionName() { return this.sessionManager.getSessionName(); }
  get isStreaming() { return this.#session.activity.exclusive === "run"; }
  get isCompacting() { return this.#session.activity.exclusive === "compaction"; }
  get isIdle() { return this.#session.activity.exclusive === undefined; }
  get pendingMessageCount() { return this.#session.queue.items.length; }
  get messages(): AgentMessage[] { return [...this.sessionManager.buildSessionProjection().messages]; }

  /** The low-level agent is brought up to date only when a run begins. */
  get state(): AgentState {
    const { state } = this.agent;
    if (!this.isStreaming) Object.assign(state, { messages: this.messages, tools: this.#session.tools.declared(), model: this.model ?? state.model });
    state.thinkingLevel = this.thinkingLevel;
    return state;
  }

  get extensionRunner() {
    const { runner } = this.#session;
    const face = {
      hasHandlers: (type: PierEvent["type"]): boolean => runner.hasHandlers(type),
      emit: (event: PierEvent): Promise<unknown> => {
        this.#toldOfShutdown ||= event.type === "session_shutdown";
        return runner.emit(event);
      },
    };
    addLackingMembers(this.#scope, face, "ExtensionRunner");
    return face;
  }

  /** Extensions get `session_start` only once this is called. */
  async bindExtensions(bindings: GivenBindings): Promise<void> {
    Object.assign(this.#nested.bindings.given, bindings);
    if (this.#started) return;
    this.#started = true;
    await this.#session.start(this.#nested.startEvent);
  }

  subscribe(listener: Api.AgentSessionEventListener): () => void {
    const { extension } = this.#scope;
    const { calls } = (this.#scope.session() ?? this.#session).runner;
    const subscription = this.#session.subscribe((event) =>
      void calls.attempt({ extension, activity: "a nested session's listener" }, () => listener(event)));
    return () => subscription.dispose();
  }

  async prompt(text: string, options?: Api.PromptOptions): Promise<void> { await this.#open().prompt(text, options); }
  steer(text: string, images?: ImageContent[]) { return this.#enqueue("steer", text, images); }
  followUp(text: string, images?: ImageContent[]) { return this.#enqueue("followUp", text, images); }
  sendUserMessage(...args: Args<"sendUserMessage">) { return this.#open().pipeline.submitFromExtension(...args); }
  sendCustomMessage(...args: Args<"sendCustomMessage">) { return this.#open().pipeline.sendCustomMessage(...args); }
  getSteeringMessages() { return this.#session.queue.texts.steering; }
  getFollowUpMessages() { return this.#session.queue.texts.followUp; }

  clearQueue(): { steering: string[]; followUp: string[] } {
    const cleared = this.#session.queue.texts;
    this.#session.queue.remove(() => true);
    return cleared;
  }

  abort() { return this.#session.abort(); }
  abortCompaction() { void this.#session.activity.stop("compaction"); }
  abortBranchSummary() { void this.#session.activity.stop("navigation"); }
  abortBash() { void this.#session.activity.stop("shell"); }
  waitForIdle() { return this.#session.activity.settled("input", "run", "compaction", "navigation"); }
  compact(customInstructions?: string) { return this.#open().compact(customInstructions); }

  async navigateTree(...args: Args<"navigateTree">): ReturnType<Face["navigateTree"]> {
    const { cancelled, input } = await this.#open().navigateTree(...args);
    return { cancelled, editorText: input?.text };
  }

  getActiveToolNames() { return this.#session.tools.activeNames; }
  getCallableToolNames() { return this.#session.tools.callable().map(({ name }) => name); }
  getAllTools() { return this.#session.tools.describeAll(); }
  getToolDefinition(name: string) { return this.#session.tools.get(name)?.definition; }
  setActiveToolsByName(names: string[]) { this.#session.tools.setActive(names); }
  setModel(model: Model<string>) { return this.#session.selection.setModel(model); }
  setThinkingLevel(level: ThinkingLevel) { this.#session.selection.setThinkingLevel(level); }
  getAvailableThinkingLevels(): ThinkingLevel[] { return this.model ? getSupportedThinkingLevels(this.model) : ["off"]; }
  supportsThinking() { return this.model?.reasoning === true; }
  setSessionName(name: string) { this.#session.setName(name); }
  getContextUsage() { return this.#session.contextUsage; }
  hasExtensionHandlers(type: PierEvent["type"]) { return this.#session.runner.hasHandlers(type); }

  // The session reads these settings at each use.
  get steeringMode() { return this.#session.settings.steeringMode ?? "one-at-a-time"; }
  get followUpMode() { return this.#session.settings.followUpMode ?? "one-at-a-time"; }
  get autoCompactionEnabled() { return this.#session.settings.compaction?.enabled ?? true; }
  setSteeringMode(mode: Face["steeringMode"]) { this.#session.settings.steeringMode = mode; }
  setFollowUpMode(mode: Face["followUpMode"]) { this.#session.settings.followUpMode = mode; }
  setAutoCompactionEnabled(enabled: boolean) { this.#session.settings.compaction = { ...this.#session.settings.compaction, enabled }; }

  getLastAssistantText() { return lastReplyText(this.messages); }
  getSessionStats(): Api.SessionStats { return sessionStats(this.sessionManager, this.getContextUsage()); }

  dispose(): void {
    if (this.#disposed) return;
    this.#disposed = true;
    void this.#session.close(this.#started && !this.#toldOfShutdown ? { reason: "quit" } : undefined);
  }

  #open(): Session {
    if (this.#disposed) throw new Error("This nested session has been disposed, or its chat has ended.");
    return this.#session;
  }

  /** Unlike `prompt`, this never begins a run: in an idle session the message waits for the next one. */
  #enqueue(delivery: Delivery, text: string, images?: ImageContent[]): Promise<"handled" | "queued"> {
    return this.#open().pipeline.enqueue(text, delivery, { images });
  }
}
