import { exec } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { startChat } from "../../src/testing/index.ts";
import { runPier } from "../support/command-line.ts";
import { type Files, useFolder, useProject, writeFiles } from "../support/project.ts";

/** An extension whose `/say` shows what the expression gives. */
const saying = (top: string, expression: string) => `${top}
  export default (pi) => pi.registerCommand("say", { handler: async (_, ctx) => ctx.ui.notify(String(await (${expression}))) });`;

async function said(top: string, expression: string, files?: Files) {
  const folder = useFolder({ "say.ts": saying(top, expression) });
  await using chat = await startChat({ extensions: [join(folder, "say.ts")], files, allowErrors: true });
  await chat.send("/say");
  return [...chat.ui.notifications.map(({ message }) => message), ...chat.errors]
    .join("\n")
    .replaceAll(chat.cwd, "CHAT");
}

describe("the chat's folder", () => {
  test.each([
    ["", "process.cwd()"],
    ['import { cwd } from "node:process";', "cwd()"],
    ['import path from "path";', "path.resolve()"],
    ['import * as fs from "node:fs";', 'fs.realpathSync(".")'],
    ['import { realpath } from "node:fs/promises";', 'realpath(".")'],
    ['import { execSync } from "node:child_process";', 'execSync("printf %s $(pwd)")'],
    [
      'import { execFile } from "child_process"; import { promisify } from "util";',
      'promisify(execFile)("pwd").then((r) => r.stdout.trim())',
    ],
    ['import { createRequire } from "node:module";', 'createRequire(import.meta.url)("process").cwd()'],
    ["", 'pi.exec("pwd", []).then((r) => r.stdout.trim())'],
  ])("is where %s %s starts", async (top, expression) => {
    const before = process.cwd();
    expect(await said(top, expression)).toBe("CHAT");
    expect(process.cwd()).toBe(before);
  });

  test("is still where commands start once other code of the process has promisified Node's own", async () => {
    await promisify(exec)("true");
    const top = 'import { exec } from "node:child_process"; import { promisify } from "node:util";';
    expect(await said(top, 'promisify(exec)("pwd").then((r) => r.stdout.trim())')).toBe("CHAT");
  });

  test("holds both ends of a rename", async () => {
    const expression = '(fs.renameSync("a", "b"), fs.promises.readFile(process.cwd() + "/b", "utf8"))';
    expect(await said('import fs from "fs";', expression, { a: "moved" })).toBe("moved");
  });
});

describe("the shared process", () => {
  test.each(["exit(3)", "abort()", "kill(process.pid)", 'chdir("/")'])("refuses process.%s", async (call) => {
    expect(await said("", `process.${call}`)).toMatch(/say called process\.\w+\(\), but it shares its process/);
  });

  test("outlives an exit from a timer", async () => {
    const extension = `export default (pi) => pi.on("before_agent_start", () => new Promise((done) => {
      setTimeout(() => { setTimeout(done); process.exit(3); });
    }));`;
    const project = await useProject({ agentFiles: { "extensions/quit.ts": extension }, replies: ["still here"] });
    expect(await runPier(project, ["-p", "hi"])).toMatchObject({
      code: 0,
      stdout: "still here\n",
      stderr: expect.stringContaining("quit called process.exit()"),
    });
  });

  test("loses an extension's listeners with the extension", async () => {
    const before = process.listenerCount("SIGUSR2");
    const expression = 'process.on("SIGUSR2", () => {}).listenerCount("SIGUSR2")';
    expect(await said("", expression)).toBe(String(before + 1));
    expect(process.listenerCount("SIGUSR2")).toBe(before);
  });

  test("keeps standard output for the answer", async () => {
    const extension = `export default () => { console.log("one", { two: 2 }); process.stdout.write("\\x1b[1mthree\\n"); };`;
    const project = await useProject({ agentFiles: { "extensions/loud.ts": extension }, replies: ["answer"] });
    expect(await runPier(project, ["-p", "hi"])).toMatchObject({
      stdout: "answer\n",
      stderr: "one { two: 2 }\nthree\n",
    });
  });

  test("turns a terminal's notification into Pier's", async () => {
    expect(await said("", 'process.stdout.write("\\x1b]777;notify;Pi;Ready\\x07")')).toMatch(/^Pi: Ready\n/);
  });
});

describe("reload", () => {
  const esm = (value: string) => `export default "${value}";`;
  const cjs = (value: string) => `module.exports = "${value}";`;
  const REQUIRE = 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);';

  async function acrossReload(folder: string, file: string, write: (value: string) => string) {
    writeFiles(folder, { [file]: write("old") });
    await using chat = await startChat({ extensions: [join(folder, "index.ts")], allowErrors: true });
    await chat.send("/say");
    writeFiles(folder, { [file]: write("new") });
    await chat.reload();
    await chat.send("/say");
    return { values: chat.ui.notifications.map(({ message }) => message), errors: [...chat.errors] };
  }

  describe.each(["module", "commonjs"])("in a package of type %s", (type) => {
    test.each([
      ["v.ts", esm, 'import v from "./v.ts";'],
      ["v.mts", esm, 'import v from "./v.mts";'],
      ["v.mjs", esm, 'import v from "./v.mjs";'],
      ["v.js", type === "module" ? esm : cjs, 'import v from "./v.js";'],
      ["v.cjs", cjs, 'import v from "./v.cjs";'],
      ["v.cjs", cjs, 'import v from "./between.cjs";'],
      ["v.cjs", cjs, `${REQUIRE} const v = require("./v.cjs");`],
      ["v.mjs", esm, 'const v = (await import("./v.mjs")).default;'],
      ["v.json", JSON.stringify, 'import v from "./v.json" with { type: "json" };'],
      ["v.json", JSON.stringify, `${REQUIRE} const v = require("./v.json");`],
      ["linked/index.mjs", esm, 'import v from "linked";'],
    ])("sees a change to %s through %#", async (file, write, top) => {
      const folder = useFolder({
        "package.json": JSON.stringify({ type }),
        "index.ts": saying(top, "v"),
        "between.cjs": 'module.exports = require("./v.cjs");',
        "linked/package.json": '{ "main": "index.mjs" }',
      });
      mkdirSync(join(folder, "node_modules"));
      symlinkSync(join(folder, "linked"), join(folder, "node_modules/linked"));
      expect(await acrossReload(folder, file, write)).toEqual({ values: ["old", "new"], errors: [] });
    });
  });

  test("names an installed package that it cannot load again", async () => {
    const folder = useFolder({
      "index.ts": saying('import v from "dependency";', "v"),
      "node_modules/dependency/package.json": '{ "type": "module", "exports": { "import": "./main.js" } }',
    });
    const { errors } = await acrossReload(folder, "node_modules/dependency/main.js", esm);
    expect(errors).toEqual([expect.stringMatching(/dependency\/main\.js: .*Reload the window/)]);
  });
});
