import { isAbsolute, normalize, posix, sep } from "node:path";
import { expandPath, isInside } from "../base/paths.ts";
import type { CommandPart } from "./facts.ts";
import { allBut, literally, matchesName, matchesPath, readingsOf, splitNegation } from "./globs.ts";
import type { Access, Spelling } from "./locations.ts";
import { COMPUTED, givesOption, isOption, programName } from "./shell/words.ts";

/** A rule is the leading words of a command, or has a prefix, as in `read:PATH`, `tool:NAME` and `host:NAME`. */
const PREFIXED = /^(read|edit|tool|host|like|sandbox-read|sandbox-write|sandbox-tool):\s*(.*)$/s;
/** A rule for a command can be narrowed to its everyday forms, or to the very words. */
const NARROWED = /^\s*(safe|exact):/;
type Prefix = "read" | "edit" | "tool" | "host" | "like" | "sandbox-read" | "sandbox-write" | "sandbox-tool";

export function patternOf(rule: string, kind: Prefix): string | undefined {
  const [, prefix, pattern] = PREFIXED.exec(rule.trim()) ?? [];
  return prefix === kind && pattern ? pattern : undefined;
}

export const commandOf = (rule: string): string => rule.replace(NARROWED, "");

/** A stored grant may date from when Pier offered `git push` for all that begins so. It is read as a `safe:` rule. */
export function asGranted(rule: string): string {
  return PREFIXED.test(rule.trim()) || NARROWED.test(rule) ? rule : `safe:${rule}`;
}

/** Empty for a rule that is not about commands. */
export function wordsOf(rule: string): string[] {
  if (PREFIXED.test(rule.trim())) return [];
  return Array.from(commandOf(rule).matchAll(/"[^"]*"|'[^']*'|\S+/g), ([word]) =>
    word.replace(/^(["'])(.*)\1$/s, "$2"),
  );
}

/** Why a rule can match nothing, if that is so. */
export function ruleProblem(rule: string): string | undefined {
  if (rule.trim() === "") return "a rule cannot be empty";
  const [, prefix, pattern] = PREFIXED.exec(rule.trim()) ?? [];
  if (prefix !== undefined) return pattern ? undefined : `the rule “${rule}” names nothing after the colon`;
  return /^\s*[a-z-]{2,}[:(]/i.test(commandOf(rule))
    ? `the rule “${rule}” is neither a command nor begins with read:, edit:, tool: or host:`
    : undefined;
}

/** A relative path is taken from the workspace, and covers all that is below it. */
export function coversFile(rule: string, kind: Access, file: Spelling): boolean {
  const written = patternOf(rule, kind);
  if (written === undefined) return false;
  const [isNegated, rest] = splitNegation(written);
  const pattern = normalized(rest);
  const fits = (path: string): boolean => isInside(pattern, path) || matchesPath(pattern, path);
  const { path, relative } = file;
  // Everything else is the rest of the workspace, but not its own folder, where a search starts.
  if (isNegated) return !!relative && !(isOfWorkspace(pattern) && fits(relative));
  if (isAbsolute(pattern)) return fits(path.replaceAll(sep, "/"));
  return relative !== undefined && isOfWorkspace(pattern) && fits(relative);
}

const isOfWorkspace = (pattern: string): boolean => !isAbsolute(pattern) && !pattern.startsWith("..");

/** A deny rule is read widely: as in a .gitignore, a glob also holds below the folders that it matches. */
export function deniesFile(rule: string, kind: Access, file: Spelling): boolean {
  const [isNegated, written] = splitNegation(patternOf(rule, kind) ?? "");
  const below = isNegated ? [] : belowFolders(normalized(written));
  return (
    coversFile(rule, kind, file) || below.some((glob) => coversFile(`${kind}:${glob.replace(/^!/, "./!")}`, kind, file))
  );
}

const belowFolders = (pattern: string): string[] =>
  /[*?{[]/.test(pattern) ? [posix.join(atAnyDepth(pattern), "**")] : [];

const atAnyDepth = (pattern: string): string => (/\/./.test(pattern) ? pattern : `**/${pattern}`);

/** What a deny rule's path covers in the folder `root`, as globs that stand alone. */
export function absoluteGlobs(written: string, root: string): string[] {
  const [isNegated, rest] = splitNegation(written);
  const pattern = normalized(rest);
  const inRoot = `${literally(root.replaceAll(sep, "/"))}/`;
  if (isNegated) return [inRoot + (isOfWorkspace(pattern) ? allBut(pattern) : "**/*")];
  const start = isAbsolute(pattern) ? "" : inRoot;
  const whole = posix.join(start, literally(pattern)).replace(/\/$/, "");
  const globs = [pattern.includes("/") ? pattern : `**/${pattern}`, ...belowFolders(pattern)].flatMap(readingsOf);
  return [whole, `${whole}/**`, ...globs.map((glob) => start + glob)];
}

const normalized = (written: string): string => normalize(expandPath(written)).replaceAll(sep, "/");

export function coversTool(rule: string, name: string): boolean {
  const pattern = patternOf(rule, "tool");
  return pattern !== undefined && matchesName(pattern, name);
}

/** An allow rule is read narrowly: the command must begin with exactly its words. */
export function beginsCommand(rule: string, command: readonly string[]): boolean {
  const words = wordsOf(rule);
  return words.length > 0 && words.every((word, index) => word === command[index]);
}

/** The first word that keeps a rule from covering a command that it begins. */
export function uncoveredWord(rule: string, { words, risky, unusual }: CommandPart): string | undefined {
  const spelled = wordsOf(rule).length;
  const kind = NARROWED.exec(rule)?.[1];
  const places = kind === "exact" ? [...words.keys()] : kind === "safe" ? unusual : risky;
  return words.find((_, index) => index >= spelled && places.includes(index));
}

export function coversCommand(rule: string, part: CommandPart): boolean {
  if (NARROWED.exec(rule)?.[1] === "safe" && part.everyday && beginsCommand(rule, part.bare)) return true;
  return beginsCommand(rule, part.words) && uncoveredWord(rule, part) === undefined;
}

/** A deny rule is read widely: the program may be named by its path, and options may come anywhere and in any order. */
export function describesCommand(rule: string, [program = "", ...args]: readonly string[]): boolean {
  const pattern = patternOf(rule, "like");
  if (pattern !== undefined)
    return [program, programName(program)].some((name) => isLike(pattern, [name, ...args].join(" ")));
  const [name, ...wanted] = wordsOf(rule);
  if (name === undefined || programName(name) !== programName(program)) return false;
  const options = wanted.filter(isOption);
  const operands = wanted.filter((word) => !isOption(word));
  return options.every((option) => hasOption(args, option)) && hasLeadingOperands(args, operands);
}

/** A `*` stands for any text, and one at the end also for no more words. The command's quotes are gone already. */
function isLike(pattern: string, command: string): boolean {
  const [first = "", ...parts] = pattern.replace(/["']/g, "").replace(/\s+/g, " ").split("*");
  const last = parts.pop();
  if (last === undefined) return command === first;
  const text = last === "" ? `${command} ` : command;
  let end = first.length;
  for (const part of parts) {
    if (!text.includes(part, end)) return false;
    end = text.indexOf(part, end) + part.length;
  }
  return text.startsWith(first) && text.slice(end).endsWith(last);
}

export const isAboutCommands = (rule: string): boolean =>
  wordsOf(rule).length > 0 || patternOf(rule, "like") !== undefined;

/** Whether a deny rule would describe the command, were one of its computed words the rest of the rule. */
export function mayDescribeCommand(rule: string, command: readonly string[]): boolean {
  const place = command.indexOf(COMPUTED);
  const start = patternOf(rule, "like")?.split("*", 1).join("");
  if (start !== undefined) {
    const known = `${command.slice(0, place).join(" ")} `;
    return place > 0 && (known.startsWith(start) || start.startsWith(known));
  }
  return place > 0 && describesCommand(rule, command.toSpliced(place, 1, ...wordsOf(rule).slice(1)));
}

function hasOption(args: readonly string[], option: string): boolean {
  const has = (single: string): boolean => args.some((word) => givesOption(word, single));
  return has(option) || (/^-\w+$/.test(option) && Array.from(option.slice(1)).every((letter) => has(`-${letter}`)));
}

/** A word after an option may be that option's value, and is then passed over. */
function hasLeadingOperands(args: readonly string[], operands: readonly string[]): boolean {
  let matched = 0;
  for (const [index, word] of args.entries()) {
    if (word === operands[matched]) matched++;
    else if (!isOption(word) && !isOption(args[index - 1] ?? "")) break;
  }
  return matched === operands.length;
}
