import type { AgentSessionEvent } from "../../api/index.ts";
import { firstWords } from "../../base/first-words.ts";
import type { SessionManager } from "../../history/session-manager.ts";
import { totalCost } from "../../history/stats.ts";
import { ownWords } from "../../history/user-message.ts";
import type { ChatStatus } from "../../protocol/chat.ts";
import type { AgentSession } from "../../session/agent-session.ts";

const TITLE_LENGTH = 60;

export function titleOf(name: string | undefined, firstMessage: string | undefined): string {
  return firstWords(name ?? firstMessage ?? "", TITLE_LENGTH) || "New chat";
}

export function historyTitle(history: SessionManager): string {
  const first = history.getEntries().find((entry) => entry.type === "message" && entry.message.role === "user");
  const text = first?.type === "message" && first.message.role === "user" ? ownWords(first.message.content) : undefined;
  return titleOf(history.getSessionName(), text);
}

/** Follows a session, and says what it is doing. */
export class SessionStatus {
  readonly #session: AgentSession;
  /** What the last event of a retry or a compaction said. */
  #activity: string | undefined;

  constructor(session: AgentSession, changed: () => void) {
    this.#session = session;
    session.subscribe((event) => {
      const activity = activityAfter(event);
      if (activity === undefined) return;
      this.#activity = activity ?? undefined;
      changed();
    });
  }

  read(isWaiting: boolean): ChatStatus {
    const { activity, history, selection, contextUsage } = this.#session;
    const { model, thinkingLevel } = selection;
    return {
      title: historyTitle(history),
      phase: isWaiting ? "waiting" : activity.isBusy ? "working" : "idle",
      canStop: isWaiting || activity.isBusy,
      activity:
        this.#stalled() ?? this.#activity ?? (activity.exclusive === "navigation" ? "Changing branch…" : undefined),
      model: model && {
        name: model.name,
        provider: model.provider,
        acceptsImages: model.input.includes("image"),
        thinkingLevel: model.reasoning ? thinkingLevel : undefined,
      },
      context: contextUsage && { percent: contextUsage.percent, window: contextUsage.contextWindow },
      cost: totalCost(history.getEntries()),
    };
  }

  #stalled(): string | undefined {
    const [call] = this.#session.runner.calls.stalled;
    return (
      call &&
      `Waiting for the extension ${call.extension.name}, in ${call.activity}. Press Stop to continue without it.`
    );
  }
}

/** `null` when there is nothing special any more, and `undefined` when the event changes nothing. */
function activityAfter(event: AgentSessionEvent): string | null | undefined {
  switch (event.type) {
    case "auto_retry_start":
    case "summarization_retry_scheduled": {
      const { attempt, maxAttempts, delayMs, errorMessage } = event;
      return `Retrying in ${Math.ceil(delayMs / 1000)} s (${attempt} of ${maxAttempts}): ${firstWords(errorMessage, 200)}`;
    }
    case "compaction_start":
      return "Compacting the conversation…";
    case "agent_start":
    case "agent_settled":
    case "auto_retry_end":
    case "summarization_retry_finished":
    case "compaction_end":
      return null;
    default:
      return undefined;
  }
}
