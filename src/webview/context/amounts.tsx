import type { ReactNode } from "react";
import type { Amount } from "../../protocol/context.ts";

export const count = (tokens: number): string => tokens.toLocaleString("en");

/** One source of one request is mostly a fraction of a cent. */
export const money = (dollars: number): string =>
  dollars > 0 && dollars < 0.00005 ? "<$0.0001" : `$${dollars.toFixed(dollars < 1 ? 4 : 2)}`;

export function Estimate({ tokens, cost }: Amount): ReactNode {
  return (
    <span className="context-amount">
      <span>
        ~{count(tokens)}
        <span className="visually-hidden"> tokens</span>
      </span>
      {cost !== undefined && <span className="muted"> {money(cost).replace(/^\$/, "~$")}</span>}
    </span>
  );
}
