import type { Api as ModelApi, Model, Provider } from "@earendil-works/pi-ai";
import type * as Api from "../api/index.ts";
import { errorMessage } from "../base/errors.ts";
import type { ModelRuntime } from "./model-runtime.ts";

type Face = Api.Public<Api.ModelRegistry>;

/** `ctx.modelRegistry`: a session's models, by the names that extensions know. */
export class ModelRegistry implements Face {
  /** Private in pi's types, but published extensions reach for it. */
  readonly runtime: ModelRuntime;

  constructor(runtime: ModelRuntime) {
    this.runtime = runtime;
  }

  refresh: Face["refresh"] = (options) => this.runtime.refresh(options);
  getError: Face["getError"] = () => this.runtime.getError();

  getAll: Face["getAll"] = () => [...this.runtime.getModels()];
  getAvailable: Face["getAvailable"] = () => this.runtime.getAvailableSnapshot();
  find: Face["find"] = (provider, id) => this.runtime.getModel(provider, id);
  findOfType: Face["findOfType"] = (...args) => this.runtime.getModelOfType(...args);
  getModelOfType: Face["getModelOfType"] = (...args) => this.runtime.getModelOfType(...args);
  getModelsOfType: Face["getModelsOfType"] = (...args) => this.runtime.getModelsOfType(...args);
  getAvailableOfType: Face["getAvailableOfType"] = (...args) => this.runtime.getAvailableOfType(...args);

  getProvider: Face["getProvider"] = (id) => this.runtime.getProvider(id);
  getProviderDisplayName: Face["getProviderDisplayName"] = (id) => this.getProvider(id)?.name ?? id;
  getProviderAuth: Face["getProviderAuth"] = (id) => this.runtime.getAuth(id);
  getProviderAuthStatus: Face["getProviderAuthStatus"] = (id) => this.runtime.getProviderAuthStatus(id);
  hasConfiguredAuth: Face["hasConfiguredAuth"] = (model) => this.runtime.hasConfiguredAuth(model.provider);
  isUsingOAuth: Face["isUsingOAuth"] = (model) => this.runtime.isUsingOAuth(model.provider);

  stream: Face["stream"] = (...args) => this.runtime.stream(...args);
  streamSimple: Face["streamSimple"] = (...args) => this.runtime.streamSimple(...args);
  complete: Face["complete"] = (...args) => this.runtime.complete(...args);
  classify: Face["classify"] = (...args) => this.runtime.classify(...args);
  generateImages: Face["generateImages"] = (...args) => this.runtime.generateImages(...args);

  unregisterProvider: Face["unregisterProvider"] = (id) => this.runtime.unregisterProvider(id);
  getRegisteredProviderIds: Face["getRegisteredProviderIds"] = () => this.runtime.getRegisteredProviderIds();
  getRegisteredProviderConfig: Face["getRegisteredProviderConfig"] = (id) =>
    this.runtime.getRegisteredProviderConfig(id);
  getRegisteredNativeProvider: Face["getRegisteredNativeProvider"] = (id) =>
    this.runtime.getRegisteredNativeProvider(id);

  registerVirtualModel = refuseVirtualModels;
  unregisterVirtualModel = refuseVirtualModels;

  registerProvider(provider: Provider | string, config?: Api.ProviderConfig): void {
    if (typeof provider !== "string") this.runtime.registerNativeProvider(provider);
    else if (config) this.runtime.registerProvider(provider, config);
    else throw new Error(`registerProvider("${provider}") needs a configuration as its second argument.`);
  }

  async getApiKeyAndHeaders(model: Model<ModelApi>): ReturnType<Face["getApiKeyAndHeaders"]> {
    try {
      const result = await this.runtime.getAuth(model);
      return result ? { ok: true, ...result.auth, env: result.env } : { ok: true, headers: model.headers };
    } catch (error) {
      return { ok: false, error: errorMessage(error) };
    }
  }

  async getApiKeyForProvider(provider: string): Promise<string | undefined> {
    await this.runtime.loadProvider(provider);
    const result = await this.runtime.getAuth(provider).catch(() => undefined);
    return result?.auth.apiKey;
  }
}

function refuseVirtualModels(): never {
  throw new Error("Virtual models are not supported in Pier.");
}
