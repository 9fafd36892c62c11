/** Finds the TypeScript that Sucrase gets wrong without a word. A false alarm, as in a comment, only costs time. */
import type { Node, Program } from "acorn";
import { simple as walk } from "acorn-walk";

const MISREAD = [
  // It drops every namespace, and takes an enum's computed strings for numbers.
  /\b(namespace|module|enum)\s+[\p{ID_Continue}$.]+\s*[{/]/u,
  // It drops these too, though they run their file.
  /\b(import|export)\s*\{\s*\}\s*from\b/,
  // Without the type, `return` may be alone on its line, and the object of `=> <T>{}` is a block.
  /(\breturn|\byield|=>)\s*</,
  // `a + b as number * c` multiplies the sum.
  /\bas\s+(any|number|bigint)\s*([*%+-]|\/[^/*])/,
];

export const isMisread = (source: string): boolean => MISREAD.some((pattern) => pattern.test(source));

/** Whether `code`, which is `source` without its types, has lost lines, or joins two that a type kept apart. */
export function hasJoinedLines(source: string, code: string, program: Program): boolean {
  if (code.split("\n").length !== source.split("\n").length) return true;
  // A field of such a name has become a modifier of the next member.
  if (/^[ \t]*(static[ \t]+)?(get|set|static)[ \t]*(\/[/*].*)?$/m.test(code)) return true;
  let isJoined = false;
  const check = (before: Node, end: number): void => void (isJoined ||= /\n\s*[([`]/.test(code.slice(before.end, end)));
  walk(program, {
    CallExpression: ({ callee, arguments: [first], end }) => check(callee, first?.start ?? end),
    NewExpression: ({ callee, arguments: [first], end }) => check(callee, first?.start ?? end),
    MemberExpression: ({ object, property }) => check(object, property.start),
    TaggedTemplateExpression: ({ tag, quasi }) => check(tag, quasi.start + 1),
  });
  return isJoined;
}
