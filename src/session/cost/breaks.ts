/** Finds where a request departs from the one before, at which stage that began, and what it cost. */
import { calculateCost } from "@earendil-works/pi-ai";
import type { SessionEntry } from "../../api/index.ts";
import { noUsage } from "../../history/stats.ts";
import type { AgentSession } from "../agent-session.ts";
import { explain, type Finding, handlerCause, settingsCause } from "./causes.ts";
import type { Amount, CacheBreak } from "./figures.ts";
import { flatten, type Layout, type Piece, type Region, REGIONS, sizeOf, without } from "./layout.ts";
import { costBetween, countOf, tokensPerChar, usageOf } from "./shares.ts";
import { editsOf, type PastRequest, type Stage, stagesOf, wireStagesOf } from "./stages.ts";

export interface Succession {
  previous: PastRequest;
  request: PastRequest;
  /** What the history gained between the two replies. */
  between: readonly SessionEntry[];
  /** The chat went back, or to another branch. */
  hasMoved: boolean;
}

/** One stage, in both requests. */
interface Pair {
  stage: Stage;
  old: Layout;
  now: Layout;
}

export function findBreak(session: AgentSession, succession: Succession): CacheBreak | undefined {
  const { previous, request } = succession;
  // Pier folds the prompt's updates for a `context` handler. One that is there each time has not changed that.
  const isFolded = [previous, request].every((one) => editsOf(one, "context").length > 0);
  const pairs = pairUp(stagesOf(session, previous, isFolded), stagesOf(session, request, isFolded));
  const wire = pairUp(wireStagesOf(previous), wireStagesOf(request));
  const [last, lastOnWire] = [pairs.at(-1), wire.at(-1)];
  if (!last) return undefined;

  const setting = settingsCause(succession);
  const found = departure(pairs);
  if (setting && (setting.region === "tools" || !found || found.region === "conversation"))
    return { cause: setting.cause, ...loss(request, last, setting.region, 0) };

  const foundOnWire = departure(wire);
  if (lastOnWire && !foundOnWire) return undefined;
  if (lastOnWire && foundOnWire?.stage.by)
    return { ...handlerCause(foundOnWire.stage.by, "request"), ...loss(request, lastOnWire, foundOnWire.region) };
  return found && { ...explain(session, succession, found), ...loss(request, last, found.region) };
}

/** A stage that only one of the requests had leaves the other as it was. */
function pairUp(olds: Stage[], nows: Stage[]): Pair[] {
  if (olds.length === 0 || nows.length === 0) return [];
  const order = [...nows];
  for (const [index, stage] of olds.entries()) {
    if (order.some(({ key }) => key === stage.key)) continue;
    order.splice(order.findIndex(({ key }) => key === olds[index - 1]?.key) + 1, 0, stage);
  }
  let old: Layout = { tools: [], prompt: [], conversation: [] };
  let now = old;
  return order.map((stage) => {
    old = { ...old, ...olds.find(({ key }) => key === stage.key)?.layout };
    now = { ...now, ...nows.find(({ key }) => key === stage.key)?.layout };
    return { stage, old, now };
  });
}

/**
 * The first region that broke, and the stage from which on it stayed broken. So a handler is blamed only if what it
 * was given extended what it had been given before, and what it made of that did not.
 */
function departure(pairs: Pair[]): Finding | undefined {
  const last = pairs.at(-1);
  const region = last && REGIONS.find((one) => !holds(last, one));
  if (!last || !region) return undefined;
  const { stage } = pairs[pairs.findLastIndex((pair) => holds(pair, region)) + 1] ?? last;
  const [old, now] = [last.old[region], last.now[region]];
  return { region, stage, removed: without(old, now), added: without(now, old) };
}

function holds(pair: Pair, region: Region): boolean {
  const [old, now] = [pair.old[region], pair.now[region]];
  const { key, by } = pair.stage;
  // The order of the prompt's sections and lists is settled only when the history records them.
  if (key === "prompt" || by?.event === "before_agent_start")
    return old.length === now.length && without(old, now).length === 0;
  const shared = sharedLength(old, now);
  if (region !== "conversation") return shared === old.length && shared === now.length;
  // The same text may close every request, after a conversation that grows.
  const closing = old.slice(shared);
  const isClosing = shared > 0 && now.length > old.length;
  return shared === old.length || (isClosing && sharedLength(closing, now.slice(-closing.length)) === closing.length);
}

function sharedLength(old: readonly Piece[], now: readonly Piece[]): number {
  const index = old.findIndex(({ text }, at) => text !== now[at]?.text);
  return index < 0 ? old.length : index;
}

/** What both requests hold after the break, less what the provider read from its cache all the same. */
function loss(
  request: PastRequest,
  { old, now }: Pair,
  region: Region,
  at = sharedLength(old[region], now[region]),
): Amount {
  const lengthBefore = (layout: Layout): number =>
    REGIONS.slice(0, REGIONS.indexOf(region)).reduce((sum, one) => sum + layout[one].length, at);
  const pieces = flatten(now);
  const [rest, oldRest] = [pieces.slice(lengthBefore(now)), flatten(old).slice(lengthBefore(old))];
  const slots = new Set(oldRest.map(({ slot }) => slot));
  const fresh = without(rest, oldRest).filter(({ slot }) => slot === undefined || !slots.has(slot));

  const usage = usageOf(request);
  const scale = tokensPerChar(usage, pieces);
  const from = Math.max(usage.cacheRead, (sizeOf(pieces) - sizeOf(rest)) * scale);
  const tokens = Math.max(0, Math.round((sizeOf(pieces) - sizeOf(fresh)) * scale - from));
  // A price may depend on the size of the request.
  const allRead = { ...noUsage(), cacheRead: countOf(usage) || 1 };
  const listed = request.model ? calculateCost(request.model, allRead).cacheRead / allRead.cacheRead : 0;
  const readPrice = usage.cacheRead > 0 ? usage.cost.cacheRead / usage.cacheRead : listed;
  // With no price for a read and no sign of a cache, there may have been nothing to save.
  const isKnown = costBetween(usage, 0, Infinity) > 0 && listed + usage.cacheRead + usage.cacheWrite > 0;
  return isKnown
    ? { tokens, cost: Math.max(0, costBetween(usage, from, from + tokens) - tokens * readPrice) }
    : { tokens };
}
