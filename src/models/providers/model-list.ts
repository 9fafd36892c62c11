import { type AnyModel, getModelType, isModelType, type Provider } from "@earendil-works/pi-ai";
import type { ProviderConfig } from "../../api/index.ts";
import { isJsonObject } from "../../base/json-file.ts";
import type { ModelDefinition, ProviderEntry } from "./provider-config.ts";

/** What a provider is made of. Later layers overlay earlier ones field by field. */
export interface Layers {
  readonly id: string;
  /** Built in, or a whole provider from an extension. */
  readonly base?: Provider;
  readonly file?: ProviderEntry;
  readonly registration?: ProviderConfig;
}

const FREE = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
const CHAT_DEFAULTS = { reasoning: false, contextWindow: 128_000, maxTokens: 16_384 };

/** A provider's models of every type. Throws if one has no address or format. */
export function listModels(layers: Layers): AnyModel[] {
  const { base, file = {}, registration = {} } = layers;
  const inherited = base?.getAllModels?.() ?? base?.getModels() ?? [];
  // A gateway's address is where its list comes from, and each model has its own.
  const baseUrl = file.oauth ? undefined : file.baseUrl;
  const fromFile = [
    ...inherited.map((model) => overlay(model, { baseUrl, compat: file.compat })),
    ...(file.models ?? []).map((model) => define(overlay({ compat: file.compat }, model), layers, inherited)),
  ];
  const models =
    registration.models?.map((model) => define(model as ModelDefinition, layers, fromFile)) ??
    fromFile.map((model) => overlay(model, { baseUrl: registration.baseUrl }));
  const unique = new Map(models.map((model) => [`${getModelType(model)} ${model.id}`, model]));
  return [...unique.values()].map((model) =>
    overlay(model, { ...file.modelOverrides?.[model.id], headers: undefined }),
  );
}

/** The headers configured for one model. They stay off the model, because they are resolved for each request. */
export function modelHeaders({ file, registration }: Layers, model: AnyModel): Record<string, string> {
  const isIt = ({ id, type = "chat" }: Pick<ModelDefinition, "id" | "type">): boolean =>
    id === model.id && isModelType(model, type);
  return {
    ...file?.models?.findLast(isIt)?.headers,
    ...registration?.models?.findLast(isIt)?.headers,
    ...file?.modelOverrides?.[model.id]?.headers,
  };
}

function define(definition: ModelDefinition, layers: Layers, known: readonly AnyModel[]): AnyModel {
  const { id, type = "chat" } = definition;
  const { file, registration } = layers;
  const siblings = known.filter((model) => isModelType(model, type));
  const like = siblings.find((model) => model.id === id) ?? siblings[0];
  const api = definition.api ?? (type === "chat" ? (registration?.api ?? file?.api) : undefined) ?? like?.api;
  const baseUrl = definition.baseUrl ?? registration?.baseUrl ?? file?.baseUrl ?? like?.baseUrl;
  if (api === undefined) throw new Error(`model "${id}" needs an "api", such as "openai-completions"`);
  if (baseUrl === undefined && !registration?.streamSimple) throw new Error(`model "${id}" needs a "baseUrl"`);
  const defaults = { name: id, input: ["text"], cost: FREE, baseUrl: "", ...(type === "chat" && CHAT_DEFAULTS) };
  return overlay(defaults, { ...definition, provider: layers.id, api, baseUrl, headers: undefined }) as AnyModel;
}

/** Objects merge field by field, other values replace, and `undefined` changes nothing. */
function overlay<Base extends object, Patch extends object>(base: Base, patch: Patch): Base & Patch {
  const merged = new Map<string, unknown>(Object.entries(base));
  for (const [key, value] of new Map<string, unknown>(Object.entries(patch))) {
    const current = merged.get(key);
    if (value === undefined) continue;
    merged.set(key, isJsonObject(current) && isJsonObject(value) ? overlay(current, value) : value);
  }
  return Object.fromEntries(merged) as Base & Patch;
}
