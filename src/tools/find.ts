import { stat } from "node:fs/promises";
import { isAbsolute, relative } from "node:path";
import picomatch from "picomatch";
import { Type } from "typebox";
import type { FindOperations, FindToolDetails, FindToolOptions } from "../api/index.ts";
import { type BuiltinTool, defineBuiltin } from "./builtin.ts";
import { describeMissing } from "./near-paths.ts";
import { resolveToolPath } from "./paths.ts";
import { countOr, listResult } from "./result.ts";
import { ignoredNote } from "./search/ignored.ts";
import { ripgrepPaths, type SearchCall, tidyPath } from "./search/ripgrep.ts";
import { listFiles, scopeOf, withFolders } from "./search/scope.ts";

const DEFAULT_LIMIT = 1000;

const parameters = Type.Object({
  pattern: Type.String({ description: "A glob, such as *.json or src/**/*.test.ts, which may match at any depth" }),
  path: Type.Optional(Type.String({ description: "The folder to search; by default the working folder" })),
  limit: Type.Optional(Type.Number({ description: `The most paths to show; by default ${DEFAULT_LIMIT}` })),
});

interface Found {
  paths: string[];
  more: boolean;
  note?: string | false;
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
      const {
        paths,
        more,
        note = false,
      } = await (operations
        ? findThrough(pattern, folder, limit, operations)
        : findLocal(cwd, pattern, folder, limit, call));
      return listResult(paths.join("\n") || "No files match.", more ? { resultLimitReached: limit } : {}, {
        maxBytes: call.maxBytes,
        limitNote: more && `Stopped at ${limit} paths. Narrow the pattern or raise limit for more.`,
        notes: [note],
      });
    },
  });
}

async function findLocal(
  cwd: string,
  pattern: string,
  folder: string,
  limit: number,
  call: SearchCall,
): Promise<Found> {
  const stats = await stat(folder).catch(() => undefined);
  if (!stats) throw new Error(await describeMissing(cwd, folder));
  if (!stats.isDirectory())
    throw new Error(`${folder} is a file. Give a folder as path, or use grep to search its text.`);
  // Matched here, because a glob given to ripgrep overrules the ignore files.
  const glob = isAbsolute(pattern)
    ? tidyPath(relative(folder, pattern))
    : pattern.startsWith("./")
      ? pattern
      : `**/${pattern || "*"}`;
  const matches = picomatch(glob.replace(/\/$/, ""), { dot: true });
  const paths: string[] = [];
  const counts = (path: string): boolean => matches(path.replace(/\/$/, ""));
  const files = listFiles(await scopeOf(folder, call), call);
  for await (const path of withFolders(files)) if (counts(path) && paths.push(path) > limit) break;
  const note =
    paths.length === 0 &&
    (await ignoredNote((again) => withFolders(ripgrepPaths(folder, ["--files", "--no-ignore"], again)), counts, call));
  return { paths: paths.sort().slice(0, limit), more: paths.length > limit, note };
}

async function findThrough(pattern: string, folder: string, limit: number, operations: FindOperations): Promise<Found> {
  if (!(await operations.exists(folder))) throw new Error(`There is no folder ${folder}.`);
  const found = await operations.glob(pattern, folder, { ignore: ["**/node_modules/**", "**/.git/**"], limit });
  const paths = found.slice(0, limit).map((path) => tidyPath(isAbsolute(path) ? relative(folder, path) : path));
  return { paths, more: found.length >= limit };
}
