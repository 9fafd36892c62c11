import type { ToolInfo } from "@earendil-works/pi-coding-agent";

/** BM25's usual constants: how soon repeats of a word stop counting, and how much a long text is marked down. */
const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.75;
const NAME_WEIGHT = 3;

type Searchable = Pick<ToolInfo, "name" | "description" | "parameters" | "namespace">;

/** The tools that share a word with the query, best first. One that it names exactly comes before all others. */
export function rankTools<T extends Searchable>(tools: readonly T[], query: string): T[] {
  const documents = tools.map((tool) => ({ tool, words: wordsOf(textOf(tool)), score: 0 }));
  const meanLength = documents.reduce((sum, { words }) => sum + words.length, 0) / documents.length;
  for (const term of new Set(wordsOf(query))) {
    const holders = documents.filter(({ words }) => words.includes(term));
    const rarity = Math.log(1 + (documents.length - holders.length + 0.5) / (holders.length + 0.5));
    for (const document of holders) {
      const count = document.words.filter((word) => word === term).length;
      const damping = SATURATION * (1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * document.words.length) / meanLength);
      document.score += (rarity * count * (SATURATION + 1)) / (count + damping);
    }
  }
  const named = new Set(query.split(/[\s,]+/));
  return documents
    .filter(({ score }) => score > 0)
    .sort((a, b) => Number(named.has(b.tool.name)) - Number(named.has(a.tool.name)) || b.score - a.score)
    .map(({ tool }) => tool);
}

function textOf({ name, description, parameters, namespace }: Searchable): string {
  const properties = "properties" in parameters ? Object.entries(parameters.properties ?? {}) : [];
  return [
    `${name} `.repeat(NAME_WEIGHT),
    description,
    namespace?.name,
    namespace?.description,
    ...properties.flatMap(([key, schema]: [string, { description?: string } | null]) => [key, schema?.description]),
  ].join(" ");
}

/** Splits `snake_case` and `camelCase` too, and lets a plural match its singular. */
function wordsOf(text: string): string[] {
  const words: string[] =
    text
      .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.map((word) => word.replace(/(?<=..)ies$/, "y").replace(/(?<=(?:ch|sh|x|ss))es$|(?<=..[^s])s$/, ""));
}
