import { stat } from "node:fs/promises";
import { join, sep } from "node:path";
import picomatch from "picomatch";
import { Type } from "typebox";
import type { GrepToolDetails, GrepToolOptions } from "../api/index.ts";
import { isSecretFile } from "../base/secret-files.ts";
import { type BuiltinCall, type BuiltinTool, defineBuiltin } from "./builtin.ts";
import { statFile } from "./disk-files.ts";
import { describeMissing } from "./near-paths.ts";
import { resolveToolPath } from "./paths.ts";
import { countOr, listResult } from "./result.ts";
import { fileFilter } from "./search/glob.ts";
import { ignoredNote } from "./search/ignored.ts";
import { collectMatches, type FoundLine, type Query } from "./search/matches.ts";
import { ripgrepPaths } from "./search/ripgrep.ts";
import { listFiles, scopeOf } from "./search/scope.ts";
import { searchFile, searchFolder, unsavedPaths } from "./search/sources.ts";
import { GREP_MAX_LINE_LENGTH } from "./truncate.ts";

type Details = GrepToolDetails | undefined;

interface Found {
  lines: FoundLine[];
  more: boolean;
  ignored?: string | false;
  secrets?: string[];
}

const DEFAULT_LIMIT = 100;
const SECRETS_NAMED = 5;

const parameters = Type.Object({
  pattern: Type.String({ description: "A regular expression in ripgrep's syntax" }),
  path: Type.Optional(Type.String({ description: "The folder or file to search; by default the working folder" })),
  glob: Type.Optional(Type.String({ description: "Search only files that match, such as *.ts or src/**/*.css" })),
  ignoreCase: Type.Optional(Type.Boolean({ description: "Let capital and small letters match each other" })),
  literal: Type.Optional(Type.Boolean({ description: "Take the pattern as plain text" })),
  context: Type.Optional(Type.Number({ description: "How many lines to show on each side of a match" })),
  limit: Type.Optional(Type.Number({ description: `The most matches to show; by default ${DEFAULT_LIMIT}` })),
});

export function createGrepToolDefinition(
  cwd: string,
  { operations }: GrepToolOptions = {},
): BuiltinTool<typeof parameters, Details> {
  return defineBuiltin<typeof parameters, Details>({
    name: "grep",
    description:
      "Find the lines that match a pattern, each with its file and number. Hidden files are searched; those that git ignores are not.",
    promptSnippet: "Search the text of files",
    parameters,
    operations,
    async run(args, call) {
      const path = resolveToolPath(cwd, args.path ?? ".");
      const permit = await call.authorize({ kind: "read", path });
      const isFolder = await (operations ? operations.isDirectory(path) : isLocalFolder(cwd, path));
      const limit = countOr(DEFAULT_LIMIT, args.limit);
      const query = { flags: ["--crlf", "--regexp", args.pattern], limit, context: countOr(0, args.context) };
      if (args.ignoreCase) query.flags.push("--ignore-case");
      if (args.literal) query.flags.push("--fixed-strings");
      const {
        lines,
        more,
        ignored = false,
        secrets = [],
      }: Found = await (isFolder
        ? grepFolder(path, args.glob, permit?.withheld ?? [], query, call)
        : collectMatches(searchFile(path, query, call), query));

      const linesTruncated = lines.some((line) => line.wasTruncated);
      const omissions = { ...(more && { matchLimitReached: limit }), ...(linesTruncated && { linesTruncated }) };
      return listResult(lines.map(formatLine).join("\n") || "No matches.", omissions, {
        maxBytes: call.maxBytes,
        limitNote: more && `The first ${limit} matches. Narrow the search or raise limit for more.`,
        notes: [
          ignored,
          linesTruncated && `Long lines are cut at ${GREP_MAX_LINE_LENGTH} characters; read shows them whole.`,
          secrets.length > 0 &&
            `Files that may hold secrets were left out, such as ${secrets.join(", ")}. To search one, give its path.`,
        ],
      });
    },
  });
}

async function isLocalFolder(cwd: string, path: string): Promise<boolean> {
  if ((await stat(path).catch(() => undefined))?.isDirectory()) return true;
  if (statFile(path)) return false;
  throw new Error(await describeMissing(cwd, path));
}

async function grepFolder(
  path: string,
  glob: string | undefined,
  withheld: string[],
  query: Query,
  call: BuiltinCall<Details>,
): Promise<Found> {
  const chosen = fileFilter(path, glob);
  const scope = await scopeOf(path, call);
  // Leave to read a folder does not cover its secrets. A file named outright has been judged by itself.
  const isSecret = (file: string): boolean => isSecretFile(join(scope.folder, file));
  const isDenied = picomatch(withheld, { dot: true, windows: sep === "\\", nocase: sep === "\\" });
  const isWanted = (file: string): boolean => chosen.matches(file) && !isDenied(join(scope.folder, file));
  const filter = { ...chosen, matches: (file: string) => isWanted(file) && !isSecret(file) };
  const [found, secrets] = await Promise.all([
    collectMatches(searchFolder(scope, filter, query, call), query),
    // Listed apart from the search, since naming only those that match would give their content away.
    someSecrets(listFiles(scope, call), (file) => isWanted(file) && isSecret(file)),
  ]);
  if (found.lines.length > 0) return { ...found, secrets };
  // What an unsaved file holds on disk may match, though no ignore rule hides it.
  const unsaved = await unsavedPaths(call);
  const flags = ["--no-ignore", "--files-with-matches", ...filter.flags, ...query.flags];
  const counts = (file: string): boolean => filter.matches(file) && !unsaved.includes(join(scope.folder, file));
  const ignored = await ignoredNote((again) => ripgrepPaths(scope.folder, flags, again), counts, call);
  return { ...found, secrets, ignored };
}

async function someSecrets(files: AsyncIterable<string>, isSecret: (file: string) => boolean): Promise<string[]> {
  const secrets: string[] = [];
  for await (const file of files) if (isSecret(file) && secrets.push(file) === SECRETS_NAMED) break;
  return secrets.sort();
}

function formatLine({ path, number, isMatch, text }: FoundLine): string {
  return isMatch ? `${path}:${number}: ${text}` : `${path}-${number}- ${text}`;
}
