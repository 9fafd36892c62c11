import type { ThinkingLevel } from "@earendil-works/pi-agent-core";
import type { Api, Model } from "@earendil-works/pi-ai";
import type { ResolveCliModelResult, ScopedModel, Settings } from "../api/index.ts";
import { matchPattern, referenceOf } from "./model-patterns.ts";
import type { ModelRuntime } from "./model-runtime.ts";
import { defaultModelIds, isBuiltIn } from "./providers/catalog.ts";

export interface ModelWishes {
  requested?: { provider?: string; pattern: string };
  /** The model that the chat used last. */
  saved?: { provider: string; modelId: string } | null;
  /** The model that the user picked last, in any chat. */
  recent?: { provider: string; modelId: string };
  settings: Pick<Settings, "defaultProvider" | "defaultModel" | "enabledModels">;
}

export interface ChosenModel {
  model: Model<Api> | undefined;
  thinkingLevel?: ThinkingLevel;
  warning?: string;
}

/**
 * The model that a session starts with: the one requested, the chat's own, the user's last or default, or any
 * that has credentials. Throws if a requested model cannot be found.
 */
export async function chooseModel(models: ModelRuntime, wishes: ModelWishes): Promise<ChosenModel> {
  await models.settled();
  if (!namesOwnModel(models, wishes)) await models.loadCatalog();
  const { requested, saved, recent, settings } = wishes;
  if (requested) {
    const { provider: cliProvider, pattern: cliModel } = requested;
    const { error, ...choice } = resolveCliModel({ cliProvider, cliModel, modelRuntime: models });
    if (error) throw new Error(error);
    return choice;
  }
  const last = saved && usable(models, saved.provider, saved.modelId);
  if (last) return { model: last };
  const picked = recent && usable(models, recent.provider, recent.modelId);
  const choice: ChosenModel = picked ? { model: picked } : defaultChoice(models, settings);
  // With no model at all, any provider's missing key may be the reason.
  const wished = choice.model
    ? [saved?.provider, picked ? undefined : settings.defaultProvider]
    : models.getProviders().map(({ id }) => id);
  const warned = (warning?: string): ChosenModel => {
    const reasons = [...new Set(wished)].flatMap((id) => (id ? missingKey(models, id) : []));
    return { ...choice, warning: [warning ?? [], reasons].flat().join(" ") || undefined };
  };
  if (!saved) return warned(choice.warning);
  const instead = choice.model ? ` It continues with ${referenceOf(choice.model)}.` : "";
  return warned(`This chat used ${saved.provider}/${saved.modelId}, which is not available.${instead}`);
}

function missingKey(models: ModelRuntime, provider: string): string[] {
  const name = models.missingKeyVariable(provider);
  return name ? [`The API key for ${provider} needs the environment variable ${name}, which is not set.`] : [];
}

/** The available models that the patterns select, in the patterns' order. */
export function scopedModels(models: ModelRuntime, patterns: readonly string[]): ScopedModel[] {
  const available = models.getAvailableSnapshot();
  const scope = new Map<Model<Api>, ScopedModel>();
  for (const pattern of patterns) {
    const { models: matches, thinkingLevel } = matchPattern(pattern, available);
    for (const model of matches) if (!scope.has(model)) scope.set(model, { model, thinkingLevel });
  }
  return [...scope.values()];
}

/** The model to start with among these: the default of the first provider that has one, else the first. */
export function preferredModel(available: readonly Model<Api>[]): Model<Api> | undefined {
  // A provider that the user has set up by hand says more than a key that happens to be in the environment.
  const own = available.find(({ provider }) => !isBuiltIn(provider));
  const defaults = [...defaultModelIds].map(([provider, id]) =>
    available.find((model) => model.provider === provider && model.id === id),
  );
  return own ?? defaults.find(Boolean) ?? available[0];
}

/** Looks a model up as `--provider` and `--model` do. */
export function resolveCliModel(options: {
  cliProvider?: string;
  cliModel?: string;
  modelRuntime: ModelRuntime;
}): ResolveCliModelResult {
  const { cliProvider, cliModel, modelRuntime: models } = options;
  const nothing = { model: undefined, warning: undefined, error: undefined };
  if (!cliModel) return nothing;
  const named = cliProvider ?? /^([^/]+)\//.exec(cliModel)?.[1];
  const provider = models.getProviders().find(({ id }) => id.toLowerCase() === named?.toLowerCase())?.id;
  if (cliProvider && !provider) return { ...nothing, error: `There is no provider "${cliProvider}".` };

  const { name, thinkingLevel, ...match } = matchPattern(cliModel, models.getModels(cliProvider && provider));
  const withKey = match.models.filter((model) => models.hasConfiguredAuth(model.provider));
  const candidates = withKey.length > 0 ? withKey : match.models;
  const [model] = candidates;
  if (model && (model.provider === provider || candidates.every((other) => other.provider === model.provider)))
    return { ...nothing, model, thinkingLevel };
  if (model) {
    const choices = candidates.slice(0, 5).map(referenceOf).join(", ");
    return { ...nothing, error: `Several providers have "${name}". Name one, as in: ${choices}.` };
  }

  // A provider often serves a model before the catalogue lists it.
  const template = provider === undefined ? undefined : preferredModel(models.getModels(provider));
  if (!template) return { ...nothing, error: `No model matches "${name}".` };
  const id = name.toLowerCase().startsWith(`${provider?.toLowerCase()}/`) ? name.slice(name.indexOf("/") + 1) : name;
  const warning = `${provider} does not list "${id}". It is used with the limits and prices of ${template.id}.`;
  return { ...nothing, model: { ...template, id, name: id }, thinkingLevel, warning };
}

/** Whether the first wish is exactly for a model that is usable already, so that the catalogue cannot change the choice. */
function namesOwnModel(models: ModelRuntime, { requested, saved, recent, settings }: ModelWishes): boolean {
  if (settings.enabledModels?.length) return false;
  if (!requested) {
    const { provider, modelId } = saved ??
      recent ?? { provider: settings.defaultProvider, modelId: settings.defaultModel };
    return usable(models, provider, modelId) !== undefined;
  }
  const { name } = matchPattern(requested.pattern, []);
  const reference = requested.provider ? `${requested.provider}/${name}` : name;
  return models.getAvailableSnapshot().some((model) => referenceOf(model) === reference);
}

function defaultChoice(models: ModelRuntime, settings: ModelWishes["settings"]): ChosenModel {
  const { defaultProvider, defaultModel, enabledModels = [] } = settings;
  const available = models.getAvailableSnapshot();
  const ofProvider = available.filter(({ provider }) => provider === (defaultProvider ?? provider));
  const wished = ofProvider.find(({ id }) => id === defaultModel);
  const scope = scopedModels(models, enabledModels);
  const scoped = scope.find(({ model }) => model === wished) ?? scope[0];
  if (scoped) return scoped;
  const model = wished ?? preferredModel(ofProvider) ?? preferredModel(available);
  if (wished || !model || !defaultModel) return { model };
  return { model, warning: `Your default model, ${defaultModel}, is not available. ${referenceOf(model)} is used.` };
}

function usable(models: ModelRuntime, provider?: string, id?: string): Model<Api> | undefined {
  return provider && id && models.hasConfiguredAuth(provider) ? models.getModel(provider, id) : undefined;
}
