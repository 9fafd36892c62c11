import {
  type AnyModel,
  type Api,
  createProvider,
  isModelType,
  type Model,
  type OAuthCredential,
  type Provider,
  type ProviderStreams,
} from "@earendil-works/pi-ai";
import type { ProviderConfig } from "../../api/index.ts";
import { configureAuth } from "../auth/provider-auth.ts";
import { type Layers, listModels } from "./model-list.ts";
import { wireFormat } from "./wire-formats.ts";

/** The settings that hold for all of a provider's requests. */
export function requestConfig({ file, registration }: Layers): Omit<ProviderConfig, "models"> {
  return {
    name: registration?.name ?? file?.name,
    baseUrl: registration?.baseUrl ?? file?.baseUrl,
    apiKey: registration?.apiKey ?? file?.apiKey,
    authHeader: registration?.authHeader ?? file?.authHeader,
    headers: (file?.headers ?? registration?.headers) && { ...file?.headers, ...registration?.headers },
    oauth: registration?.oauth,
  };
}

/** Makes one provider of its layers, or throws if they do not add up to one. */
export function composeProvider(layers: Layers): Provider {
  const { id, base, file, registration } = layers;
  if (base && !file && !registration) return base;
  const config = requestConfig(layers);
  const name = config.name ?? base?.name ?? id;
  const auth = configureAuth(name, base?.auth, config);
  const api: ProviderStreams = {
    stream: (model, context, options) => streamsFor(layers, model).stream(model, context, options),
    streamSimple: (model, context, options) => streamsFor(layers, model).streamSimple(model, context, options),
  };
  const { images, classifiers } = registration ?? {};
  const own = createProvider({ id, name, auth, api, images, classifiers, models: [] });
  return {
    ...own,
    ...liveModels(layers),
    baseUrl: config.baseUrl ?? base?.baseUrl,
    headers: base?.headers,
    filterModels: base?.filterModels?.bind(base),
    filterAllModels: base?.filterAllModels?.bind(base),
    fetchDeferred: base?.fetchDeferred?.bind(base),
    cancelDeferred: base?.cancelDeferred?.bind(base),
    generateImages: own.generateImages?.bind(own) ?? base?.generateImages?.bind(base),
    classify: own.classify?.bind(own) ?? base?.classify?.bind(base),
  };
}

function streamsFor({ base, registration }: Layers, model: Model<Api>): ProviderStreams {
  const custom = registration?.streamSimple;
  if (custom && (registration.api ?? model.api) === model.api) return { stream: custom, streamSimple: custom };
  return base?.getModels().some(({ api }) => api === model.api) ? base : wireFormat(model.api);
}

/** The list changes when a refresh brings new models, or an account for which the extension adjusts them. */
function liveModels(layers: Layers): Pick<Provider, "getModels" | "getAllModels" | "refreshModels"> {
  const { base } = layers;
  let { registration } = layers;
  let all: AnyModel[] = [];
  let chat: Model<Api>[] = [];
  const rebuild = (account?: OAuthCredential): void => {
    const listed = listModels({ ...layers, registration });
    const listedChat = listed.filter((model) => isModelType(model, "chat"));
    chat = (account && registration?.oauth?.modifyModels?.(listedChat, account)) ?? listedChat;
    all = [...chat, ...listed.filter((model) => !isModelType(model, "chat"))];
  };
  rebuild();
  const lists = { getModels: () => chat, getAllModels: () => all };
  // A refresh resolves the key, which may run a command, so a fixed list must not have one.
  if (!base?.refreshModels && !registration?.refreshModels && !registration?.oauth?.modifyModels) return lists;
  return {
    ...lists,
    async refreshModels(context) {
      await base?.refreshModels?.(context);
      const models = await registration?.refreshModels?.(context);
      const update = (): void => {
        if (models) registration = { ...registration, models };
        rebuild(context.credential?.type === "oauth" ? context.credential : undefined);
      };
      await context.publish({ update });
    },
  };
}
