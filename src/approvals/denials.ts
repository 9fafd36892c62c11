/** What deny rules say to an action. Where one may apply and Pier cannot tell, the verdict is to ask. */
import { realLocation } from "../base/paths.ts";
import type { Permit } from "../tools/action.ts";
import type { CommandFacts } from "./facts.ts";
import { type Access, type Location, locator, type Places, showLocation, type Spelling } from "./locations.ts";
import {
  absoluteGlobs,
  deniesFile,
  describesCommand,
  isAboutCommands,
  mayDescribeCommand,
  patternOf,
} from "./rules.ts";
import { COMPUTED } from "./shell/words.ts";
import { ask, deny, type Verdict } from "./verdict.ts";

/** What may not be read may not be changed either. */
const kindsFor = (access: Access): Access[] => (access === "read" ? ["read"] : ["read", "edit"]);

export function pathRules(rules: readonly string[], access: Access = "edit"): string[] {
  return rules.filter((rule) => kindsFor(access).some((kind) => patternOf(rule, kind) !== undefined));
}

export function ruleAgainst(rules: readonly string[], access: Access, file: Spelling): string | undefined {
  return rules.find((rule) => kindsFor(access).some((kind) => deniesFile(rule, kind, file)));
}

/** A rule holds for the name of a link, as well as for where it leads. */
function ruleAgainstLocation(rules: readonly string[], access: Access, location: Location): string | undefined {
  return ruleAgainst(rules, access, location) ?? (location.written && ruleAgainst(rules, access, location.written));
}

export function denialOfFile(access: Access, location: Location, rules: readonly string[]): Verdict | undefined {
  const rule = ruleAgainstLocation(rules, access, location);
  return rule === undefined ? undefined : deny(`The rule “${rule}” denies ${showLocation(location)}.`);
}

export function deniesReading(path: string, rules: readonly string[], places: Places): boolean {
  return rules.length > 0 && denialOfFile("read", locator(places)(path), rules) !== undefined;
}

/** What `read:` deny rules cover, as absolute globs. A search leaves it out, and the sandbox hides it. */
export function unreadablePatterns(rules: readonly string[], workspace: readonly string[]): string[] {
  const patterns = rules.flatMap((rule) => patternOf(rule, "read") ?? []);
  return patterns.flatMap((pattern) => workspace.flatMap((root) => absoluteGlobs(pattern, realLocation(root))));
}

/** Leave to search a folder does not cover what is denied in it. */
export function readingPermit(rules: readonly string[], { workspace }: Places): Permit {
  const withheld = unreadablePatterns(rules, workspace);
  return withheld.length > 0 ? { withheld } : undefined;
}

export function denialOfCommand(
  { invocations, touches }: Pick<CommandFacts, "invocations" | "touches">,
  rules: readonly string[],
): Verdict | undefined {
  if (rules.length === 0) return undefined;
  const commands = invocations.commands.map(({ words }) =>
    words.map(({ kind, value }) => (kind === "computed" ? COMPUTED : value)),
  );
  const denied = rules.find((rule) => commands.some((words) => describesCommand(rule, words)));
  if (denied !== undefined) return deny(`The rule “${denied}” denies this command.`);
  for (const { access, location } of touches.named) {
    const denial = denialOfFile(access, location, rules);
    if (denial) return denial;
  }

  for (const { access, location } of touches.suspected) {
    const rule = ruleAgainstLocation(rules, access, location);
    if (rule !== undefined)
      return ask(`This command may reach ${showLocation(location)}, which the rule “${rule}” denies.`);
  }
  const unchecked =
    rules.find((rule) =>
      invocations.incomplete ? isAboutCommands(rule) : commands.some((words) => mayDescribeCommand(rule, words)),
    ) ??
    (touches.unknown && pathRules(rules, touches.unknown)[0]);
  return unchecked === undefined
    ? undefined
    : ask(`Pier cannot tell whether the deny rule “${unchecked}” covers this command.`);
}
