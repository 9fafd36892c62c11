import { type Command, forEachChild, parse, type SyntaxNode, type Word } from "unbash";
import { constantOf } from "./constants.ts";
import { WRAPPERS } from "./programs.ts";
import { readingForm } from "./readers.ts";
import { readScript } from "./script.ts";
import { ASSIGNMENT, programName, readWord, readWords, type ShellWord } from "./words.ts";

/** Everything that a script may start or open, however it is wrapped. This is what deny rules are held against. */
export interface Invocations {
  commands: Invocation[];
  redirections: { target: ShellWord; writes: boolean }[];
  /** What variables are set to. */
  values: string[];
  /** Some program's name, or some of the script, could not be read. */
  incomplete: boolean;
}

export interface Invocation {
  words: ShellWord[];
  /** The text of its here-documents. */
  input?: string;
  /** These are the last words of a wrapper, which may or may not be the command that it runs. */
  wrapped?: true;
}

const MAX_DEPTH = 4;
/** How far into a wrapper's arguments the wrapped program's name is looked for. */
const MAX_WRAPPER_WORDS = 32;
const LAUNCHERS = new Set([...WRAPPERS, "find", "fd", "npx"]);
const SHELLS = /^((ba|z|da|k|fi)?sh|eval)$/;
const SCRIPT = /[\s;|&<>]/;

/** Whether a word is a script that the program runs, and so is among the invocations itself. */
export const isScriptOf = (program: string, word: string): boolean => SHELLS.test(program) && SCRIPT.test(word);

export function findInvocations(source: string): Invocations {
  const found: Invocations = { commands: [], redirections: [], values: [], incomplete: false };
  const hasConstants = source.includes("<<") && leavesCatAlone(source);

  const wordsOf = (word: Word, depth: number): ShellWord[] => {
    // A script within a word may have a `cat` of its own.
    const value = hasConstants && depth === 0 ? constantOf(word) : undefined;
    return value === undefined ? readWords(word) : [{ value, kind: "literal" }];
  };

  const visit = (node: SyntaxNode, depth: number): void => {
    if (node.type === "Script" && node.errors?.length) found.incomplete = true;
    if (node.type === "Assignment" && node.value.type === "Word") found.values.push(node.value.value);
    if (node.type === "Redirect" && node.target && !(node.operator.endsWith("&") && /^[\d-]+$/.test(node.target.text)))
      found.redirections.push({ target: readWord(node.target), writes: node.operator.includes(">") });
    if (node.type === "Command" && node.name) {
      const words = [node.name, ...node.args].flatMap((item) => (item.type === "Word" ? wordsOf(item, depth) : []));
      const invocation = { words, input: inputOf(node) };
      if (words[0]?.kind !== "literal") found.incomplete = true;
      note(invocation);
      if (LAUNCHERS.has(programName(words[0]?.value ?? "")) && !readingForm(words)) unwrap(invocation, depth);
    }
    forEachChild(node, (child) => visit(child, depth));
  };

  const note = (invocation: Invocation): void => {
    const [name, ...args] = invocation.words;
    // A shell without a script of its own runs whatever is piped into it.
    const isHidden = args.some(({ kind }) => kind === "computed") || args.every(({ value }) => value.startsWith("-"));
    if (SHELLS.test(programName(name?.value ?? "")) && isHidden) found.incomplete = true;
    found.commands.push(invocation);
  };

  const unwrap = ({ words, input }: Invocation, depth: number): void => {
    words.slice(1, MAX_WRAPPER_WORDS + 1).forEach(({ value }, index) => {
      note({ words: words.slice(index + 1), input, wrapped: true });
      if (!SCRIPT.test(value)) return;
      if (depth < MAX_DEPTH) visit(parse(value), depth + 1);
      else found.incomplete = true;
    });
  };

  visit(parse(source), 0);
  return found;
}

/** A function, an alias or a new `PATH`, which `printf -v` can set too, could make `cat` print anything. */
function leavesCatAlone(source: string): boolean {
  const script = readScript(source, ".");
  if ("unknown" in script) return false;
  const names = script.commands.map(({ words }) => words.find(({ value }) => !ASSIGNMENT.test(value))?.value ?? "");
  return !names.some((name) => WRAPPERS.has(name) || name === "printf");
}

function inputOf({ redirects }: Command): string | undefined {
  const texts = redirects.flatMap((redirect) =>
    redirect.type === "HereDoc"
      ? redirect.body.text
      : redirect.type === "HereString"
        ? (redirect.target?.value ?? "")
        : [],
  );
  return texts.length > 0 ? texts.join("\n") : undefined;
}

/** For a shell whose syntax is not known: the words between the separators that most shells share. */
export function guessInvocations(source: string): Invocations {
  const commands = source.split(/[;|&(){}\r\n]/).map((piece) => ({
    words: Array.from(piece.matchAll(/[^\s"']+/g), ([value]): ShellWord => ({ value, kind: "literal" })),
  }));
  return { commands, redirections: [], values: [], incomplete: true };
}

/** The folders that the script names to work in. Which command runs in which is left open. */
export function folderChanges({ commands }: Invocations): ShellWord[] {
  return commands.flatMap(({ words: [name, ...args] }): ShellWord[] => {
    if (name?.value === "cd" || name?.value === "pushd")
      return [args.find(({ value }) => !value.startsWith("-")) ?? { value: "~", kind: "computed" }];
    return /^(git|make|env|tar)$/.test(name?.value ?? "") ? args.filter((_, at) => args[at - 1]?.value === "-C") : [];
  });
}
