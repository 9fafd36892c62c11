/** The picture of the last request by source. `pier.showContext` opens it, and `pier.openCacheBreak` a handler's line. */
import * as v from "valibot";
import type { Amount, CacheBreak, RequestCost, Source } from "../session/cost/figures.ts";
import type { Request, State } from "./channel.ts";

export type { Amount, SourceKind } from "../session/cost/figures.ts";

export interface SourceRow extends Source, Amount {
  id: string;
  /** Absent if it cannot be switched. A `warning` must be confirmed. */
  switch?: { on: boolean; isSaved: boolean; warning?: string };
}

/** The breaks of one cause, summed. `ago` counts the requests since the latest of them. */
export type BreakRow = CacheBreak & { times: number; ago: number };

export interface ContextPicture {
  /** Absent until something has been sent. */
  request?: Omit<RequestCost, "sources">;
  rows: SourceRow[];
  breaks: BreakRow[];
}

/** `null` while it is closed. */
export const CONTEXT_PICTURE: State<ContextPicture | null> = { name: "contextPicture", initial: null };

export const CLOSE_CONTEXT: Request<null> = { name: "closeContext", params: v.null() };

export const SWITCH_SOURCE: Request<{ id: string; on: boolean; isConfirmed: boolean }> = {
  name: "switchSource",
  params: v.object({ id: v.string(), on: v.boolean(), isConfirmed: v.boolean() }),
};
