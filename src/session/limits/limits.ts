import { counted } from "../../base/numbers.ts";

/** How far the agent may go unwatched. What is left out is not limited. */
export interface Limits {
  /** Replies asked of a model. A request that is tried again counts once, and a summary not at all. */
  turns?: number;
  /** In dollars. */
  cost?: number;
  /** In milliseconds. */
  time?: number;
}

export type Spending = Required<Limits>;

export interface Reached {
  kind: keyof Limits;
  limit: number;
  spent: Spending;
}

const DESCRIBE: Record<keyof Limits, (amount: number) => string> = {
  turns: (turns) => counted(turns, "turn"),
  cost: (dollars) => `$${dollars.toFixed(dollars > 0 && dollars < 0.01 ? 4 : 2)}`,
  time(ms) {
    if (ms < 59_950) return `${Number((ms / 1000).toFixed(1))} s`;
    const seconds = Math.round(ms / 1000);
    const parts = { h: Math.floor(seconds / 3600), min: Math.floor(seconds / 60) % 60, s: seconds % 60 };
    return Object.entries(parts)
      .flatMap(([unit, count]) => (count > 0 ? `${count} ${unit}` : []))
      .join(" ");
  },
};

export const describeAmount = (kind: keyof Limits, amount: number): string => DESCRIBE[kind](amount);

/** Such as "12 turns, $0.40 and 3 min". A model without prices gives no cost to name. */
export function describeSpending({ turns, cost, time }: Spending): string {
  return `${DESCRIBE.turns(turns)}${cost > 0 ? `, ${DESCRIBE.cost(cost)}` : ""} and ${DESCRIBE.time(time)}`;
}
