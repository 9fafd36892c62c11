import type { MutableModels, Provider } from "@earendil-works/pi-ai";
import type { ProviderConfig } from "../../api/index.ts";
import { errorMessage, type Problem } from "../../base/errors.ts";
import { type Catalog, isBuiltIn } from "./catalog.ts";
import { composeProvider } from "./compose.ts";
import type { Layers } from "./model-list.ts";
import { ModelsFile } from "./models-file.ts";
import { checkRegistration, describeMistake } from "./provider-config.ts";

/** Keeps pi-ai's providers in step with their layers: the catalogue, `models.json` and extensions. */
export class ProviderSet {
  readonly natives = new Map<string, Provider>();
  readonly registrations = new Map<string, ProviderConfig>();

  readonly #models: MutableModels;
  readonly #modelsPath: string | undefined;
  readonly #rejected = new Map<string, Problem>();
  #file: ModelsFile;
  #catalog: Catalog | undefined;

  constructor(models: MutableModels, modelsPath: string | undefined) {
    this.#models = models;
    this.#modelsPath = modelsPath;
    this.#file = new ModelsFile(modelsPath);
    for (const id of this.#file.providers.keys()) this.#update(id);
  }

  get problems(): Problem[] {
    return [...this.#file.problems, ...this.#rejected.values()];
  }

  layersOf(id: string): Layers {
    const file = this.#file.providers.get(id);
    const gateway = file?.oauth && this.#catalog?.gateway({ id, name: file.name, gateway: file.baseUrl });
    const base = this.natives.get(id) ?? gateway ?? this.#catalog?.providers.get(id);
    return { id, base, file, registration: this.registrations.get(id) };
  }

  addCatalog(catalog: Catalog): void {
    const waiting = [...this.#file.providers.keys(), ...this.registrations.keys()].filter((id) => this.#waits(id));
    this.#catalog = catalog;
    for (const id of new Set([...catalog.providers.keys(), ...waiting])) this.#update(id);
  }

  rereadFile(): void {
    const before = this.#file.providers;
    this.#file = new ModelsFile(this.#modelsPath);
    const after = this.#file.providers;
    for (const id of new Set([...before.keys(), ...after.keys()])) {
      // A provider that is left alone keeps the models that it has fetched.
      if (JSON.stringify(before.get(id)) !== JSON.stringify(after.get(id))) this.#update(id);
    }
  }

  /** A registration that does not add up throws, and changes nothing. */
  register(id: string, config: ProviderConfig): void {
    const refusal = (reason: string): Error => new Error(`Provider "${id}" cannot be registered: ${reason}.`);
    const mistake = checkRegistration(config);
    if (mistake) throw refusal(describeMistake(mistake));
    const given = Object.entries(config).filter(([, value]) => value !== undefined);
    const registration: ProviderConfig = { ...this.registrations.get(id), ...Object.fromEntries(given) };
    try {
      if (!this.#waits(id)) this.#models.setProvider(composeProvider({ ...this.layersOf(id), registration }));
    } catch (error) {
      throw refusal(errorMessage(error));
    }
    this.registrations.set(id, registration);
    this.#rejected.delete(id);
  }

  registerNative(provider: Provider): void {
    this.natives.set(provider.id, provider);
    this.registrations.delete(provider.id);
    this.#update(provider.id);
  }

  unregister(id: string): void {
    this.natives.delete(id);
    this.registrations.delete(id);
    this.#update(id);
  }

  /** Whether the provider's lowest layer is in the catalogue, and that is not loaded yet. */
  #waits(id: string): boolean {
    const needsCatalog = isBuiltIn(id) || this.#file.providers.get(id)?.oauth !== undefined;
    return needsCatalog && !this.#catalog && !this.natives.has(id);
  }

  #update(id: string): void {
    const layers = this.layersOf(id);
    this.#rejected.delete(id);
    this.#models.deleteProvider(id);
    if (this.#waits(id) || !(layers.base ?? layers.file ?? layers.registration)) return;
    try {
      this.#models.setProvider(composeProvider(layers));
    } catch (error) {
      this.#rejected.set(id, this.#file.problemWith(id, errorMessage(error)));
      if (layers.base) this.#models.setProvider(layers.base);
    }
  }
}
