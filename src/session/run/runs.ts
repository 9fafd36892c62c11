import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { type AssistantMessage, contentText } from "@earendil-works/pi-ai";
import type { CustomMessage } from "../../api/index.ts";
import { Emitter } from "../../base/emitter.ts";
import { hasFailed } from "../../history/messages.ts";
import { extend } from "../../runtime/contexts.ts";
import type { Activity } from "../activity.ts";
import type { Compactor } from "../compaction/compactor.ts";
import type { SessionCore } from "../core.ts";
import type { ModelSelection } from "../model-selection.ts";
import { toCustomMessage } from "../prompt/custom-message.ts";
import type { MessageQueue, QueuedMessage, UserInput } from "../prompt/message-queue.ts";
import type { SystemPrompt } from "../prompt/system-prompt.ts";
import type { ToolSet } from "../tools/tool-set.ts";
import type { Boundaries } from "./boundaries.ts";
import type { JobNews } from "./job-news.ts";
import type { Recorder } from "./recorder.ts";
import type { Retry } from "./retry.ts";
import type { Turns } from "./turns.ts";

type Outgoing = Omit<QueuedMessage, "id">;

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
  tools: ToolSet;
  turns: Turns;
}

/** A run lasts from a message until the agent settles: through retries, compaction and all that was queued meanwhile. */
export class Runs {
  readonly #returns = new Emitter<UserInput[]>();
  /** Messages that were never sent, because of Stop or a failure. They belong back in the composer. */
  readonly onDidReturnInput = this.#returns.event;
  /** Pending while `agent_settled` is dispatched. What its handlers ask for waits for this. */
  announcement: Promise<unknown> | undefined;

  readonly #core: SessionCore;
  readonly #parts: Parts;
  readonly #forNextPrompt: CustomMessage[] = [];

  constructor(core: SessionCore, parts: Parts) {
    this.#core = core;
    this.#parts = parts;
  }

  /** Starts a run and resolves at its end, or queues the message if the session is taken. */
  async deliver(item: Outgoing, stopped?: AbortSignal): Promise<void> {
    if (stopped?.aborted) this.giveBack([item]);
    else if (this.#parts.activity.exclusive) this.#parts.queue.add(item);
    else await this.#run([item]);
  }

  /** Starts a run for what was queued while the session was taken by something other than a run. */
  async deliverQueued(): Promise<void> {
    const { activity, queue, selection } = this.#parts;
    if (activity.exclusive || queue.items.length === 0) return;
    if (selection.model) await this.#run(queue.takeNext());
    else this.giveBack(queue.remove(() => true));
  }

  /** Asks the model again after a reply that failed or was stopped. */
  async tryAgain(): Promise<void> {
    const { activity, recorder } = this.#parts;
    activity.assertFree();
    const last = this.#core.history
      .buildSessionProjection()
      .entries.findLast(({ messages }) => messages.some(({ role }) => role !== "system"));
    const message = last?.messages.at(-1);
    const reply = message?.role === "assistant" ? message : undefined;
    // Calls have no results if Pier was killed while they ran. They stay, since they may have had an effect.
    if (!message || (reply && !hasFailed(reply) && reply.stopReason !== "toolUse"))
      throw new Error("There is no unanswered message to try again.");
    if (reply && hasFailed(reply)) recorder.omit(last?.sourceEntry.id);
    await this.#run([]);
  }

  holdForNextPrompt(message: CustomMessage): void {
    this.#forNextPrompt.push(message);
  }

  giveBack(items: readonly Outgoing[]): void {
    const inputs = items.flatMap(({ input }) => input ?? []);
    if (inputs.length > 0) this.#returns.fire(inputs);
  }

  async #run(first: readonly Outgoing[]): Promise<void> {
    const { activity, selection, prompt, retry, queue } = this.#parts;
    selection.require();
    const { announced } = await activity.perform("lifecycle", async () => {
      const aborted = await activity.perform("run", async (signal) => {
        try {
          await this.#converse(first, signal);
          return signal.aborted;
        } finally {
          retry.abandon();
          prompt.endRun();
          await this.#core.jobs.endRun(signal.aborted);
        }
      });
      // Anything queued during Stop was meant for the run that it ended.
      if (aborted) this.giveBack(queue.remove(() => true));
      await this.#announceSettled(aborted);
      return { announced: this.deliverQueued() };
    });
    await announced;
  }

  async #converse(first: readonly Outgoing[], signal: AbortSignal): Promise<void> {
    const { compactor, queue, turns, boundaries, jobNews } = this.#parts;
    await jobNews.tell();
    await compactor.compactIfFull(signal, messagesOf(first));
    const injected = signal.aborted ? [] : await this.#beforeStart(first[0]?.message);
    if (signal.aborted) return this.giveBack(first);

    const held = first.length > 0 ? this.#forNextPrompt.splice(0) : [];
    let next: AgentMessage[] | undefined = [
      ...messagesOf(first),
      ...held,
      ...injected,
      ...messagesOf(queue.take("steer")),
    ];
    let mayCompact = true;
    while (next && !isAborted(signal)) {
      const reply = await turns.run(next, signal);
      if (isAborted(signal)) return;
      if (reply && !hasFailed(reply) && reply.stopReason !== "length") mayCompact = true;
      const recovery = reply && (await this.#recover(reply, mayCompact, signal));
      if (recovery === "compacted") mayCompact = false;
      if (isAborted(signal)) return;
      if (recovery) next = [];
      else if (queue.items.length > 0) next = messagesOf(queue.takeNext());
      else next = await jobNews.beforeSettle(reply, signal);
      if (!next && !isAborted(signal)) next = (await boundaries.beforeSettle(reply)) ? [] : undefined;
    }
  }

  /** Says how, if at all, the request has been made ready for another try. */
  async #recover(
    reply: AssistantMessage,
    mayCompact: boolean,
    signal: AbortSignal,
  ): Promise<"waited" | "compacted" | undefined> {
    const { retry, recorder, compactor } = this.#parts;
    if (retry.appliesTo(reply)) {
      recorder.omit(recorder.entryIdOf(reply));
      return (await retry.backOff(reply, signal)) ? "waited" : undefined;
    }
    retry.finish(reply.errorMessage);
    const corrected = compactor.correctWindow(reply);
    if (!compactor.overflowed(reply)) {
      if (!hasFailed(reply) && !this.#core.host.meter?.isSpent) await compactor.compactIfFull(signal);
      return undefined;
    }
    if (!mayCompact && !corrected) return void (await compactor.giveUp());
    recorder.omit(recorder.entryIdOf(reply));
    return (await compactor.compactAfterOverflow(signal, corrected)) ? "compacted" : undefined;
  }

  /** Lets extensions shape this run's system prompt and tools. Gives the messages that they add. */
  async #beforeStart(message: Outgoing["message"] | undefined): Promise<CustomMessage[]> {
    const { prompt, tools } = this.#parts;
    if (!message) prompt.resumeRun();
    if (!message || !this.#core.runner.hasHandlers("before_agent_start")) return [];
    const systemPromptOptions = prompt.beginRun();
    const common = {
      type: "before_agent_start" as const,
      systemPromptOptions,
      get systemPrompt() {
        return prompt.text;
      },
    };
    const images = typeof message.content === "string" ? [] : message.content.filter((part) => part.type === "image");
    const drafts = await this.#core.runner.emit(
      message.role === "custom"
        ? extend(common, { messageType: "custom", message } as const)
        : extend(common, {
            messageType: "user",
            prompt: contentText(message.content),
            images: images.length > 0 ? images : undefined,
          } as const),
    );
    tools.setActive(systemPromptOptions.selectedTools);
    return (drafts ?? []).map(toCustomMessage);
  }

  async #announceSettled(aborted: boolean): Promise<void> {
    const event = { type: "agent_settled", aborted } as const;
    // Deferred by a step, so that it is in place before the first handler runs.
    this.announcement = Promise.resolve().then(() => this.#core.runner.emit(event));
    await this.announcement;
    this.announcement = undefined;
    this.#core.publish(event);
  }
}

const messagesOf = (items: readonly Outgoing[]): AgentMessage[] => items.map(({ message }) => message);

/** A call, because the compiler takes a property that was false before an `await` to be false after it. */
const isAborted = (signal: AbortSignal): boolean => signal.aborted;
