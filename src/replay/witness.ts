import { isDeepStrictEqual } from "node:util";
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { MessageEndEvent } from "../api/index.ts";
import { deepCopy } from "../base/deep-copy.ts";
import { errorMessage } from "../base/errors.ts";
import { GaveUpError, STALL_MS } from "../runtime/call-site.ts";
import type { DispatchTrace, Tracer } from "../runtime/events/dispatch.ts";
import type { PierEvent } from "../runtime/events/table.ts";
import { locate } from "../runtime/extension-error.ts";
import type { Registration } from "../runtime/extension.ts";
import { asStored, callIn } from "./finished-message.ts";
import type { Cue, Occasion } from "./player.ts";
import type { Finding } from "./report.ts";
import { describeChange, oneLine } from "./wording.ts";

export interface Verdict extends Pick<Finding, "effect" | "reason" | "handler" | "skipped"> {
  occasion: Occasion;
}

type Step = Parameters<DispatchTrace["finish"]>[0];

/** What one handler has done so far. */
interface Conduct {
  handler: Registration;
  questions: string[];
  skipped: string[];
}

/** A guard that asks until it gets an answer would never end. */
const MAX_QUESTIONS = 100;

/** Watches the dispatcher, and says what each handler did to an input, a call or a result. */
export class Witness implements Tracer {
  #cue: Cue | undefined;
  #verdicts: Verdict[] = [];
  #conduct: Conduct | undefined;

  /** Gives a list that fills as the cue's event is dispatched. No other event is watched. */
  watch(cue: Cue): readonly Verdict[] {
    this.#cue = cue;
    return (this.#verdicts = []);
  }

  /** False if no handler is being watched. */
  hearQuestion(question: string): boolean {
    const count = this.#conduct?.questions.push(question) ?? 0;
    if (count > MAX_QUESTIONS) throw new Error("It keeps asking, and nobody answers in a replay.");
    return count > 0;
  }

  hearSkip(action: string): void {
    if (!this.#conduct?.skipped.includes(action)) this.#conduct?.skipped.push(action);
  }

  announce(): void {}
  request(): void {}

  dispatch(event: PierEvent): DispatchTrace {
    const occasions = (this.#cue?.event === event && this.#cue.occasions) || [];
    if (event.type === "message_end") return this.#watchMessage(event.message, occasions);
    return occasions[0] ? this.#watchHandlers(event, occasions[0]) : { start() {}, finish() {} };
  }

  #watchHandlers(event: PierEvent, occasion: Occasion): DispatchTrace {
    // A gate that puts another object in the place of `input` changes nothing.
    const input = event.type === "tool_call" ? event.input : undefined;
    let conduct: Conduct;
    let parts: object;
    let before: object;
    return {
      start: (handler, given) => {
        conduct = this.#conduct = { handler, questions: [], skipped: [] };
        parts = input ?? changeableParts(given);
        before = deepCopy(parts);
      },
      finish: (step) => {
        this.#conduct = undefined;
        const after = input ?? (step.result ? changeableParts(step.next) : parts);
        const found = effectOf(conduct, step) ?? changeOf(before, after);
        if (found) this.#verdicts.push(verdictOn(occasion, conduct, found));
      },
    };
  }

  /** A reply may hold several calls, so only a change can be put down to one of them, and not a question or a throw. */
  #watchMessage(original: AgentMessage, occasions: readonly Occasion[]): DispatchTrace {
    const partsOf = (event: PierEvent): (object | undefined)[] => {
      const message = asStored(original, (event as MessageEndEvent).message);
      return occasions.map((occasion) => messageParts(message, occasion));
    };
    let handler: Registration;
    let before: (object | undefined)[];
    return {
      start(started, given) {
        handler = started;
        before = deepCopy(partsOf(given));
      },
      finish: ({ next }) => {
        const after = partsOf(next);
        for (const [index, occasion] of occasions.entries()) {
          const [old, now] = [before[index], after[index]];
          const found = old && (now ? changeOf(old, now) : REMOVED);
          if (found) this.#verdicts.push(verdictOn(occasion, { handler, skipped: [] }, found));
        }
      },
    };
  }
}

function changeableParts(event: PierEvent): object {
  if (event.type === "input") return { text: event.text, images: event.images };
  return event.type === "tool_result" ? { content: event.content, isError: event.isError, details: event.details } : {};
}

function messageParts(message: AgentMessage, { ids }: Occasion): object | undefined {
  if (message.role === "user") return { content: message.content };
  if (message.role !== "toolResult") return callIn(message, ids?.toolCallId)?.arguments;
  return { content: message.content, isError: message.isError, details: message.details };
}

interface Found extends Pick<Verdict, "effect" | "reason"> {
  thrown?: unknown;
}

const REMOVED: Found = { effect: "block", reason: "It takes the call out of the reply." };

function changeOf(before: object, after: object): Found | undefined {
  return isDeepStrictEqual(before, after) ? undefined : { effect: "rewrite", reason: describeChange(before, after) };
}

/** A question comes first: what the handler does next is only its answer to being dismissed. */
function effectOf({ questions: [question] }: Conduct, step: Step): Found | undefined {
  const { failure, stopped, next } = step;
  if (question !== undefined) return { effect: "ask", reason: question };
  if (failure?.thrown instanceof GaveUpError)
    return { effect: "throw", reason: `It did not finish in ${STALL_MS / 1000} seconds.` };
  if (failure) return { effect: "throw", reason: errorMessage(failure.thrown), thrown: failure.thrown };
  if (!stopped) return undefined;

  const result = step.result as { reason?: string; result?: { output: string } };
  if (next.type === "tool_call") return { effect: "block", reason: result.reason ?? "It gives no reason." };
  if (next.type === "input") return { effect: "block", reason: "It handles the message, so the model never gets it." };
  if (result.result) return { effect: "block", reason: `It answers in the command's place: ${result.result.output}` };
  return { effect: "rewrite", reason: "It runs the command its own way." };
}

function verdictOn(
  occasion: Occasion,
  conduct: Omit<Conduct, "questions">,
  { effect, reason, thrown }: Found,
): Verdict {
  const { extension, site } = conduct.handler;
  const thrownAt = thrown instanceof Error ? locate(extension, thrown.stack) : undefined;
  const location = thrownAt ?? locate(extension, site.stack);
  return {
    occasion,
    effect,
    reason: oneLine(reason),
    handler: { extension: extension.name, extensionPath: extension.path, location },
    skipped: conduct.skipped.length > 0 ? conduct.skipped : undefined,
  };
}
