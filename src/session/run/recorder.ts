import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { BashExecutionMessage, CustomMessage } from "../../api/index.ts";
import type { SessionCore } from "../core.ts";

type Aside = CustomMessage | BashExecutionMessage;

/** Writes messages to the history, and remembers which entry each became. */
export class Recorder {
  readonly #core: SessionCore;
  readonly #entryIds = new WeakMap<AgentMessage, string>();
  /** Set during a run, when an aside must not come between a tool call and its result. */
  #held: Aside[] | undefined;

  constructor(core: SessionCore) {
    this.#core = core;
  }

  record(message: AgentMessage): void {
    const { history } = this.#core;
    if (message.role === "custom") {
      this.#entryIds.set(
        message,
        history.appendCustomMessageEntry(message.customType, message.content, message.display, message.details),
      );
    } else if (message.role !== "branchSummary" && message.role !== "compactionSummary") {
      this.#entryIds.set(message, history.appendMessage(message));
    }
  }

  entryIdOf(message: AgentMessage): string | undefined {
    return this.#entryIds.get(message);
  }

  /** Records a message that asks for no answer: now, or during a run at the end of the turn. */
  recordAside(message: Aside): void {
    if (this.#held) this.#held.push(message);
    else this.#write(message);
  }

  holdAsides(): void {
    this.#held ??= [];
  }

  /** Writes what was held. Later asides are written at once, until `holdAsides`. */
  releaseAsides(): void {
    const held = this.#held ?? [];
    this.#held = undefined;
    for (const message of held) this.#write(message);
  }

  /** Keeps a failed attempt in the history but out of the model's context. */
  omit(entryId: string | undefined): void {
    if (entryId) this.#core.history.appendContextEdit(entryId, null);
  }

  #write(message: Aside): void {
    this.record(message);
    this.#core.publish({ type: "message_start", message });
    this.#core.publish({ type: "message_end", message });
  }
}
