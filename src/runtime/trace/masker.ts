import { createHmac, randomBytes } from "node:crypto";

/** Ends like the name of a credential. So `x-api-key` does, and `max_tokens` and `keyword` do not. */
const NAME = String.raw`(?:key|token|secret|passw(?:or)?d|passphrase|credentials?|authorization|auth|cookie|signature)`;
const SECRET_NAME = new RegExp(`${NAME}$|^(?:access|refresh)$`, "i");

/** How the keys of well-known services begin. */
export const KEY_PREFIX = "sk-|[sr]k_live_|gsk_|xai-|hf_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|npm_|AIza|A[KS]IA";

/** Each has two groups: what comes before the secret, and the secret. */
const SECRET_TEXT = [
  /()(-----BEGIN [A-Z ]*PRIVATE KEY-----[^]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$))/g,
  new RegExp(String.raw`()\b((?:${KEY_PREFIX})[\w-]{16,})`, "g"),
  /()(?<![\w-])(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+)/g,
  /(\b(?:Bearer |Authorization: Basic ))([\w.~+/=-]{8,})/gi,
  /(:\/\/[^\s:/@]*:)([^\s/@]+)(?=@)/g,
  new RegExp(String.raw`((?:${NAME}|"access|"refresh)\\?["']? ?[:=] ?\\?["'])([^\n"'\\‹]{6,})`, "gi"),
  new RegExp(String.raw`(${NAME}(?:=|: ))(?!Bearer |Basic )([^\s"'&‹]{8,})`, "gi"),
];

const MIN_KNOWN_LENGTH = 8;
const MAX_KNOWN = 200;

/** Hides credentials: by the name of their field, by their look, and by having met them in a header or the environment. */
export class Masker {
  readonly #mask: (secret: string) => string;
  readonly #known = new Set<string>();

  constructor(mask = fingerprints()) {
    this.#mask = mask;
    this.learn(process.env);
  }

  /** Remembers the credentials among these, to find them later in any text. */
  learn(values: Record<string, unknown>): void {
    for (const [name, value] of Object.entries(values)) {
      const secret = typeof value === "string" && SECRET_NAME.test(name) ? value.replace(/^\w+ /, "") : "";
      if (secret.length >= MIN_KNOWN_LENGTH && this.#known.size < MAX_KNOWN) this.#known.add(secret);
    }
  }

  field(name: string, value: string): string {
    return value !== "" && (SECRET_NAME.test(name) || /^x-.*(auth|session)/i.test(name))
      ? this.#mask(value)
      : this.text(value);
  }

  text(text: string): string {
    const hide = (_: string, before: string, secret: string): string => before + this.#mask(secret);
    let masked = SECRET_TEXT.reduce((rest, pattern) => rest.replace(pattern, hide), text);
    for (const secret of this.#known) masked = masked.replaceAll(secret, () => this.#mask(secret));
    return masked;
  }
}

/** Different secrets get different masks, so that a diff still shows one being swapped. */
function fingerprints(): (secret: string) => string {
  const salt = randomBytes(16);
  return (secret) => `‹masked:${createHmac("sha256", salt).update(secret).digest("hex").slice(0, 4)}›`;
}
