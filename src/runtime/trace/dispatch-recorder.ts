import { isDeepStrictEqual } from "node:util";
import { deepCopy } from "../../base/deep-copy.ts";
import { errorMessage } from "../../base/errors.ts";
import { isJsonObject } from "../../base/json-file.ts";
import type { DispatchTrace } from "../events/dispatch.ts";
import type { DispatchKind } from "../events/rule.ts";
import type { PierEvent } from "../events/table.ts";
import type { Registration } from "../extension.ts";
import type { Masker } from "./masker.ts";
import { clip, diffText, outline } from "./payload-text.ts";
import type { EventRecord, Outcome, Payloads, Step } from "./records.ts";
import type { Author, RequestLog } from "./request-log.ts";

const MAX_VALUE_CHARS = 20_000;
const MAX_NOTE_CHARS = 500;

/** Costly to read or only a second view of another field. */
const UNTRACED_FIELDS = new Set(["type", "signal", "context", "branchEntries", "systemPromptOptions"]);

const ENDINGS: Partial<Record<DispatchKind, Outcome>> = { gate: "blocked", cancel: "cancelled" };

type Finished = Parameters<DispatchTrace["finish"]>[0];

export interface RecorderHost {
  readonly masker: Masker;
  readonly requests: RequestLog;
  readonly isWatched: boolean;
  /** `call` is this one call, also where the record's step summarizes many. */
  stepped(record: EventRecord, call: Step | undefined, done: boolean): void;
  keep(record: EventRecord, payloads: Payloads): void;
}

export const isStreaming = ({ type }: PierEvent): boolean =>
  type === "message_update" || type === "provider_stream_event" || type === "tool_execution_update";

/** Fills in one record as its handlers run. It tells a change by comparing, so one made in place is found too. */
export class DispatchRecorder implements DispatchTrace {
  readonly #host: RecorderHost;
  readonly #record: EventRecord;
  readonly #payloads: Payloads = {};
  #index = -1;
  #before: unknown;
  #toolsBefore: readonly string[] | undefined;

  constructor(host: RecorderHost, record: EventRecord) {
    this.#host = host;
    this.#record = record;
  }

  start(_handler: Registration, event: PierEvent): void {
    this.#index++;
    this.#before = isMoving(event) ? undefined : snapshot(event);
    this.#toolsBefore = selectedTools(event);
    if (this.#record.count > 1) return;
    const step = this.#record.steps[this.#index];
    if (step) step.outcome = "running";
    if (this.#index === 0 && this.#host.isWatched) this.#payloads.event = this.#show(this.#before ?? snapshot(event));
    this.#host.stepped(this.#record, undefined, false);
  }

  finish(finished: Finished): void {
    const { steps, kind } = this.#record;
    const step = steps[this.#index];
    if (!step) return;
    const after = this.#before && snapshot(finished.next);
    const changed = !isDeepStrictEqual(this.#before, after);
    const outcome = outcomeOf(kind, finished, changed);
    const note = noteOf(kind, finished, outcome);
    step.ms += finished.ms;
    const { requests } = this.#host;
    if (changed) requests.edited({ by: this.#author(step), before: this.#before, after });
    if (this.#toolsBefore)
      requests.toolsChosen(this.#toolsBefore, selectedTools(finished.next) ?? [], () => this.#author(step));
    // One throw among folded events must not be lost.
    if (step.outcome !== "threw")
      Object.assign(step, { outcome, note: note && clip(this.#host.masker.text(note), MAX_NOTE_CHARS) });
    if (finished.stopped) for (const later of steps.slice(this.#index + 1)) later.outcome = "skipped";

    if (this.#host.isWatched && this.#record.count === 1) this.#capture(changed ? after : undefined, finished.result);
    const done = finished.stopped || this.#index === steps.length - 1;
    this.#host.stepped(this.#record, { ...step, outcome, ms: finished.ms }, done);
  }

  #author({ extension, extensionPath, location }: Step): Author {
    return { extension, extensionPath, location, event: this.#record.event };
  }

  #capture(after: unknown, result: unknown): void {
    const { masker } = this.#host;
    const steps = (this.#payloads.steps ??= this.#record.steps.map(() => ({})));
    steps[this.#index] = after ? { diff: diffText(outline(this.#before, masker), outline(after, masker)) } : {};
    // Where a result is only a new value of the event, the diff has said it all.
    const isShown = result != null && !(after && ["chain", "patch", "input"].includes(this.#record.kind));
    if (isShown) steps[this.#index] = { ...steps[this.#index], result: this.#show(result) };
    this.#host.keep(this.#record, this.#payloads);
  }

  #show(value: unknown): string {
    return clip(outline(value, this.#host.masker), MAX_VALUE_CHARS);
  }
}

/** The provider goes on writing into a reply while its handlers run, which is no change of theirs. */
const isMoving = (event: PierEvent): boolean =>
  isStreaming(event) || (event.type === "message_start" && event.message.role === "assistant");

/** A handler may choose the run's tools without changing a word of the prompt. */
function selectedTools(event: PierEvent): string[] | undefined {
  const names = event.type === "before_agent_start" ? event.systemPromptOptions?.selectedTools : undefined;
  return Array.isArray(names) ? [...names] : undefined;
}

function snapshot(event: PierEvent): unknown {
  const fields = Object.keys(event).filter((key) => !UNTRACED_FIELDS.has(key));
  try {
    return deepCopy(Object.fromEntries(fields.map((key) => [key, Reflect.get(event, key)])));
  } catch (error) {
    // A handler may have left the event in a state that its getters cannot read. Tracing must not add a failure.
    return { unreadable: errorMessage(error) };
  }
}

function outcomeOf(kind: DispatchKind, { failure, stopped, result }: Finished, changed: boolean): Outcome {
  if (failure) return "threw";
  if (stopped) return ENDINGS[kind] ?? "answered";
  // These two keep their results apart from the event.
  const contributed = (kind === "collect" || kind === "cancel") && saysAnything(result, "systemPrompt");
  return changed || contributed ? "changed" : "observed";
}

function noteOf(kind: DispatchKind, { failure, result }: Finished, outcome: Outcome): string | undefined {
  if (failure) return errorMessage(failure.thrown);
  if (outcome === "blocked" && isJsonObject(result) && typeof result.reason === "string") return result.reason;
  const isIgnored = (kind === "observe" || kind === "in place") && saysAnything(result);
  return isIgnored ? "Its result was ignored, as all results of this event are." : undefined;
}

function saysAnything(result: unknown, except?: string): boolean {
  const counts = ([key, value]: [string, unknown]): boolean =>
    key !== except && (Array.isArray(value) ? value.length > 0 : Boolean(value));
  return isJsonObject(result) && Object.entries(result).some(counts);
}
