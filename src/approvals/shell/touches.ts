/** The files that a script of any syntax may read or change, for deny rules on paths. It errs towards too many. */
import { basename, posix } from "node:path";
import type { Access, Location, Spelling } from "../locations.ts";
import type { Descent } from "./descent.ts";
import { everydayForm, quietLead } from "./everyday.ts";
import { folderChanges, type Invocation, type Invocations, isScriptOf } from "./invocations.ts";
import { operandsOf, treesOf } from "./operands.ts";
import { isInterpreter, onlyReads, riskyArguments } from "./programs.ts";
import { type Reach, TooManyFiles } from "./reach.ts";
import { readingForm } from "./readers.ts";
import { isOption, programName, type ShellWord } from "./words.ts";

export interface Touch {
  access: Access;
  location: Location;
}

export interface Touches {
  named: Touch[];
  /** Denied files that lie in a folder which it goes through, or whose names occur in its code or variables. */
  suspected: Touch[];
  /** The most that it may do to files which are known only when it runs. */
  unknown?: Access;
}

export type IsDenied = (access: Access, file: Spelling) => boolean;

/** What one command does, in words that are not yet looked up. */
interface Use {
  access: Access;
  paths: ShellWord[];
  trees?: { paths: ShellWord[]; descent: Descent };
  code?: string;
  /** Its files come from its input. */
  isOpen?: boolean;
}

const TAKES_NO_FILES = new Set("exit return sleep wait kill seq set shift unset export local read :".split(" "));
const MAX_MENTIONS = 2000;

export async function findTouches(
  invocations: Invocations,
  reach: Reach,
  folders: readonly string[],
  isDenied: IsDenied,
): Promise<Touches> {
  const uses: Use[] = [
    ...invocations.commands.map(useOf),
    ...invocations.redirections.map(({ target, writes }): Use => ({
      access: writes ? "edit" : "read",
      paths: [target],
    })),
    { access: "edit", paths: [], code: invocations.values.join(" "), isOpen: invocations.incomplete },
    { access: "edit", paths: [], isOpen: folderChanges(invocations).some(({ kind }) => kind !== "literal") },
  ];
  const touches: Touches = { named: [], suspected: [] };
  for (const use of uses) {
    const { access, paths, isOpen } = use;
    let isKnown = !isOpen && paths.every(({ kind }) => kind !== "computed");
    try {
      for (const location of await reach.named(paths, folders)) touches.named.push({ access, location });
      const suspects = await suspectsOf(use, reach, folders, (file) => isDenied(access, file));
      for (const location of suspects) touches.suspected.push({ access, location });
    } catch (error) {
      if (!(error instanceof TooManyFiles)) throw error;
      isKnown = false;
    }
    if (!isKnown && touches.unknown !== "edit") touches.unknown = access;
  }
  return touches;
}

async function suspectsOf(
  { trees, code = "" }: Use,
  reach: Reach,
  folders: readonly string[],
  isDenied: (file: Spelling) => boolean,
): Promise<Location[]> {
  const mentions = [...new Set(code.match(/[\p{L}\p{N}_./@+-]+/gu))];
  if (mentions.length > MAX_MENTIONS) throw new TooManyFiles();
  const suspects = await reach.named(mentions.map(literal), folders);
  if (!trees) return suspects;
  for (const root of await reach.named(trees.paths, folders)) {
    const found = await reach.firstBelow(root, trees.descent, isDenied);
    if (found) suspects.push(found);
  }
  return suspects;
}

function useOf({ words: all, input, wrapped }: Invocation): Use {
  const [name, ...args] = all.slice(quietLead(all.map(({ value }) => value)));
  const program = programName(name?.value ?? "");
  const words = [literal(program), ...args];
  const values = words.map(({ value }) => value);
  if (TAKES_NO_FILES.has(program)) return { access: "read", paths: [] };
  if (program === "xargs" || program === "parallel") {
    const reads = readingForm(args.slice(args.findIndex(({ value }) => !isOption(value))));
    return { access: reads ? "read" : "edit", paths: [], isOpen: true };
  }
  const { paths, descent } = operandsOf(words);
  // The wrapper has named them already.
  const named = wrapped ? [] : paths.filter(({ value }) => !isScriptOf(program, value));
  if (readingForm(words) || (onlyReads(values) && riskyArguments(values).length === 0))
    return { access: "read", paths: named, trees: descent && { paths, descent } };

  if (program === "git" && values[1] === "add") return { access: "read", paths: named };

  const readsCode = isInterpreter(program) && args.every(({ value }) => value === "-");
  // Any argument may be code, as for `deno eval` and `sqlite3`. Those of a wrapper are looked at once, as its own.
  const texts = wrapped || everydayForm(words) || (program === "git" && values[1] === "commit") ? [] : values.slice(1);
  const code = texts.filter((text) => !isScriptOf(program, text));
  return {
    access: "edit",
    paths: [...named, ...copiesOf(program, args)],
    trees: descent ? { paths, descent } : treesOf(words),
    code: [...code, values.some(isInterpreter) ? input : ""].join(" "),
    // `shopt` changes what patterns match, and `fd -x` is like `xargs`.
    isOpen: (readsCode && input === undefined) || program === "shopt" || program === "fd",
  };
}

/** `cp a/yarn.lock .` writes a file that it does not name. */
function copiesOf(program: string, args: readonly ShellWord[]): ShellWord[] {
  if (!/^(cp|mv|ln|install|rsync)$/.test(program)) return [];
  const sources = args.filter(({ value }) => !isOption(value));
  const folder = sources.pop()?.value ?? "";
  return sources.map(({ value }) => literal(posix.join(folder, basename(value))));
}

const literal = (value: string): ShellWord => ({ value, kind: "literal" });
