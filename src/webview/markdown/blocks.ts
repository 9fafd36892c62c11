import { Lexer, type Links, type MarkedToken } from "marked";

export interface Blocks {
  blocks: MarkedToken[];
  /** Definitions of reference links. The object stays the same until they change. */
  links: Links;
}

/** What follows these is read in the same way without them. */
const SELF_CONTAINED = new Set(["space", "heading", "code", "hr"]);

/**
 * Cuts a growing text into Markdown blocks, reading only its unfinished end again. What is inside a block's lines is
 * left for `inlineTokens`, so a long list or table pays only for the row that changed.
 */
export class BlockReader {
  #settledText = "";
  #settled: MarkedToken[] = [];
  #settledLinks: Links = {};
  #links: Links = {};

  read(source: string): Blocks {
    const text = source.replace(/\r\n?/g, "\n");
    if (!text.startsWith(this.#settledText)) [this.#settledText, this.#settled, this.#settledLinks] = ["", [], {}];
    const tail = text.slice(this.#settledText.length);
    const lexer = new Lexer();
    const tokens = lexer.blockTokens(tail, []) as MarkedToken[];

    const open = this.#settle(text, tail, tokens);
    const links = { ...lexer.tokens.links, ...this.#settledLinks };
    if (JSON.stringify(links) !== JSON.stringify(this.#links)) this.#links = links;
    return { blocks: [...this.#settled, ...open].filter(({ type }) => type !== "space"), links: this.#links };
  }

  /** The last block may yet join the one before it, as "2" does a list once it is "2. ". Returns those two. */
  #settle(text: string, tail: string, tokens: MarkedToken[]): MarkedToken[] {
    const limit = tokens.flatMap(({ type }, index) => (type === "space" ? [] : [index])).at(-2) ?? 0;
    let [count, length] = [0, 0];
    // Where a token is not the source to the letter, the place after it is unknown.
    for (let index = 0, end = 0; index < limit; index++) {
      const { raw, type } = tokens[index] as MarkedToken;
      if (!tail.startsWith(raw, end)) break;
      end += raw.length;
      if (SELF_CONTAINED.has(type) || raw.endsWith("\n\n")) [count, length] = [index + 1, end];
    }
    for (const token of tokens.slice(0, count)) {
      this.#settled.push(token);
      if (token.type === "def") this.#settledLinks[token.tag] ??= { href: token.href, title: token.title };
    }
    this.#settledText = text.slice(0, this.#settledText.length + length);
    return tokens.slice(count);
  }
}

export function inlineTokens(text: string, links: Links): MarkedToken[] {
  const lexer = new Lexer();
  lexer.tokens.links = links;
  return lexer.inlineTokens(text) as MarkedToken[];
}
