/** A mistake on the command line. */
export class UsageError extends Error {}

export interface Flag {
  short?: string;
  /** The name of its value in the help. A flag without one is a switch. */
  value?: string;
  /** A flag without any is not listed. */
  help?: string;
  /** An extension that registers a flag of this name has it instead. */
  yields?: boolean;
}

/**
 * A command line, read by a table of flags. No general parser reads pi's: its short flags have several letters, and
 * whether an extension's flag takes a value is known only once the extensions have loaded.
 */
export class ParsedArguments<Name extends string> {
  /** The words that are not in the table, in order. */
  readonly rest: string[] = [];
  /** The words after `--`, none of which is a flag. */
  readonly afterDashes: string[] = [];
  readonly #flags: [Name, Flag][];
  readonly #values = new Map<Name, string[]>();

  /** With `freeText`, a value may begin with a dash, and so may the rest, unless it looks like a short flag. */
  constructor(flags: Record<Name, Flag>, argv: readonly string[], { freeText = false } = {}) {
    this.#flags = Object.entries(flags) as [Name, Flag][];
    const words = [...argv];
    // What stands after a flag that yields has been read as a flag already, if it looks like one.
    const nextValue = ({ yields }: Flag): string | undefined =>
      (freeText && !yields) || !/^-[^\d.]/.test(words[0] ?? "") ? words.shift() : undefined;
    for (let word = words.shift(); word !== undefined; word = words.shift()) {
      const named = this.#namedBy(word);
      const attached = splitFlag(word).value;
      for (const [name, flag] of named) {
        const value = flag.value ? (attached ?? nextValue(flag)) : "";
        if (value === undefined) throw new UsageError(`--${name} needs a value: ${flag.value}.`);
        if (!flag.value && attached !== undefined) throw new UsageError(`--${name} takes no value.`);
        this.#values.set(name, [...this.all(name), value]);
      }
      if (named.length > 0) continue;
      if (word === "--") this.afterDashes.push(...words.splice(0));
      // A negative number may be the value of a flag that is not known yet.
      else if (/^-\d/.test(word) && splitFlag(this.rest.at(-1) ?? "").name) this.rest.push(word);
      else if ((freeText ? /^-\w+$/ : /^-./).test(word)) throw new UsageError(`There is no option ${word}.`);
      else this.rest.push(word);
    }
  }

  get given(): Name[] {
    return [...this.#values.keys()];
  }

  has(name: Name): boolean {
    return this.#values.has(name);
  }

  get(name: Name): string | undefined {
    return this.all(name).at(-1);
  }

  all(name: Name): string[] {
    return this.#values.get(name) ?? [];
  }

  /** A value with commas in it. */
  list(name: Name): string[] | undefined {
    return this.get(name)
      ?.split(",")
      .map((item) => item.trim())
      .filter(Boolean);
  }

  oneOf<Value extends string>(name: Name, allowed: readonly Value[]): Value | undefined {
    const given = this.get(name);
    const value = allowed.find((candidate) => candidate === given);
    if (given !== undefined && !value)
      throw new UsageError(`--${name} must be one of ${allowed.join(", ")}, not "${given}".`);
    return value;
  }

  /** One flag, or several switches written together as in `-la`, or none. */
  #namedBy(word: string): [Name, Flag][] {
    const long = splitFlag(word).name;
    const one = this.#flags.find(([name, { short }]) => name === long || (short && word === `-${short}`));
    if (one) return [one];
    const letters = word.startsWith("-") ? [...word.slice(1)] : [];
    const switches = letters.map((letter) => this.#flags.find(([, { short, value }]) => short === letter && !value));
    return switches.every((found) => found !== undefined) ? switches : [];
  }
}

/** The parts of `--name` or `--name=value`. Any other word has neither. */
export function splitFlag(word: string): { name?: string; value?: string } {
  const [, name, value] = /^--(\w[\w:.-]*)(?:=(.*))?$/s.exec(word) ?? [];
  return { name, value };
}

/** The flags' part of a help text. */
export function describeFlags(flags: Record<string, Flag>): string {
  const rows = Object.entries(flags).flatMap(([name, { short, value, help }]) =>
    help ? [{ usage: `${short ? `-${short}, ` : ""}--${name}${value ? ` ${value}` : ""}`, help }] : [],
  );
  const width = Math.max(...rows.map(({ usage }) => usage.length)) + 2;
  return rows.map(({ usage, help }) => `  ${usage.padEnd(width)}${help}`).join("\n");
}
