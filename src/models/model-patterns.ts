import type { ThinkingLevel } from "@earendil-works/pi-agent-core";
import type { Api, Model } from "@earendil-works/pi-ai";

export const THINKING_LEVELS: readonly ThinkingLevel[] = ["off", "minimal", "low", "medium", "high", "xhigh", "max"];

export interface PatternMatch {
  /** Best first. */
  models: Model<Api>[];
  /** The pattern without its thinking level. */
  name: string;
  thinkingLevel?: ThinkingLevel;
}

export function referenceOf({ provider, id }: Pick<Model<Api>, "provider" | "id">): string {
  return `${provider}/${id}`;
}

function isGlob(pattern: string): boolean {
  return /[*?]/.test(pattern);
}

/** Finds models by `provider/id`, id, glob, or a part of the id or name, in any letter case, with an optional `:level`. */
export function matchPattern(pattern: string, models: readonly Model<Api>[]): PatternMatch {
  const whole = pattern.trim();
  const thinkingLevel = THINKING_LEVELS.find((level) => whole.toLowerCase().endsWith(`:${level}`));
  // Ids may hold colons themselves.
  if (!thinkingLevel || exactMatches(whole.toLowerCase(), models).length > 0)
    return { name: whole, models: matchName(whole.toLowerCase(), models) };
  const name = whole.slice(0, whole.lastIndexOf(":"));
  return { name, thinkingLevel, models: matchName(name.toLowerCase(), models) };
}

function matchName(name: string, models: readonly Model<Api>[]): Model<Api>[] {
  if (isGlob(name)) {
    const source = name
      .replace(/[.+^${}()|[\]\\]/g, "\\$&")
      .replace(/\*+/g, ".*")
      .replaceAll("?", ".");
    const glob = new RegExp(`^${source}$`, "i");
    return models.filter((model) => glob.test(model.id) || glob.test(referenceOf(model)));
  }
  const exact = exactMatches(name, models);
  return exact.length > 0 ? exact : partialMatches(name, models);
}

function exactMatches(name: string, models: readonly Model<Api>[]): Model<Api>[] {
  const byReference = models.filter((model) => referenceOf(model).toLowerCase() === name);
  return [...byReference, ...models.filter(({ id }) => id.toLowerCase() === name)];
}

/** Each provider's newest model of those that hold the text. An alias goes before a dated snapshot. */
function partialMatches(name: string, models: readonly Model<Api>[]): Model<Api>[] {
  const holdsText = (model: Model<Api>): boolean => {
    const prefix = `${model.provider.toLowerCase()}/`;
    const text = name.startsWith(prefix) ? name.slice(prefix.length) : name;
    return text !== "" && (model.id.toLowerCase().includes(text) || model.name.toLowerCase().includes(text));
  };
  const isDated = ({ id }: Model<Api>): number => Number(/-\d{8}$/.test(id));
  const ranked = models
    .filter(holdsText)
    .sort((a, b) => isDated(a) - isDated(b) || b.id.localeCompare(a.id, "en", { numeric: true }));
  return ranked.filter((model) => model === ranked.find(({ provider }) => provider === model.provider));
}
