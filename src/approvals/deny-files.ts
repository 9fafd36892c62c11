/** The deny rules that files hold. They only tighten, so they are read whether or not the project is trusted. */
import { existsSync, readFileSync, statSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { type Node, parseTree } from "jsonc-parser";
import { errorMessage, FileError } from "../base/errors.ts";
import { readHandWrittenFile } from "../base/files.ts";
import { isJsonObject, readJsonFile } from "../base/json-file.ts";
import { CONFIG_DIR_NAME, realLocation } from "../base/paths.ts";
import { inProject } from "../base/worktree-record.ts";
import { claudeDir } from "../resources/other-agents.ts";
import { upToRepository } from "../resources/place.ts";
import { CLAUDE_SETTINGS, claudeUserSettings, translateClaudeRule } from "./claude-rules.ts";
import type { Places } from "./locations.ts";
import { absoluteGlobs, patternOf, ruleProblem } from "./rules.ts";

interface Source {
  file: string;
  /** The keys down to the list, joined by dots. */
  key: RegExp;
}

/** What the text of a file that may hold rules has in it. Claude Code writes an empty list into most of its own. */
const OWN_SIGN = /approvals.*deny/is;
const CLAUDE_SIGN = /permissions.*\bdeny\b(?!"\s*:\s*(?:\[\s*\]|null))/is;

const OWN_KEY = /^(pier\.)?approvals\.deny$/i;

/** Where a project keeps deny rules. */
const SOURCES: readonly Source[] = [
  { file: join(CONFIG_DIR_NAME, "settings.json"), key: OWN_KEY },
  { file: join(".vscode", "settings.json"), key: /^pier\.approvals\.deny$/i },
];

/** Throws for a file that may hold rules which cannot be read. */
export function denyRulesInFiles({ workspace, agentDir }: Places): string[] {
  const ofClaude = followsClaudeRules(agentDir) ? claudeRulesIn : () => [];
  // A repository's rules hold in its subfolders too.
  const ofProjects = [...new Set(workspace.flatMap(upToRepository))].flatMap((folder) => {
    // A worktree lacks what is not committed, so its project's files count too. Their rules hold in both places.
    const places = [...new Set([folder, inProject(folder)])];
    const rules = new Set(
      places.flatMap((place) => SOURCES.flatMap(({ file, key }) => rulesIn(join(place, file), key))),
    );
    const translated = places.flatMap((place) => CLAUDE_SETTINGS.flatMap((file) => ofClaude(join(place, file))));
    const read = (rule: string): string[] =>
      places.flatMap((place) => readingsOf(rule, place, workspace.includes(place)));
    return [
      ...[...rules].flatMap(read),
      ...translated.flatMap((rule) => (namesAbsolutePath(rule) ? rule : read(rule))),
    ];
  });
  return [
    ...rulesIn(join(agentDir, "settings.json"), OWN_KEY),
    ...ofClaude(claudeUserSettings(), claudeDir()),
    ...ofProjects,
  ];
}

/** Only the user's own settings can switch them off, and broken ones do not. */
export function followsClaudeRules(agentDir: string): boolean {
  try {
    const { otherAgents } = readJsonFile(join(agentDir, "settings.json"));
    return !isJsonObject(otherAgents) || otherAgents["claude-deny-rules"] !== false;
  } catch {
    return true;
  }
}

/** One that has no translation stops nothing: the card of `extensions/other-agents/` names it. */
function claudeRulesIn(path: string, anchor?: string): string[] {
  return rulesIn(path, /^permissions\.deny$/, CLAUDE_SIGN, () => undefined).flatMap((rule) => {
    const translation = translateClaudeRule(rule, anchor);
    return "rules" in translation ? translation.rules : [];
  });
}

const namesAbsolutePath = (rule: string): boolean =>
  isAbsolute(patternOf(rule, "read") ?? patternOf(rule, "edit") ?? "");

/** A project's rule, with its path starting at the folder that has the file. */
function readingsOf(rule: string, folder: string, isWorkspace: boolean): string[] {
  const kind = patternOf(rule, "read") === undefined ? "edit" : "read";
  const pattern = patternOf(rule, kind);
  if (pattern === undefined) return [rule];
  const anchored = (path: string): string[] =>
    absoluteGlobs(path, realLocation(folder)).map((glob) => `${kind}:${glob}`);
  // People also write `/yarn.lock`, as in a .gitignore.
  if (/^\/+[^/]/.test(pattern)) return [rule, ...anchored(`.${pattern}`)];
  return isWorkspace ? [rule] : anchored(pattern);
}

function rulesIn(path: string, key: RegExp, sign = OWN_SIGN, problemOf = ruleProblem): string[] {
  if (!mentions(path, sign)) return [];
  try {
    readJsonFile(path);
  } catch (error) {
    throw new Error(`Deny rules cannot be read, so nothing runs. ${errorMessage(error)}`, { cause: error });
  }
  const text = readHandWrittenFile(path) ?? "";
  const refuse = ({ offset }: Node, problem: string): never => {
    throw new FileError(path, problem, text.slice(0, offset).split("\n").length);
  };
  return valuesAt(parseTree(text), key).flatMap((list) =>
    (list.type === "array" ? (list.children ?? []) : refuse(list, "deny rules must be a list, in [ ]")).map((item) => {
      const problem = item.type === "string" ? problemOf(String(item.value)) : "a deny rule must be text in quotes";
      return problem === undefined ? String(item.value) : refuse(item, problem);
    }),
  );
}

/** These files have other uses, and a mistake in one that has no rules should stop nothing. It may be UTF-16. */
function mentions(path: string, sign: RegExp): boolean {
  if (!existsSync(path) || !statSync(path).isFile()) return false;
  try {
    return sign.test(readFileSync(path, "latin1").replaceAll("\0", ""));
  } catch {
    return true;
  }
}

/** From the tree, where a key that comes twice does not hide its first list. */
function valuesAt(node: Node | undefined, key: RegExp, above: string[] = []): Node[] {
  if (node?.type !== "object") return [];
  return (node.children ?? []).flatMap(({ children: [name, value] = [] }) => {
    const keys = [...above, String(name?.value)];
    return value && key.test(keys.join(".")) ? value : valuesAt(value, key, keys);
  });
}
