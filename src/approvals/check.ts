import { errorMessage } from "../base/errors.ts";
import { type Action, type Approver, type CallInfo, type Denial, DeniedError, type Permit } from "../tools/action.ts";
import { readingPermit } from "./denials.ts";
import { type Facts, gatherFacts } from "./facts.ts";
import type { Places } from "./locations.ts";
import { judge, type Policy } from "./policy.ts";
import { pendingRequest, permitFor, type RequestFacts } from "./sandboxing.ts";
import type { Verdict } from "./verdict.ts";
import { type WiderAllow, widerAllow } from "./wider-allow.ts";

/** An action that waits for the user. */
export interface ApprovalRequest {
  action: Action;
  call: CallInfo;
  facts: Facts;
  /** Why it is asked about. */
  reason: string;
  wider: WiderAllow | undefined;
  /** What an approval would open of the sandbox. */
  opens?: RequestFacts;
}

/** A refusal says why, in words for the model. */
export type Answer = { allowed: true; permit?: Permit } | { allowed: false; message: string; denial?: Denial };

/** Read at every check, so that a change of mode or settings holds from the next call on. */
export interface ApprovalContext {
  places(): Places;
  policy(): Policy;
  ask(request: ApprovalRequest): Promise<Answer>;
  onVerdict?(verdict: Verdict, call: CallInfo): void;
}

export function createApprover(context: ApprovalContext): Approver {
  return {
    async check(action, call) {
      const answer = await decide(action, call, context).catch((error: unknown) =>
        refuse(`Pier could not check this call, so it did not run: ${errorMessage(error)}`),
      );
      if (answer.allowed) return answer.permit;
      throw answer.denial ? new DeniedError(answer.message, answer.denial) : new Error(answer.message);
    },
  };
}

async function decide(action: Action, call: CallInfo, context: ApprovalContext): Promise<Answer> {
  const policy = context.policy();
  const facts = await gatherFacts(action, context.places(), policy.deny);
  const { decision, reason } = judge(facts, policy);
  context.onVerdict?.({ decision, reason }, call);
  const permit = facts.kind === "read" ? readingPermit(policy.deny, context.places()) : permitFor(facts, policy);
  if (decision !== "ask") return decision === "allow" ? { allowed: true, permit } : deniedByPolicy(reason);

  const opens = pendingRequest(facts, policy);
  const answer = await context.ask({ action, call, facts, reason, wider: widerAllow(facts, policy), opens });
  if (!answer.allowed) return answer;
  call.onAllowed?.();

  // The user may have taken minutes, in which a link can be swapped or a rule added.
  const policyNow = context.policy();
  const now = await gatherFacts(action, context.places(), policyNow.deny);
  if ("location" in facts && "location" in now && now.location.path !== facts.location.path)
    return refuse("The path led to another file by the time it was approved, so nothing was done.");
  const verdict = judge(now, policyNow);
  // What was asked about or answered as sandboxed runs in the sandbox, whatever the mode is by now.
  return verdict.decision === "deny"
    ? deniedByPolicy(verdict.reason)
    : { allowed: true, permit: permit ?? answer.permit };
}

const refuse = (message: string): Answer => ({ allowed: false, message });
/** Not a denial: nobody said no, so the model may make the call again when it is told to go on. */
export const STOPPED_UNANSWERED = refuse("The call was stopped before it was approved.");
export const deniedByPolicy = (reason: string): Answer => ({
  allowed: false,
  message: `This call was denied. ${reason} Do not look for a way around it.`,
  denial: { by: "policy", reason },
});
