import { readMarkdownParts } from "./markdown-parts.ts";
import type { Resources } from "./resources.ts";
import { formatSkillCall } from "./skills.ts";

/** Expands `/skill:name request` and `/template arguments`. Any other text comes back as it is. */
export function expandPrompt(text: string, { skills, prompts }: Pick<Resources, "skills" | "prompts">): string {
  const name = /^\/(\S+)/.exec(text)?.[1];
  if (name === undefined) return text;
  const rest = text.slice(1 + name.length).trim();

  const skill = skills.find((candidate) => `skill:${candidate.name}` === name);
  if (skill) {
    const call = formatSkillCall(skill, readMarkdownParts(skill.filePath).body);
    return rest ? `${call}\n\n${rest}` : call;
  }
  const template = prompts.find((candidate) => candidate.name === name);
  return template ? substituteArguments(template.content, splitArguments(rest)) : text;
}

/** Splits at white space. A quote counts only at the start of an argument, and only if it is closed. */
export function splitArguments(text: string): string[] {
  const argument = /"((?:\\"|\\(?!")|[^"\\])*)"(\S*)|'((?:\\'|\\(?!')|[^'\\])*)'(\S*)|\S+/g;
  return [...text.matchAll(argument)].map(([whole, double, afterDouble = "", single, afterSingle = ""]) => {
    if (double !== undefined) return double.replaceAll('\\"', '"') + afterDouble;
    return single === undefined ? whole : single.replaceAll("\\'", "'") + afterSingle;
  });
}

const PLACEHOLDER = /\$(\d+|@|ARGUMENTS)|\$\{(\d+|@|ARGUMENTS):-([^}]*)\}|\$\{@:(\d+)(?::(\d+))?\}/g;

/** Fills in `$1`, `$@`, `${1:-default}` and `${@:from:count}` in one pass, so a `$` in an argument stays as typed. */
export function substituteArguments(content: string, values: readonly string[]): string {
  const valueOf = (key: string): string => (/^\d/.test(key) ? (values[Number(key) - 1] ?? "") : values.join(" "));
  return content.replace(
    PLACEHOLDER,
    (_, plain?: string, key?: string, fallback?: string, from?: string, count?: string) => {
      if (plain) return valueOf(plain);
      if (key) return valueOf(key) || (fallback ?? "");
      const start = Math.max(Number(from) - 1, 0);
      return values.slice(start, count === undefined ? undefined : start + Number(count)).join(" ");
    },
  );
}
