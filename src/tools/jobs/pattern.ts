import { createContext, Script } from "node:vm";

const LONGEST_SEARCH_MS = 500;
/** Quicker searches hold nothing up, and in a flood of output there are many of them. */
const SLOW_SEARCH_MS = 50;
/** Beyond one longest search, slow ones may take this share of the time. */
const SHARE = 0.25;
/** So much of an unfinished line is searched again with the text that follows it. */
const CARRIED = 2000;

/** Looks for a model's pattern in text that comes in pieces, as plain text and as a regular expression. */
export class PatternSearch {
  readonly #literal: string;
  /** Only a script in a context can be interrupted, and an expression can backtrack for years. */
  readonly #script = new Script("expression.test(text)");
  readonly #context: { expression: RegExp | undefined; text: string };
  readonly #started = performance.now();
  #spentMs = 0;
  #openLine = "";

  constructor(pattern: string) {
    this.#literal = pattern.toLowerCase();
    this.#context = { expression: toExpression(pattern), text: "" };
    createContext(this.#context);
  }

  /** `"slow"` means that the search cannot go on. */
  feed(piece: string): "found" | "slow" | undefined {
    const text = this.#openLine + piece;
    this.#openLine = text.slice(text.lastIndexOf("\n") + 1).slice(-CARRIED);
    if (text.toLowerCase().includes(this.#literal)) return "found";
    if (!this.#context.expression) return undefined;
    const start = performance.now();
    if (this.#spentMs > LONGEST_SEARCH_MS + SHARE * (start - this.#started)) return "slow";
    this.#context.text = text;
    try {
      return this.#script.runInContext(this.#context, { timeout: LONGEST_SEARCH_MS }) ? "found" : undefined;
    } catch {
      return "slow";
    } finally {
      const tookMs = performance.now() - start;
      if (tookMs > SLOW_SEARCH_MS) this.#spentMs += tookMs;
    }
  }
}

/** `undefined` for plain words, and for text such as `ready (`, which is not an expression. */
function toExpression(pattern: string): RegExp | undefined {
  try {
    return /[\\^$.*+?()[{|]/.test(pattern) ? new RegExp(pattern, "im") : undefined;
  } catch {
    return undefined;
  }
}
