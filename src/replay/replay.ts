import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import type { SessionEntry } from "../api/index.ts";
import { errorMessage, FileError, formatProblem, type Problem } from "../base/errors.ts";
import { isSamePath } from "../base/paths.ts";
import { inProject } from "../base/worktree-record.ts";
import type { StoredChat } from "../history/read-chat.ts";
import { SessionManager } from "../history/session-manager.ts";
import { ModelRuntime } from "../models/model-runtime.ts";
import { STALL_MS } from "../runtime/call-site.ts";
import { HandlerFailure } from "../runtime/events/dispatch.ts";
import type { EventType } from "../runtime/events/table.ts";
import { describeExtensionError, type ExtensionError } from "../runtime/extension-error.ts";
import { STALE } from "../runtime/extension-runtime.ts";
import { ExtensionRunner } from "../runtime/runner.ts";
import { createBuiltinTools } from "../tools/builtin-tools.ts";
import { Player } from "./player.ts";
import { type Finding, type Kind, type ReplayRecord, type Summary, WATCHED } from "./report.ts";
import { families, readWholeChat } from "./saved-chats.ts";
import { bindingFor, type Cast, dismissingUI, loadCast } from "./stage.ts";
import { type Verdict, Witness } from "./witness.ts";
import { oneLine, titleOf } from "./wording.ts";

export interface ReplayOptions extends Cast {
  files: readonly string[];
  cwd: string;
  /** Leaves out the chats of other folders, which a history folder may hold too. */
  onlyOfCwd: boolean;
  flags: ReadonlyMap<string, boolean | string>;
  /** Findings are handed on as they are made, so that none is kept. */
  report: (record: ReplayRecord) => void;
  /** Ends the replay before the next chat, with a rejection. */
  signal?: AbortSignal;
}

/** What goes wrong in these is a finding, and not a problem. */
const JUDGED: string[] = WATCHED.filter((type) => type !== "message_end");
const TORN = "This line is damaged, and was left out. The rest of the chat is played.";
const MAX_STALLS = 3;
const MAX_ERRORS = 20;

/** Plays saved chats through extensions, on the real dispatcher. No model is asked, no tool runs, nothing is written. */
export async function replay(options: ReplayOptions): Promise<Summary> {
  const models = await ModelRuntime.create({ agentDir: options.host.agentDir });
  return await new Replay(options, models).run().finally(() => models.dispose());
}

class Replay {
  readonly #options: ReplayOptions;
  readonly #models: ModelRuntime;
  readonly #summary: Summary = {
    type: "summary",
    chats: 0,
    damaged: 0,
    played: { input: 0, command: 0, call: 0, result: 0 },
    totals: [],
    skipped: {},
    hasHandlers: false,
    isComplete: true,
  };
  readonly #errors = new Set<string>();
  #stalls = 0;

  constructor(options: ReplayOptions, models: ModelRuntime) {
    this.#options = { ...options, host: { ...options.host, onExtensionError: (error) => this.#hearError(error) } };
    this.#models = models;
  }

  async run(): Promise<Summary> {
    const { files, report, signal } = this.#options;
    let done = 0;
    for (const family of families(files)) {
      const played = family.length > 1 ? new Set<string>() : undefined;
      for (const file of family) {
        signal?.throwIfAborted();
        if (this.#stalls >= MAX_STALLS) return this.#summary;
        const chat = this.#read(file);
        if (chat && this.#isWanted(chat)) await this.#playChat(file, chat, played);
        report({ type: "progress", done: ++done, total: files.length });
        // Timers and forgotten promises get their turn, and the output drains.
        await breathe();
      }
    }
    return this.#summary;
  }

  #read(file: string): StoredChat | undefined {
    try {
      const chat = readWholeChat(file);
      for (const problem of chat?.problems ?? []) this.#options.report({ ...problem, type: "problem", message: TORN });
      return chat;
    } catch (error) {
      if (!(error instanceof FileError)) throw error;
      this.#passOver(error.problem);
      return undefined;
    }
  }

  #passOver(problem: Omit<Problem, "severity">): void {
    this.#summary.damaged++;
    const message = `This file ${problem.message}. It was skipped.`;
    this.#options.report({ ...problem, type: "problem", severity: "warning", message });
  }

  #isWanted({ header }: StoredChat): boolean {
    const { cwd, onlyOfCwd } = this.#options;
    if (!onlyOfCwd || !header.cwd || header.cwd === cwd) return true;
    return isSamePath(inProject(resolve(String(header.cwd))), inProject(cwd));
  }

  /** The past that it shares with a chat in `played` is played again, for the extensions' state, but not counted. */
  async #playChat(file: string, { header, entries }: StoredChat, played?: Set<string>): Promise<void> {
    const [options, summary, witness] = [this.#options, this.#summary, new Witness()];
    const cwd = String(header.cwd || options.cwd);
    let isNew = true;
    const skip = (action: string): void => {
      witness.hearSkip(action);
      if (isNew) summary.skipped[action] = (summary.skipped[action] ?? 0) + 1;
    };
    const loaded = await loadCast(options, cwd, skip);
    for (const [name, value] of options.flags) loaded.runtime.flagValues.set(name, value);
    const ui = dismissingUI((question) => witness.hearQuestion(question) || skip("ctx.ui"));
    const runner = new ExtensionRunner(loaded, ui, witness);
    const stalled = this.#watchForTrouble(runner, file);

    const onEntry = ({ id, timestamp }: SessionEntry): void => {
      if (!played) return;
      const key = `${id} ${timestamp}`;
      isNew = !played.has(key);
      played.add(key);
    };
    const readSubAgent = (path: string): SessionEntry[] => (existsSync(path) && this.#read(path)?.entries) || [];
    const history = SessionManager.inMemory(cwd, undefined, [header]);
    const scene = { history, models: this.#models, builtins: createBuiltinTools(cwd, options.settings) };
    const isHeard = (type: EventType): boolean => runner.hasHandlers(type);
    const onOccasion = (kind: Kind): void => void (isNew && summary.played[kind]++);
    const player = new Player({ ...scene, isHeard, onEntry, onOccasion, readSubAgent });
    runner.bindCore(bindingFor(options, { ...scene, runner, isRunning: player.isRunning }, skip));
    const place = { chat: file, title: titleOf(entries) };

    try {
      const cues = player.play(entries);
      for (let next = cues.next(); !next.done;) {
        const { event, around } = next.value;
        const verdicts = witness.watch(next.value);
        const outcome = isHeard(event.type) ? await runner.emit(event, around).catch(ignoreHandlerFailure) : undefined;
        for (const verdict of verdicts) {
          if (isNew) this.#record(place, verdict);
          verdict.occasion.effects.push(verdict.effect);
        }
        if (stalled.aborted) break;
        next = cues.next(outcome);
      }
      summary.chats++;
      summary.hasHandlers ||= WATCHED.some(isHeard);
    } catch (error) {
      this.#passOver({ path: file, message: `cannot be played: ${errorMessage(error)}` });
    } finally {
      runner.invalidate();
    }
  }

  #record(place: Pick<Finding, "chat" | "title">, { occasion, ...verdict }: Verdict): void {
    const { kind, fate, ids, entry } = occasion;
    const subject = oneLine(occasion.subject());
    const moment = { ...place, entryId: entry.id, toolCallId: ids?.toolCallId, time: entry.timestamp };
    this.#options.report({ type: "finding", kind, toolName: ids?.toolName, subject, ...verdict, ...fate, ...moment });

    const { effect } = verdict;
    if (occasion.effects.includes(effect)) return;
    const { totals } = this.#summary;
    let total = totals.find((other) => other.effect === effect && other.kind === kind);
    if (!total) totals.push((total = { effect, kind, count: 0, outcomes: {} }));
    total.count++;
    total.outcomes[fate.outcome] = (total.outcomes[fate.outcome] ?? 0) + 1;
  }

  /** A handler that never returns would have held up the chat forever, so the chat is played no further. */
  #watchForTrouble({ calls }: ExtensionRunner, path: string): AbortSignal {
    const stall = new AbortController();
    calls.onError((error) => stall.signal.aborted || JUDGED.includes(error.event) || this.#hearError(error));
    calls.onDidStall(({ extension, activity }) => {
      if (stall.signal.aborted) return;
      stall.abort();
      calls.stop();
      this.#summary.isComplete = false;
      const rest = ++this.#stalls < MAX_STALLS ? "The rest of this chat was skipped" : "The replay ends here";
      const message = `Extension ${extension.name} did not finish ${activity} in ${STALL_MS / 1000} seconds. ${rest}.`;
      this.#options.report({ type: "problem", severity: "error", message, path });
    });
    return stall.signal;
  }

  /** Each is said once. A timer that finds its chat gone is no fault: here a chat is over in milliseconds. */
  #hearError(error: ExtensionError): void {
    const { path = error.extensionPath, line } = error.location ?? {};
    const problem = { severity: "error", message: describeExtensionError(error), path, line } as const;
    const key = formatProblem(problem);
    if (error.error === STALE || this.#errors.has(key) || this.#errors.size >= MAX_ERRORS) return;
    this.#errors.add(key);
    this.#options.report({ type: "problem", ...problem });
  }
}

/** The witness has seen it. */
function ignoreHandlerFailure(failure: unknown): void {
  if (!(failure instanceof HandlerFailure)) throw failure;
}
