/** Models pass long text, such as a commit's message, as `"$(cat <<'EOF' … EOF)"`. That is a constant. */
import type { Redirection, Word, WordPart } from "unbash";

/** `cat` with no option, operand or other redirection, and no command after it. */
const HERE_DOCUMENT = /^\$\([ \t\n]*cat *<<(-?) *(['"]?)(\w+)\2 *\n((?:.*\n)*?)(\t*)\3\n[ \t\n]*\)$/;

/**
 * The bash 3.2 of macOS finds the end of a substitution by pairing quotes and brackets, even those of a here-document.
 * In such text they all pair up, whether or not it takes a `#` for a comment.
 */
const PAIRED = /^(?:[^'"`()\\$#]|'[^']*'|"[^"`\\$]*"|`[^'"`()\\$#]*`|\([^'"`()\\$#]*\)|#[^'"`()\\$\n]*\n)*$/;

/** The value of a word whose only expansions are such substitutions, provided that `cat` is the usual program. */
export function constantOf({ parts = [] }: Word, platform = process.platform): string | undefined {
  const valueOf = (part: WordPart, isQuoted: boolean): string | undefined => {
    if (part.type === "Literal") return part.value;
    if (part.type === "DoubleQuoted") return joined(part.parts.map((inner) => valueOf(inner, true)));
    // Outside quotes, bash would split the text into words and expand the patterns in it.
    return part.type === "CommandExpansion" && isQuoted ? outputOf(part.text, platform) : undefined;
  };
  const hasSubstitution = parts.some(
    (part) => part.type === "DoubleQuoted" && part.parts.some(({ type }) => type === "CommandExpansion"),
  );
  // The quotes may follow an option's name. Other text outside them could hold a `~`.
  const isPlain = parts.every((part) => part.type === "DoubleQuoted" || /^[\w=-]+$/.test(part.text));
  return hasSubstitution && isPlain ? joined(parts.map((part) => valueOf(part, false))) : undefined;
}

/** Whether it is a here-document that expands nothing, as `<<'EOF'` is. */
export function isConstantInput(redirect: Redirection): boolean {
  if (redirect.type !== "HereDoc" || redirect.descriptor || !redirect.closing) return false;
  return /^(['"])\w+\1$/.test(redirect.delimiter?.text ?? "");
}

function outputOf(substitution: string, platform: NodeJS.Platform): string | undefined {
  const [, stripsTabs, quote, delimiter, written = "", indent] = HERE_DOCUMENT.exec(substitution) ?? [];
  if (delimiter === undefined || (indent && !stripsTabs)) return undefined;
  const body = stripsTabs ? written.replace(/^\t+/gm, "") : written;
  const expands = !quote && /[$`\\]/.test(body);
  // In a substitution, bash also ends the document at `EOF)`, and some versions join lines first.
  const mayEndEarly = body.split("\n").some((line) => line.startsWith(delimiter) || line.endsWith("\\"));
  if (expands || mayEndEarly || (platform === "darwin" && !PAIRED.test(body))) return undefined;
  return body.replace(/(?<!\n)\n+$/, "");
}

const joined = (pieces: (string | undefined)[]): string | undefined =>
  pieces.includes(undefined) ? undefined : pieces.join("");
