import { Agent, type AgentMessage, type AgentTurnContext, type AgentTurnDecision } from "@earendil-works/pi-agent-core";
import type { AssistantMessage } from "@earendil-works/pi-ai";
import { hasFailed } from "../../history/messages.ts";
import type { Activity } from "../activity.ts";
import type { Compactor } from "../compaction/compactor.ts";
import type { SessionCore } from "../core.ts";
import { isAdmitted } from "../limits/admission.ts";
import type { ModelSelection } from "../model-selection.ts";
import type { MessageQueue, QueuedMessage } from "../prompt/message-queue.ts";
import { modeNews } from "../prompt/mode-news.ts";
import type { SystemPrompt } from "../prompt/system-prompt.ts";
import type { ToolCalls } from "../tools/tool-calls.ts";
import type { ToolSet } from "../tools/tool-set.ts";
import type { Boundaries } from "./boundaries.ts";
import type { JobNews } from "./job-news.ts";
import { EventProjection } from "./projection.ts";
import type { Recorder } from "./recorder.ts";
import { requestHooks } from "./requests.ts";
import type { Retry } from "./retry.ts";

interface Parts {
  activity: Activity;
  boundaries: Boundaries;
  compactor: Compactor;
  jobNews: JobNews;
  prompt: SystemPrompt;
  queue: MessageQueue;
  recorder: Recorder;
  retry: Retry;
  selection: ModelSelection;
  toolCalls: ToolCalls;
  tools: ToolSet;
}

/** The low-level agent with the session's hooks installed, and what happens between one of its turns and the next. */
export class Turns {
  readonly agent: Agent;
  readonly #core: SessionCore;
  readonly #parts: Parts;
  readonly #projection: EventProjection;
  /** Taken from the queue at the end of a turn, for the start of the next. */
  #incoming: QueuedMessage[] = [];
  #isFirstTurn = true;

  constructor(core: SessionCore, parts: Parts) {
    const { toolCalls, selection } = parts;
    this.#core = core;
    this.#parts = parts;
    this.#projection = new EventProjection(core, { ...parts, nested: toolCalls.nested, seen: toolCalls.seen });
    this.agent = new Agent({
      ...requestHooks(core, parts),
      sessionId: core.history.getSessionId(),
      thinkingBudgets: core.settings.thinkingBudgets,
      transport: core.settings.transport,
      beforeToolCall: toolCalls.beforeToolCall,
      afterToolCall: toolCalls.afterToolCall,
      prepareRequest: async ({ context }, signal) => {
        // A later turn is counted already, but a summary may have been paid for since.
        await this.#awaitAdmission(this.#isFirstTurn && !parts.retry.isUnderWay, signal);
        return {
          context: { ...context, messages: this.#transcript() },
          model: selection.model,
          thinkingLevel: selection.thinkingLevel,
        };
      },
      finishTurn: (turn, signal) => this.#finishTurn(turn, signal),
      prepareNextTurn: async (signal) => {
        this.#isFirstTurn = false;
        await this.#awaitAdmission(true, signal);
        // What the user wrote during a pause is read at once.
        if (this.#incoming.length === 0 && !signal?.aborted) this.#incoming = parts.queue.take("steer");
        if (!signal?.aborted) {
          core.jobs.endTurn();
          await parts.jobNews.tell();
        }
        const incoming = this.#incoming.map(({ message }) => message);
        if (signal) await parts.compactor.compactIfFull(signal, incoming);
        // The turn that follows Stop sends nothing, so what it would have carried stays the user's.
        const sent = signal?.aborted ? [] : this.#incoming.splice(0).map(({ message }) => message);
        // What extensions add after a compaction belongs in the very next request.
        parts.recorder.releaseAsides();
        parts.recorder.holdAsides();
        const messages = this.#transcript();
        return {
          context: { messages, tools: parts.tools.declared() },
          messages: [...parts.prompt.update(messages), ...(signal?.aborted ? [] : this.#modeNews(messages)), ...sent],
        };
      },
    });
    this.agent.subscribe(this.#projection.project);
  }

  /** Adds the messages, if any, and takes turns until the model stops calling tools. Gives its last reply. */
  async run(messages: AgentMessage[], signal: AbortSignal): Promise<AssistantMessage | undefined> {
    const { prompt, tools, selection, recorder, queue } = this.#parts;
    const { agent } = this;
    this.#isFirstTurn = true;
    selection.record();
    const transcript = this.#transcript();
    agent.state.model = selection.require();
    agent.state.messages = transcript;
    agent.state.tools = tools.declared();
    const abort = (): void => agent.abort();
    signal.addEventListener("abort", abort);
    recorder.holdAsides();
    try {
      const news = messages.length > 0 ? prompt.environmentNews(transcript) : [];
      await agent.prompt([...prompt.update(transcript), ...news, ...this.#modeNews(transcript), ...messages]);
      return this.#projection.lastReply;
    } finally {
      signal.removeEventListener("abort", abort);
      recorder.releaseAsides();
      queue.putBack(this.#incoming.splice(0));
    }
  }

  async #finishTurn(turn: AgentTurnContext, signal?: AbortSignal): Promise<AgentTurnDecision | undefined> {
    const { boundaries, queue, recorder } = this.#parts;
    const asked = await boundaries.turnEnd(turn, this.#projection.turnIndex);
    recorder.releaseAsides();
    recorder.holdAsides();
    if (hasFailed(turn.message)) return { action: "end" };
    // After tool results the loop takes one more turn, which sends nothing and records that the run was stopped.
    if (signal?.aborted) return undefined;
    this.#incoming = turn.toolResults.length > 0 ? queue.take("steer") : queue.takeNext();
    return asked || this.#incoming.length > 0 ? { action: "continue" } : undefined;
  }

  /** A run that the host's meter refuses ends as it does on Stop. */
  async #awaitAdmission(isTurn: boolean, signal: AbortSignal | undefined): Promise<void> {
    const { activity, selection } = this.#parts;
    if (!(await isAdmitted(this.#core.host, selection.require(), { isTurn, signal }))) void activity.stop("run");
  }

  #modeNews(transcript: readonly AgentMessage[]): AgentMessage[] {
    return modeNews(transcript, this.#core.host, this.#parts.tools.activeNames.includes("bash"));
  }

  #transcript(): AgentMessage[] {
    return this.#core.history.buildSessionProjection().messages;
  }
}
