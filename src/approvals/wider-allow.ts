import { dirname } from "node:path";
import type { CommandPart, Facts } from "./facts.ts";
import { judge, judgeWords, type Policy } from "./policy.ts";
import { commandOf } from "./rules.ts";
import { sandboxGrant } from "./sandboxing.ts";

/** Allow rules that the user can adopt while answering a request. */
export interface WiderAllow {
  rules: string[];
  /** A project's rules survive a restart. A chat's end when it closes. */
  scope: "chat" | "project";
  /** Completes "Allow …". */
  label: string;
}

const PLAIN_WORD = /^[\w@:./+=,%^-]+$/;
/** A rule cannot hold these, or could not tell them from a pattern that bash expands. */
const UNSPELLABLE = /['"*?[\n]/;
const MAX_RULES = 3;
const MAX_RULE_LENGTH = 100;

/** Offered only when it would have spared this very request. */
export function widerAllow(facts: Facts, policy: Policy): WiderAllow | undefined {
  const offer = propose(facts, policy);
  const widened = offer && judge(facts, { ...policy, allow: [...policy.allow, ...offer.rules] });
  return widened?.decision === "allow" && policy.failedExtension === undefined ? offer : undefined;
}

function propose(facts: Facts, policy: Policy): WiderAllow | undefined {
  const grant = sandboxGrant(facts, policy);
  if (grant) return { rules: [grant.rule], scope: "project", label: `${grant.label} in this project` };
  switch (facts.kind) {
    case "host":
      return { rules: [`host:${facts.host}`], scope: "project", label: `${facts.host} in this project` };
    case "write":
      return { rules: ["edit:."], scope: "chat", label: "edits in this chat" };
    case "read": {
      const folder = dirname(facts.location.path);
      // In a rule, such a name would be a pattern for other folders too.
      if (dirname(folder) === folder || /[*?|]|\{.*,/.test(folder)) return undefined;
      return { rules: [`read:${folder}`], scope: "chat", label: `reads in ${folder} in this chat` };
    }
    case "tool":
      return { rules: [`tool:${facts.name}`], scope: "project", label: `the tool ${facts.name} in this project` };
    case "command": {
      const uncovered = facts.parts.filter((part) => judgeWords(part, policy).decision !== "allow");
      const rules = [...new Set(uncovered.map((part) => ruleFor(part, policy)))];
      if (rules.length > MAX_RULES || !rules.every((rule) => rule !== undefined)) return undefined;
      const names = rules.map((rule) => `“${commandOf(rule)}”`).join(", ");
      return { rules, scope: "project", label: `${names} in this project` };
    }
  }
}

/** The everyday forms of a command where Pier knows them, and else the very command. */
function ruleFor({ words, everyday, oneOff }: CommandPart, { mode }: Policy): string | undefined {
  if (everyday) return `${everyday.plain ? "" : "safe:"}${everyday.name.join(" ")}`;
  // The sandbox would otherwise ask about `rm -rf dist` before every build.
  if ((oneOff && mode !== "sandboxed") || words.some((word) => UNSPELLABLE.test(word))) return undefined;
  const rule = `exact:${words.map((word) => (PLAIN_WORD.test(word) ? word : `'${word}'`)).join(" ")}`;
  return rule.length <= MAX_RULE_LENGTH ? rule : undefined;
}
