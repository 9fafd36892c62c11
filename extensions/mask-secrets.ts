/** Takes keys and passwords out of tool results, before the model or the history sees them. */
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

const MASK = "[secret masked]";

/** The first group, if it has anything, is kept. */
const SECRETS = [
  /()-----BEGIN [A-Z ]*PRIVATE KEY-----[^]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/g,
  /()\b(?:sk-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|npm_|AIza)[\w-]{20,}/g,
  /()\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g,
  /()(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+/g,
  /(\bBearer )[\w.~+/=-]{16,}/g,
  /(:\/\/[^\s:/@]*:)[^\s/@]+(?=@)/g,
  // `DB_PASSWORD=…` and `"apiKey": "…"`, but not code such as `token = next()`.
  /((?:KEY|SECRET|TOKEN|PASSWORD)=)[^\s"'$]{6,}/g,
  /((?:(?:api|secret|access)[_-]?key|secret|token|password)["']? ?[:=] ?["'])[^\n"'$]{6,}(?=["'])/gi,
];

export default function (pi: ExtensionAPI) {
  pi.on("tool_result", ({ content, details, structuredContent }) => {
    const result = { content, details, structuredContent };
    let found = false;
    const masked = JSON.stringify(result, function (this: { type?: string }, _key, value: unknown) {
      if (typeof value !== "string" || this.type === "image") return value;
      const text = SECRETS.reduce((rest, secret) => rest.replace(secret, `$1${MASK}`), value);
      found ||= text !== value;
      return text;
    });
    return found ? (JSON.parse(masked) as typeof result) : undefined;
  });

  // The model has seen only the mask, so a file that it writes back would lose the secret.
  pi.on("tool_call", ({ toolName, input }) => {
    if ((toolName !== "write" && toolName !== "edit") || !JSON.stringify(input).includes(MASK)) return;
    return { block: true, reason: `That would replace a secret with ${MASK}. Edit around those lines.` };
  });
}
