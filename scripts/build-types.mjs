// Writes the declarations that extension authors compile against, so that they need to install nothing.
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import ts from "typescript";

/** What an extension may import, less Node and `vscode`. */
const PI_MODULES = [
  ...["coding-agent", "agent-core", "tui", "ai", "ai/compat", "ai/models", "ai/oauth", "ai/providers/all"].map(
    (name) => `@earendil-works/pi-${name}`,
  ),
  ...["", "/compile", "/value"].map((subpath) => `typebox${subpath}`),
];

/** The providers' SDKs are left out, like the catalogue's data: they are most of the weight and little of the API. */
const PI_PACKAGES = /^(\.|@earendil-works\/|typebox)/;

const OPTIONS = { module: ts.ModuleKind.Preserve, moduleResolution: ts.ModuleResolutionKind.Bundler };

export async function buildTypes() {
  mkdirSync("dist/types", { recursive: true });
  const credit = "pi (https://github.com/earendil-works/pi) and TypeBox (https://github.com/sinclairzx81/typebox)";
  writeFileSync("dist/types/pi.d.ts", bundle(PI_MODULES, PI_PACKAGES, credit));
  writeFileSync("dist/types/undici.d.ts", bundle(["undici-types"], /^\./, "undici (https://github.com/nodejs/undici)"));
  cpSync("node_modules/@types/vscode", "dist/types/vscode", { recursive: true, filter: isShipped });
  cpSync("node_modules/@types/node", "dist/types/node", { recursive: true, filter: isShipped });
  const parts = ["pi", "undici", "vscode/index", "node/index"];
  writeFileSync("dist/types/index.d.ts", parts.map((part) => `/// <reference path="./${part}.d.ts" />\n`).join(""));
  writeKitTypes("index", "dist/testing.d.ts");
}

/** @param {string} path */
const isShipped = (path) => !/^(README\.md|package\.json|ts\d.*)$/.test(basename(path));

/**
 * Joins some modules, and the files that they import, into one file of ambient modules. A thousand small files would
 * make Pier slow to install.
 * @param {string[]} entries
 * @param {RegExp} followed
 * @param {string} credit
 */
function bundle(entries, followed, credit) {
  const cache = ts.createModuleResolutionCache(".", (name) => name, OPTIONS);
  /** @type {(specifier: string, from: string) => string | undefined} */
  const find = (specifier, from) =>
    ts.resolveModuleName(specifier, from, OPTIONS, ts.sys, cache).resolvedModule?.resolvedFileName;
  /** Module names by file. It grows while it is walked. */
  const names = new Map(entries.map((entry) => [find(entry, resolve("index.ts")) ?? entry, entry]));
  const modules = [];
  for (const [file, name] of names) {
    let text = readFileSync(file, "utf8");
    for (const { text: specifier, end } of specifiersIn(
      ts.createSourceFile(file, text, ts.ScriptTarget.Latest),
    ).reverse()) {
      const target = followed.test(specifier) ? find(specifier, file) : undefined;
      if (!target?.endsWith("ts")) continue;
      if (!names.has(target)) names.set(target, target.replace(/^.*node_modules\/|\.d\.m?ts$/g, ""));
      text = text.slice(0, end - 1 - specifier.length) + names.get(target) + text.slice(end - 1);
    }
    const body = text.replace(/^(export )?declare /gm, "$1").replace(/^(\/\/# sourceMappingURL|\/\/\/ <|#!).*$/gm, "");
    modules.push(`declare module "${name}" {\n${body.trim()}\n}\n`);
  }
  return `// The declarations of ${credit}, under the MIT licence.\n${modules.join("")}`;
}

/**
 * @param {ts.Node} node
 * @param {ts.StringLiteral[]} found
 */
function specifiersIn(node, found = []) {
  const isStatement = ts.isImportDeclaration(node) || ts.isExportDeclaration(node);
  const inType = ts.isImportTypeNode(node) && ts.isLiteralTypeNode(node.argument) ? node.argument.literal : undefined;
  const specifier = isStatement ? node.moduleSpecifier : inType;
  if (specifier && ts.isStringLiteral(specifier)) found.push(specifier);
  node.forEachChild((child) => void specifiersIn(child, found));
  return found;
}

/**
 * The kit's public files name no type of Pier's insides, so each can be declared without compiling the project.
 * @param {string} name
 * @param {string} target
 */
function writeKitTypes(name, target) {
  const fileName = `src/testing/${name}.ts`;
  const { outputText, diagnostics = [] } = ts.transpileDeclaration(readFileSync(fileName, "utf8"), {
    fileName,
    reportDiagnostics: true,
  });
  if (diagnostics[0])
    throw new Error(`${fileName}: ${ts.flattenDiagnosticMessageText(diagnostics[0].messageText, " ")}`);
  const text = outputText
    .replace('"../api/index.ts"', '"@earendil-works/pi-coding-agent"')
    .replace(/"\.\/([\w-]+)\.ts"/g, (_, part) => {
      writeKitTypes(part, `dist/testing-${part}.d.ts`);
      return `"./testing-${part}.js"`;
    });
  writeFileSync(target, `/// <reference path="./types/pi.d.ts" />\n${text}`);
}
