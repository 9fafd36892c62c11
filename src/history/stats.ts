import type { Usage } from "@earendil-works/pi-ai";
import type { SessionEntry } from "../api/index.ts";

/** What a chat has used and cost in all, on every branch, with summaries, tools and sub-agents. */
export function totalUsage(entries: readonly SessionEntry[]): Usage {
  return entries.reduce((total, entry) => {
    const usage = usageOf(entry);
    return usage ? addUsage(total, usage) : total;
  }, noUsage());
}

/** The cost alone, which is quick enough to keep on screen. */
export function totalCost(entries: readonly SessionEntry[]): number {
  return entries.reduce((total, entry) => total + (usageOf(entry)?.cost?.total ?? 0), 0);
}

function usageOf(entry: SessionEntry): Usage | undefined {
  return ((entry.type === "message" ? entry.message : entry) as { usage?: Usage }).usage;
}

export function noUsage(): Usage {
  const none = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  return { ...none, totalTokens: 0, cost: { ...none, total: 0 } };
}

/** Adds field by field. Old files and extensions leave fields out. */
export function addUsage<T extends object = Usage>(one: T, other: T): T {
  const total = { ...one } as Record<string, unknown>;
  for (const [key, value] of Object.entries(other) as [string, unknown][]) {
    if (typeof value === "number") total[key] = Number(total[key] ?? 0) + value;
    else if (typeof value === "object" && value !== null) total[key] = addUsage(total[key] ?? {}, value);
  }
  return total as T;
}
