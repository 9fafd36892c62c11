import type { Resources } from "../resources/resources.ts";
import { Activity } from "./activity.ts";
import { Compactor } from "./compaction/compactor.ts";
import type { SessionCore } from "./core.ts";
import { ModelSelection } from "./model-selection.ts";
import { MessageQueue } from "./prompt/message-queue.ts";
import { PromptPipeline } from "./prompt/prompt-pipeline.ts";
import { SystemPrompt } from "./prompt/system-prompt.ts";
import { Boundaries } from "./run/boundaries.ts";
import { JobNews } from "./run/job-news.ts";
import { Recorder } from "./run/recorder.ts";
import { Retry } from "./run/retry.ts";
import { Runs } from "./run/runs.ts";
import { Turns } from "./run/turns.ts";
import { ToolCalls } from "./tools/tool-calls.ts";
import { ToolSet } from "./tools/tool-set.ts";

export interface SessionParts {
  activity: Activity;
  compactor: Compactor;
  pipeline: PromptPipeline;
  prompt: SystemPrompt;
  queue: MessageQueue;
  recorder: Recorder;
  retry: Retry;
  runs: Runs;
  selection: ModelSelection;
  toolCalls: ToolCalls;
  tools: ToolSet;
  turns: Turns;
}

/** Builds the parts of a session, each from those before it. */
export function createParts(core: SessionCore, resources: () => Resources): SessionParts {
  const activity = new Activity(core.runner.calls, () => core.changed());
  const selection = new ModelSelection(core);
  const queue = new MessageQueue(core);
  const recorder = new Recorder(core);
  const retry = new Retry(core);
  const toolCalls = new ToolCalls(core, selection, () => tools);
  const tools: ToolSet = new ToolSet(core, toolCalls.toAgentTool);
  const prompt = new SystemPrompt(core, { tools, selection, resources });
  const compactor = new Compactor(core, selection);
  const boundaries = new Boundaries(core, { queue, recorder });
  const jobNews = new JobNews(core, { recorder, selection });
  const forRuns = { activity, boundaries, compactor, prompt, queue, recorder, retry, selection, toolCalls, tools };
  const turns = new Turns(core, { ...forRuns, jobNews });
  const runs = new Runs(core, { ...forRuns, jobNews, turns });
  const pipeline = new PromptPipeline(core, { activity, compactor, queue, runs, recorder, resources });
  return { ...forRuns, turns, runs, pipeline };
}
