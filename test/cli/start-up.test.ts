/** A feature adds nothing to a start until it is used. If a test here fails, load the new code with `import()`. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { packageRoot } from "../../src/base/assets.ts";
import { runPier } from "../support/command-line.ts";
import { type Project, useProject } from "../support/project.ts";

/** The files of `dist/` that a run loads, without their hashes. Those that hold shared code have no name. */
async function loadedBy(project: Project): Promise<string[]> {
  const coverage = join(project.home, `coverage-${project.model.requests.length}`);
  const result = await runPier(project, ["-p", "Go"], { env: { NODE_V8_COVERAGE: coverage } });
  expect(result).toMatchObject({ code: 0, stdout: "Done.\n" });
  return readdirSync(coverage)
    .flatMap((file) => JSON.parse(readFileSync(join(coverage, file), "utf8")).result)
    .flatMap(({ url }) => /\/dist\/(?:chunks\/)?(.+?)(?:-\w{8})?\.c?js$/.exec(url)?.[1] ?? [])
    .filter((name) => name !== "chunk")
    .sort();
}

test("a run that reads a file loads the core and one provider", async () => {
  const project = await useProject({ files: { "a.txt": "a" }, replies: [[["read", { path: "a.txt" }]], "Done."] });
  // `set-up` looks for other agents' instructions about the file, once one has been read.
  expect(await loadedBy(project)).toEqual(["cli", "main", "openai-completions", "set-up"]);
});

test("an extension needs no Babel, and no transpiler the second time", async () => {
  const project = await useProject({
    agentFiles: { "extensions/a.ts": "export default (pi: unknown) => {};" },
    replies: ["Done.", "Done."],
  });
  const transpilers = async () => (await loadedBy(project)).filter((name) => /babel|transpiler/.test(name));
  expect([await transpilers(), await transpilers()]).toEqual([["transpiler"], []]);
});

test("the core imports no feature and no library that a run can do without", async () => {
  const { metafile } = await build({
    entryPoints: ["src/cli/main.ts"],
    absWorkingDir: packageRoot,
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
    metafile: true,
    write: false,
  });
  const reached = new Set(["src/cli/main.ts"]);
  for (const file of reached)
    for (const { path, kind } of metafile.inputs[file]?.imports ?? []) if (kind !== "dynamic-import") reached.add(path);

  const libraries = [...reached].filter((path) => !(path in metafile.inputs) && !path.startsWith("node:"));
  expect(libraries.sort()).toEqual([
    "@earendil-works/pi-agent-core",
    "@earendil-works/pi-ai",
    "@earendil-works/pi-ai/utils/estimate",
    "@earendil-works/pi-tui/dist/colors.js",
    "ignore",
    "jsonc-parser",
    "picomatch",
    "typebox",
    "valibot",
  ]);
  const optional =
    /^src\/(checkpoints|worktrees|replay|cli\/rpc|compat\/(pi|node)|runtime\/trace|sandbox\/helper|terminal\/components|tools\/formats\/converter|vscode)\//;
  expect([...reached].filter((path) => optional.test(path))).toEqual([]);
  // A bundled extension that is on by default only looks whether there is work for the rest of its files.
  expect([...reached].filter((path) => /^extensions\/.+\/(?!index)/.test(path)).sort()).toEqual(
    "mcp/config-files mcp/config mcp/tell other-agents/claude-settings other-agents/sources small-model/draft small-model/guide small-model/request task/agents task/folders tool-search/rank"
      .split(" ")
      .map((name) => `extensions/${name}.ts`),
  );
});
