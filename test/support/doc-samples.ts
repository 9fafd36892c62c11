import { readFileSync } from "node:fs";

/** The TypeScript blocks of a page under `docs/`. */
export function samplesOf(page: string): string[] {
  return [...readFileSync(`docs/${page}.md`, "utf8").matchAll(/^```ts\r?\n([^]*?)^```/gm)].map(([, code = ""]) => code);
}
