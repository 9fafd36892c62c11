import type { AgentMessage, AgentTurnContext } from "@earendil-works/pi-agent-core";
import type { AssistantMessage } from "@earendil-works/pi-ai";
import type * as Api from "../../api/index.ts";
import { convertToLlm } from "../../history/messages.ts";
import { SessionManager } from "../../history/session-manager.ts";
import { extend } from "../../runtime/contexts.ts";
import type { BoundaryProposal } from "../../runtime/events/rules.ts";
import { contextTokens } from "../compaction/tokens.ts";
import type { SessionCore } from "../core.ts";
import type { MessageQueue } from "../prompt/message-queue.ts";
import type { Recorder } from "./recorder.ts";

/** The two points of a run at which extensions may add entries and ask for one more request. */
export class Boundaries {
  readonly #core: SessionCore;
  readonly #queue: MessageQueue;
  readonly #recorder: Recorder;

  constructor(core: SessionCore, parts: { queue: MessageQueue; recorder: Recorder }) {
    this.#core = core;
    this.#queue = parts.queue;
    this.#recorder = parts.recorder;
  }

  /** True if another request was asked for and can be made. */
  async turnEnd(
    { message, toolResults }: Pick<AgentTurnContext, "message" | "toolResults">,
    turnIndex: number,
  ): Promise<boolean> {
    if (!this.#core.runner.hasHandlers("turn_end")) return false;
    const idOf = (recorded: AgentMessage): string => this.#recorder.entryIdOf(recorded) ?? "";
    const turn = {
      type: "turn_end",
      turnIndex,
      message,
      toolResults,
      messageEntryId: idOf(message),
      toolResultEntryIds: toolResults.map(idOf),
    } as const;
    return this.#commit("turn_end", await this.#core.runner.emit(extend(turn, this.#state(message))));
  }

  /** True if another request was asked for and can be made. */
  async beforeSettle(last: AssistantMessage | undefined): Promise<boolean> {
    const event = extend({ type: "agent_before_settle" } as const, this.#state(last));
    return this.#commit(event.type, await this.#core.runner.emit(event));
  }

  #state(last: AssistantMessage | undefined): Api.BoundaryState {
    const preview = (drafts: Api.SessionBoundaryDraft[]): Api.BoundaryContextPreview => this.#preview(drafts);
    return {
      entries: [],
      continue: false,
      outcome: boundaryOutcome(last),
      // Few handlers look at this, and it costs a pass over the whole conversation.
      get context() {
        return preview(this.entries);
      },
    };
  }

  /** Tries the drafts on a copy of the branch. Throws if one of them is invalid. */
  #preview(drafts: readonly Api.SessionBoundaryDraft[]): Api.BoundaryContextPreview {
    const { history, cwd } = this.#core;
    const header = history.getHeader();
    const trial =
      drafts.length > 0 && header ? SessionManager.inMemory(cwd, undefined, [header, ...history.getBranch()]) : history;
    for (const draft of drafts) append(trial, draft);
    const { entries, messages } = trial.buildSessionProjection();
    const llmMessages = convertToLlm(messages);
    const pendingMessages = this.#queue.items.map(({ message }) => message);
    const lastRole = llmMessages.findLast(({ role }) => role !== "system")?.role ?? "assistant";
    return {
      contextEntries: entries,
      contextMessages: messages,
      llmMessages,
      pendingMessages,
      canContinue: lastRole !== "assistant" || pendingMessages.length > 0,
    };
  }

  /** Appends the whole proposal, or none of it. */
  #commit(activity: string, proposal: BoundaryProposal | undefined): boolean {
    if (!proposal?.by) return false;
    const { runner, history } = this.#core;
    const caller = { extension: proposal.by, activity };
    const preview = runner.calls.attemptSync(caller, () => this.#preview(proposal.entries));
    if (!preview) return false;
    for (const draft of proposal.entries) {
      const entry = history.getEntry(append(history, draft));
      if (entry) this.#core.publish({ type: "entry_appended", entry });
    }
    if (proposal.continue && !preview.canContinue) {
      runner.calls.report(
        caller,
        "It asked for another request, but the model has nothing to answer. Propose a custom_message too.",
      );
    }
    return proposal.continue && preview.canContinue;
  }
}

function append(history: SessionManager, draft: Api.SessionBoundaryDraft): string {
  switch (draft.type) {
    case "custom":
      return history.appendCustomEntry(draft.customType, draft.data);
    case "custom_message":
      return history.appendCustomMessageEntry(draft.customType, draft.content, draft.display, draft.details);
    case "context_edit":
      return history.appendContextEdit(draft.targetId, draft.replacement);
    case "compaction": {
      const { tokens } = contextTokens(history.buildSessionProjection());
      return history.appendCompaction(draft.summary, draft.firstKeptEntryId, tokens, draft.details, true, draft.usage);
    }
    default:
      throw new Error(`An entry of type "${(draft as { type: string }).type}" cannot be proposed here.`);
  }
}

/** How a turn or a run ended, by its last reply. */
export function boundaryOutcome(last: AssistantMessage | undefined): Api.BoundaryState["outcome"] {
  return last?.stopReason === "aborted" || last?.stopReason === "error" ? last.stopReason : "completed";
}
