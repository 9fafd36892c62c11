/** Deny rules as a guard. What they deny is asked of the check that judges real calls. */
import { denialOfCommand, denialOfFile, pathRules } from "../../approvals/denials.ts";
import { gatherFacts } from "../../approvals/facts.ts";
import { locator, type Places } from "../../approvals/locations.ts";
import { judge } from "../../approvals/policy.ts";
import { patternOf, ruleProblem, wordsOf } from "../../approvals/rules.ts";
import { inspectForDenial } from "../../approvals/shell/inspect-command.ts";
import type { Verdict } from "../../approvals/verdict.ts";
import { acrossWorktree } from "../../approvals/worktree-rules.ts";
import type { Action } from "../../tools/action.ts";
import { resolveToolPath } from "../../tools/paths.ts";
import { textOf } from "../transcript/call.ts";
import type { Call } from "./incidents.ts";

/** A list's bullet or a comment would become part of its rule, which would then be valid and match nothing. */
export function rulesIn(text: string): string[] {
  const lines = text.split("\n").map((line) => line.replace(/^\s*(?:[-*]\s|#.*|\/\/.*)|\s(?:#|\/\/)\s.*/g, "").trim());
  return [...new Set(lines.filter((line) => line !== ""))];
}

/** How far a rule reaches, which its few words do not show: `rm` looks no wider than `rm -rf build`. */
export function meaningOf(rule: string): string {
  const [read, edit, like] = (["read", "edit", "like"] as const).map((kind) => patternOf(rule, kind));
  const path = read ?? edit;
  if (path !== undefined) {
    const elsewhere = path.includes("/") ? "" : ", or of a file so named in any folder";
    return `Every ${read ? "read or edit" : "edit"} at or under this path${elsewhere}`;
  }
  if (like !== undefined) return "Every command of this form, where * is any text";
  if (wordsOf(rule).length > 0) return "Every command with these words, whatever else it says";
  return patternOf(rule, "host") ? "Every request to this host" : "Every call of a tool so named";
}

/** Why these rules are no guard against the call, if they are not. */
export async function problemWithRules(rules: string[], call: Call, places: Places): Promise<string | undefined> {
  const [malformed] = rules.flatMap((rule) => ruleProblem(rule) ?? []);
  if (malformed) return `That cannot be saved: ${malformed}.`;
  return (await denierOf(rules, places)(call)) ? undefined : "No rule here denies that call.";
}

/** For a history's worth of calls, so it finds out only what a deny rule looks at, and each thing once. */
export function denierOf(rules: string[], places: Places): (call: Call) => Promise<Verdict | undefined> {
  const [cwd = ""] = places.workspace;
  const deny = acrossWorktree(rules, cwd);
  const locate = locator(places);
  const judgeAction = async (action: Action): Promise<Verdict | undefined> => {
    if (action.kind === "command") return denialOfCommand(await inspectForDenial(action, locate, deny), deny);
    if (action.kind !== "read" && action.kind !== "write")
      // In auto mode nothing but a rule denies.
      return judge(await gatherFacts(action, places, deny), { mode: "auto", allow: [], deny });
    const access = action.kind === "read" ? "read" : "edit";
    return pathRules(deny, access).length > 0 ? denialOfFile(access, locate(action.path), deny) : undefined;
  };
  const verdicts = new Map<string, Verdict | undefined>();
  return async (call) => {
    for (const action of actionsOf(call, cwd)) {
      const key = JSON.stringify(action);
      if (!verdicts.has(key)) verdicts.set(key, await judgeAction(action));
      if (verdicts.get(key)?.decision === "deny") return verdicts.get(key);
    }
    return undefined;
  };
}

/** The plainest rule against a call, for the user who writes their own to begin with. */
export function plainRule(call: Call): string {
  const action = actionsOf(call, ".").at(-1);
  const path = textOf(call.input, "path") ?? ".";
  if (action?.kind === "command") return action.command.trim().split(/\s+/, 2).join(" ");
  if (action?.kind === "host") return `host:${action.host}`;
  if (action?.kind === "tool") return `tool:${call.name}`;
  return `${action?.kind === "read" ? "read" : "edit"}:${path.replace(/^!/, "./!")}`;
}

/** What the call's tool would put to the check, as far as a deny rule looks at it. */
function actionsOf({ name, input }: Call, cwd: string): Action[] {
  const path = (): string => resolveToolPath(cwd, textOf(input, "path") ?? ".");
  switch (name) {
    case "bash":
      return [{ kind: "command", command: textOf(input, "command") ?? "", cwd, shell: "bash" }];
    case "write":
    case "edit":
      return [{ kind: "write", path: path(), before: undefined, after: "" }];
    case "read":
    case "grep":
    case "find":
    case "ls":
      return [{ kind: "read", path: path() }];
    default: {
      const tool: Action = { kind: "tool", name, args: input, readOnly: false };
      const url = URL.parse(name === "fetch" ? (textOf(input, "url") ?? "") : "");
      return url?.host ? [tool, { kind: "host", host: url.host, command: url.href, isFetch: true }] : [tool];
    }
  }
}
