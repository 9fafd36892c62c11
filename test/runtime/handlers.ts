import fc from "fast-check";
import { expect } from "vitest";
import type { ExtensionAPI } from "../../src/api/index.ts";
import { HandlerFailure } from "../../src/runtime/events/dispatch.ts";
import type { EventType, PierEvent } from "../../src/runtime/events/table.ts";
import { inline, load } from "./load.ts";

/** What one handler does. */
export interface Plan<Result> {
  name: string;
  extension: string;
  /** `undefined` if it throws. */
  result: Result | undefined;
  throws: boolean;
  isAsync: boolean;
  /** The handler that it unsubscribes: any, itself too. */
  removes: number | undefined;
}

export interface Trial<Result> {
  /** The handlers that ran, in order. A result that was refused is `undefined` here. */
  ran: Plan<Result>[];
  /** A copy of the event as each of them found it. */
  seen: Record<string, unknown>[];
  /** The event that was sent, as the dispatch left it. */
  event: Record<string, unknown>;
  outcome: unknown;
}

export interface Kind<Result> {
  types: EventType[];
  event?: () => object;
  results: fc.Arbitrary<Result>;
  /** A handler's change in place, made before it returns or throws. */
  touch?: (event: never, name: string) => void;
  /** Whether no handler runs after this one. */
  ends?: (plan: Plan<Result>) => boolean;
  /** Whether its result is refused, which is reported like a throw. */
  refused?: (result: Result) => boolean;
  /** A throw or a refusal fails the operation, and is not reported. */
  failsClosed?: boolean;
  check: (trial: Trial<Result>) => void;
}

/**
 * Holds events to their rule, for any extensions whose handlers return, throw or unsubscribe in any order. Each case is
 * dispatched twice: the first must ignore unsubscriptions, and the second must honour them and remember nothing else.
 */
export function holdsToItsRule<Result>(kind: Kind<Result>): Promise<void> {
  const handler = fc.record({
    result: fc.option(kind.results, { nil: undefined, freq: 4 }),
    throws: fc.nat(4).map((n) => n === 0),
    isAsync: fc.boolean(),
    removes: fc.oneof(fc.constant(undefined), fc.constant(undefined), fc.nat(7)),
  });
  const extensions = fc.array(fc.array(handler, { maxLength: 3 }), { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(fc.constantFrom(...kind.types), extensions, async (type, drafts) => {
    const plans = drafts.map((own, e) =>
      own.map((draft, h): Plan<Result> => {
        const extension = String.fromCharCode(97 + e);
        return { ...draft, extension, name: `${extension}${h}`, result: draft.throws ? undefined : draft.result };
      }),
    );
    const dispatch = await subscribe(kind, type, plans);
    const ran = await dispatch(plans.flat());
    await dispatch(plans.flat().filter((_plan, index) => !ran.some(({ removes }) => removes === index)));
  });
  return fc.assert(property, { seed: 1, numRuns: 200 });
}

async function subscribe<Result>(kind: Kind<Result>, type: EventType, plans: Plan<Result>[][]) {
  const unsubscribes: (() => void)[] = [];
  const timeline: string[] = [];
  const seen: Trial<Result>["seen"] = [];

  const handlerFor =
    ({ name, result, throws, isAsync, removes }: Plan<Result>) =>
    (event) => {
      timeline.push(`begin ${name}`);
      seen.push(structuredClone(event));
      if (removes !== undefined) unsubscribes[removes]?.();
      const finish = () => {
        kind.touch?.(event as never, name);
        timeline.push(`end ${name}`);
        if (throws) throw new Error(name);
        return structuredClone(result);
      };
      return isAsync ? new Promise(setImmediate).then(finish) : finish();
    };
  const factories = plans.map((own) => (pi: ExtensionAPI) => {
    for (const plan of own) unsubscribes.push(pi.on(type as "agent_start", handlerFor(plan) as () => void));
  });
  const { runner, errors } = await load(inline(...factories));

  return async (due: Plan<Result>[]) => {
    for (const list of [timeline, seen, errors]) list.length = 0;
    const event = { type, ...kind.event?.() };
    const outcome: unknown = await runner.emit(event as PierEvent).catch((failure: unknown) => failure);

    const fails = ({ throws, result }: Plan<Result>) => throws || (result !== undefined && !!kind.refused?.(result));
    const last = due.find((plan) => (fails(plan) ? kind.failsClosed : kind.ends?.(plan)));
    const ran = last ? due.slice(0, due.indexOf(last) + 1) : due;
    expect(timeline).toEqual(ran.flatMap(({ name }) => [`begin ${name}`, `end ${name}`]));

    const reported = kind.failsClosed ? [] : ran.filter(fails);
    expect(errors).toMatchObject(
      reported.map(({ extension, name, throws }) => ({
        extensionPath: `/${extension}.ts`,
        event: type,
        error: throws ? name : expect.stringContaining("refused"),
      })),
    );
    if (last && fails(last)) {
      expect(outcome).toBeInstanceOf(HandlerFailure);
      expect(outcome).toMatchObject({ extension: { name: last.extension } });
    } else if (due.length === 0) expect(outcome).toBeUndefined();
    else
      kind.check({
        ran: ran.map((plan) => (fails(plan) ? { ...plan, result: undefined } : plan)),
        seen,
        event,
        outcome,
      });
    return ran;
  };
}
