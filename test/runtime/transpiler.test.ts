import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { type Files, useFolder } from "../support/project.ts";
import { load, source } from "./load.ts";

/** Loads `a.ts`, which can call `report`, and says which transpiler wrote it. */
async function run(files: Files) {
  const folder = useFolder(files);
  const cacheDir = join(folder, ".cache");
  const reports: unknown[] = [];
  const packages = { host: { report: (...values: unknown[]) => reports.push(...values) } };
  const { failures } = await load([source(join(folder, "a.ts"))], { cacheDir, packages });
  expect(failures.map(({ error }) => error.error)).toEqual([]);
  const entry = readdirSync(cacheDir, { recursive: true, encoding: "utf8" }).find((name) => name.includes("-a."))!;
  return { reports, byBabel: !readFileSync(join(cacheDir, entry), "utf8").includes("__pier.export") };
}

const entry = (code: string) => `import { report } from "host";\n${code}\nexport default () => {};\n`;
/** Sends a file to Babel. */
const NAMESPACE = "\nnamespace Unused { export type T = 1 }\n";

test.for<[name: string, code: string, others: Record<string, string>, expected: unknown[]]>([
  [
    "every form of import",
    'import d, { a as b, "x-y" as c } from "./b"; import * as all from "./b"; report(d, b, c, all.a, all.default);',
    { "b.ts": 'export const a = 1; const xy = 2; export { xy as "x-y" }; export default (0, 3);' },
    [3, 1, 2, 1, 3],
  ],
  [
    "every form of export",
    'import * as b from "./b"; report(Object.keys(b).join(), b.own, b.all.c, b.d(), b.again, b.K.name);',
    {
      "b.ts": `import { c as again } from "./c"; export * from "./c"; export * as all from "./c";
        export { default as d } from "./c"; export const { own, rest: [first] } = { own: 1, rest: [] };
        export class K {} export function f(parameter) {} export { again }; export type T = 1;`,
      "c.ts": "export const c = 2, own = 0; export default function () { return 3 }",
    },
    ["K,again,all,d,f,first,own,c", 1, 2, 3, 2, "K"],
  ],
  [
    "a class without a name, before a bracket",
    'import B from "./b"; report(B.n);',
    { "b.ts": "export default class { static n = 1 }\n[2].length" },
    [1],
  ],
  [
    "names that hide an import",
    `import { n } from "./b"; const f = (n) => n; try { throw 3 } catch (n) { report(n) }
     function g() { { var n = 4 } return n } n: for (const n of [5]) { report(n); break n }
     report(f(2), g(), { n }.n, { n: 6 }.n, new (class { n = n })().n, (({ m = n }) => m)({}));`,
    { "b.ts": "export const n = 1;" },
    [3, 5, 2, 4, 1, 6, 1, 1],
  ],
  [
    "calls of an import, without semicolons",
    'import { self } from "./b"\nconst n = 1\nreport(n)\nif (!n) report(2)\nreport(self(), self`tag`, self?.())',
    { "b.ts": "export function self() { return this }" },
    [1, undefined, undefined, undefined],
  ],
  [
    "imports that come after code",
    'report(n); import { n } from "./b"; import "./c";',
    {
      "b.ts": 'import { report } from "host"; report("b"); export const n = await Promise.resolve(1);',
      "c.ts": 'import { report } from "host"; report("c");',
    },
    ["b", "c", 1],
  ],
  [
    "a circle that uses functions before their file has run",
    'import "./b";',
    {
      "b.ts": 'import "./c"; export function f() { return 1 } export default async function* () {} export const n = 2;',
      "c.ts": 'import { report } from "host"; import g, { f } from "./b"; report(f(), typeof g().next);',
    },
    [1, "function"],
  ],
  [
    "a circle through a default export that is not there yet",
    'import B from "./b"; report(B.n);',
    {
      "b.ts": 'import { n } from "./c"; export default class B { static n = n }',
      "c.ts": 'import "./b"; export const n = 1;',
    },
    [1],
  ],
  [
    "an import() that is not awaited",
    'const later = import("./b"); report("a"); report((await later).default);',
    { "b.ts": 'import { report } from "host"; report("b"); export default 1;' },
    ["a", "b", 1],
  ],
  [
    "import.meta, and names of CommonJS for its own",
    `import { createRequire } from "node:module"; import { basename } from "node:path";
     const require = createRequire(import.meta.url), __dirname = import.meta.dirname, module = 1, exports = 2;
     report(require("./b.cjs").n, module + exports, __dirname + "/a.ts" === import.meta.filename);
     report(basename(import.meta.resolve("./b.cjs")), import.meta.url.slice(0, 5), typeof import.meta.env);`,
    { "b.cjs": "exports.n = 1;" },
    [1, 3, true, "b.cjs", "file:", "object"],
  ],
  [
    "CommonJS and JSON",
    `import f, { n } from "./b.cjs"; import * as data from "./d.json"; import c = require("./c");
     const e = require("./e"); e.n = 6; report(f(), n, data.n, data.default.n, c, e.n);`,
    {
      "b.cjs": "module.exports = () => 1; module.exports.n = 2;",
      "c.ts": "export = 4;",
      "d.json": '{ "n": 3 }',
      "e.ts": 'import "./b.cjs"; export let n = 5;',
    },
    [1, 2, 3, 3, 4, 6],
  ],
  [
    "types, which import nothing",
    `import type A from "gone"; import { type B, C } from "gone"; export type { D } from "gone"; import { T, n } from "./b";
     declare const absent: A; function f<T>(x: B): void; function f(x?: C) { return (<T>x) satisfies T } report(f(n!));`,
    { "b.ts": "interface T {} export { T }; export const n = 1;" },
    [1],
  ],
  [
    "classes",
    `abstract class Base { x = 1; y = 2; abstract z(): void }
     class K extends Base { declare x: number; y?: number; #p = 3; constructor(readonly q = 4) { super(); report(this.q, this.#p) } }
     const k = new K(); report(k.x, k.y);`,
    {},
    [4, 3, 1, undefined],
  ],
  [
    "brackets that open a line in ordinary code",
    "const f = (\n  report as any\n)(\n  [1][0],\n  `2`,\n)\n;[3].forEach(\n  (n) => report(n),\n)",
    {},
    [1, "2", 3],
  ],
  [
    "lines of a stack",
    'import {\n  n,\n} from "./b";\ntype T = {\n};\nexport {\n  n,\n};\nreport(/a\\.ts:(\\d+)/.exec(new Error().stack)[1]);',
    { "b.ts": "export const n = 1;" },
    ["10"],
  ],
])("both transpilers agree on %s", async ([, code, others, reports]) => {
  const files = { ...others, "a.ts": entry(code) };
  expect(await run(files)).toEqual({ reports, byBabel: false });
  const forBabel = Object.entries(files).map(([name, text]) => [name, name.endsWith(".ts") ? text + NAMESPACE : text]);
  expect(await run(Object.fromEntries(forBabel))).toEqual({ reports, byBabel: true });
});

test.for([
  ["a namespace", "module A.B { export const n = 1 } report(A.B.n);"],
  ["a semicolon after a type", "const n = 1\ntype T = 1\n;[n].forEach((one) => report(one))"],
  ["a type between a name and a call", "const f = report\ninterface T {}\n(f as any)(1)"],
  ["a type between a number and a template", "const n = 1\ndeclare const m: 1;\n`a`.length; report(n)"],
  ["a cast before a bracket", "const o = {} as any\n[1].forEach((one) => report(one))"],
  ["a modifier before a bracket", "class K {\n  a = {}\n  private [0] = 1\n} report(new K()[0]);"],
  ["a field named set", "class K {\n  set: Set<1>\n  add(n) { report(n) }\n} new K().add(1);"],
  ["a cast of an arrow's object", "const f = () => <any>{ n: 1 }; report(f().n);"],
  ["a cast inside a product", "report(1 + 1 as number / 2);"],
  ["an enum of computed strings", "enum E { A = `a` } report(Object.keys(E).length);"],
  ["an import of no names", 'import {} from "./b";'],
  ["type parameters after return", "function f() { return <\nT,\n>(x: T) => x } report(f()(1));"],
  ["a template type of two lines", "type T = `a\nb`; report(/a\\.ts:(\\d+)/.exec(new Error().stack)[1] - 2);"],
  ["a decorator", "class K { @(() => void report(1)) method() {} }"],
  ["a parameter's decorator", "const mark = () => void report(1); class K { method(@mark a) {} }"],
  ["using", '{ using r = { [Symbol.dispose ?? Symbol.for("Symbol.dispose")]: () => report(1) } }'],
])("a file with %s is left to Babel", async ([, code = ""]) => {
  expect(await run({ "a.ts": entry(code), "b.ts": entry("report(1);") })).toEqual({ reports: [1], byBabel: true });
});
