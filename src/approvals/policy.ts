import { denialOfCommand, denialOfFile } from "./denials.ts";
import type { CommandFacts, CommandPart, Facts, FileFacts, ToolFacts } from "./facts.ts";
import { type Access, type Location, showLocation } from "./locations.ts";
import { beginsCommand, coversCommand, coversFile, coversTool, uncoveredWord } from "./rules.ts";
import { judgeHost, judgeReplacedShell, judgeRequest, pendingRequest, replacesShell } from "./sandboxing.ts";
import { allow, ask, deny, strictest, type Verdict } from "./verdict.ts";

export const MODES = ["read-only", "ask", "auto-edit", "sandboxed", "auto"] as const;
export type Mode = (typeof MODES)[number];

/** What the user has decided in advance. */
export interface Policy {
  mode: Mode;
  allow: readonly string[];
  deny: readonly string[];
  /** The MCP servers whose tools are believed when they say that they only read. */
  trustedServers?: readonly string[];
  /** The user trusts the project, and so what its repository has git run. */
  trusted?: boolean;
  /** VS Code's Restricted Mode. */
  restricted?: boolean;
  /** An extension that failed to load. It may have been a guard, so the automatic modes ask. */
  failedExtension?: string;
  /** The real path of a file that the user has just asked to have edited. It counts as a rule for that file alone. */
  requestedFile?: string;
}

export function judge(facts: Facts, policy: Policy): Verdict {
  if (policy.restricted && !(facts.kind === "read" && facts.location.relative !== undefined))
    return deny("In Restricted Mode Pier only reads files inside the workspace.");
  if (policy.restricted) return judgeInMode(facts, { ...policy, mode: "read-only" });
  const verdict = judgeInMode(facts, policy);
  const automatic = policy.mode !== "read-only" && policy.mode !== "ask";
  if (!automatic || policy.failedExtension === undefined || verdict.decision !== "allow") return verdict;
  const careful = judgeInMode(facts, { ...policy, mode: "ask" });
  return careful.decision === "ask"
    ? ask(`An extension failed to load (see ${policy.failedExtension}), so Pier asks until it is fixed or disabled.`)
    : careful;
}

function judgeInMode(facts: Facts, policy: Policy): Verdict {
  switch (facts.kind) {
    case "read":
      return objectionTo("read", facts.location, policy) ?? allow("Reading this file needs no approval.");
    case "write":
      return judgeWrite(facts, policy);
    case "command":
      return policy.mode === "sandboxed" ? judgeSandboxed(facts, policy) : judgeCommand(facts, policy);
    case "host":
      return judgeHost(facts.host, policy, facts.isFetch);
    case "tool":
      return judgeTool(facts, policy);
  }
}

/** What speaks against touching a file, whichever tool does it. */
function objectionTo(access: Access, location: Location, policy: Policy): Verdict | undefined {
  const name = showLocation(location);
  const denied = denialOfFile(access, location, policy.deny);
  if (denied) return denied;
  if (policy.mode !== "auto") {
    if (location.secret) return ask(`${name} may hold secrets.`);
    if (location.configuration && access === "edit") return ask(`${name} configures git, the editor or Pier.`);
  }
  if (location.relative !== undefined || (location.reference && access === "read")) return undefined;
  if (location.path === policy.requestedFile) return undefined;
  if (policy.allow.some((rule) => coversFile(rule, access, location))) return undefined;
  return ask(`${name} is outside the workspace.`);
}

function judgeWrite({ location, isRunByGit }: FileFacts, policy: Policy): Verdict {
  if (policy.mode === "read-only") return deny("Read-only mode changes no files.");
  const objection = objectionTo("edit", location, policy);
  if (objection) return objection;
  if (policy.mode === "sandboxed" && isRunByGit?.())
    return ask(`git would run what ${showLocation(location)} says, outside the sandbox.`);
  if (policy.mode !== "ask") return allow(`Edits need no approval in ${policy.mode} mode.`);
  if (location.path === policy.requestedFile) return allow("You asked for an edit to this file.");
  const rule = policy.allow.find((rule) => coversFile(rule, "edit", location));
  return rule === undefined ? ask("Edits need approval in ask mode.") : allowedBy(rule);
}

function judgeCommand(facts: CommandFacts, policy: Policy): Verdict {
  const verdict = policy.mode === "auto" ? allow("Commands need no approval in auto mode.") : judgeParts(facts, policy);
  const denial = denialOfCommand(facts, policy.deny);
  return denial ? strictest(denial, [verdict]) : verdict;
}

function judgeParts({ parts, unknown }: CommandFacts, policy: Policy): Verdict {
  const [first, ...others] = parts.map((part) => judgePart(part, policy));
  if (policy.mode === "read-only" && !(first && parts.every((part) => part.onlyReads)))
    return deny("Read-only mode runs only commands that are known to change nothing.");
  return first ? strictest(first, others) : ask(unknown ?? "No rule covers this command.");
}

/** As in auto mode, but for what rewind cannot bring back and what the command asks of the sandbox. */
function judgeSandboxed(facts: CommandFacts, policy: Policy): Verdict {
  const request = pendingRequest(facts, policy);
  const needsYes = facts.irreversible && judgeCommand(facts, { ...policy, mode: "auto-edit" }).decision !== "allow";
  const objections = [
    request &&
      "location" in request &&
      denialOfFile(request.kind === "read" ? "read" : "edit", request.location, policy.deny),
    judgeCommand(facts, { ...policy, mode: "auto" }),
    needsYes && ask(facts.irreversible ?? ""),
    request && judgeRequest(request),
  ].flatMap((verdict) => (verdict && verdict.decision !== "allow" ? [verdict] : []));
  if (objections.length === 0) return allow("Commands need no approval in the sandbox.");
  // One answer settles all of them, so the question names each.
  return (
    objections.find(({ decision }) => decision === "deny") ?? ask(objections.map(({ reason }) => reason).join("\n"))
  );
}

function judgePart(part: CommandPart, policy: Policy): Verdict {
  const objections = part.locations.map((location) => objectionTo(accessOf(part), location, policy));
  return strictest(judgeWords(part, policy), objections);
}

/** Leaves aside which files the words name. */
export function judgeWords(part: CommandPart, policy: Policy): Verdict {
  const [program = ""] = part.bare;
  if (part.reader === "always" || (part.reader && policy.trusted)) return allow("This command only reads.");
  const covering = policy.allow.find((rule) => coversCommand(rule, part));
  if (covering !== undefined) return allowedBy(covering);
  if (part.reader)
    return ask(`${program} runs programs that a repository configures, and this project is not trusted.`);
  const rule = policy.allow.find((rule) => beginsCommand(rule, part.words));
  const name = part.bare.slice(0, Math.max(2, part.everyday?.name.length ?? 0));
  return rule === undefined
    ? ask(`No rule allows “${name.join(" ")}”.`)
    : ask(`With “${uncoveredWord(rule, part) ?? ""}”, ${program} may do more than the rule “${rule}” allows.`);
}

function judgeTool({ name, readOnly, mcpServer, locations }: ToolFacts, policy: Policy): Verdict {
  const denied = policy.deny.find((rule) => coversTool(rule, name));
  if (denied !== undefined) return deny(`The rule “${denied}” denies this tool.`);
  const onlyReads = readOnly && (mcpServer === undefined || (policy.trustedServers?.includes(mcpServer) ?? false));
  if (policy.mode === "read-only" && !onlyReads) return deny("Read-only mode runs only tools that change nothing.");

  // That an argument names a file is a guess, which is not enough to interrupt auto mode.
  const access = accessOf({ onlyReads });
  const objections = locations.map((location) =>
    policy.mode === "auto" ? denialOfFile(access, location, policy.deny) : objectionTo(access, location, policy),
  );
  if (replacesShell(name, policy)) return strictest(judgeReplacedShell(policy), objections);
  if (onlyReads) return strictest(allow(`${name} changes nothing.`), objections);
  if (policy.mode === "auto") return strictest(allow("Tools need no approval in auto mode."), objections);
  const rule = policy.allow.find((rule) => coversTool(rule, name));
  const where = policy.mode === "sandboxed" ? ", and runs outside the sandbox" : "";
  return strictest(rule === undefined ? ask(`${name} may change things${where}.`) : allowedBy(rule), objections);
}

const accessOf = ({ onlyReads }: { onlyReads: boolean }): Access => (onlyReads ? "read" : "edit");
const allowedBy = (rule: string): Verdict => allow(`The rule “${rule}” allows it.`);
