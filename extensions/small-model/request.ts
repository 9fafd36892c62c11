/** What can be told from a model's name and from the user's words, without asking the model. */

const MAX_BILLIONS = 2;
const SIZE = /(?<![a-z\d.])(\d+(?:[._]\d+)?)([bm])(?![a-z\d])/gi;
const CHANGE =
  /(^|[.!:,\n]\s*|\b(please|and|then) )(add|change|convert|correct|create|fix|implement|make|raise|refactor|remove|rename|replace|rewrite|set|update|write) /i;

/** Goes by the largest size that the name states. A figure under 100M is not a size, as in `sonnet[1m]`. */
export function isSmall({ id, name }: { id: string; name: string }): boolean {
  const billions = [...`${id} ${name}`.matchAll(SIZE)].map(
    ([, size = "", unit = ""]) => Number(size.replace("_", ".")) / (unit.toLowerCase() === "m" ? 1000 : 1),
  );
  const largest = Math.max(...billions);
  return largest >= 0.1 && largest <= MAX_BILLIONS;
}

/** Only a plain order counts, so that no question about a file ends in a change to it. */
export const asksForChange = (request: string): boolean => CHANGE.test(request);

/** The words that look like the path of a file. */
export function namedPaths(request: string): string[] {
  const words = request.split(/[\s"'`,;:()]+/).map((word) => word.replace(/^@|[.!?]+$/g, ""));
  return [...new Set(words)].filter((word) => /\.[a-z]\w*$/i.test(word));
}
