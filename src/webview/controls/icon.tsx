import type { ReactNode } from "react";

/** A codicon. It is decoration: whatever holds it says the same in words. */
export function Icon({ name, spin }: { name: string; spin?: boolean }): ReactNode {
  return <span className={`codicon codicon-${name}${spin ? " spinning" : ""}`} aria-hidden />;
}
