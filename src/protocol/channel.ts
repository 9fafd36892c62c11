/**
 * How the host and a webview talk. Each feature declares its messages beside this file, as values that both sides
 * import, so the two cannot disagree about a name or a type.
 */
import type { GenericSchema } from "valibot";

/** A value that the host owns and the webview shows. A webview that is rebuilt is given all of them again. */
export interface State<Value> {
  readonly name: string;
  readonly initial: Value;
}

/** From the host to the webview, and lost if there is none. Deltas travel this way. */
export interface Signal<Payload> {
  readonly name: string;
  /** For the compiler alone. */
  readonly payload?: Payload;
}

/** From the webview to the host, which checks the parameters before it acts. */
export interface Request<Params, Result = void> {
  readonly name: string;
  readonly params: GenericSchema<Params>;
  /** For the compiler alone. */
  readonly result?: Result;
}

/** The host posts these in batches, in order. */
export type HostMessage =
  /** The page resets, possibly for a different chat. `now` is the host's clock. */
  | { type: "connect"; from: string; states: Record<string, unknown>; now: number }
  | { type: "state"; name: string; value: unknown }
  | { type: "signal"; name: string; payload: unknown }
  | { type: "response"; id: number; result?: unknown; error?: string };

export type WebviewMessage =
  | { type: "ready" }
  /** `to` is the `from` that the page last connected to: by the time a request arrives, it may show another chat. */
  | { type: "request"; to: string; id: number; name: string; params: unknown };
