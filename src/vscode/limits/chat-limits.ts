import type { Event } from "../../base/emitter.ts";
import type { Meter } from "../../session/host.ts";
import { Budget } from "../../session/limits/budget.ts";
import { describeAmount, describeSpending, type Limits, type Reached } from "../../session/limits/limits.ts";
import type { OpenCard } from "../chat/cards.ts";
import type { ChatWith } from "../chat/chat.ts";

type Chat = ChatWith<
  "cards" | "memory" | "notify" | "ready" | "status" | "stop" | "onDidChange" | "onDidRequestCommand"
>;

export interface LimitServices {
  /** `mistake` says what is wrong with a setting, whose limit is then left out. */
  settings: () => { limits: Limits; mistake?: string };
  /** The user has sent something. */
  onDidSubmit: Event<void>;
}

/** A pause as it is kept through a reload of the window. */
interface Pause {
  sessionId: string | undefined;
  title: string;
  detail: string;
}

const PAUSE = "limits.pause";

/** Pauses a chat's work at the user's limits, and asks whether to go on. */
export class ChatLimits {
  readonly budget: Budget;
  readonly meter: Meter;
  readonly #chat: Chat;
  /** `isLive`: the run waits for the answer, as against one that a reload has ended. */
  #open: { card: OpenCard; isLive: boolean } | undefined;

  constructor(chat: Chat, { settings, onDidSubmit }: LimitServices) {
    this.#chat = chat;
    const budget = (this.budget = new Budget({
      limits: () => settings().limits,
      onReached: (reached) => this.#pause(reached),
      onUnpriced: (model) =>
        chat.notify(
          "warning",
          `The limit on cost cannot count ${model}, which has no price. Give it a "cost" in models.json.`,
        ),
    }));
    this.meter = {
      get isSpent() {
        return budget.isSpent;
      },
      async admit(request, signal) {
        // The user meant there to be a limit, so nothing runs without it.
        const { mistake } = settings();
        if (mistake) throw new Error(mistake);
        return await budget.admit(request, signal);
      },
      charge: (cost) => budget.charge(cost),
    };

    // Only the user resets the count, so an extension that starts one run after another meets the limits too.
    const renewIfIdle = (): void => void (this.#isBusy || budget.renew());
    onDidSubmit(renewIfIdle);
    chat.onDidRequestCommand(renewIfIdle);
    chat.onDidChange(() => (chat.status.phase === "working" ? budget.startClock() : budget.stopClock()));
    chat.own({ dispose: () => budget.stopClock() });
    chat.onDidChangeSession((session) => {
      budget.follow(session.history);
      session.onDidChange(() => this.#withdrawIfStale());
      void chat.attempt(() => this.#offerAgain());
    });
  }

  get isPaused(): boolean {
    return this.#chat.memory.get(PAUSE) !== undefined;
  }

  get #isBusy(): boolean {
    return this.#chat.session?.activity.isBusy ?? false;
  }

  async #pause({ kind, limit, spent }: Reached): Promise<boolean> {
    const chat = this.#chat;
    const amount = describeAmount(kind, limit);
    const pause = {
      sessionId: chat.session?.history.getSessionId(),
      title: `Paused at ${amount}`,
      detail: `That is your limit. The agent has used ${describeSpending(spent)}. Continue gives it another ${amount}.`,
    };
    // A sub-agent that a command started cannot be picked up again.
    if (chat.session?.activity.exclusive === "run") chat.memory.set(PAUSE, pause);
    if (await this.#ask(pause, true)) return true;
    if (this.#isBusy) void chat.stop();
    return false;
  }

  /** The run that a reload ended goes on from its history. */
  async #offerAgain(): Promise<void> {
    const chat = this.#chat;
    const pause = chat.memory.get<Pause>(PAUSE);
    if (!pause) return;
    const session = await chat.ready();
    if (pause.sessionId !== session.history.getSessionId()) {
      this.#open?.card.settle();
      chat.memory.set(PAUSE, undefined);
    } else if (!this.#open && (await this.#ask(pause, false))) await (await chat.ready()).tryAgain();
  }

  async #ask({ title, detail }: Pause, isLive: boolean): Promise<boolean> {
    const { cards, memory } = this.#chat;
    const choices = [
      { id: "continue", label: "Continue", primary: true },
      { id: "stop", label: "Stop" },
    ];
    const card = cards.open({ kind: "question", title, detail, choices });
    this.#open = { card, isLive };
    const answer = await card.answer;
    this.#open = undefined;
    if (!cards.isClosed) memory.set(PAUSE, undefined);
    return answer?.choice === "continue";
  }

  /** Time may run out in a run's last reply, and a new message overtakes a pause from before a reload. */
  #withdrawIfStale(): void {
    const isStale = this.#open?.isLive ? !this.#isBusy : this.#chat.session?.activity.exclusive === "run";
    if (isStale) this.#open?.card.settle();
  }
}
