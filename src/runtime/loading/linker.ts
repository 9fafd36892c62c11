import { pathToFileURL } from "node:url";

/** The name by which a transpiled file knows its `Linker`. */
export const LINKER = "__pier";

interface Loader {
  require: (specifier: string) => unknown;
  import: (specifier: string) => Promise<unknown>;
  resolve: (specifier: string, parentURL?: string) => string;
}

/** What one file's `import` and `export` have become. With CommonJS they mix as they do under Babel, and so in pi. */
export class Linker {
  readonly require: Loader["require"];
  readonly import: Loader["import"];
  readonly meta: object;
  readonly #exports: object;

  constructor({ exports, filename, path }: NodeJS.Module, loader: Loader) {
    this.require = loader.require;
    this.import = loader.import;
    this.meta = {
      url: pathToFileURL(filename).href,
      filename,
      dirname: path,
      env: process.env,
      resolve: loader.resolve,
    };
    this.#exports = exports as object;
  }

  /** `import()`, which lets the code around it run first. */
  async importLater(specifier: unknown): Promise<unknown> {
    await Promise.resolve();
    return this.namespace(await this.import(String(specifier)));
  }

  withDefault(module: unknown): unknown {
    return isEsModule(module) ? module : { default: module };
  }

  namespace(module: unknown): unknown {
    if (isEsModule(module)) return module;
    const members = typeof module === "object" || typeof module === "function" ? module : undefined;
    return { ...members, default: module };
  }

  export(getters: Record<string, () => unknown>): void {
    Object.defineProperty(this.#exports, "__esModule", { value: true });
    for (const [name, get] of Object.entries(getters)) this.#define(name, get);
  }

  exportAll(module: Record<string, unknown>): void {
    for (const name of Object.keys(module))
      if (name !== "default" && !Object.hasOwn(this.#exports, name)) this.#define(name, () => module[name]);
  }

  #define(name: string, read: () => unknown): void {
    Object.defineProperty(this.#exports, name, {
      enumerable: true,
      configurable: true,
      get() {
        try {
          return read();
        } catch (error) {
          // In a circle of imports, jiti looks at exports whose declarations have not run yet.
          if (error instanceof ReferenceError) return undefined;
          throw error;
        }
      },
      set(value: unknown) {
        read = () => value;
      },
    });
  }
}

const isEsModule = (module: unknown): boolean => Boolean((module as { __esModule?: unknown } | null)?.__esModule);
