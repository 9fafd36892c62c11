import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { AssistantMessage, ToolResultMessage, UserMessage } from "@earendil-works/pi-ai";
import type * as Api from "../api/index.ts";
import { deepCopy } from "../base/deep-copy.ts";
import { convertToLlm } from "../history/messages.ts";
import { subAgentIn } from "../history/sub-agents.ts";
import { splitMessage, typedText } from "../history/user-message.ts";
import { isCall } from "../models/replies/call-labels.ts";
import type { AroundHandlers } from "../runtime/events/dispatch.ts";
import type { EventType, PierEvent } from "../runtime/events/table.ts";
import { boundaryOutcome } from "../session/run/boundaries.ts";
import { asStored, callIn } from "./finished-message.ts";
import { inputFor, verifierOf } from "./gate-input.ts";
import { callsByReply, type Fate, type PastCall } from "./past-calls.ts";
import type { Effect, Kind } from "./report.ts";
import { modelOf, type Scene, systemPromptOf } from "./stage.ts";
import { subjectOf } from "./wording.ts";

/** An input, a call or a result, and where in its chat it stands. */
export interface Occasion {
  kind: Kind;
  entry: Api.SessionEntry;
  fate: Fate;
  ids?: CallIds;
  subject: () => string;
  /** What handlers have done to it so far. */
  effects: Effect[];
}

type CallIds = Omit<Api.CustomToolCallEvent, "type" | "input">;

/** An event to send. What handlers do to its occasions is reported. Events without any keep state in step. */
export interface Cue {
  event: PierEvent;
  occasions?: readonly Occasion[];
  around?: AroundHandlers;
}

/** Each cue is answered with the outcome of its dispatch. */
type Cues<Result = void> = Generator<Cue, Result, unknown>;

interface Surroundings extends Pick<Scene, "history" | "models" | "builtins"> {
  /** Making events that have no handler would take much of a replay's time. */
  isHeard: (type: EventType) => boolean;
  /** The entry is about to be played. */
  onEntry: (entry: Api.SessionEntry) => void;
  onOccasion: (kind: Kind) => void;
  readSubAgent: (file: string) => readonly Api.SessionEntry[];
}

interface Run {
  messages: AgentMessage[];
  turnIndex: number;
}

interface Turn {
  entry: Api.SessionEntry;
  message: AssistantMessage;
  calls: CallOccasion[];
  results: Map<string, ToolResultMessage>;
}

interface CallOccasion extends Occasion {
  call: PastCall;
  ids: CallIds;
  /** Its arguments as the gates left them, unless they refused it. */
  input?: Record<string, unknown>;
}

/**
 * Turns a chat's entries back into the events that made them, in the order in which they were written, so each branch
 * is played once. The history grows as it did then, and never shows what came later.
 */
export class Player {
  readonly #scene: Surroundings;
  #run: Run | undefined;
  #turn: Turn | undefined;

  constructor(scene: Surroundings) {
    this.#scene = scene;
  }

  readonly isRunning = (): boolean => this.#run !== undefined;

  *play(entries: readonly Api.SessionEntry[]): Cues {
    const { history } = this.#scene;
    const calls = callsByReply(entries);
    // A chat has chosen its model by the time that extensions are told of it.
    const first = entries.findIndex(({ type }) => type !== "model_change" && type !== "thinking_level_change");
    const [setUp, rest] = [entries.slice(0, Math.max(first, 0)), entries.slice(Math.max(first, 0))];
    for (const entry of setUp) history.restore(entry);
    // Not the history's own leaf, which an extension can move.
    let leafId = history.getLeafId();
    yield { event: { type: "session_start", reason: "startup" } };
    for (const entry of rest) {
      this.#scene.onEntry(entry);
      if (entry.parentId !== leafId) yield* this.#goTo(entry.parentId);
      const message = entry.type === "message" ? entry.message : undefined;
      if (message?.role === "user") yield* this.#input(entry, message);
      else if (message?.role === "assistant") yield* this.#reply(entry, message, calls.get(entry.id) ?? []);
      else if (message?.role === "toolResult") yield* this.#result(entry, message);
      else if (message?.role === "bashExecution") yield* this.#command(entry, message);
      else yield* this.#other(entry);
      leafId = entry.id;
    }
    yield* this.#endRun();
    yield { event: { type: "session_shutdown", reason: "quit" } };
  }

  *#goTo(newLeafId: string | null): Cues {
    const { history } = this.#scene;
    yield* this.#endRun();
    const oldLeafId = history.getLeafId();
    if (newLeafId === null) history.resetLeaf();
    else history.branch(newLeafId);
    yield { event: { type: "session_tree", oldLeafId, newLeafId } };
  }

  *#other(entry: Api.SessionEntry): Cues {
    const { history, models } = this.#scene;
    const previousModel = entry.type === "model_change" ? modelOf(history, models) : undefined;
    history.restore(entry);
    const model = entry.type === "model_change" && modelOf(history, models);
    if (model) yield { event: { type: "model_select", model, previousModel, source: "set" } };
    if (entry.type !== "compaction") return;
    const manner = { fromExtension: Boolean(entry.fromHook), reason: "threshold", willRetry: false } as const;
    yield { event: { type: "session_compact", compactionEntry: entry, ...manner } };
  }

  *#input(entry: Api.SessionEntry, message: UserMessage): Cues {
    // Only a run whose calls all came to their end goes on, to take a message that steers it.
    const isCutShort = this.#turn?.calls.some(({ fate }) => ["stopped", "unfinished"].includes(fate.outcome));
    yield* isCutShort ? this.#endRun() : this.#endTurn();
    const text = typedText(message.content);
    const { text: prompt, images: all } = splitMessage(message.content);
    const images = all.length > 0 ? deepCopy(all) : undefined;
    const occasions = [this.#occasion("input", entry, { outcome: "sent" }, () => text)];
    const streamingBehavior = this.#run && "steer";
    yield { event: { type: "input", text, images, source: "interactive", streamingBehavior }, occasions };
    if (!this.#run && this.#scene.isHeard("before_agent_start")) yield { event: this.#runStart(prompt, images) };
    yield* this.#record(entry, message, occasions);
  }

  *#command(entry: Api.SessionEntry, message: Api.BashExecutionMessage): Cues {
    const { history } = this.#scene;
    const { command, excludeFromContext = false, cancelled, exitCode } = message;
    const outcome = cancelled ? "stopped" : exitCode ? "failed" : "ran";
    yield {
      event: { type: "user_bash", command, excludeFromContext, cwd: history.getCwd() },
      occasions: [this.#occasion("command", entry, { outcome }, () => String(command))],
    };
    history.restore(entry);
  }

  *#reply(entry: Api.SessionEntry, message: AssistantMessage, made: PastCall[]): Cues {
    yield* this.#endTurn();
    const { turnIndex } = this.#run ?? (yield* this.#beginRun());
    yield { event: { type: "turn_start", turnIndex, timestamp: message.timestamp } };
    const calls = made.map((call) => this.#callOccasion(entry, call, { toolName: call.name, toolCallId: call.id }));
    this.#turn = { entry, message, calls, results: new Map() };
    const final = yield* this.#record(entry, message, calls);
    // As in a chat, a whole batch is gated before any of it runs, and as `message_end` left it.
    for (const occasion of calls) {
      const args = final === message ? occasion.call.args : callIn(final, occasion.call.id)?.arguments;
      if (args !== undefined) yield* this.#gate(occasion, args);
    }
    if (!message.content.some(isCall)) yield* this.#endRun();
  }

  *#result(entry: Api.SessionEntry, message: ToolResultMessage): Cues {
    const call = this.#turn?.calls.find(({ call }) => call.result === message);
    const occasions = call && (yield* this.#finish(call));
    this.#turn?.results.set(entry.id, message);
    yield* this.#record(entry, message, occasions);
  }

  #occasion(kind: Kind, entry: Api.SessionEntry, fate: Fate, subject: () => string, ids?: CallIds): Occasion {
    this.#scene.onOccasion(kind);
    return { kind, entry, fate, subject, ids, effects: [] };
  }

  #callOccasion(entry: Api.SessionEntry, call: PastCall, ids: CallIds): CallOccasion {
    const subject = (): string => subjectOf(inputFor(this.#builtin(call.name), call.args));
    return Object.assign(this.#occasion("call", entry, call.fate, subject), { call, ids });
  }

  #builtin(toolName: string): Api.ToolDefinition | undefined {
    return this.#scene.builtins.find(({ name }) => name === toolName);
  }

  *#gate(occasion: CallOccasion, args: unknown): Cues {
    const { ids } = occasion;
    const tool = this.#builtin(ids.toolName);
    const input = inputFor(tool, args);
    if (this.#scene.isHeard("tool_execution_start")) yield { event: { type: "tool_execution_start", args, ...ids } };
    const verify = verifierOf(tool, input);
    yield { event: { type: "tool_call", input, ...ids }, occasions: [occasion], around: { verify } };
    if (!occasion.effects.some((effect) => effect === "block" || effect === "throw")) occasion.input = input;
  }

  /** A call that was blocked, then or now, has no result for a handler to see, and calls nothing. */
  *#finish(occasion: CallOccasion): Cues<Occasion[]> {
    const { entry, fate, ids, subject, call, input } = occasion;
    if (!call.result) return [];
    const { content, details, usage, isError } = deepCopy(call.result);
    const occasions: Occasion[] = [];
    if (input && fate.outcome !== "blocked") {
      yield* this.#callsWithin(occasion);
      occasions.push(this.#occasion("result", entry, fate, subject, ids));
      yield { event: { type: "tool_result", input, content, details, usage, isError, ...ids }, occasions };
    }
    if (this.#scene.isHeard("tool_execution_end"))
      yield { event: { type: "tool_execution_end", result: { content, details }, isError, ...ids } };
    return occasions;
  }

  /** What its tool called in turn, and what its sub-agent called. */
  *#callsWithin({ entry, call, ids: { toolCallId: parentToolCallId } }: CallOccasion): Cues {
    const within = (inner: PastCall, toolCallId: string): CallOccasion =>
      this.#callOccasion(entry, inner, { toolName: inner.name, toolCallId, parentToolCallId });
    // A nested call's id begins with its caller's already.
    const prefix = parentToolCallId.slice(0, -call.id.length);
    for (const inner of call.nested) yield* this.#gate(within(inner, prefix + inner.id), inner.args);
    const file = subAgentIn(call.result?.details)?.file;
    if (!file) return;
    for (const inner of [...callsByReply(this.#scene.readSubAgent(file)).values()].flat()) {
      const occasion = within(inner, `${parentToolCallId}/${inner.id}`);
      yield* this.#gate(occasion, inner.args);
      yield* this.#finish(occasion);
    }
  }

  /** Gives the message as handlers left it. The history keeps the one that it had. */
  *#record(entry: Api.SessionEntry, message: AgentMessage, occasions?: readonly Occasion[]): Cues<AgentMessage> {
    const { history, isHeard } = this.#scene;
    const { messages } = this.#run ?? (yield* this.#beginRun());
    let final = message;
    if (isHeard("message_start")) yield { event: { type: "message_start", message } };
    if (isHeard("message_end")) {
      const copy = deepCopy(message);
      const replacement = yield { event: { type: "message_end", message: copy }, occasions };
      final = asStored(copy, replacement as AgentMessage | undefined);
    }
    messages.push(message);
    history.restore(entry);
    return final;
  }

  *#beginRun(): Cues<Run> {
    const run = (this.#run = { messages: [], turnIndex: 0 });
    yield { event: { type: "agent_start" } };
    return run;
  }

  *#endTurn(): Cues {
    const [run, turn] = [this.#run, this.#turn];
    this.#turn = undefined;
    if (!run || !turn) return;
    const { history, isHeard } = this.#scene;
    const { entry, message, results } = turn;
    const turnIndex = run.turnIndex++;
    if (!isHeard("turn_end")) return;
    yield {
      event: {
        type: "turn_end",
        turnIndex,
        message,
        messageEntryId: entry.id,
        entries: [],
        continue: false,
        toolResults: [...results.values()],
        toolResultEntryIds: [...results.keys()],
        outcome: boundaryOutcome(message),
        get context() {
          const { entries: contextEntries, messages: contextMessages } = history.buildSessionProjection();
          const llmMessages = convertToLlm(contextMessages);
          return { contextEntries, contextMessages, llmMessages, pendingMessages: [], canContinue: results.size > 0 };
        },
      },
    };
  }

  *#endRun(): Cues {
    const aborted = this.#turn?.message.stopReason === "aborted";
    yield* this.#endTurn();
    if (!this.#run) return;
    yield { event: { type: "agent_end", messages: this.#run.messages } };
    this.#run = undefined;
    yield { event: { type: "agent_settled", aborted } };
  }

  /** The history has the prompt's text, but not what it was made of. */
  #runStart(prompt: string, images: Api.InputEvent["images"]): Api.BeforeAgentStartEvent {
    const { history } = this.#scene;
    return {
      type: "before_agent_start",
      messageType: "user",
      prompt,
      images,
      systemPromptOptions: {
        cwd: history.getCwd(),
        appendSystemPrompt: "",
        sections: {},
        contextFiles: [],
        skills: [],
        selectedTools: [],
        hiddenTools: [],
        toolSnippets: {},
        toolGuidelines: {},
        promptGuidelines: [],
      },
      get systemPrompt() {
        return this.systemPromptOptions.forceSystemPrompt ?? systemPromptOf(history);
      },
    };
  }
}
