import type { TimeLimits } from "../call-site.ts";
import type { Extension } from "../extension.ts";

export type DispatchKind =
  "observe" | "cancel" | "input" | "chain" | "patch" | "collect" | "in place" | "boundary" | "gate" | "first answer";

/** Combines the results of one dispatch. It lives as long as that dispatch and no longer. */
export interface Fold<Event, Result, Outcome> {
  /** What the next handler is given. */
  event(): Event;
  /** Follows each handler. Throwing refuses what that handler changed in place, and counts as a throw by it. */
  check?: () => void;
  /**
   * Takes a result other than `undefined`. "stop" skips the remaining handlers. Throwing refuses the result, and
   * counts as a throw by its handler.
   */
  take(result: Result, from: Extension): "stop" | undefined;
  /** What the dispatch comes to. `undefined` always means that things go on as they were. */
  outcome(): Outcome | undefined;
}

/** What an event means to its handlers. */
export interface Rule<Event, Result, Outcome> {
  readonly kind: DispatchKind;
  /** "report" tells the user and goes on to the next handler. "fail" ends the dispatch with a `HandlerFailure`. */
  readonly onThrow: "report" | "fail";
  readonly timeLimits?: TimeLimits;
  fold(event: Event): Fold<Event, Result, Outcome>;
}
