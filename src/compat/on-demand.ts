/** pi-tui is slow to load, and most extensions that import it draw seldom or never. So it loads at its first use. */
import type * as Toolkit from "./toolkit.ts";

/** Defined by the build. */
declare const BUNDLED: true | undefined;

// Only the bundler can `require` TypeScript, so the sources import it beforehand.
const imported = typeof BUNDLED === "undefined" ? await import("./toolkit.ts") : undefined;

// oxlint-disable-next-line typescript/no-require-imports -- The use of an export cannot wait for `import()`.
export const loadToolkit = (): typeof Toolkit => imported ?? (require("./toolkit.ts") as typeof Toolkit);

/** What importing a module asks of it, whatever the importer is after. */
const PROBES: PropertyKey[] = ["default", "then", "__esModule"];

/** A module with the exports `known`, which gains those of `load` when any other is looked for. */
export function moduleOnDemand(known: object, load: () => object): object {
  const exports = { ...known };
  let isWhole = false;
  const whole = (): object => {
    if (!isWhole) Object.assign(exports, { ...load(), ...exports });
    isWhole = true;
    return exports;
  };
  const enoughFor = (name: PropertyKey): object => (name in exports || PROBES.includes(name) ? exports : whole());
  return new Proxy(exports, {
    get: (_, name): unknown => Reflect.get(enoughFor(name), name),
    has: (_, name) => name in enoughFor(name),
    getOwnPropertyDescriptor: (_, name) => Reflect.getOwnPropertyDescriptor(enoughFor(name), name),
    ownKeys: () => Reflect.ownKeys(whole()),
    preventExtensions: () => Reflect.preventExtensions(whole()),
  });
}
