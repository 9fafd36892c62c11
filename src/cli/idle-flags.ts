import { ruleProblem } from "../approvals/rules.ts";
import type { AgentSession } from "../session/agent-session.ts";
import type { Arguments } from "./arguments.ts";
import { printNotice } from "./host.ts";

/** Warns of flags that have no effect. None is fatal: an extension may register a tool at any time, for one. */
export function reportIdleFlags(args: Arguments, { tools }: AgentSession): void {
  for (const flag of ["tools", "exclude-tools"] as const) {
    const warning = tools.warnOfUnknown(`--${flag}`, args.list(flag));
    if (warning) printNotice(warning);
  }
  for (const problem of args.all("allow").map(ruleProblem))
    if (problem) printNotice(`--allow: ${problem}, so it allows nothing.`);
  const chooser = (["continue", "session"] as const).find((flag) => args.has(flag));
  if (chooser && args.has("session-id")) printNotice(`--session-id is ignored, since --${chooser} chooses the chat.`);
}
