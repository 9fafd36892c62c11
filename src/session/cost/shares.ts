import type { Usage } from "@earendil-works/pi-ai";
import { addUsage, noUsage } from "../../history/stats.ts";
import type { AgentSession } from "../agent-session.ts";
import { charsIn } from "../compaction/tokens.ts";
import type { Amount, RequestCost, Source } from "./figures.ts";
import { flatten, type Piece, sizeOf, without } from "./layout.ts";
import { extensionSource, idOf } from "./sources.ts";
import { type PastRequest, type Stage, stagesOf, wireStagesOf } from "./stages.ts";

/** Old files and extensions' providers leave fields out. */
export const usageOf = ({ reply }: PastRequest): Usage => addUsage(noUsage(), reply?.usage ?? noUsage());

export const countOf = ({ input, cacheRead, cacheWrite }: Usage): number => input + cacheRead + cacheWrite;

/** Scales sizes to the provider's count, where there is one. */
export const tokensPerChar = (usage: Usage, pieces: readonly Piece[]): number =>
  countOf(usage) / (sizeOf(pieces) || 1) || 1_000 / charsIn(1_000);

/** What the tokens between two places of a request cost. The cache is read from the start, and written after that. */
export function costBetween(usage: Usage, from: number, to: number): number {
  let start = 0;
  let cost = 0;
  for (const part of ["cacheRead", "cacheWrite", "input"] as const) {
    const end = start + usage[part];
    const overlap = Math.min(to, end) - Math.max(from, start);
    if (overlap > 0) cost += (usage.cost[part] * overlap) / usage[part];
    start = end;
  }
  return cost;
}

/** A request by source. */
export function costOf(session: AgentSession, request: PastRequest): RequestCost {
  const usage = usageOf(request);
  const pieces = attribute(session, request);
  const scale = tokensPerChar(usage, pieces);
  const total = costBetween(usage, 0, Infinity);
  const priced = (cost: number): Pick<Amount, "cost"> => (total > 0 ? { cost } : {});

  const shares = new Map<string, { source: Source; tokens: number; cost: number }>();
  let at = 0;
  for (const { source, size } of pieces) {
    const share = shares.get(idOf(source)) ?? { source, tokens: 0, cost: 0 };
    shares.set(idOf(source), share);
    share.tokens += size * scale;
    share.cost += costBetween(usage, at, (at += size * scale));
  }
  // Rounding the running sum keeps the total exact.
  let sum = 0;
  const sources = [...shares.values()]
    .sort((a, b) => b.tokens - a.tokens)
    .map(({ source, tokens, cost }) => {
      const before = Math.round(sum);
      return { ...source, tokens: Math.round((sum += tokens)) - before, ...priced(cost) };
    });

  const { reply, model, held } = request;
  return {
    model: `${reply?.provider ?? model?.provider}/${reply?.model ?? model?.id}`,
    input: { tokens: Math.round(sum), ...priced(total), cacheRead: usage.cacheRead, cacheWrite: usage.cacheWrite },
    output: { tokens: usage.output, ...priced(usage.cost.output) },
    isCounted: countOf(usage) > 0,
    isRebuilt: !held,
    sources,
  };
}

/** The pieces that were sent, in order, with what a handler added put down to its extension. */
function attribute(session: AgentSession, request: PastRequest): Piece[] {
  const stages = stagesOf(session, request);
  const { tools = [], prompt = [], conversation = [] } = stages.at(-1)?.layout ?? {};
  // On the wire, summaries and the messages of extensions look like the user's.
  const disguised = new Map(
    stages
      .slice(0, -1)
      .flatMap(({ layout }) => layout.conversation ?? [])
      .flatMap((piece) => (/^(custom|bash|compaction|branch)/.test(piece.slot ?? "") ? [[piece.text, piece]] : [])),
  );
  const messages = conversation.map((piece) => (piece.slot?.startsWith("user") && disguised.get(piece.text)) || piece);
  const onWire = wireStagesOf(request).flatMap(({ by, given = {}, layout }) => {
    const size = sizeOf(flatten(layout)) - sizeOf(flatten(given));
    return by && size > 0 ? [{ text: "", size, source: extensionSource(by) }] : [];
  });
  return stages.reduceRight(credit, [...tools, ...prompt, ...onWire, ...messages]);
}

/** Takes one handler's work back. What it added is its own. Of what it rewrote, it has only the growth. */
function credit(pieces: Piece[], { by, given, layout }: Stage): Piece[] {
  if (!by || !given) return pieces;
  const [before, after] = [flatten(given), flatten(layout)];
  const originals = new Map(without(before, after).map((piece) => [piece.slot, piece]));
  const others = new Set(without(pieces.toReversed(), without(after, before)));
  return pieces.flatMap((piece) => {
    // A tool's lines in the prompt come with the tool, whoever switched it on.
    const isListed = piece.slot === undefined && ["tool", "mcp"].includes(piece.source.kind);
    if (others.has(piece) || isListed) return piece;
    const original = piece.slot === undefined ? undefined : originals.get(piece.slot);
    const kept = Math.min(original?.size ?? 0, piece.size);
    const growth = piece.size > kept ? [{ text: "\0", size: piece.size - kept, source: extensionSource(by) }] : [];
    return original ? [{ ...original, size: kept }, ...growth] : growth;
  });
}
