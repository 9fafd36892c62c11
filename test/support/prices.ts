import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Project } from "./project.ts";

/** The usage of a reply that costs $0.25, once the models are priced. */
export const QUARTER = { input: 250, output: 0 };

export function priceModels(
  { agentDir }: Project,
  cost = { input: 1000, output: 1000, cacheRead: 0, cacheWrite: 0 },
): void {
  const path = join(agentDir, "models.json");
  const config = JSON.parse(readFileSync(path, "utf8"));
  for (const model of config.providers.scripted.models) model.cost = cost;
  writeFileSync(path, JSON.stringify(config));
}
