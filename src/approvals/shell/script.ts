import { resolve } from "node:path";
import { type Assignment, type Command, parse, type Redirection, type Statement, type SyntaxNode } from "unbash";
import { fromGitBash, joinAsWritten } from "../../base/paths.ts";
import { constantOf, isConstantInput } from "./constants.ts";
import { ASSIGNMENT, readWord, readWords, type ShellWord } from "./words.ts";

/** One program with its arguments, after the variables that are set for it. */
export interface SimpleCommand {
  words: ShellWord[];
  /** Files that are redirected to its input. */
  inputs: string[];
  /** Every folder it may run in, given that an earlier `cd` can fail. */
  folders: readonly string[];
}

/** The commands of a script whose syntax is all known, or else the first piece of it that is not. */
export type Script = { commands: SimpleCommand[] } | { unknown: string };

/** The folders that the shell may be in afterwards. */
interface Outcome {
  succeeded: readonly string[];
  failed: readonly string[];
}

const MAX_FOLDERS = 32;
/** Bash and a reader disagree about what these do to a line. */
const UNSEEN = /(?![\t\n])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u;
/** As in `echo "exit: $?"`, where all that bash fills in is a number. */
const STATUS_REPORT = /^([\w:=-]*\$\?|"[^"$`\\]*\$\?[^"$`\\]*")$/;

class UnknownSyntax extends Error {}

/** Only syntax that is listed here can pass, so whatever bash has or gains besides is asked about. */
export function readScript(source: string, cwd: string): Script {
  if (UNSEEN.test(source)) return { unknown: "an invisible character" };
  const script = parse(source);
  if (script.errors?.length) return { unknown: "a syntax error" };
  const reader = new ScriptReader(source);
  try {
    reader.list(script.commands, [cwd]);
  } catch (error) {
    if (error instanceof UnknownSyntax) return { unknown: error.message };
    throw error;
  }
  return reader.commands.length > 0 ? { commands: reader.commands } : { unknown: "no program to run" };
}

class ScriptReader {
  readonly commands: SimpleCommand[] = [];
  readonly #source: string;

  constructor(source: string) {
    this.#source = source;
  }

  list(statements: readonly Statement[], start: readonly string[]): readonly string[] {
    return statements.reduce((folders, { command, background }) => {
      const { succeeded, failed } = this.#node(command, folders);
      return background ? folders : union(succeeded, failed);
    }, start);
  }

  #node(node: Statement["command"], folders: readonly string[]): Outcome {
    switch (node.type) {
      case "Command":
        return this.#command(node, folders);
      case "AndOr":
        return node.commands.reduce<Outcome>(
          (before, command, index) => this.#link(before, node.operators[index - 1] ?? "&&", command),
          { succeeded: folders, failed: [] },
        );
      case "Pipeline":
        if (node.prefixes.length > 0) this.#refuse(node);
        for (const command of node.commands) this.#node(command, folders);
        return { succeeded: folders, failed: folders };
      case "Subshell":
        this.list(node.body.commands, folders);
        return { succeeded: folders, failed: folders };
      default:
        return this.#refuse(node);
    }
  }

  #link(before: Outcome, operator: "&&" | "||", command: Statement["command"]): Outcome {
    const { succeeded, failed } = this.#node(command, operator === "&&" ? before.succeeded : before.failed);
    return operator === "&&"
      ? { succeeded, failed: union(before.failed, failed) }
      : { succeeded: union(before.succeeded, succeeded), failed };
  }

  #command(node: Command, folders: readonly string[]): Outcome {
    if (!node.name || ASSIGNMENT.test(node.name.value)) return this.#refuse(node);
    const variables = node.prefix.flatMap((item) => (item.type === "Assignment" ? this.#variable(item) : []));
    const isEcho = node.name.text === "echo";
    const words = [node.name, ...node.args].flatMap((item): ShellWord[] => {
      if (item.type !== "Word") return this.#refuse(item);
      if (isEcho && STATUS_REPORT.test(item.text)) return [{ value: item.value, kind: "literal" }];
      const constant = item === node.name ? undefined : constantOf(item);
      if (constant !== undefined) {
        // It is judged like any other `cat`, since `PATH` may lead to one of the project's.
        this.commands.push({ words: [{ value: "cat", kind: "literal" }], folders, inputs: [] });
        return [{ value: constant, kind: "literal" }];
      }
      return readWords(item).map((word) => (word.kind === "computed" ? this.#refuse(item) : word));
    });
    // To most programs a here-document is code, which a rule for the program's name should not cover.
    const takesMessage = words[0]?.value === "git" && words[1]?.value === "commit";
    const inputs = node.redirects.flatMap((redirect) =>
      takesMessage && isConstantInput(redirect) ? [] : this.#inputs(redirect),
    );
    this.commands.push({ words: [...variables, ...words], folders, inputs });

    const [name, target, ...rest] = words;
    if (name?.kind !== "literal") return this.#refuse(node.name);
    if (name.value !== "cd") return { succeeded: folders, failed: folders };
    if (variables.length > 0) return this.#refuse(node);
    if (target?.kind !== "literal" || target.value.startsWith("-") || rest.length > 0) return this.#refuse(node);
    const path = fromGitBash(target.value);
    // `cd` takes `..` by name first, and by following links if that fails.
    const byName = folders.map((folder) => resolve(folder, path));
    const byLinks = path.includes("..") ? folders.map((folder) => joinAsWritten(folder, path)) : [];
    return { succeeded: union(byName, byLinks), failed: folders };
  }

  #variable(node: Assignment): ShellWord {
    const { name, value, append, index, text } = node;
    if (value.type !== "Word" || append || index || text.includes("~") || readWord(value).kind !== "literal")
      return this.#refuse(node);
    return { value: `${name}=${value.value}`, kind: "literal" };
  }

  /** Known redirections read a named file, join two streams or discard one. */
  #inputs(redirect: Redirection): string[] {
    if (redirect.type !== "Redirect" || !redirect.target || redirect.descriptor?.type === "FileDescriptorVariable")
      return this.#refuse(redirect);
    const { value, kind } = readWord(redirect.target);
    if (kind !== "literal") return this.#refuse(redirect);
    if (value === "/dev/null" || (redirect.operator === ">&" && /^[12]$/.test(value))) return [];
    return redirect.operator === "<" ? [value] : this.#refuse(redirect);
  }

  #refuse({ pos, end }: SyntaxNode): never {
    const [line = ""] = this.#source.slice(pos, end).split("\n", 1);
    throw new UnknownSyntax(`“${line.length > 60 ? `${line.slice(0, 60)}…` : line}”`);
  }
}

function union(first: readonly string[], second: readonly string[]): string[] {
  const folders = [...new Set([...first, ...second])];
  if (folders.length > MAX_FOLDERS) throw new UnknownSyntax("too many changes of folder");
  return folders;
}
