/** The hook inspector's page. It holds the timeline, and asks for a record's payloads when that is selected. */
import * as v from "valibot";
import type { ExtensionTotals, Payloads, TraceRecord } from "../runtime/trace/records.ts";
import type { Request, Signal, State } from "./channel.ts";

export { DISPATCH_KINDS } from "../runtime/events/kinds.ts";
export type * from "../runtime/trace/records.ts";

/** The title of the chat that is shown. */
export const INSPECTED: State<string> = { name: "inspected", initial: "" };

export const TOTALS: State<ExtensionTotals[]> = { name: "totals", initial: [] };

/** New and changed records. Those with an id below `keepFrom` are gone. */
export const RECORDS: Signal<{ records: TraceRecord[]; keepFrom: number }> = { name: "records" };

export const SELECT_RECORD: Signal<{ id: number }> = { name: "selectRecord" };

export const READ_PAYLOADS: Request<{ id: number }, Payloads | undefined> = {
  name: "readPayloads",
  params: v.object({ id: v.number() }),
};

export const OPEN_HANDLER: Request<{ id: number; step: number }> = {
  name: "openHandler",
  params: v.object({ id: v.number(), step: v.number() }),
};

export const CLEAR_TRACE: Request<null> = { name: "clearTrace", params: v.null() };
