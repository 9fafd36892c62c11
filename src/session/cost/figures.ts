/** What is known of a request's cost. It is plain data: the chat's page shows it, and `--trace` writes it. */
import type { Author } from "../../runtime/trace/request-log.ts";

export type SourceKind =
  "pier" | "instructions" | "skill" | "tool" | "mcp" | "extension" | "attachment" | "conversation" | "result";

export interface Source {
  kind: SourceKind;
  /** Tells it from the others of its kind: a path or a name. */
  key: string;
  label: string;
  detail?: string;
  /** The extension that a tool comes with. */
  owner?: Source;
}

export interface Amount {
  tokens: number;
  /** In US dollars. Absent if the model has no price, or the provider gave no count. */
  cost?: number;
}

export interface RequestCost {
  /** As `provider/id`. */
  model: string;
  /** The whole request. */
  input: Amount & { cacheRead: number; cacheWrite: number };
  output: Amount;
  /** Whether `input` is the provider's count. If not, it is the sum of the estimates. */
  isCounted: boolean;
  /** It was read from the history, which lacks what handlers changed for that request alone. */
  isRebuilt: boolean;
  /** Estimates, which add up to `input`. The largest is first. */
  sources: (Source & Amount)[];
}

export interface Cause {
  /** A sentence. */
  cause: string;
  by?: Author;
}

/** A request did not extend the one before. The amount is an estimate of what the cache would otherwise have saved. */
export type CacheBreak = Cause & Amount;
