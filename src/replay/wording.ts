/** The words of a replay's report, for the command line and the editor alike. */
import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { SessionEntry } from "../api/index.ts";
import { firstWords } from "../base/first-words.ts";
import { isJsonObject } from "../base/json-file.ts";
import { listed } from "../base/listed.ts";
import { counted } from "../base/numbers.ts";
import { toJson } from "../base/storable.ts";
import { ownWords } from "../history/user-message.ts";
import { type Effect, type Finding, type Kind, type Outcome, type Summary, type Total, WATCHED } from "./report.ts";

const LINE_LENGTH = 300;
const TITLE_LENGTH = 60;

/** In the order of the report, as are the two below. */
const VERBS: Record<Effect, string> = { block: "block", ask: "ask about", rewrite: "rewrite", throw: "throw on" };
const NOUNS: Record<Kind, string> = { input: "message", command: "! command", call: "call", result: "result" };
/** For one row, and for a number of them. */
const OUTCOMES: Record<Outcome, [one: string, some: string]> = {
  allowed: ["you allowed it", "you had allowed #"],
  denied: ["you denied it", "you had denied #"],
  "denied by policy": ["a rule or the mode denied it", "a rule or the mode had denied #"],
  blocked: ["an extension blocked it", "an extension had blocked #"],
  ran: ["it ran", "# had run"],
  failed: ["it failed", "# had failed"],
  stopped: ["it was stopped", "# had been stopped"],
  unfinished: ["it has no result", "# had no result"],
  sent: ["it was sent", ""],
};

const keysOf = <Key extends string>(table: Record<Key, unknown>): Key[] => Object.keys(table) as Key[];

export const describeEffect = ({ effect }: Finding): string => `would ${VERBS[effect]}`;

export function describeOutcome({ outcome, wasRewritten }: Finding): string {
  return `${wasRewritten ? "an extension rewrote the call, and " : ""}${OUTCOMES[outcome][0]}`;
}

export function describeSubject({ kind, toolName, subject }: Finding): string {
  if (kind === "input") return `“${subject}”`;
  return kind === "command" ? `!${subject}` : `${kind === "result" ? "the result of " : ""}${toolName} ${subject}`;
}

export function describeHandler({ handler: { extension, location } }: Finding): string {
  return location ? `${basename(location.path)}:${location.line}` : extension;
}

export function describeReason({ reason, skipped }: Finding): string {
  return skipped ? `${reason} (${listed(skipped)} did nothing)` : reason;
}

export function inOrder(totals: readonly Total[]): Total[] {
  return keysOf(VERBS).flatMap((effect) =>
    keysOf(NOUNS).flatMap((kind) => totals.filter((total) => total.effect === effect && total.kind === kind)),
  );
}

/** As in "Would block 14 calls", and "you had allowed 3 of them and 11 had run". */
export function describeTotal({ effect, kind, count, outcomes }: Total): [would: string, then: string] {
  const past = keysOf(OUTCOMES).filter((outcome) => outcomes[outcome] && kind !== "input" && kind !== "result");
  const clauses = past.map((outcome, index) => {
    const number = `${past.length === 1 ? "all" : outcomes[outcome]?.toLocaleString("en")}${index === 0 ? " of them" : ""}`;
    return count === 1 ? OUTCOMES[outcome][0] : OUTCOMES[outcome][1].replace("#", number);
  });
  return [`Would ${VERBS[effect]} ${counted(count, NOUNS[kind])}`, listed(clauses)];
}

/** All that there is to say besides the totals. */
export function describeExtent(summary: Summary): string[] {
  const { chats, damaged, played, totals, skipped, hasHandlers, isComplete } = summary;
  const amounts = keysOf(NOUNS).flatMap((kind) => (played[kind] ? counted(played[kind], NOUNS[kind]) : []));
  const actions = Object.entries(skipped).map(([action, count]) => `${action} (${counted(count, "time")})`);
  const nothing = hasHandlers
    ? "Nothing would be blocked, asked about or rewritten."
    : `No handler was tried: a replay reports only on ${listed(WATCHED)}.`;
  return [
    totals.length === 0 && amounts.length > 0 && nothing,
    amounts.length > 0 && `Played ${counted(chats, "chat")}: ${listed(amounts)}.`,
    amounts.length + damaged === 0 && isComplete && "There are no saved chats to play.",
    damaged > 0 && `Passed over ${counted(damaged, "damaged chat")}.`,
    !isComplete && "The replay is not complete, since a handler did not finish.",
    actions.length > 0 && `Did nothing in this replay: ${listed(actions)}.`,
  ].filter((sentence) => sentence !== false);
}

export function describeSummary(summary: Summary): string[] {
  const totals = inOrder(summary.totals).map((total) => `${describeTotal(total).filter(Boolean).join("; ")}.`);
  return [...totals, ...describeExtent(summary)];
}

export const oneLine = (text: string): string => firstWords(text, LINE_LENGTH);

export function titleOf(entries: readonly SessionEntry[]): string {
  const name = entries.findLast((entry) => entry.type === "session_info")?.name?.trim();
  const first = entries.find((entry) => entry.type === "message" && entry.message.role === "user");
  const words = first?.type === "message" && first.message.role === "user" ? ownWords(first.message.content) : "";
  return firstWords(name || words, TITLE_LENGTH) || "New chat";
}

/** The arguments by which a user knows a call. */
export function subjectOf(args: unknown): string {
  const { command, pattern, path, url } = isJsonObject(args) ? args : {};
  const isText = (value: unknown): value is string => typeof value === "string" && value !== "";
  const place = [pattern, path].filter(isText).join(" in ");
  return [command, place, url].find(isText) ?? toJson(args);
}

/** Gives the new words alone, since the old ones may be the secret that the handler masks. */
export function describeChange(before: object, after: object): string {
  const changes = Object.keys({ ...before, ...after }).flatMap((key) => {
    const [old, now] = [before, after].map((parts): unknown => Reflect.get(parts, key));
    if (isDeepStrictEqual(old, now)) return [];
    if (now === undefined) return `${key} is removed`;
    const [oldLines, lines] = [linesOf(old), linesOf(now)];
    const at = lines.findIndex((line, index) => line !== oldLines[index]);
    if (at === -1)
      return `${key} is ${lines.length < oldLines.length ? `cut to ${counted(lines.length, "line")}` : "changed"}`;
    return `${lines.length > 1 ? `line ${at + 1} of ` : ""}${key} becomes: ${lines[at]}`;
  });
  return changes.join("; ");
}

function linesOf(value: unknown): string[] {
  if (typeof value === "string") return value.split("\n");
  if (Array.isArray(value)) return value.flatMap(linesOf);
  return isJsonObject(value) && value.type === "text" ? linesOf(value.text) : [toJson(value)];
}
