import { parseDocument } from "yaml";
import { FileError } from "../base/errors.ts";
import { isJsonObject, type JsonObject } from "../base/json-file.ts";
import { type MarkdownParts, readMarkdownParts, splitMarkdown } from "./markdown-parts.ts";

export interface MarkdownFile {
  frontmatter: JsonObject;
  body: string;
}

/** Text copied from a web page may have a no-break space after the colon, which nobody can see. */
const PASTED_SPACE = /^([\w-]+:)\u00A0/gm;

/** A field of the top level, with the indented lines that continue it. */
const FIELD = /^([\w-]+):(?=\s)(.*(?:\n+[ \t].*)*)/gm;
const QUOTED_OR_BLOCK = /^(?:"(?:[^"\\]|\\[^])*"|'(?:[^']|'')*')(?:\s+#[^]*)?$|^[|>][-+\d]*[ \t]*(?:#.*)?(?:\n|$)/;
const WORDS_WITH_COLON = /^[ \t]+[\p{L}\d][^#]*:(?:\s|$)/u;

/** The fields of a skill or template that are text whatever they hold. */
const TEXT_FIELDS = ["description", "argument-hint"];

/** Splits Markdown from the YAML between `---` lines at its top. Throws if that YAML is broken. */
export function parseFrontmatter(content: string): MarkdownFile {
  return parse(splitMarkdown(content), ["argument-hint"], (reason, line) => new Error(`Line ${line}: ${reason}`));
}

export function readMarkdownFile(path: string): MarkdownFile {
  return parse(readMarkdownParts(path), TEXT_FIELDS, (reason, line) => new FileError(path, reason, line));
}

function parse(
  { header, body }: MarkdownParts,
  textFields: string[],
  failure: (reason: string, line: number) => Error,
): MarkdownFile {
  if (!header) return { frontmatter: {}, body };
  const yaml = quoteText(header.yaml.replace(PASTED_SPACE, "$1 "), textFields);
  const document = parseDocument(yaml, { prettyErrors: false });
  const [error] = document.errors;
  if (error) {
    const line = header.line + yaml.slice(0, error.pos[0]).split("\n").length;
    // The usual mistake is a nested value with a colon in it, for which the parser's own words are no help.
    const reason = error.code === "BLOCK_AS_IMPLICIT_KEY" ? 'a value that holds ": " needs quotes' : error.message;
    throw failure(`the front matter is not valid YAML: ${reason}`, line);
  }
  const value: unknown = document.toJS();
  return { frontmatter: isJsonObject(value) ? value : {}, body };
}

/** People write `Good for: logs`, `issue #7` and `[file] [focus]` without quotes, which YAML would refuse or cut short. */
function quoteText(yaml: string, textFields: string[]): string {
  return yaml.replace(FIELD, (field, name: string, written: string) => {
    const value = written.trim();
    const isText = textFields.includes(name.toLowerCase())
      ? value !== "" && !QUOTED_OR_BLOCK.test(value)
      : WORDS_WITH_COLON.test(written);
    if (!isText) return field;
    const lines = value.split("\n").map((line) => line.trim());
    const text = lines.join("\n").replace(/\n(\n*)/g, (_, blankLines: string) => blankLines || " ");
    // The line breaks stay, so that an error further down has its true line.
    return `${name}: ${JSON.stringify(text)}${written.replace(/[^\n]+/g, "")}`;
  });
}
