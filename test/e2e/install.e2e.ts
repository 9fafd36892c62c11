import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { start } from "../support/command-line.ts";
import { samplesOf } from "../support/doc-samples.ts";
import { useFolder, useProject } from "../support/project.ts";

const run = (cwd: string, program: string, ...args: string[]) =>
  promisify(execFile)(program, args, { cwd }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });

async function packed(): Promise<string> {
  const folder = useFolder();
  await run(".", "npm", "pack", "--pack-destination", folder);
  return join(folder, readdirSync(folder)[0] ?? "");
}

/** The last commit, which npm clones and builds. */
const cloned = async () => `git+${pathToFileURL(resolve(".")).href}`;

const CHECK = `import { startChat } from "pier/testing";
const chat = await startChat({ extensions: ["samples/0.ts"] });
// @ts-expect-error -- the types are real, and not \`any\`
chat.history[0]?.nothing;
console.log((await chat.call("bash", { command: "npm publish" })).outcome);
await chat.dispose();`;

const compilerOptions = {
  strict: true,
  checkJs: true,
  noEmit: true,
  skipLibCheck: true,
  target: "ES2023",
  module: "NodeNext",
  types: [],
};

test.each([
  ["a packed file", packed],
  ["a git URL", cloned],
])("%s installs the command, and the kit with its types", { timeout: 600_000 }, async (_name, source) => {
  const samples = [...samplesOf("tutorial").slice(0, 2), ...samplesOf("extensions")];
  const project = await useProject({
    replies: ["Installed."],
    files: {
      "package.json": JSON.stringify({ type: "module" }),
      "tsconfig.json": JSON.stringify({
        compilerOptions,
        include: ["check.js", "samples"],
        files: ["node", "vscode"].map((name) => `node_modules/pier/dist/types/${name}/index.d.ts`),
      }),
      "check.js": CHECK,
      ...Object.fromEntries(samples.map((code, index) => [`samples/${index}.ts`, code])),
    },
  });
  const { cwd } = project;
  await run(cwd, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", await source());

  const command = await start(project, [join(cwd, "node_modules/.bin/pier"), "-p", "-e", "samples/0.ts", "hi"])
    .finished;
  expect(command).toMatchObject({ code: 0, stdout: "Installed.\n" });
  expect((await run(cwd, process.execPath, "check.js")).stdout).toBe("blocked\n");
  await run(cwd, process.execPath, resolve("node_modules/typescript/bin/tsc6"));
});
