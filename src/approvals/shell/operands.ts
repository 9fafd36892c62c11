import { type Descent, descentOf, SEARCHES, WHOLE_TREE } from "./descent.ts";
import { everydayForm } from "./everyday.ts";
import { readingForm } from "./readers.ts";
import { givesAny, isOption, programName, type ShellWord } from "./words.ts";

/** The arguments of a command that may name files. */
export interface Operands {
  paths: ShellWord[];
  descent?: Descent;
}

const HERE: ShellWord = { value: ".", kind: "literal" };
const TEXT_ONLY = new Set(["echo", "printf", "tr", "true", "false"]);
const WHOLE_TREES = new Set("rm unlink shred rimraf trash chmod chown tar zip".split(" "));
/** The last operand is where the others go. */
const COPIES = new Set(["cp", "mv", "rsync", "scp"]);
const GIT_TREES = /^(checkout|restore|rm|mv)$/;
/** The value of these options, in the next word, is never a file. */
const SEARCH_TEXT = /^(-[a-zA-Z]*[eABCm]|--(regexp|include|exclude|exclude-dir|glob|type|context|max-count))$/;
const RG_TEXT = /^-[gtT]$/;
/** Options of a search that take no value, so that the word after one can be the pattern. */
const SEARCH_SWITCH = /^(-[rRnilLwxvcoqsaHhIFPSuUN]+|-[ABCm]?\d+|--[\w-]+=.*|--(hidden|ignore-case|no-ignore))$/s;
const FIND_TEXT = /^-i?(name|path|regex|wholename)$/;

/** Unless a program is known to take an argument as text, the argument is held to be a file. */
export function operandsOf(words: readonly ShellWord[]): Operands {
  const [name, ...args] = words;
  const program = name?.value ?? "";
  const descent = descentOf(
    program,
    args.map(({ value }) => value),
  );
  const reading = readingForm(words);
  if (reading) {
    const { files, doubtful } = reading;
    const here = descent && files.length === 0 ? [HERE] : [];
    return { paths: [...(program === "git" ? files.flatMap(pathsIn) : files), ...doubtful, ...here], descent };
  }
  const usual = everydayForm(words);
  // The `test` of `npm test` is not a file, and nor is a commit's message.
  if (usual)
    return { paths: [...usual.files.flatMap(pathsIn), ...usual.doubtful.filter(({ kind }) => kind === "glob")] };
  if (TEXT_ONLY.has(program)) return { paths: args.filter(({ kind }) => kind === "glob") };
  if (SEARCHES.has(program)) return { paths: searchedPaths(program === "rg", args, descent !== undefined), descent };
  const isText = ({ kind }: ShellWord, index: number): boolean =>
    program === "find" && kind === "literal" && FIND_TEXT.test(args[index - 1]?.value ?? "");
  return { paths: args.filter((word, index) => !isText(word, index)).flatMap(pathsIn), descent };
}

/** The folders that a command changes, copies or packs with all that is in them. */
export function treesOf([name, ...args]: readonly ShellWord[]): Required<Operands> | undefined {
  const program = programName(name?.value ?? "");
  const values = args.map(({ value }) => value);
  const operands = args.filter(({ value }) => !isOption(value) && value !== "");
  const descent = WHOLE_TREE;
  if (WHOLE_TREES.has(program)) return { paths: operands, descent };
  if (COPIES.has(program)) return { paths: values.includes("--delete") ? operands : operands.slice(0, -1), descent };
  if (program === "git") return { paths: gitTrees(args), descent };
  if (program !== "find") return undefined;
  const start = values.findIndex((word) => /^[-(!]/.test(word));
  const names = values.filter((_, index) => values[index - 1] === "-name");
  const narrows = !values.some((word) => /^(!|,|-not|-o|-or)$/.test(word)) && !names.includes("");
  return { paths: start > 0 ? args.slice(0, start) : [HERE], descent: { ...descent, names: narrows ? names : [] } };
}

/** The folders in which git discards or moves files. Where it runs is among the script's changes of folder. */
function gitTrees(args: readonly ShellWord[]): ShellWord[] {
  const values = args.map(({ value }) => value);
  const [verb, ...paths] = args.filter(({ value }, at) => !isOption(value) && !/^-[Cc]$/.test(values[at - 1] ?? ""));
  if (verb?.value === "reset") return values.includes("--hard") ? [HERE] : [];
  if (verb?.value === "clean") return paths.length > 0 ? paths : [HERE];
  return GIT_TREES.test(verb?.value ?? "") ? paths : [];
}

/** For a search with an option that is not known. */
function searchedPaths(rg: boolean, args: ShellWord[], descends: boolean): ShellWord[] {
  const paths: ShellWord[] = [];
  let patternExpected = !givesAny(
    args.map(({ value }) => value),
    "-e -f --regexp --file --files",
  );
  let textExpected = false;
  let optionsEnded = false;
  let searchesHere = descends;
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
  return searchesHere ? [...paths, HERE] : paths;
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

/** A path can be the whole word, follow a `=`, `:` or `@`, or be attached to any letter of a short option. */
function pathsIn(word: ShellWord): ShellWord[] {
  const { value, kind } = word;
  const letters = /^-[a-zA-Z]+/.exec(value)?.[0].length ?? 0;
  const attached = Array.from({ length: Math.min(letters, 12) }, (_, index) => value.slice(index + 2));
  const tails = /^https?:\/\//.test(value) ? [] : [...value.matchAll(/[=:@]/g)].slice(0, 4);
  const parts = [...attached, ...tails.map(({ index }) => value.slice(index + 1))].filter(Boolean);
  return [word, ...parts.map((part) => ({ value: part, kind }))];
}
