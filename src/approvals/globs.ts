/** The globs in rules. Folders have names such as `(admin)` and `[post-id]`, which picomatch takes for syntax. */
import { posix } from "node:path";
import picomatch from "picomatch";

/** As in `*.@(pem|key)`. */
const HAS_CHOICES = /[?*+@!]\(|\|/;

/** A glob for exactly this text. It uses no backslash, which is a separator on Windows. */
export const literally = (text: string): string => text.replace(/[()[{}*?+@|"]/g, "[$&]");

/** A pattern's two readings: with brackets as a glob has them, and as part of a name. */
export function readingsOf(pattern: string): string[] {
  const asGlob = HAS_CHOICES.test(pattern)
    ? pattern
    : pattern.replace(/\\.|\[[^\]/]+\]|[()+"]/g, (text) => (text.length > 1 ? text : literally(text)));
  const asNames = pattern.replace(/\{[^{}]*,[^{}]*\}|[^*?]/g, (text) => (text.length > 1 ? text : literally(text)));
  return [...new Set([asGlob, asNames])];
}

/** A leading `!` makes a pattern match everything else, unless it opens a group. */
export function splitNegation(pattern: string): [isNegated: boolean, rest: string] {
  return /^![^(]/.test(pattern) ? [true, pattern.slice(1)] : [false, pattern];
}

/** A glob for the relative paths that a pattern does not match, and that are not below it if it is a plain path. */
export function allBut(pattern: string): string {
  const plain = literally(pattern).replace(/\/$/, "");
  const globs = readingsOf(pattern.includes("/") ? pattern : `**/${pattern}`);
  // In a group, picomatch lets no `**` at either end stand for nothing, and needs a `)` after one at the end.
  const variants = globs
    .flatMap((glob) => [glob, glob.replace(/^\*\*\//, "")])
    .flatMap((glob) => [glob, glob.replace(/\/\*\*$/, "")]);
  const choices = new Set([plain, posix.join(plain, "**"), ...variants]);
  return `!(${Array.from(choices, (choice) => `@(${choice})`).join("|")})`;
}

/** A search holds every file against every rule. */
const matchers = new Map<string, picomatch.Matcher>();

/** Without a `/`, a pattern is for the last name of a path. */
export function matchesPath(pattern: string, path: string): boolean {
  const options = { dot: true, nonegate: true, basename: !pattern.includes("/"), nocase: process.platform === "win32" };
  const matcher = matchers.get(pattern) ?? picomatch(readingsOf(pattern), options);
  matchers.set(pattern, matcher);
  return matcher(path);
}

/** For a tool or a host. */
export function matchesName(pattern: string, name: string): boolean {
  const [isNegated, rest] = splitNegation(pattern);
  return isNegated !== picomatch.isMatch(name, readingsOf(rest), { dot: true, nonegate: true, bash: true });
}
