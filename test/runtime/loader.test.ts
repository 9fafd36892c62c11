import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { formatExtensionError } from "../../src/runtime/extension-error.ts";
import { type Files, useFolder, writeFiles } from "../support/project.ts";
import { inline, load, source } from "./load.ts";

/** Loads files of a folder. They can `import { report } from "host"`. */
function useFiles(files: Files, options?: Parameters<typeof load>[1]) {
  const folder = useFolder(files);
  const reports: unknown[] = [];
  const packages = { host: { report: (value: unknown) => reports.push(value) } };
  const loadFiles = (...paths: string[]) =>
    load(
      paths.map((path) => source(join(folder, path))),
      { cacheDir: join(folder, ".cache"), packages, ...options },
    );
  return { folder, reports, loadFiles };
}

const reporting = (expression: string, head = "") =>
  `${head}\nimport { report } from "host";\nexport default () => report(${expression});\n`;

describe("a module loads", () => {
  test.for<[string, Files]>([
    [
      "as TypeScript with enums and namespaces",
      { "a.ts": reporting("N.E.Seven", "namespace N { export enum E { Seven = 7 } }") },
    ],
    ["with top-level await", { "a.ts": reporting("n", "const n = await Promise.resolve(7);") }],
    ["with a hashbang", { "a.js": reporting("7", "#!/usr/bin/env node") }],
    ["with a byte order mark and CRLF", { "a.ts": `\uFEFF${reporting("7")}`.replaceAll("\n", "\r\n") }],
    [
      "with names in capitals",
      { "A.TS": reporting("n as number", 'import { n } from "./N.TS";'), "N.TS": "export const n: number = 7;" },
    ],
    ["with a comment on its last line", { "a.ts": `${reporting("7")}// the end` }],
    [
      "as CommonJS",
      { "a.cjs": 'module.exports = () => require("host").report(require("./n.cjs"));', "n.cjs": "module.exports = 7;" },
    ],
    [
      "in a module package",
      {
        "a.js": reporting("n", 'import { n } from "./n.mjs";'),
        "n.mjs": "export const n = 7;",
        "package.json": '{"type":"module"}',
      },
    ],
    [
      "with JSON",
      { "a.ts": reporting("data.n", 'import data from "./n.json" with { type: "json" };'), "n.json": '\uFEFF{"n":7}' },
    ],
    [
      "with a folder's index",
      { "a.ts": reporting("n", 'import { n } from "./lib";'), "lib/index.ts": "export const n = 7;" },
    ],
    [
      "with a dynamic import",
      { "a.ts": reporting("n", 'const { n } = await import("./n.js");'), "n.ts": "export const n = 7;" },
    ],
    [
      "with imports in a circle",
      {
        "a.ts": reporting("b()", 'import { b } from "./b.ts"; export const n = 7;'),
        "b.ts": 'import { n } from "./a.ts"; export const b = () => n;',
      },
    ],
    ["with a `process` of its own", { "a.ts": reporting("process", "const process = 7;") }],
    [
      "from a path with spaces and signs",
      {
        "my #1 100% é/a.ts": reporting("n", 'import { n } from "./n.ts";'),
        "my #1 100% é/n.ts": "export const n = 7;",
      },
    ],
    [
      "with a dependency that is an ES module",
      {
        "a.ts": reporting("n", 'import n from "dep";'),
        "node_modules/dep/package.json": '{"type":"module","exports":{"import":"./i.js"}}',
        "node_modules/dep/i.js": "export default 7;",
      },
    ],
  ])("%s", async ([, files]) => {
    const { reports, loadFiles } = useFiles(files);
    expect((await loadFiles(Object.keys(files)[0]!)).failures).toEqual([]);
    expect(reports).toEqual([7]);
  });

  test("through a symbolic link, with the imports beside its target", async () => {
    const { folder, reports, loadFiles } = useFiles({
      "real/a.ts": reporting("n", 'import { n } from "./n.ts";'),
      "real/n.ts": "export const n = 7;",
    });
    symlinkSync(join(folder, "real/a.ts"), join(folder, "link.ts"));
    await loadFiles("link.ts");
    expect(reports).toEqual([7]);
  });

  test("with the host's stand-ins for Node's globals and modules", async () => {
    const head = 'import { cwd } from "node:process"; import { spawn } from "child_process";';
    const builtins = { process: { cwd: () => "/chat" }, child_process: { spawn: "scoped" } };
    const { reports, loadFiles } = useFiles(
      { "a.mjs": reporting("[process.cwd(), cwd(), spawn]", head) },
      { builtins },
    );
    await loadFiles("a.mjs");
    expect(reports).toEqual([["/chat", "/chat", "scoped"]]);
  });
});

test.for([
  ["ts", "export const state = { n: 1 };"],
  ["mjs", "export const state = { n: 1 };"],
  ["cjs", "exports.state = { n: 1 };"],
  ["json", '{ "state": { "n": 1 } }'],
])("each load has its own, up-to-date instance of an imported .%s file", async ([type, text = ""]) => {
  const { folder, reports, loadFiles } = useFiles({
    "a.ts": reporting("state.n++", `import { state } from "./state.${type}";`),
    [`state.${type}`]: text,
  });
  await loadFiles("a.ts");
  await loadFiles("a.ts");
  writeFiles(folder, { [`state.${type}`]: text.replace("1", "5") });
  await loadFiles("a.ts");
  expect(reports).toEqual([1, 1, 5]);
});

test("a file that is imported twice runs once", async () => {
  const { reports, loadFiles } = useFiles({
    "a.ts": 'await Promise.all([import("./b.ts"), import("./once.ts")]); export default () => {};',
    "b.ts": 'import "./once.ts";',
    "once.ts": 'import { report } from "host"; report("ran");',
  });
  await loadFiles("a.ts");
  expect(reports).toEqual(["ran"]);
});

describe("a failure is named with its place, and the others load", () => {
  test.for<[string, Files, RegExp]>([
    ["a syntax error", { "bad.ts": "\n\nconst = 1;" }, /bad\.ts:3: .*Unexpected token/],
    ["a syntax error in an import", { "bad.ts": 'import "./part.ts";', "part.ts": "\nlet let let" }, /part\.ts:2: /],
    ["a throw at the top", { "bad.ts": "type T = 1;\n\ninterface I {}\nthrow new Error('top');" }, /bad\.ts:4: .*top/],
    [
      "a throw in the factory",
      { "bad.ts": "export default async () => {\n  await 0;\n  throw new Error('late');\n};" },
      /bad\.ts:3: .*late/,
    ],
    [
      "an action while loading",
      { "bad.ts": "export default (pi) => {\n  pi.getActiveTools();\n};" },
      /bad\.ts:2: .*session_start/,
    ],
    ["a missing package", { "bad.ts": '\nimport "not-installed";' }, /bad\.ts(:2)?: .*not-installed/],
    ["a missing file", { "bad.ts": '\nimport "./gone.ts";' }, /bad\.ts(:2)?: .*gone\.ts/],
    ["broken JSON", { "bad.ts": 'import "./data.json";', "data.json": "{" }, /data\.json/],
    ["no factory", { "bad.ts": "export const a = 1;" }, /bad\.ts: .*default export/],
    ["an empty file", { "bad.ts": "" }, /bad\.ts: .*default export/],
    ["a thrown string", { "bad.ts": 'throw "words";' }, /bad\.ts: .*words/],
  ])("%s", async ([, files, message]) => {
    const { reports, loadFiles } = useFiles({ ...files, "good.ts": reporting("'good'") });
    // The second time, the transpiler's output comes from the cache.
    for (const { failures, extensions } of [
      await loadFiles("bad.ts", "good.ts"),
      await loadFiles("bad.ts", "good.ts"),
    ]) {
      expect(failures.map(({ error }) => formatExtensionError(error))).toEqual([expect.stringMatching(message)]);
      expect(extensions.map(({ name }) => name)).toEqual(["good"]);
    }
    expect(reports).toEqual(["good", "good"]);
  });
});

test("an extension that fails leaves nothing registered", async () => {
  const calls: string[] = [];
  const { runner, runtime, bind } = await load(
    inline((pi) => {
      pi.on("agent_start", () => void calls.push("handler"));
      pi.events.on("ping", () => calls.push("listener"));
      pi.registerCommand("half", { handler: async () => {} });
      pi.registerProvider("half", {});
      pi.registerMcpServer("half", { command: "half" });
      throw new Error("too late");
    }),
  );
  bind({ providers: { registerProvider: () => calls.push("provider") } });
  await runner.emit({ type: "agent_start" });
  runtime.events.emit("ping", undefined);
  expect([...calls, ...runner.registry.commands().keys(), ...runtime.mcpServers.list()]).toEqual([]);
});

test("a user's extension that takes one name of a bundled extension replaces all of it", async () => {
  const registering =
    (...names: string[]) =>
    (pi) =>
      names.forEach((name) => pi.registerCommand(name, { handler() {} }));
  const { runner, replaced } = await load([
    source("/mine.ts", registering("plan")),
    source("builtin:planner", registering("plan", "steps")),
    source("builtin:todo", registering("todo")),
  ]);
  expect([...runner.registry.commands().keys()]).toEqual(["plan", "todo"]);
  expect(replaced).toMatchObject([{ extension: { name: "planner" }, by: { name: "mine" } }]);
});
