import { stat } from "node:fs/promises";
import { isAbsolute, posix, relative } from "node:path";
import { Type } from "typebox";
import type { FindOperations, FindToolDetails, FindToolOptions } from "../api/index.ts";
import { type BuiltinTool, defineBuiltin } from "./builtin.ts";
import { resolveToolPath } from "./paths.ts";
import { countOr, listResult } from "./result.ts";
import { listFiles, type SearchCall, tidyPath } from "./search/ripgrep.ts";

const DEFAULT_LIMIT = 1000;

const parameters = Type.Object({
  pattern: Type.String({ description: "A glob, such as *.json or src/**/*.test.ts, which may match at any depth" }),
  path: Type.Optional(Type.String({ description: "The folder to search; by default the working folder" })),
  limit: Type.Optional(Type.Number({ description: `The most paths to show; by default ${DEFAULT_LIMIT}` })),
});

interface Found {
  paths: string[];
  more: boolean;
}

export function createFindToolDefinition(
  cwd: string,
  { operations }: FindToolOptions = {},
): BuiltinTool<typeof parameters, FindToolDetails | undefined> {
  return defineBuiltin<typeof parameters, FindToolDetails | undefined>({
    name: "find",
    description:
      "Find files and folders by name. Paths are relative to the folder searched. Hidden files are found; those that git ignores are not.",
    promptSnippet: "Find files by name",
    parameters,
    operations,
    async run({ pattern, path = ".", limit: given }, call) {
      const folder = resolveToolPath(cwd, path);
      await call.authorize({ kind: "read", path: folder });
      const limit = countOr(DEFAULT_LIMIT, given);
      const { paths, more } = await (operations
        ? findThrough(pattern, folder, limit, operations)
        : findLocal(pattern, folder, limit, call));
      return listResult(paths.join("\n") || "No files match.", more ? { resultLimitReached: limit } : {}, [
        more && `Stopped at ${limit} paths. Narrow the pattern or raise limit for more.`,
      ]);
    },
  });
}

async function findLocal(pattern: string, folder: string, limit: number, call: SearchCall): Promise<Found> {
  if (!(await stat(folder).catch(() => undefined))?.isDirectory()) throw new Error(`There is no folder ${folder}.`);
  // Matched here, because a glob given to ripgrep overrules the ignore files.
  const { default: picomatch } = await import("picomatch");
  const glob = isAbsolute(pattern)
    ? tidyPath(relative(folder, pattern))
    : pattern.startsWith("./")
      ? pattern
      : `**/${pattern || "*"}`;
  const matches = picomatch(glob.replace(/\/$/, ""), { dot: true });
  const paths: string[] = [];
  const seen = new Set(["."]);
  for await (const file of listFiles(folder, [], call)) {
    if (matches(file)) paths.push(file);
    // ripgrep lists files alone, so folders are known by what is in them.
    for (let parent = posix.dirname(file); !seen.has(parent); parent = posix.dirname(parent)) {
      seen.add(parent);
      if (matches(parent)) paths.push(`${parent}/`);
    }
    if (paths.length > limit) break;
  }
  return { paths: paths.sort().slice(0, limit), more: paths.length > limit };
}

async function findThrough(pattern: string, folder: string, limit: number, operations: FindOperations): Promise<Found> {
  if (!(await operations.exists(folder))) throw new Error(`There is no folder ${folder}.`);
  const found = await operations.glob(pattern, folder, { ignore: ["**/node_modules/**", "**/.git/**"], limit });
  const paths = found.slice(0, limit).map((path) => tidyPath(isAbsolute(path) ? relative(folder, path) : path));
  return { paths, more: found.length >= limit };
}
