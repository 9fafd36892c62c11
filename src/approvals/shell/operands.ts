import { givesOption, isOption, type ShellWord } from "./words.ts";

/** How a command goes through the folders that it is given. */
export interface Descent {
  hidden: boolean;
  links: boolean;
  /** Patterns that a file's name must match. None means any name. */
  names: string[];
}

/** The arguments of a command that may name files. */
export interface Operands {
  paths: ShellWord[];
  descent?: Descent;
}

const TEXT_ONLY = new Set(["echo", "printf", "tr", "true", "false"]);
const SEARCHES = new Set(["grep", "egrep", "fgrep", "rg"]);
/** The value of these options, in the next word, is never a file. */
const SEARCH_TEXT = /^(-[a-zA-Z]*[eABCm]|--(regexp|include|exclude|exclude-dir|glob|type|context|max-count))$/;
const RG_TEXT = /^-[gtT]$/;
/** Options of a search that take no value, so that the word after one can be the pattern. */
const SEARCH_SWITCH = /^(-[rRnilLwxvcoqsaHhIFPSuUN]+|-[ABCm]?\d+|--[\w-]+=.*|--(hidden|ignore-case|no-ignore))$/s;
const FIND_TEXT = /^-i?(name|path|regex|wholename)$/;

/** Unless a program is known to take an argument as text, the argument is held to be a file. */
export function operandsOf([name, ...args]: readonly ShellWord[]): Operands {
  const program = name?.value ?? "";
  const gives = (...options: string[]): boolean =>
    args.some(({ value }) => options.some((option) => givesOption(value, option)));
  const after = (pattern: RegExp, index: number): boolean => pattern.test(args[index - 1]?.value ?? "");

  if (TEXT_ONLY.has(program)) return { paths: args.filter(({ kind }) => kind === "glob") };
  if (SEARCHES.has(program)) return searchOperands(program, args, gives);
  const files = args.filter(
    ({ kind }, index) => !(program === "find" && kind === "literal" && after(FIND_TEXT, index)),
  );
  const descent = program === "diff" ? { hidden: true, links: true, names: [] } : undefined;
  return { paths: files.flatMap(pathsIn), descent };
}

function searchOperands(program: string, args: ShellWord[], gives: (...options: string[]) => boolean): Operands {
  const rg = program === "rg";
  const paths: ShellWord[] = [];
  let patternExpected = !gives("-e", "-f", "--regexp", "--file", "--files");
  let textExpected = false;
  let optionsEnded = false;
  let searchesHere = true;
  for (const word of args) {
    const isText: boolean = textExpected && word.kind === "literal";
    textExpected = false;
    if (isText) continue;
    if (word.value === "--" && !optionsEnded) optionsEnded = true;
    else if (isOption(word.value) && !optionsEnded) {
      textExpected = takesText(word.value, rg);
      if (!textExpected && !SEARCH_SWITCH.test(word.value)) patternExpected = false;
      if (!/^--(regexp|include|exclude|exclude-dir|glob)=/.test(word.value)) paths.push(...pathsIn(word));
    } else {
      if (!patternExpected || word.kind === "glob") paths.push(word);
      if (!patternExpected && paths.length > 0 && word === args.at(-1) && isPlainSearch(args, rg)) searchesHere = false;
      patternExpected = false;
    }
  }
  if (!rg && !gives("-r", "-R", "-d", "--recursive", "--dereference-recursive", "--directories")) return { paths };
  const names = includedNames(args.map(({ value }) => value));
  const hidden = !rg || gives("-u", "-.", "-g", "--hidden", "--unrestricted", "--no-ignore", "--glob", "--iglob");
  const links = rg ? gives("-L", "--follow") : gives("-R", "--dereference-recursive");
  if (searchesHere) paths.push({ value: ".", kind: "literal" });
  return { paths, descent: { hidden, links, names } };
}

function takesText(option: string, rg: boolean): boolean {
  // In a group such as `-fe`, the first letter that takes a value takes the rest.
  const lead = option.startsWith("--") || option.length === 2 || SEARCH_SWITCH.test(option.slice(0, -1));
  return lead && (SEARCH_TEXT.test(option) || (rg && RG_TEXT.test(option)));
}

/** With an option that is not known, the last word may be its value or the pattern, and no folder is named. */
function isPlainSearch(args: readonly ShellWord[], rg: boolean): boolean {
  return args.every(({ value }) => !isOption(value) || SEARCH_SWITCH.test(value) || takesText(value, rg));
}

function includedNames(args: readonly string[]): string[] {
  const names = args.flatMap((word, index) => {
    const joined = /^--(?:include|glob)=(.*)/s.exec(word)?.[1];
    return joined ?? (/^(--include|--glob|-g)$/.test(args[index - 1] ?? "") ? word : []);
  });
  const narrows = names.every((name) => /^\*\.[\w{},]+$/.test(name));
  return narrows && !args.some((word) => /^(-\w*g.|--iglob|--exclude(=|$))/.test(word)) ? names : [];
}

/** A path can be the whole word, follow a `=`, `:` or `@`, or be attached to any letter of a short option. */
function pathsIn(word: ShellWord): ShellWord[] {
  const { value, kind } = word;
  const letters = /^-[a-zA-Z]+/.exec(value)?.[0].length ?? 0;
  const attached = Array.from({ length: Math.min(letters, 12) }, (_, index) => value.slice(index + 2));
  const tails = /^https?:\/\//.test(value) ? [] : [...value.matchAll(/[=:@]/g)].slice(0, 4);
  const parts = [...attached, ...tails.map(({ index }) => value.slice(index + 1))].filter(Boolean);
  return [word, ...parts.map((part) => ({ value: part, kind }))];
}
