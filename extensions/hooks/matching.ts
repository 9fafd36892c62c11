/** Which calls and occasions a hook is for. */
import { findInvocations } from "../../src/approvals/shell/invocations.ts";
import type { ClaudeCall } from "./tools.ts";

/** Takes every name that the subject goes by. */
export type Matcher = (names: string[]) => boolean;

/** A list of exact names, or else a regular expression. Throws for one that is not valid. */
export function matcherOf(written: string): Matcher {
  if (written === "" || written === "*") return () => true;
  // In the name of an MCP tool, Pier writes _ for -.
  const spellings = [written, written.replace(/\[[^\]]*\]|-/g, (match) => (match === "-" ? "_" : match))];
  if (/^[\w|, -]+$/.test(written)) {
    const listed = spellings.flatMap((list) => list.split(/[|,]/)).map((name) => name.trim());
    return (names) => names.some((name) => listed.includes(name));
  }
  const patterns = spellings.map((source) => new RegExp(source));
  return (names) => names.some((name) => patterns.some((pattern) => pattern.test(name)));
}

/**
 * A rule such as `Bash(git push *)` or `Edit(*.ts)`. Throws for one that cannot be read. In doubt it holds, so that a
 * hook runs once too often rather than once too few.
 */
export function conditionOf(rule: string | undefined): (call: ClaudeCall) => boolean {
  if (rule === undefined) return () => true;
  const [, tool, pattern = "*"] = /^([\w*-]+)(?:\((.*)\))?$/s.exec(rule.trim()) ?? [];
  if (!tool) throw new Error(`its "if" is not a rule such as Bash(git *)`);
  const isTool = matcherOf(`^(${tool === "Edit" ? "Edit|Write" : tool.replaceAll("*", ".*")})(__|$)`);
  const [head = "", rest] = pattern.split(/([ :]\*)$/);
  const commands = new RegExp(`^(\\S*/)?${sourceOf(head)}${rest ? "( |$)" : "$"}`);
  // In any folder, and all that lies below it.
  const paths = new RegExp(`(^|/)${sourceOf(pattern.replace(/\/$/, ""))}(/|$)`);
  return ({ names, input: { command, file_path: path } }) => {
    if (!isTool(names)) return false;
    if (typeof command === "string")
      return [...splitAsText(command), ...parsedCommands(command)].some((one) => commands.test(one));
    return typeof path !== "string" || paths.test(path.replaceAll("\\", "/"));
  };
}

const sourceOf = (pattern: string): string =>
  pattern
    .replace(/^[.~]?\/+/, "")
    .replace(/[^\w* /]/g, "\\$&")
    .replace(/\*\*\/|\*+/g, (wild) => (wild === "**/" ? "(.*/)?" : ".*"));

/** What may stand before a command: keywords, assignments, and wrappers with their options. */
const PREFIX = /^((then|do|else|if|!|\w+=\S*|sudo|env|command|time|timeout|nice|nohup|xargs|-\S+|\d\S*) )+/;

/** What bash would run, also inside wrappers and `sh -c`. These lack their quotes and redirections. */
const parsedCommands = (script: string): string[] =>
  findInvocations(script).commands.map(({ words }) => words.map(({ value }) => value).join(" "));

/** The whole and its parts as written, which a rule may quote. It splits more eagerly than any shell would. */
const splitAsText = (script: string): string[] =>
  [script, ...script.split(/[;&|\n`(){}]/)].map((part) =>
    part
      .replace(/(\s|\\\n)+/g, " ")
      .trim()
      .replace(PREFIX, ""),
  );
