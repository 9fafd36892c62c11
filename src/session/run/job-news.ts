import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { type AssistantMessage, contentText } from "@earendil-works/pi-ai";
import type { CustomMessage } from "../../api/index.ts";
import type { Job } from "../../tools/jobs/job.ts";
import { jobAfterMs } from "../../tools/jobs/jobs.ts";
import { limitResult, resultLimit } from "../../tools/limit-result.ts";
import type { SessionCore } from "../core.ts";
import type { ModelSelection } from "../model-selection.ts";
import { toCustomMessage } from "../prompt/custom-message.ts";
import { tag } from "../prompt/prompt-sections.ts";
import type { Recorder } from "./recorder.ts";

/** How a run learns what became of its jobs. News waits for the next request, and never starts a run. */
export class JobNews {
  readonly #core: SessionCore;
  readonly #parts: { recorder: Recorder; selection: ModelSelection };
  readonly #reminded = new WeakSet<Job>();

  constructor(core: SessionCore, parts: { recorder: Recorder; selection: ModelSelection }) {
    this.#core = core;
    this.#parts = parts;
  }

  /** Adds to the conversation how jobs ended, with their last output. */
  async tell(): Promise<void> {
    const unheard = this.#core.jobs.all.filter(({ heard, command }) => heard !== command.phase);
    const maxBytes = Math.floor(resultLimit(this.#parts.selection.model) / unheard.length);
    for (const job of unheard) this.#parts.recorder.recordAside(await this.#news(job, maxBytes));
  }

  /**
   * What to ask the model before the run ends, if anything. Where nobody is there, jobs end with the run, and only
   * the model can tell a build from a server. So one that it never meant to leave gets some time, and one reminder.
   */
  async beforeSettle(reply: AssistantMessage | undefined, signal: AbortSignal): Promise<AgentMessage[] | undefined> {
    const { jobs, runner, settings, host } = this.#core;
    if (reply?.stopReason !== "stop") return undefined;
    const unfinished = (): Job[] =>
      runner.hasUI ? [] : jobs.all.filter(({ isAwaited, command }) => isAwaited && command.phase === "running");
    const hasResult = (): boolean => jobs.all.some((job) => job.hasResult);
    const forgotten = unfinished().filter((job) => !this.#reminded.has(job));
    const graceMs = Number.isFinite(jobAfterMs(settings)) && !hasResult() ? jobAfterMs(settings) : 0;
    await Promise.all(forgotten.map(({ command }) => command.untilPast("running", graceMs, signal)));
    if (signal.aborted) return undefined;
    if (hasResult()) {
      await this.tell();
      return [];
    }
    for (const job of forgotten) this.#reminded.add(job);
    if (forgotten.length > 0) return forgotten.map(reminder);
    for (const job of unfinished()) {
      job.isAwaited = false;
      host.onProblem({ severity: "warning", message: `The run ended before job ${job.id} (${job.title}) did.` });
    }
    return undefined;
  }

  /** The output passes the `tool_result` handlers as its call's, since they may be there to take secrets out. */
  async #news(job: Job, maxBytes: number): Promise<CustomMessage> {
    const heading = `Job ${job.id} (${job.title}) ${job.state}. What follows is its output, and not from the user.`;
    const { content, details, structuredContent, isError = false } = job.report();
    const { toolCallId, input } = job.origin;
    const event = { toolName: "bash", toolCallId, input, content, details, structuredContent, isError };
    const patch = await this.#core.chatRunner.emit({ type: "tool_result", ...event });
    const limited = await limitResult({ content: patch?.content ?? content, details: undefined }, maxBytes);
    return message(`${heading}\n${contentText(limited.content)}`);
  }
}

function reminder({ id, title }: Job): CustomMessage {
  return message(
    `Job ${id} (${title}) is still running, and is ended after your final reply. If it has to finish, call bash ` +
      `with \`job wait ${id}\`. If not, give your final reply again.`,
  );
}

function message(text: string): CustomMessage {
  return toCustomMessage({ customType: "pier.job", content: tag("job", text), display: false });
}
