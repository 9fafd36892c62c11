/** Mentions live in the text, so they go wherever a draft goes: `@src/a.ts`, `@src/a.ts:3-9`, `@"my notes.md"`. */

/** Counted from 1, and inclusive. */
export interface Lines {
  first: number;
  last: number;
}

export interface Mention {
  path: string;
  lines?: Lines;
}

const MENTION = /(?<![^\s(])@(?:"([^"\n]+)"(\S*)|(\S+))/g;
/** Lines, and the punctuation of the sentence around the mention. */
const ENDING = /(?::(\d+)(?:-(\d+))?)?[.,;:!?)]{0,4}$/;

export function formatLines({ first, last }: Lines): string {
  return first === last ? `:${first}` : `:${first}-${last}`;
}

export function formatMention({ path, lines }: Mention): string {
  return `@${/\s|[.,;:!?)]$/.test(path) ? `"${path}"` : path}${lines ? formatLines(lines) : ""}`;
}

/** Whatever looks like one. Most that name no file are decorators or people, and are simply text. */
export function findMentions(text: string): Mention[] {
  const words = new Map([...text.matchAll(MENTION)].map((match) => [match[0], match]));
  return [...words.values()].flatMap(([, quoted, afterQuote, bare = ""]) => {
    const ending = ENDING.exec(afterQuote ?? bare);
    const [, from, to = from] = ending ?? [];
    const path = quoted ?? bare.slice(0, ending?.index);
    const [first = 1, last = 1] = [Number(from), Number(to)].map((line) => Math.max(line, 1)).sort((a, b) => a - b);
    return path ? [{ path, lines: from ? { first, last } : undefined }] : [];
  });
}

/** The mention that is being typed at the end of a text. */
export function mentionBefore(text: string): { prefix: string; query: string } | undefined {
  const [prefix, quoted, bare] = /(?<![^\s(])@(?:"([^"\n]*)|([^\s"]*))$/.exec(text.slice(-500)) ?? [];
  return prefix === undefined ? undefined : { prefix, query: quoted ?? bare ?? "" };
}
