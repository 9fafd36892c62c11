import { errorMessage } from "../../base/errors.ts";
import { type CallSite, type TimeLimits, STALL_MS } from "../call-site.ts";
import type { Extension, Registration } from "../extension.ts";
import type { RequestLog } from "../trace/request-log.ts";
import type { DispatchKind, Rule } from "./rule.ts";
import { EVENTS, type EventType, type OutcomeOf, type PierEvent } from "./table.ts";

const HANDLER_TIME_LIMITS: TimeLimits = { stalledAfter: STALL_MS, afterStop: 1_500 };

/** Who takes part in a dispatch. */
export interface Audience {
  /** In load order. */
  readonly extensions: readonly Extension[];
  readonly calls: CallSite;
  readonly tracer: Tracer | undefined;
  contextFor(extension: Extension, event: PierEvent): unknown;
}

/** Watches dispatches without taking part. */
export interface Tracer {
  readonly requests?: RequestLog;
  /** Told of an event before its dispatch, and also if it has no handler. */
  announce(event: PierEvent): void;
  request(request: SentRequest): void;
  dispatch(event: PierEvent, kind: DispatchKind, handlers: readonly Registration[]): DispatchTrace;
}

/** What goes to the model, once every handler has had its say. */
export interface SentRequest {
  model: string;
  payload: unknown;
}

export interface DispatchTrace {
  /** A handler is about to be given `event`. Those that are never started were skipped. */
  start(handler: Registration, event: PierEvent): void;
  /** That handler is done. `next` is what a following handler would be given. */
  finish(step: {
    result?: unknown;
    failure?: { thrown: unknown };
    stopped: boolean;
    ms: number;
    next: PierEvent;
  }): void;
}

/** For the sender of an event whose handlers change it in place. */
export interface AroundHandlers {
  onStart?: (handler: Registration) => void;
  /** Runs after each handler, and what it throws counts as that handler's throw. */
  verify?: () => void;
}

/** A handler threw, in an event whose rule is that the operation then does not happen. */
export class HandlerFailure extends Error {
  readonly extension: Extension;

  constructor(extension: Extension, thrown: unknown) {
    super(errorMessage(thrown), { cause: thrown });
    this.extension = extension;
  }
}

export function hasHandlers(extensions: readonly Extension[], type: EventType): boolean {
  return extensions.some((extension) => extension.handlers.has(type));
}

/**
 * The one loop. Extensions take their turn in load order and their handlers in the order of registration, each
 * awaited. The list is fixed at the start, so subscribing or unsubscribing changes only later dispatches.
 */
export async function dispatch<Event extends PierEvent>(
  audience: Audience,
  event: Event,
  { onStart, verify }: AroundHandlers = {},
): Promise<OutcomeOf<Event["type"]> | undefined> {
  const handlers = audience.extensions.flatMap((extension) => extension.handlers.get(event.type) ?? []);
  if (handlers.length === 0) return undefined;

  const rule = EVENTS[event.type] as Rule<PierEvent, unknown, OutcomeOf<Event["type"]>>;
  const fold = rule.fold(event);
  const trace = audience.tracer?.dispatch(event, rule.kind, handlers);

  for (const registration of handlers) {
    const { extension, handler } = registration;
    const caller = { extension, activity: event.type };
    const given = fold.event();
    onStart?.(registration);
    trace?.start(registration, given);
    const started = performance.now();
    let result: unknown;
    let failure: { thrown: unknown } | undefined;
    let stopped: boolean;
    try {
      const context = audience.contextFor(extension, event);
      const call = audience.calls.call(caller, rule.timeLimits ?? HANDLER_TIME_LIMITS, () => handler(given, context));
      result = await (fold.check ? call.finally(fold.check) : call);
      stopped = result !== undefined && fold.take(result, extension) === "stop";
      if (!stopped) verify?.();
    } catch (thrown) {
      failure = { thrown };
      stopped = rule.onThrow === "fail";
    }
    trace?.finish({ result, failure, stopped, ms: performance.now() - started, next: fold.event() });

    if (failure && stopped) throw new HandlerFailure(extension, failure.thrown);
    if (failure) audience.calls.report(caller, failure.thrown);
    if (stopped) break;
  }
  return fold.outcome();
}
