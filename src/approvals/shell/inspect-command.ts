import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import { fromGitBash } from "../../base/paths.ts";
import { ancestors } from "../../resources/place.ts";
import type { CommandAction } from "../../tools/action.ts";
import { pathRules, ruleAgainst } from "../denials.ts";
import type { CommandFacts, CommandPart } from "../facts.ts";
import type { Locate } from "../locations.ts";
import { everyday, isOneOff, quietLead, unusualWords } from "./everyday.ts";
import { isInRepository } from "./ignored.ts";
import { findInvocations, folderChanges, guessInvocations, type Invocations } from "./invocations.ts";
import { findIrreversible } from "./irreversible.ts";
import { onlyReads, riskyArguments } from "./programs.ts";
import { Reach, TooManyFiles } from "./reach.ts";
import { readingForm } from "./readers.ts";
import { readScript, type SimpleCommand } from "./script.ts";
import { findTouches, type IsDenied, type Touches } from "./touches.ts";
import { ASSIGNMENT } from "./words.ts";

/** A longer command is a script in its own right, and gets a reader. */
const MAX_LENGTH = 10_000;
const MAX_FOLDERS = 64;
/** Only deny rules for paths ask what a command touches. One that is added later finds that it may be anything. */
const NOT_LOOKED_FOR: Touches = { named: [], suspected: [], unknown: "edit" };

export async function inspectCommand(
  action: CommandAction,
  locate: Locate,
  deny: readonly string[],
): Promise<CommandFacts> {
  const { invocations, folders } = outline(action);
  const [parts, touches, irreversible] = await Promise.all([
    inspectParts(action, locate),
    touchesUnder(deny, invocations, folders, locate),
    findIrreversible(invocations, new Reach(locate), folders),
  ]);
  return { kind: "command", invocations, touches, irreversible, ...parts };
}

/** All that deny rules look at. Unless one is about paths, this leaves the disk alone. */
export async function inspectForDenial(
  action: CommandAction,
  locate: Locate,
  deny: readonly string[],
): Promise<Pick<CommandFacts, "invocations" | "touches">> {
  const { invocations, folders } = outline(action);
  return { invocations, touches: await touchesUnder(deny, invocations, folders, locate) };
}

/** What a command runs, and the folders that it may run in. */
function outline({ command, cwd, shell }: CommandAction): { invocations: Invocations; folders: string[] } {
  const invocations = shell === "bash" ? findInvocations(command) : guessInvocations(command);
  const folders = folderChanges(invocations).reduce(
    (known, { value }) =>
      [...new Set([...known, ...known.map((from) => resolve(from, fromGitBash(value)))])].slice(0, MAX_FOLDERS),
    [cwd],
  );
  if (folders.length === MAX_FOLDERS) invocations.incomplete = true;
  return { invocations, folders };
}

async function touchesUnder(
  deny: readonly string[],
  invocations: Invocations,
  folders: string[],
  locate: Locate,
): Promise<Touches> {
  const rules = pathRules(deny);
  const isDenied: IsDenied = (access, file) => ruleAgainst(rules, access, file) !== undefined;
  return rules.length > 0 ? await findTouches(invocations, new Reach(locate), folders, isDenied) : NOT_LOOKED_FOR;
}

export async function inspectParts(
  { command, cwd, shell }: CommandAction,
  locate: Locate,
): Promise<Pick<CommandFacts, "parts" | "unknown">> {
  const unknown = (reason: string) => ({ parts: [], unknown: reason });
  if (shell !== "bash") return unknown("Rules cover only commands that run in bash.");
  if (command.length > MAX_LENGTH) return unknown("The command is too long for a rule to cover.");
  const script = readScript(command, cwd);
  if ("unknown" in script) return unknown(`No rule can cover a command with ${script.unknown}.`);

  const reach = new Reach(locate);
  try {
    const parts = await Promise.all(script.commands.map((part) => inspectPart(part, reach, locate)));
    const folder = locate(cwd);
    if (folder.relative === undefined) return unknown(`The command runs in ${folder.path}, outside the workspace.`);
    return { parts };
  } catch (error) {
    if (error instanceof TooManyFiles) return unknown("The command reaches too many files to check.");
    throw error;
  }
}

async function inspectPart(command: SimpleCommand, reach: Reach, locate: Locate): Promise<CommandPart> {
  const words = command.words.map(({ value }) => value);
  const lead = quietLead(words);
  const bare = withoutGitOptions({ ...command, words: command.words.slice(lead) });
  const assigned = words.findIndex((word) => !ASSIGNMENT.test(word));
  // A file whose name starts with a dash would turn such a pattern into an option.
  const openPatterns = command.words.flatMap(({ kind, value }, index) =>
    kind === "glob" && /^(-[^=]*)?[*?[]/.test(value) ? [index] : [],
  );
  const isAsWritten = openPatterns.length === 0 || !(await reach.hasOptionLikeFile(command.folders));
  const reading = isAsWritten ? readingForm(bare.words) : undefined;
  const usual = reading
    ? { name: bare.words.slice(0, reading.length).map(({ value }) => value), plain: false }
    : undefined;
  const known = usual ?? (isAsWritten ? everyday(command.words.slice(lead)) : undefined);
  const isReader = reading !== undefined && !isStoodInFor(command, words.slice(0, lead + 1), locate);
  const risky = [...riskyArguments(words.slice(assigned)).map((index) => index + assigned), ...openPatterns];
  const moved = bare.folders === command.folders ? [] : bare.folders.map(locate);
  return {
    words,
    reader: isReader ? readerKind(bare, locate) : undefined,
    onlyReads: reading !== undefined || (onlyReads(words) && risky.length === 0),
    risky,
    everyday: known && { ...known, plain: known.plain && lead === 0 && risky.every((at) => at < known.name.length) },
    bare: (reading ? bare.words : command.words.slice(lead)).map(({ value }) => value),
    unusual: [...unusualWords(words), ...risky],
    oneOff: isOneOff(words.slice(Math.max(lead, assigned))),
    locations: reading ? [...moved, ...(await reach.of(bare))] : await reach.of(command),
  };
}

/** Takes `git -C app --no-pager log` for `git log`, run in `app`. */
function withoutGitOptions(command: SimpleCommand): SimpleCommand {
  const [git, option, folder] = command.words;
  if (git?.value !== "git") return command;
  if (option?.value === "--no-pager") return withoutGitOptions({ ...command, words: command.words.toSpliced(1, 1) });
  if (option?.value !== "-C" || folder?.kind !== "literal" || folder.value.includes("..")) return command;
  // The shell has expanded patterns and opened files before git moves.
  if (command.inputs.length > 0 || command.words.some(({ kind }) => kind === "glob")) return command;
  const folders = command.folders.map((from) => resolve(from, folder.value));
  return withoutGitOptions({ ...command, words: command.words.toSpliced(1, 2), folders });
}

function readerKind({ words, folders }: SimpleCommand, locate: Locate): CommandPart["reader"] {
  if (words[0]?.value !== "git") return "always";
  // Ordinary files can make up a bare repository, with a configuration that nobody has trusted.
  const isBare = (folder: string): boolean => {
    const marks = ancestors(locate(folder).path).flatMap((above) => [join(above, ".git", "HEAD"), join(above, "HEAD")]);
    return marks.findIndex(existsSync) % 2 === 1;
  };
  // Outside a repository, `git diff` shows whole folders.
  const isLoose = (folder: string): boolean => words[1]?.value === "diff" && !isInRepository(folder);
  return folders.some((folder) => isBare(folder) || isLoose(folder)) ? undefined : "once trusted";
}

/** Whether `PATH` leads to a file of the project's that has the name of one of these programs. */
function isStoodInFor({ folders }: SimpleCommand, names: readonly string[], locate: Locate): boolean {
  return (process.env.PATH ?? "").split(delimiter).some((entry) => {
    const files = folders.flatMap((folder) => names.map((name) => resolve(folder, entry, name)));
    return files.some(existsSync) && (!isAbsolute(entry) || locate(entry).relative !== undefined);
  });
}
