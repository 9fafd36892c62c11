import { type AssistantMessage, contentText } from "@earendil-works/pi-ai";
import type { AgentSessionEvent } from "../api/index.ts";
import { toJson } from "../base/storable.ts";
import { hasFailed } from "../history/messages.ts";
import type { AgentSession } from "../session/agent-session.ts";
import { printNotice } from "./host.ts";

/** What the command line prints of its sessions: the last reply, or every event. */
export class Output {
  readonly #mode: "text" | "json";
  #started = false;
  #lastReply: AssistantMessage | undefined;

  constructor(mode: "text" | "json") {
    this.#mode = mode;
  }

  follow(session: AgentSession): void {
    if (this.#mode === "json" && !this.#started) printJson(session.history.getHeader());
    this.#started = true;
    this.#lastReply = undefined;
    session.subscribe((event) => {
      if (event.type === "message_end" && event.message.role === "assistant") this.#lastReply = event.message;
      if (this.#mode === "json") printJson(toRecord(event));
      else if (event.type === "auto_retry_start") {
        printNotice(
          `${event.errorMessage}\nTrying again in ${event.delayMs / 1000} s (${event.attempt} of ${event.maxAttempts}).`,
        );
      } else if (event.type === "compaction_end" && event.errorMessage) {
        printNotice(`The conversation could not be compacted: ${event.errorMessage}`);
      }
    });
  }

  /** Throws if the last reply failed, or after printing it if it was cut off. */
  finish(): void {
    const reply = this.#lastReply;
    if (reply && hasFailed(reply)) {
      throw new Error(reply.errorMessage ?? "The request was stopped.");
    }
    const text = reply && contentText(reply.content);
    if (this.#mode === "text" && text) process.stdout.write(`${text}\n`);
    if (reply?.stopReason === "length")
      throw new Error("The reply is not complete: it reached the model's output limit.");
  }
}

const printJson = (record: unknown): void => void process.stdout.write(`${toJson(record)}\n`);

/** Updates carry their delta alone, so that the stream grows in step with the reply. */
export function toRecord(event: AgentSessionEvent): object {
  if (event.type !== "message_update" || event.message.role !== "assistant") return event;
  const update = event.assistantMessageEvent;
  const call = update.type === "toolcall_start" ? update.partial.content[update.contentIndex] : undefined;
  const names = call?.type === "toolCall" && { id: call.id, toolName: call.name };
  return {
    type: event.type,
    usage: event.message.usage,
    assistantMessageEvent: { ...update, partial: undefined, ...names },
  };
}
