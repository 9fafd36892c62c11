/** Rewrites the `import` and `export` of standard JavaScript into calls of a `Linker`. No line moves. */
import * as acorn from "acorn";
import { simple as walk } from "acorn-walk";
import { analyze, type Scope } from "eslint-scope";
import MagicString from "magic-string";
import { LINKER } from "../linker.ts";

type Statement = acorn.Program["body"][number];
type Import = acorn.ImportDeclaration | acorn.ExportAllDeclaration | acorn.ExportNamedDeclaration;

/** What every Node that Pier supports can run. */
const SYNTAX = { ecmaVersion: 2025, sourceType: "module", ranges: true } as const;
const DEFAULT = `${LINKER}Default`;

/** Throws for what is not standard. */
export const parse = (code: string): acorn.Program => acorn.parse(code, SYNTAX);

/** With `async`, the script awaits its imports. */
export function toScript(code: string, program: acorn.Program, async: boolean): MagicString {
  return new Rewriter(code, program, async).rewrite();
}

class Rewriter {
  readonly #code: string;
  readonly #async: boolean;
  readonly #script: MagicString;
  readonly #program: acorn.Program;
  /** By local name, the expression that reads an import. It is read at each use, as its file may not have run yet. */
  readonly #imported = new Map<string, string>();
  /** By public name, the local name or the expression. */
  readonly #exported = new Map<string, string>();

  constructor(code: string, program: acorn.Program, async: boolean) {
    this.#code = code;
    this.#async = async;
    this.#script = new MagicString(code);
    this.#program = program;
  }

  rewrite(): MagicString {
    const { body } = this.#program;
    const scopes = analyze(this.#program as never, {
      ...SYNTAX,
      ignoreEval: true,
      childVisitorKeys: { ImportExpression: ["source", "options"] },
    });
    const firstCode = body.find((statement) => !isImport(statement));
    for (const statement of body) {
      if (isImport(statement)) {
        // Imports run before any code. Those that come first stay on their lines, for the sake of error messages.
        const { start } = firstCode && firstCode.start < statement.start ? firstCode : statement;
        this.#script.appendLeft(start, this.#import(statement));
        this.#replace(statement.start, statement.end, ";");
      } else if (statement.type === "ExportDefaultDeclaration") this.#exportDefault(statement);
      else if (statement.type === "ExportNamedDeclaration") {
        // A function's parameters count among what it declares.
        const declared = scopes.getDeclaredVariables((statement.declaration ?? statement) as never);
        this.#export(
          statement,
          declared.flatMap(({ name, scope }) => (scope.type === "module" ? name : [])),
        );
      }
    }
    this.#rewriteUses(scopes.acquire(this.#program as never, true) as Scope);

    // A module's exports are listed by name, whatever their order in the file.
    const sorted = [...this.#exported].sort(([a], [b]) => (a < b ? -1 : 1));
    const getters = sorted.map(
      ([name, local]) => `[${JSON.stringify(name)}]: () => ${this.#imported.get(local) ?? local}`,
    );
    const hasExports = body.some(({ type }) => type.startsWith("Export"));
    return this.#script.prepend(`"use strict";${hasExports ? `${LINKER}.export({${getters.join()}});` : ""}`);
  }

  /** Gives the code that takes the statement's place. */
  #import(statement: Import): string {
    const from = String(statement.source?.value);
    // Messages such as "… is not a function" show this name.
    const module = `__${from.replace(/.*\/|\W/g, "")}_${statement.start}`;
    const load = `${this.#async ? `await ${LINKER}.import` : `${LINKER}.require`}(${JSON.stringify(from)})`;
    const constants = [`${module} = ${load}`];
    const read = (name: string): string => {
      if (name !== "default") return member(module, name);
      constants.push(`${module}_${constants.length} = ${LINKER}.withDefault(${module})`);
      return `${module}_${constants.length - 1}.default`;
    };
    if (statement.type === "ExportAllDeclaration") {
      if (!statement.exported) return `${LINKER}.exportAll(${load});`;
      this.#exported.set(nameOf(statement.exported), module);
      return `const ${module} = ${LINKER}.namespace(${load});`;
    }
    for (const specifier of statement.specifiers) {
      const local = nameOf(specifier.local);
      if (specifier.type === "ExportSpecifier") this.#exported.set(nameOf(specifier.exported), read(local));
      else if (specifier.type === "ImportSpecifier") this.#imported.set(local, read(nameOf(specifier.imported)));
      else if (specifier.type === "ImportDefaultSpecifier") this.#imported.set(local, read("default"));
      else constants.push(`${local} = ${LINKER}.namespace(${module})`);
    }
    return `const ${constants.join()};`;
  }

  #export({ start, end, declaration, specifiers }: acorn.ExportNamedDeclaration, declared: string[]): void {
    for (const name of declared) this.#exported.set(name, name);
    for (const { exported, local } of specifiers) this.#exported.set(nameOf(exported), nameOf(local));
    this.#replace(start, declaration?.start ?? end, ";");
  }

  #exportDefault({ start, end, declaration }: acorn.ExportDefaultDeclaration): void {
    const isDeclaration = declaration.type === "FunctionDeclaration" || declaration.type === "ClassDeclaration";
    const name = isDeclaration ? declaration.id?.name : undefined;
    this.#exported.set("default", name ?? DEFAULT);
    if (name === undefined && declaration.type !== "FunctionDeclaration") {
      this.#replace(start, this.#endOfToken(acorn.tokTypes._default, start), `const ${DEFAULT} =`);
      this.#script.appendLeft(end, ";");
      return;
    }
    // It stays a declaration, so that a circle of imports finds a function there before the file has run.
    this.#replace(start, declaration.start, ";");
    if (name === undefined) this.#script.appendLeft(this.#endOfToken(acorn.tokTypes.parenL, start) - 1, ` ${DEFAULT}`);
  }

  #rewriteUses(scope: Scope): void {
    const [callees, shorthands, statementStarts] = [new Set<unknown>(), new Set<unknown>(), new Set<number>()];
    const exportsOfLocals = new Set<unknown>();
    walk(this.#program, {
      CallExpression: ({ callee }) => void callees.add(callee),
      TaggedTemplateExpression: ({ tag }) => void callees.add(tag),
      Property: ({ shorthand, value }) => void (shorthand && shorthands.add(value)),
      ExpressionStatement: ({ start }) => void statementStarts.add(start),
      ExportNamedDeclaration: ({ specifiers }) => specifiers.forEach(({ local }) => exportsOfLocals.add(local)),
      ImportExpression: ({ start }) => this.#replace(start, start + "import".length, `${LINKER}.importLater`),
      MetaProperty: ({ meta, start, end }) => meta.name === "import" && this.#replace(start, end, `${LINKER}.meta`),
    });
    for (const [name, read] of this.#imported) {
      for (const reference of scope.set.get(name)?.references ?? []) {
        if (reference.isWrite()) throw new SyntaxError(`The import ${name} is assigned to.`);
        const node = reference.identifier as acorn.Identifier;
        if (exportsOfLocals.has(node)) continue;
        // A call gets no `this`. A statement that began with a bracket would go on from a line that has no semicolon.
        const call = `${statementStarts.has(node.start) ? "0, " : ""}(0, ${read})`;
        const use = callees.has(node) ? call : shorthands.has(node) ? `${name}: ${read}` : read;
        this.#script.update(node.start, node.end, use, { storeName: true });
      }
    }
  }

  #replace(start: number, end: number, text: string): void {
    this.#script.update(start, end, text + this.#code.slice(start, end).replace(/./g, ""));
  }

  #endOfToken(type: acorn.TokenType, from: number): number {
    const tokens = acorn.tokenizer(this.#code.slice(from), SYNTAX);
    for (const token of tokens) if (token.type === type) return from + token.end;
    throw new SyntaxError(`Expected ${type.label}.`);
  }
}

const isImport = (statement: Statement): statement is Import & { source: acorn.Literal } =>
  "source" in statement && statement.source != null;
const nameOf = (node: acorn.Identifier | acorn.Literal): string => ("name" in node ? node.name : String(node.value));
const member = (object: string, name: string): string =>
  /^[a-z_$][\w$]*$/i.test(name) ? `${object}.${name}` : `${object}[${JSON.stringify(name)}]`;
