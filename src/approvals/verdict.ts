/** What the policy makes of an action. The reason is a sentence for the user and the model alike. */
export interface Verdict {
  decision: "allow" | "ask" | "deny";
  reason: string;
}

export const allow = (reason: string): Verdict => ({ decision: "allow", reason });
export const ask = (reason: string): Verdict => ({ decision: "ask", reason });
export const deny = (reason: string): Verdict => ({ decision: "deny", reason });

const STRICTNESS = { allow: 0, ask: 1, deny: 2 };

/** Of equally strict verdicts, the first. */
export function strictest(first: Verdict, others: readonly (Verdict | undefined)[]): Verdict {
  return others.reduce<Verdict>(
    (worst, next) => (next && STRICTNESS[next.decision] > STRICTNESS[worst.decision] ? next : worst),
    first,
  );
}
