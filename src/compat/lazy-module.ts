import type { ExtensionScope } from "./scope.ts";
import type { Usage } from "./used-exports.ts";

/** Loads some of a module's exports. */
export interface Part {
  (scope: ExtensionScope): Promise<object>;
  /** The names that a costly part is loaded for, so that it is not loaded on the way to a later one. */
  readonly only?: readonly string[];
}

export interface ModuleDefinition {
  readonly specifiers: readonly string[];
  /** Cheapest first. Where two have the same name, the first wins. */
  readonly parts: readonly Part[];
}

/** One extension's view of a module, which grows part by part until it has what the extension's files use. */
export class LazyModule {
  readonly specifiers: readonly string[];
  readonly exports: Record<string, unknown> = {};
  readonly #parts: readonly Part[];
  readonly #scope: ExtensionScope;
  readonly #loading: Promise<void>[] = [];

  constructor({ specifiers, parts }: ModuleDefinition, scope: ExtensionScope) {
    this.specifiers = specifiers;
    this.#parts = parts;
    this.#scope = scope;
  }

  async load(usage: Usage): Promise<void> {
    for (const [index, part] of this.#parts.entries()) {
      if (usage !== "all" && usage.every((name) => name in this.exports)) return;
      if (usage !== "all" && part.only?.some((name) => usage.includes(name)) === false) continue;
      await (this.#loading[index] ??= this.#add(part));
    }
  }

  async #add(part: Part): Promise<void> {
    const added = await part(this.#scope);
    for (const name of Object.getOwnPropertyNames(added)) {
      if (Object.hasOwn(this.exports, name)) continue;
      // A descriptor is copied, since reading an export that Pier lacks throws.
      Object.defineProperty(this.exports, name, {
        ...Object.getOwnPropertyDescriptor(added, name),
        configurable: true,
      });
    }
  }
}
