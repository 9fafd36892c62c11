import { isOption, type ShellWord } from "./words.ts";

/** One way to call a program. Whatever it does not list makes a command something else. */
export interface Form {
  /** A regular expression for the leading words. */
  command: string;
  /**
   * All that it may be given, as in `-al -n= --all --lines=`: letters, and long names. With `=`, an option takes a
   * value, which must be no file. Without a list, every word counts as an operand.
   */
  options?: string;
  /** Its options are whole words after one dash, as `find`'s are. */
  wholeWords?: true;
  accepts?(operands: readonly string[]): boolean;
  /** How many of the first operands are text, and name no file. */
  text?: number;
  /** With one of these options, the first operand is a file after all. */
  textUnless?: string;
}

export interface Match<F extends Form = Form> {
  form: F;
  /** The number of leading words. */
  length: number;
  /** The operands that are not text. */
  files: ShellWord[];
  /** Values that a program could take for files: bash expands them, or its options end at the first operand. */
  doubtful: ShellWord[];
}

export const none = (operands: readonly string[]): boolean => operands.length === 0;
export const atMost = (count: number) => (operands: readonly string[]) => operands.length <= count;
export const first = (pattern: RegExp) => (operands: readonly string[]) => pattern.test(operands[0] ?? "");
export const each = (pattern: RegExp) => (operands: readonly string[]) => operands.every((word) => pattern.test(word));

/** Gives a function that finds the first form which accounts for every word of a command. */
export function matcher<F extends Form>(forms: readonly F[]): (words: readonly ShellWord[]) => Match<F> | undefined {
  const compiled = forms.map((form) => ({ form, start: new RegExp(`^(?:${form.command})(?= |$)`) }));
  return (words) => {
    const line = words.map(({ value, kind }) => (kind === "literal" && /^\S+$/.test(value) ? value : "\0")).join(" ");
    for (const { form, start } of compiled) {
      const length = start.exec(line)?.[0].split(" ").length;
      const rest = length && readArguments(form, words.slice(length));
      if (rest) return { form, length, ...rest };
    }
    return undefined;
  };
}

function readArguments(form: Form, args: readonly ShellWord[]): Pick<Match, "files" | "doubtful"> | undefined {
  const known = optionsOf(form);
  const given: string[] = [];
  const operands: ShellWord[] = [];
  const doubtful: ShellWord[] = [];
  let optionsEnded = form.options === undefined;
  let valueExpected = false;
  for (const word of args) {
    const { value, kind } = word;
    if (valueExpected) {
      // Were the table wrong about an option's value, it would hide the next option. `- ` begins a list.
      if (/^-[^\d ]/.test(value)) return undefined;
      if (kind !== "literal" || (operands.length > 0 && !form.wholeWords)) doubtful.push(word);
      valueExpected = false;
    } else if (optionsEnded || !isOption(value)) operands.push(word);
    else if (value === "--" && !form.wholeWords) optionsEnded = true;
    else {
      const option = readOption(word, known, form);
      if (!option) return undefined;
      given.push(...option.names);
      valueExpected = option.valueExpected;
    }
  }
  const text = form.textUnless?.split(" ").some((name) => given.includes(name)) ? 0 : (form.text ?? 0);
  // A pattern can stand for several operands.
  const values = operands.flatMap(({ value, kind }) => (kind === "literal" ? value : ["\0", "\0"]));
  if (form.accepts?.(values) === false) return undefined;
  const patterns = operands.slice(0, text).filter(({ kind }) => kind === "glob");
  return { files: operands.slice(text), doubtful: [...doubtful, ...patterns] };
}

/** For each option, whether it takes a value. */
function optionsOf({ options = "", wholeWords }: Form): Map<string, boolean> {
  const entries = options.split(/\s+/).flatMap((entry) => {
    const name = entry.replace(/=$/, "");
    const names = wholeWords || name.startsWith("--") ? [name] : Array.from(name.slice(1), (letter) => `-${letter}`);
    return names.map((single): [string, boolean] => [single, name !== entry]);
  });
  return new Map(entries);
}

function readOption(
  { value, kind }: ShellWord,
  known: ReadonlyMap<string, boolean>,
  { wholeWords }: Form,
): { names: string[]; valueExpected: boolean } | undefined {
  if (wholeWords || value.startsWith("--")) {
    const [name = ""] = value.split("=", 1);
    return known.has(name) ? { names: [name], valueExpected: known.get(name) === true && name === value } : undefined;
  }
  if (kind !== "literal") return undefined;
  const letters = Array.from(value.slice(1), (letter) => `-${letter}`);
  // The first letter that takes a value takes the rest of the word.
  const valued = letters.findIndex((name) => known.get(name));
  const names = valued < 0 ? letters : letters.slice(0, valued + 1);
  return names.every((name) => known.has(name)) ? { names, valueExpected: valued === letters.length - 1 } : undefined;
}
