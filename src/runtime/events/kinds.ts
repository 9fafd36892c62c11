import type { DispatchKind } from "./rule.ts";

/** What each kind of dispatch means to a handler. The inspector and the event reference show these. */
export const DISPATCH_KINDS: Record<DispatchKind, string> = {
  observe: "Every handler runs, and results are ignored.",
  cancel: "The first result with cancel stops the action. Otherwise only the last result is used.",
  input: "Each handler sees the previous one's text. If one handles the input, the rest are skipped.",
  chain: "Each handler sees what the previous one returned.",
  patch: "Each result replaces the fields that it names, and the next handler sees that.",
  collect: "Every handler runs, and all their results are kept.",
  "in place": "Handlers change the event itself, and results are ignored.",
  boundary: "Handlers may propose history entries and one more request. Each sees what is proposed so far.",
  gate: "Handlers may change the arguments in place. The first to block or throw keeps the tool from running.",
  "first answer": "The first handler to answer decides, and the rest are skipped.",
};
