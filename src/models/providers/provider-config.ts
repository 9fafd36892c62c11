import type { Api, Model, ModelType } from "@earendil-works/pi-ai";
import type { ProviderConfig } from "../../api/index.ts";
import { isJsonObject } from "../../base/json-file.ts";

/** A model as it is written in `models.json` or by an extension. What it leaves out has a default. */
export type ModelDefinition = { id: string; type?: ModelType } & Partial<Omit<Model<Api>, "type" | "provider">>;

/** A provider's entry in `models.json`. */
export interface ProviderEntry extends Pick<
  ProviderConfig,
  "name" | "baseUrl" | "apiKey" | "api" | "headers" | "authHeader"
> {
  oauth?: "radius";
  compat?: Model<Api>["compat"];
  models?: ModelDefinition[];
  modelOverrides?: Record<string, Partial<ModelDefinition>>;
}

/** A field that does not hold what it should. */
export interface Mistake {
  path: (string | number)[];
  expected: string;
}

type Check = (value: unknown) => Mistake | undefined;

const is =
  (expected: string, test: (value: unknown) => boolean): Check =>
  (value) =>
    test(value) ? undefined : { path: [], expected };

const text = is("text", (value) => typeof value === "string");
const name = is("text that is not empty", (value) => typeof value === "string" && value !== "");
const flag = is("true or false", (value) => typeof value === "boolean");
const number = is("a number", (value) => typeof value === "number");
const count = is("a number above 0", (value) => typeof value === "number" && value > 0);
const object = is("an object, in { }", isJsonObject);
const address = is(
  "an address that starts with http:// or https://",
  (value) => typeof value === "string" && /^https?:\/\/\S/i.test(value),
);

function firstMistake(parts: [key: string | number, value: unknown, check?: Check][]): Mistake | undefined {
  for (const [key, value, check] of parts) {
    const mistake = check?.(value);
    if (mistake) return { ...mistake, path: [key, ...mistake.path] };
  }
  return undefined;
}

function listOf(check: Check): Check {
  return (value) =>
    Array.isArray(value)
      ? firstMistake(value.map((item, index) => [index, item, check]))
      : { path: [], expected: "a list, in [ ]" };
}

function recordOf(check: Check): Check {
  return (value) =>
    isJsonObject(value) ? firstMistake(Object.entries(value).map(([key, item]) => [key, item, check])) : object(value);
}

/** Unknown fields pass, so that a file written for a later version still loads. */
function fields(checks: Record<string, Check>, required: string[] = []): Check {
  return (value) => {
    if (!isJsonObject(value)) return object(value);
    const given = Object.keys(checks).filter((key) => value[key] !== undefined || required.includes(key));
    return firstMistake(given.map((key) => [key, value[key], checks[key]]));
  };
}

const MODEL_FIELDS = {
  id: name,
  name: text,
  api: name,
  baseUrl: address,
  reasoning: flag,
  input: listOf(is('"text" or "image"', (value) => value === "text" || value === "image")),
  cost: fields({ input: number, output: number, cacheRead: number, cacheWrite: number, tiers: listOf(object) }),
  contextWindow: count,
  maxTokens: count,
  headers: recordOf(text),
  compat: object,
  inputLimits: object,
  thinkingLevelMap: object,
  samplingParams: object,
  samplingParamsByThinkingLevel: recordOf(object),
};

export const checkProviderEntry: Check = fields({
  name: text,
  baseUrl: address,
  apiKey: text,
  api: name,
  oauth: is('"radius"', (value) => value === "radius"),
  headers: recordOf(text),
  authHeader: flag,
  compat: object,
  models: listOf(fields(MODEL_FIELDS, ["id"])),
  modelOverrides: recordOf(fields(MODEL_FIELDS)),
});

/** Looser than a file's entry: an extension that streams by itself may put anything in `baseUrl`. */
export const checkRegistration: Check = fields({
  baseUrl: text,
  apiKey: text,
  headers: recordOf(text),
  models: listOf(fields({ id: name }, ["id"])),
});

export function describeMistake({ path, expected }: Mistake): string {
  const field = path.map((key) => (typeof key === "number" ? `[${key}]` : `.${key}`)).join("");
  return `${field.slice(1) || "it"} must be ${expected}`;
}
