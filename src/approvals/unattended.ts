import type { Approver } from "../tools/action.ts";
import { type Answer, type ApprovalContext, type ApprovalRequest, createApprover } from "./check.ts";
import { denialOfCommand } from "./denials.ts";
import { denyRulesInFiles } from "./deny-files.ts";
import { judge, type Mode, type Policy } from "./policy.ts";
import { acrossWorktree } from "./worktree-rules.ts";

export interface UnattendedOptions {
  cwd: string;
  agentDir: string;
  /** Answers yes to everything that would ask, unless a deny rule may cover it or it would get round the sandbox. */
  autoApprove: boolean;
  allow: readonly string[];
  deny: () => readonly string[];
  isTrusted: () => boolean;
  isSandboxed: () => boolean;
  /** Folders outside the workspace that are read without asking. */
  references: () => readonly string[];
  /** A program that answers for the user. Without one, what would ask is denied. */
  ask?: ApprovalContext["ask"];
}

export type UnattendedApprover = Approver & Pick<ApprovalContext, "places" | "policy">;

/** The check for the command line, which has no dialog of its own. Files are read once, so the run cannot loosen their rules. */
export function unattendedApprover(options: UnattendedOptions): UnattendedApprover {
  const { cwd, agentDir, autoApprove, allow, isTrusted, isSandboxed } = options;
  const places = { workspace: [cwd], agentDir };
  const inFiles = denyRulesInFiles(places);
  const deny = (): string[] => acrossWorktree([...options.deny(), ...inFiles], cwd);
  const mode = (): Mode => (isSandboxed() ? "sandboxed" : autoApprove ? "auto" : "ask");
  const context = {
    places: () => ({ ...places, references: options.references() }),
    policy: () => ({ mode: mode(), allow, deny: deny(), trusted: isTrusted() }),
  };
  const approver = createApprover({
    ...context,
    async ask(request) {
      const doubt = request.facts.kind === "command" && denialOfCommand(request.facts, deny());
      const isAutomatic = !isSandboxed() || keepsSandboxShut(request, context.policy());
      if (!doubt && autoApprove && isAutomatic) return { allowed: true };
      if (!doubt) return (await options.ask?.(request)) ?? needsApproval(request, context.policy(), isAutomatic);
      const message = `This call was denied. ${doubt.reason} Spell out the files and programs that it uses, and keep to those that no rule denies.`;
      return { allowed: false, message, denial: { by: "policy", reason: doubt.reason } };
    },
  });
  return {
    ...context,
    check: async (action, call) =>
      mode() === "auto" && deny().length === 0 ? undefined : await approver.check(action, call),
  };
}

/** Whether an approval leaves commands and file tools within the workspace. */
function keepsSandboxShut({ facts, opens }: ApprovalRequest, policy: Policy): boolean {
  if (facts.kind === "command") return opens === undefined;
  return facts.kind === "tool" && judge(facts, { ...policy, allow: [...policy.allow, "tool:**"] }).decision === "allow";
}

function needsApproval({ facts, reason, wider }: ApprovalRequest, policy: Policy, isAutomatic: boolean): Answer {
  const waitsForTrust = judge(facts, { ...policy, trusted: true }).decision === "allow";
  const rules = wider?.rules.map((rule) => `--allow "${rule.replace(/[$`\\"]/g, "\\$&")}"`).join(" ");
  const flags = [waitsForTrust && "--approve", rules, isAutomatic && "--auto-approve"].filter(Boolean).join(" or ");
  const remedy = `with ${flags || "--auto-approve in place of --sandbox"}`;
  const message = `This call was denied, because it needs approval and there is nobody to ask. ${reason} The user can permit it by starting Pier ${remedy}.`;
  return {
    allowed: false,
    message,
    denial: {
      by: "policy",
      reason: `It needed approval, and there was nobody to ask. Start Pier ${remedy} to permit it.`,
    },
  };
}
