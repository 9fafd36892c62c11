import { type Disposable, Emitter } from "../../base/emitter.ts";
import type { DispatchTrace, SentRequest, Tracer } from "../events/dispatch.ts";
import type { DispatchKind } from "../events/rule.ts";
import type { PierEvent } from "../events/table.ts";
import { locate } from "../extension-error.ts";
import type { Registration } from "../extension.ts";
import { DispatchRecorder, isStreaming, type RecorderHost } from "./dispatch-recorder.ts";
import { Masker } from "./masker.ts";
import { clip, outline } from "./payload-text.ts";
import type { EventRecord, ExtensionTotals, Payloads, Step, TraceRecord } from "./records.ts";
import { RequestLog } from "./request-log.ts";
import { Sections } from "./sections.ts";
import { systemPromptIn } from "./system-prompt.ts";

export const TRACE_LIMITS = { records: 2_000, payloadChars: 8_000_000, requestChars: 500_000 };

/** A chat's latest dispatches and requests. Who did what is always kept, and contents only while someone watches. */
export class Trace implements Tracer, RecorderHost {
  readonly #changes = new Emitter<TraceRecord>();
  readonly onDidChange = this.#changes.event;
  readonly #completions = new Emitter<TraceRecord>();
  /** A record will change no more. */
  readonly onDidComplete = this.#completions.event;
  readonly masker = new Masker();
  readonly requests = new RequestLog();

  readonly #records = new Map<number, TraceRecord>();
  readonly #payloads = new Map<number, { payloads: Payloads; chars: number }>();
  readonly #totals = new Map<string, ExtensionTotals>();
  /** Records that further streaming events are added to. */
  readonly #folds = new Map<string, { record: EventRecord; handlers: readonly Registration[] }>();
  readonly #sections = new Sections();
  #payloadChars = 0;
  #nextId = 1;
  #watchers = 0;

  get records(): TraceRecord[] {
    return [...this.#records.values()];
  }

  /** Of every call, also those whose records have been dropped. */
  get totals(): ExtensionTotals[] {
    return [...this.#totals.values()];
  }

  get isWatched(): boolean {
    return this.#watchers > 0;
  }

  payloadsOf(id: number): Payloads | undefined {
    return this.#payloads.get(id)?.payloads;
  }

  watch(): Disposable {
    this.#watchers++;
    return { dispose: () => void this.#watchers-- };
  }

  clear(): void {
    for (const kept of [this.#records, this.#payloads, this.#totals, this.#folds]) kept.clear();
    this.#payloadChars = 0;
  }

  announce(event: PierEvent): void {
    if (!isStreaming(event)) this.closeFolds();
    if (event.type === "before_provider_headers") this.masker.learn(event.headers);
    this.#sections.advance(event);
    this.requests.announce(event);
  }

  dispatch(event: PierEvent, kind: DispatchKind, handlers: readonly Registration[]): DispatchTrace {
    const about = aboutOf(event);
    const key = `${event.type} ${about.toolCallId}`;
    const fold = this.#folds.get(key);
    if (fold?.handlers.length === handlers.length && fold.handlers.every((handler, n) => handler === handlers[n])) {
      fold.record.count++;
      return new DispatchRecorder(this, fold.record);
    }
    if (fold) this.closeFolds();
    const steps = handlers.map((handler) => stepOf(handler, this.masker));
    const record = this.#add({ type: "event", ...this.#stamp(), event: event.type, kind, ...about, count: 1, steps });
    if (isStreaming(event)) this.#folds.set(key, { record, handlers });
    return new DispatchRecorder(this, record);
  }

  request({ model, payload }: SentRequest): void {
    const record = this.#add({ type: "request", ...this.#stamp(), model });
    if (this.isWatched) {
      const systemPrompt = systemPromptIn(payload);
      this.keep(record, {
        systemPrompt: systemPrompt && clip(this.masker.text(systemPrompt), TRACE_LIMITS.requestChars),
        request: clip(outline(payload, this.masker), TRACE_LIMITS.requestChars),
      });
    }
    this.#changes.fire(record);
    this.#completions.fire(record);
  }

  closeFolds(): void {
    for (const { record } of this.#folds.values()) this.#completions.fire(record);
    this.#folds.clear();
  }

  stepped(record: EventRecord, call: Step | undefined, done: boolean): void {
    if (call) this.#count(call);
    this.#changes.fire(record);
    if (done && ![...this.#folds.values()].some((fold) => fold.record === record)) this.#completions.fire(record);
  }

  keep({ id }: TraceRecord, payloads: Payloads): void {
    this.#forget(id);
    const chars = JSON.stringify(payloads).length;
    this.#payloads.set(id, { payloads, chars });
    this.#payloadChars += chars;
    for (const oldest of this.#payloads.keys()) {
      if (this.#payloadChars <= TRACE_LIMITS.payloadChars) break;
      this.#forget(oldest);
    }
  }

  #stamp(): Pick<TraceRecord, "id" | "time" | "section"> {
    return { id: this.#nextId++, time: Date.now(), section: this.#sections.current };
  }

  #add<Added extends TraceRecord>(record: Added): Added {
    this.#records.set(record.id, record);
    this.#records.delete(record.id - TRACE_LIMITS.records);
    this.#forget(record.id - TRACE_LIMITS.records);
    return record;
  }

  #forget(id: number): void {
    this.#payloadChars -= this.#payloads.get(id)?.chars ?? 0;
    this.#payloads.delete(id);
  }

  #count({ extension, extensionPath, outcome, ms }: Step): void {
    const totals = this.#totals.get(extensionPath) ?? {
      extension,
      extensionPath,
      calls: 0,
      ms: 0,
      slowestMs: 0,
      outcomes: {},
    };
    this.#totals.set(extensionPath, {
      ...totals,
      calls: totals.calls + 1,
      ms: totals.ms + ms,
      slowestMs: Math.max(totals.slowestMs, ms),
      outcomes: { ...totals.outcomes, [outcome]: (totals.outcomes[outcome] ?? 0) + 1 },
    });
  }
}

function stepOf({ extension, handler, site }: Registration, masker: Masker): Step {
  const location = locate(extension, site.stack);
  const label = "displayName" in handler ? masker.text(String(handler.displayName)) : undefined;
  return { extension: extension.name, extensionPath: extension.path, location, label, outcome: "pending", ms: 0 };
}

function aboutOf(event: PierEvent): Pick<EventRecord, "subject" | "toolCallId"> {
  if ("toolName" in event) return { subject: event.toolName, toolCallId: event.toolCallId };
  return event.type.startsWith("message_") && "message" in event ? { subject: event.message.role } : {};
}
