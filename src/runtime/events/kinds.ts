import type { DispatchKind } from "./rule.ts";

/** What each kind of dispatch means to a handler. The inspector and the event reference show these. */
export const DISPATCH_KINDS: Record<DispatchKind, string> = {
  observe: "Every handler runs, and results are ignored.",
  cancel: "A result with cancel ends it. Otherwise the last result counts, whole.",
  input: "Each handler sees the text as the last one left it. One that handles the input ends it.",
  chain: "Each handler sees what the last one returned.",
  patch: "Each result replaces the fields that it names, and the next handler sees that.",
  collect: "Every handler runs, and all that they return is kept.",
  "in place": "Handlers change the event itself, and results are ignored.",
  boundary: "Handlers may propose history entries and one more request. Each sees what is proposed so far.",
  gate: "Handlers may change the arguments in place. The first to block or throw keeps the tool from running.",
  "first answer": "The first handler to answer ends it.",
};
