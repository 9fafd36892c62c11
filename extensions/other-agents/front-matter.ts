/**
 * Front matter as other agents take it. Much of it is not YAML, such as `globs: *.ts,*.tsx`, so it is read by lines.
 */
import { splitMarkdown } from "../../src/resources/markdown-parts.ts";

export interface Document {
  body: string;
  hasFields: boolean;
  /** Prose, in which `#` is not a comment. Empty if the field is missing. Case, `-` and `_` in a name do not count. */
  text(name: string): string;
  /** A name, number or switch. */
  value(name: string): string;
  /** From a YAML list of either kind, or from text with commas. */
  list(name: string): string[];
  flag(name: string): boolean | undefined;
}

/** A field of the top level, with all lines up to the next. */
const FIELD = /^([\w-]+)[ \t]*:(.*(?:\n(?![\w-]+[ \t]*:).*)*)/gm;
const COMMENT = /(?:^|\s)#.*/g;
const NULL = /^(?:null|~)$/i;
/** A comma between braces belongs to the glob. */
const ITEM = /(?:\{[^{}\n]*\}|[^,\n])+/g;

const keyOf = (name: string): string => name.toLowerCase().replace(/[-_]/g, "");
const oneLine = (text: string): string =>
  text
    .replace(/\s+/g, " ")
    .trim()
    .replace(/^(["'])(.*)\1$/, "$2");

export function parseDocument(content: string): Document {
  const { header, body } = splitMarkdown(content);
  const matches = [...(header?.yaml ?? "").matchAll(FIELD)];
  const fields = new Map(matches.map(([, name = "", value = ""]) => [keyOf(name), value.trim()]));
  const written = (name: string): string =>
    (fields.get(keyOf(name)) ?? "").replace(NULL, "").replace(/^[|>][-+\d]*[ \t]*\n/, "");
  const uncommented = (name: string): string => written(name).replace(COMMENT, "").trim();
  const value = (name: string): string => oneLine(uncommented(name));
  return {
    body,
    hasFields: header !== undefined,
    value,
    text: (name) => oneLine(written(name).replace(/\n#.*/g, "").replaceAll("\\n", " ")),
    list(name) {
      const inner = uncommented(name).replace(/^\[([^]*)\]$/, "$1");
      const items: string[] = inner.match(ITEM) ?? [];
      return items.map((item) => item.trim().replace(/^(?:-\s+)?["']?|["']$/g, "")).filter((item) => item !== "");
    },
    flag: (name) => (value(name) === "" ? undefined : /^(true|yes)\b/i.test(value(name))),
  };
}
