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

/** People write `argument-hint: [file] [focus]` without quotes, which YAML would take for a broken list. */
const BRACKETED_HINT = /^(argument-hint: +)(\[.*)$/im;

/** Splits Markdown from the YAML between `---` lines at its top. Throws if that YAML is broken. */
export function parseFrontmatter(content: string): MarkdownFile {
  return parse(splitMarkdown(content), (reason, line) => new Error(`Line ${line}: ${reason}`));
}

export function readMarkdownFile(path: string): MarkdownFile {
  return parse(readMarkdownParts(path), (reason, line) => new FileError(path, reason, line));
}

function parse({ header, body }: MarkdownParts, failure: (reason: string, line: number) => Error): MarkdownFile {
  if (!header) return { frontmatter: {}, body };
  const yaml = header.yaml
    .replace(PASTED_SPACE, "$1 ")
    .replace(BRACKETED_HINT, (_, key: string, hint: string) => key + JSON.stringify(hint.trim()));
  const document = parseDocument(yaml, { prettyErrors: false });
  const [error] = document.errors;
  if (error) {
    const line = header.line + yaml.slice(0, error.pos[0]).split("\n").length;
    // The usual slip is a description with a colon in it, for which the parser's own words are no help.
    const reason = error.code === "BLOCK_AS_IMPLICIT_KEY" ? 'a value that holds ": " needs quotes' : error.message;
    throw failure(`the front matter is not valid YAML: ${reason}`, line);
  }
  const value: unknown = document.toJS();
  return { frontmatter: isJsonObject(value) ? value : {}, body };
}
