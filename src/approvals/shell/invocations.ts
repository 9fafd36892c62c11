import { forEachChild, parse, type SyntaxNode } from "unbash";
import { WRAPPERS } from "./programs.ts";
import { COMPUTED, programName, readWord } from "./words.ts";

/** Everything that a script may start, however it is wrapped. This is what deny rules are held against. */
export interface Invocations {
  /** A word that is known only when the shell runs is `COMPUTED`. */
  commands: string[][];
  /** Some program's name, or some of the script, could not be read. */
  incomplete: boolean;
}

const MAX_DEPTH = 4;
/** How far into a wrapper's arguments the wrapped program's name is looked for. */
const MAX_WRAPPER_WORDS = 32;
const LAUNCHERS = new Set([...WRAPPERS, "find", "fd", "npx"]);
const SHELLS = /^((ba|z|da|k|fi)?sh|eval)$/;

export function findInvocations(source: string): Invocations {
  const found: Invocations = { commands: [], incomplete: false };

  const visit = (node: SyntaxNode, depth: number): void => {
    if (node.type === "Script" && node.errors?.length) found.incomplete = true;
    if (node.type === "Command" && node.name) {
      const words = [node.name, ...node.args].flatMap((item) => (item.type === "Word" ? readWord(item) : []));
      const [name = "", ...args] = words.map(({ value }) => value);
      const computed = words.some(({ kind }) => kind === "computed");
      // A shell without a script of its own runs whatever is piped into it.
      const hiddenScript = SHELLS.test(programName(name)) && (computed || args.every((word) => word.startsWith("-")));
      if (words[0]?.kind !== "literal" || hiddenScript) found.incomplete = true;
      found.commands.push(words.map(({ kind, value }) => (kind === "computed" ? COMPUTED : value)));
      if (LAUNCHERS.has(programName(name))) unwrap(args, depth);
    }
    forEachChild(node, (child) => visit(child, depth));
  };

  const unwrap = (args: string[], depth: number): void => {
    args.slice(0, MAX_WRAPPER_WORDS).forEach((word, index) => {
      found.commands.push(args.slice(index));
      if (!/[\s;|&]/.test(word)) return;
      if (depth < MAX_DEPTH) visit(parse(word), depth + 1);
      else found.incomplete = true;
    });
  };

  visit(parse(source), 0);
  return found;
}

/** For a shell whose syntax is not known: the words between the separators that most shells share. */
export function guessInvocations(source: string): Invocations {
  const pieces = source.split(/[;|&(){}\r\n]/);
  return { commands: pieces.map((piece) => piece.match(/[^\s"']+/g) ?? []), incomplete: true };
}
