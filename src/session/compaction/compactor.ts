import { type AssistantMessage, isContextOverflow, isRecoverableLength } from "@earendil-works/pi-ai";
import type {
  CompactionEntry,
  CompactionPreparation,
  CompactionResult,
  ContextUsage,
  SessionCompactEvent,
} from "../../api/index.ts";
import { errorMessage } from "../../base/errors.ts";
import type { SessionCore } from "../core.ts";
import type { ModelSelection } from "../model-selection.ts";
import { prepareCompaction } from "./prepare.ts";
import { summarizeCompaction } from "./summarize.ts";
import { createSummarizer } from "./summarizer.ts";
import { compactionSettings, contextTokens } from "./tokens.ts";

type Reason = SessionCompactEvent["reason"];
type Failure = { reason: Reason; aborted: boolean; errorMessage: string | undefined };

/** An extension or the user called the compaction off. */
export class CompactionCancelled extends Error {
  constructor() {
    super("The compaction was cancelled.");
  }
}

/** Replaces the older part of the context with a summary: on request, near the model's limit, or past it. */
export class Compactor {
  readonly #core: SessionCore;
  readonly #selection: ModelSelection;

  constructor(core: SessionCore, selection: ModelSelection) {
    this.#core = core;
    this.#selection = selection;
  }

  get usage(): ContextUsage | undefined {
    const contextWindow = this.#selection.model?.contextWindow;
    if (!contextWindow) return undefined;
    const { tokens, known } = contextTokens(this.#core.history.buildSessionProjection());
    return known
      ? { tokens, contextWindow, percent: (100 * tokens) / contextWindow }
      : { tokens: null, contextWindow, percent: null };
  }

  /** Whether the reply failed, or was cut short, because the context was too long, and compaction may help. */
  overflowed(reply: AssistantMessage): boolean {
    const model = this.#selection.require();
    if (!compactionSettings(this.#core.settings, model).enabled || reply.stopReason === "stop") return false;
    return (
      isContextOverflow(reply, model.contextWindow) || (isRecoverableLength(reply, model.maxTokens) && this.#isFull())
    );
  }

  async compactNow(signal: AbortSignal, customInstructions?: string): Promise<CompactionResult> {
    return await this.#compact(this.#prepare(), "manual", signal, customInstructions);
  }

  async compactIfFull(signal: AbortSignal): Promise<void> {
    if (this.#isFull()) await this.#compactByItself("threshold", signal);
  }

  /** False if the context is no shorter than it was. */
  compactAfterOverflow(signal: AbortSignal): Promise<boolean> {
    return this.#compactByItself("overflow", signal);
  }

  /** The context overflowed again after a compaction, so there will be no other. */
  async giveUp(): Promise<void> {
    const errorMessage =
      "The conversation is too long for this model even after compaction. Start a new chat, or pick a model with more room.";
    await this.#announceFailure({ reason: "overflow", aborted: false, errorMessage }, false, false);
  }

  #isFull(): boolean {
    const model = this.#selection.require();
    const { enabled, reserveTokens } = compactionSettings(this.#core.settings, model);
    return enabled && (this.usage?.tokens ?? 0) > model.contextWindow - reserveTokens;
  }

  #prepare(): CompactionPreparation | undefined {
    const { history, settings } = this.#core;
    return prepareCompaction(history.buildSessionProjection(), compactionSettings(settings, this.#selection.require()));
  }

  /** A failure has been announced by the time that this gives false. */
  async #compactByItself(reason: Reason, signal: AbortSignal): Promise<boolean> {
    const preparation = signal.aborted ? undefined : this.#prepare();
    return (
      preparation !== undefined &&
      (await this.#compact(preparation, reason, signal).then(
        () => true,
        () => false,
      ))
    );
  }

  async #compact(
    preparation: CompactionPreparation | undefined,
    reason: Reason,
    signal: AbortSignal,
    customInstructions?: string,
  ): Promise<CompactionResult> {
    const core = this.#core;
    const { runner, history } = core;
    const willRetry = reason === "overflow";
    let fromExtension = false;
    core.publish({ type: "compaction_start", reason });
    try {
      if (!preparation) throw new Error("There is nothing to compact: the conversation is still short.");
      const branchEntries = history.getBranch();
      const answer = await runner.emit({
        type: "session_before_compact",
        preparation,
        branchEntries,
        customInstructions,
        reason,
        willRetry,
        signal,
      });
      if (answer?.cancel) throw new CompactionCancelled();
      fromExtension = answer?.compaction !== undefined;
      const result =
        answer?.compaction ??
        (await summarizeCompaction(
          preparation,
          createSummarizer(core, this.#selection.require(), signal),
          customInstructions,
        ));
      signal.throwIfAborted();
      if (typeof result.summary !== "string") throw new Error("An extension gave a compaction without a summary.");
      const id = history.appendCompaction(
        result.summary,
        result.firstKeptEntryId,
        result.tokensBefore,
        result.details,
        fromExtension,
        result.usage,
      );
      const compacted = { ...result, estimatedTokensAfter: contextTokens(history.buildSessionProjection()).tokens };
      await runner.emit({
        type: "session_compact",
        compactionEntry: history.getEntry(id) as CompactionEntry,
        fromExtension,
        reason,
        willRetry,
      });
      core.publish({ type: "compaction_end", reason, result: compacted, aborted: false, willRetry });
      return compacted;
    } catch (error) {
      const aborted = signal.aborted || error instanceof CompactionCancelled;
      const failure = { reason, aborted, errorMessage: aborted ? undefined : errorMessage(error) };
      await this.#announceFailure(failure, willRetry, fromExtension);
      throw aborted ? new CompactionCancelled() : error;
    }
  }

  async #announceFailure(failure: Failure, willRetry: boolean, fromExtension: boolean): Promise<void> {
    await this.#core.runner.emit({ type: "session_compact_failed", ...failure, willRetry, fromExtension });
    this.#core.publish({ type: "compaction_end", ...failure, result: undefined, willRetry: false });
  }
}
