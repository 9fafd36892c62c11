import { makeVisible } from "../approvals/visible-text.ts";
import { errorMessage } from "../base/errors.ts";
import { toJson } from "../base/storable.ts";
import type { Block, SessionHost } from "../session/host.ts";
import { type Action, type Approver, DeniedError } from "../tools/action.ts";
import { printNotice } from "./host.ts";

/** A tool call that was not let run. */
export interface DeniedCall {
  tool: string;
  /** The command, the path, the host, or else the arguments as JSON. */
  subject: string;
  reason: string;
  /** The extension that blocked it, if it was not Pier's own check. */
  extension?: string;
  /** The sub-agent that made it. */
  origin?: string;
}

const MAX_SHOWN_CHARS = 300;

/** The parts of a host that add each refusal to `denials` and print it. A sub-agent's go to its chat, which prints them. */
export function reportingDenials(host: SessionHost, denials: DeniedCall[]): Pick<SessionHost, "approver" | "onBlock"> {
  const report = (block: Block, isNewsToChat: boolean): void => {
    const denied = deniedCall(block);
    denials.push(denied);
    if (!host.onBlock) printNotice(describeDenial(denied));
    else if (isNewsToChat) host.onBlock(block);
  };
  const check: Approver["check"] = (action, call) =>
    host.approver.check(action, call).catch((refusal: unknown) => {
      // Otherwise the check failed, which keeps a call from running too, or a sub-agent's chat refused it.
      const isByOwnRules = refusal instanceof DeniedError;
      const denial = isByOwnRules ? refusal.denial : undefined;
      const reason = denial?.reason || (denial?.by === "user" ? "The user said no." : errorMessage(refusal));
      const { toolName, origin, signal } = call;
      if (!signal?.aborted) report({ toolName, args: argumentsOf(action), reason, origin }, isByOwnRules);
      throw refusal;
    });
  return { approver: { check }, onBlock: (block) => report(block, true) };
}

function deniedCall({ toolName: tool, args, extension, reason, origin }: Block): DeniedCall {
  const { command, path, host } = (args ?? {}) as Record<string, unknown>;
  const subject = [command, path, host].find((value) => typeof value === "string") ?? toJson(args ?? {});
  return { tool, subject, reason: reason ?? "The extension gave no reason.", extension, origin };
}

/** One line. A model's text must not move a terminal's cursor, or begin a line that a CI runner would obey. */
function describeDenial({ tool, subject, reason, extension, origin }: DeniedCall): string {
  const shown = subject.length > MAX_SHOWN_CHARS ? `${subject.slice(0, MAX_SHOWN_CHARS)}…` : subject;
  // An extension may have blocked a call for a secret in it, and may quote that in its reason.
  const detail = extension === undefined ? `${shown} — ${reason}` : `the extension ${extension} blocked it.`;
  return makeVisible(`Denied ${tool}${origin ? ` (${origin})` : ""}: ${detail}`).replaceAll("\n", "⏎");
}

function argumentsOf(action: Action): unknown {
  if ("path" in action) return { path: action.path };
  if (action.kind === "host") return { host: action.host };
  return action.kind === "command" ? { command: action.command } : action.args;
}
