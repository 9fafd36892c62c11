/** A session that works for one tool call of a chat, with that chat's tools, guards, approvals, models and budget. */
import { type AssistantMessage, contentText } from "@earendil-works/pi-ai";
import type { SessionEntry, SubAgentOptions, SubAgentRecord, SubAgentResult } from "../api/index.ts";
import { SessionManager } from "../history/session-manager.ts";
import { totalCost, totalUsage } from "../history/stats.ts";
import { subAgentDir } from "../history/sub-agents.ts";
import { matchPattern, type PatternMatch, referenceOf } from "../models/model-patterns.ts";
import { createExtensionRuntime } from "../runtime/extension-runtime.ts";
import { type LoadResult, loadExtensions } from "../runtime/loading/loader.ts";
import type { CallInfo } from "../tools/action.ts";
import type { AgentSession, SessionStart } from "./agent-session.ts";
import type { Replacer } from "./binding.ts";
import { headlessUI } from "./headless-ui.ts";
import type { SessionOptions } from "./host.ts";
import { onBehalfOf } from "./on-behalf.ts";
import { loaderOptions } from "./setup.ts";

const STEP_LENGTH = 120;

const refuse = (): Promise<never> => Promise.reject(new Error("A sub-agent's session cannot be replaced."));
const NO_REPLACEMENT: Replacer = { newSession: refuse, fork: refuse, switchSession: refuse, reload: refuse };

export async function runSubAgent(
  chat: AgentSession,
  caller: CallInfo,
  options: SubAgentOptions,
  create: (start: SessionStart) => Promise<AgentSession>,
): Promise<SubAgentResult> {
  if (chat.parent) throw new Error("A sub-agent cannot start a sub-agent of its own.");
  const session = await create(await prepare(chat, caller, options));
  const stop = (): void => void session.abort();
  try {
    const watch = new Watch(session, chat, options);
    await session.start({ reason: "startup" });
    caller.signal?.addEventListener("abort", stop);
    if (!caller.signal?.aborted) await session.prompt(options.prompt, { expandPromptTemplates: false });
    return watch.result();
  } finally {
    caller.signal?.removeEventListener("abort", stop);
    await session.close({ reason: "quit" });
  }
}

async function prepare(chat: AgentSession, caller: CallInfo, options: SubAgentOptions): Promise<SessionStart> {
  const { cwd, host, resources } = chat;
  const choice = await chooseModel(chat, options);
  const loaded = await ownExtensions(chat, options.bundled);
  const file = chat.history.getSessionFile();
  const history = file ? SessionManager.create(cwd, subAgentDir(file)) : SessionManager.inMemory(cwd);
  history.onProblem((problem) => host.onProblem(problem));
  const { contextFiles, appendSystemPrompt } = chat.systemPrompt.options;
  const appended = [appendSystemPrompt, options.instructions].flatMap((text) => text || []);
  return {
    parent: { runner: chat.runner, toolCallId: caller.toolCallId },
    host: {
      ...host,
      ...onBehalfOf(host, options.name, caller.toolCallId),
      tracer: undefined,
      requestShutdown: undefined,
    },
    options: {
      ...choice,
      tools: { select: options.tools },
      otherFolders: chat.options.otherFolders,
      resources: chat.options.resources,
    },
    history,
    replacer: NO_REPLACEMENT,
    setup: {
      ...chat.setup,
      ui: headlessUI("print"),
      resources: { ...resources, contextFiles, appendSystemPrompt: appended },
      loaded,
      release: () => history.dispose(),
    },
  };
}

async function chooseModel(
  { selection, models }: AgentSession,
  { model: pattern, thinkingLevel }: SubAgentOptions,
): Promise<Pick<SessionOptions, "model" | "thinkingLevel">> {
  const own = selection.require();
  const match: Omit<PatternMatch, "name"> =
    pattern === undefined ? { models: [own] } : matchPattern(pattern, await models.getAvailable());
  const model = match.models.find(({ provider }) => provider === own.provider) ?? match.models[0];
  if (!model) throw new Error(`No model that is set up matches "${pattern}".`);
  return { model, thinkingLevel: thinkingLevel ?? match.thinkingLevel ?? selection.thinkingLevel };
}

function ownExtensions({ host, cwd, runner }: AgentSession, names: readonly string[] = []): Promise<LoadResult> {
  const sources = host.bundledExtensions.flatMap(({ name, importFactory }) => {
    const running = runner.extensions.find((extension) => extension.isBundled && extension.name === name);
    return running && names.includes(name) ? [{ sourceInfo: running.sourceInfo, importFactory }] : [];
  });
  const runtime = createExtensionRuntime();
  runtime.calls.onError((error) => host.onExtensionError(error));
  return loadExtensions(sources, runtime, loaderOptions(host, cwd));
}

/** Follows a sub-agent's work: reports it, books its cost to the chat, and ends it at its last turn. */
class Watch {
  readonly #record: SubAgentRecord;
  #reply: AssistantMessage | undefined;
  #text = "";
  #turns = 0;
  #isOutOfTurns = false;

  constructor(session: AgentSession, chat: AgentSession, options: SubAgentOptions) {
    const { name, maxTurns = Infinity } = options;
    const model = session.selection.require();
    const record = { name, model: referenceOf(model), file: session.history.getSessionFile(), toolCalls: 0, cost: 0 };
    this.#record = record;
    let step = "Starting";
    const tell = (): void => options.onProgress?.({ ...record }, step.slice(0, STEP_LENGTH));

    session.history.onDidAppend((entry) => {
      this.#noteReply(entry);
      const usage = totalUsage([entry]);
      // Reply by reply, in step with the meter: a limit that is reset would count a lump sum a second time.
      if (usage.totalTokens > 0 || usage.cost.total > 0) {
        const booked = chat.history.appendUsage("sub-agent", model.provider, model.id, usage, name);
        chat.publish({ type: "entry_appended", entry: booked });
        chat.changed();
      }
      record.cost += totalCost([entry]);
      tell();
    });
    session.subscribe((event) => {
      if (event.type === "tool_execution_start") {
        record.toolCalls++;
        step = `${event.toolName} ${subjectOf(event.args)}`;
        tell();
      } else if (event.type === "turn_end" && ++this.#turns >= maxTurns && event.toolResults.length > 0) {
        this.#isOutOfTurns = true;
        void session.abort();
      }
    });
  }

  result(): SubAgentResult {
    const ending = this.#ending();
    const text = ending === "answered" ? contentText(this.#reply?.content ?? []).trim() : this.#text;
    return { ending, text, error: this.#reply?.errorMessage, record: { ...this.#record } };
  }

  #noteReply(entry: SessionEntry): void {
    if (entry.type !== "message" || entry.message.role !== "assistant") return;
    this.#reply = entry.message;
    this.#text = contentText(entry.message.content).trim() || this.#text;
  }

  #ending(): SubAgentResult["ending"] {
    if (this.#isOutOfTurns) return "out of turns";
    const reason = this.#reply?.stopReason;
    if (reason === "error") return "failed";
    return reason === "stop" ? "answered" : reason === "length" ? "cut off" : "stopped";
  }
}

function subjectOf(args: unknown): string {
  const text = Object.values(args ?? {}).find((value) => typeof value === "string");
  return text?.slice(0, STEP_LENGTH).replace(/\s+/g, " ") ?? "";
}
