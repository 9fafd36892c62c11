import type { HostModules } from "../runtime/loading/host-modules.ts";
import { LazyModule } from "./lazy-module.ts";
import { createConsole } from "./node/console.ts";
import { createProcess } from "./node/process.ts";
import { PACKAGES } from "./packages.ts";
import type { ExtensionScope } from "./scope.ts";
import { usedExports } from "./used-exports.ts";

/** A required file runs at once, with no chance to load what it names. */
const REQUIRES_OWN_FILE = /\brequire\(["'`]\.(?![^"'`]*\.json["'`])/;

/** What one extension imports. Nothing is loaded until a file that uses it is about to run. */
export function createHostModules(scope: ExtensionScope): HostModules {
  const modules = PACKAGES.map((definition) => new LazyModule(definition, scope));
  const packages = modules.flatMap(({ specifiers, exports }) => specifiers.map((name) => [name, exports] as const));
  const builtins: Record<string, unknown> = { process: createProcess(scope), console: createConsole(scope) };

  return {
    packages: { ...Object.fromEntries(packages), ...scope.packages },
    builtins,

    async exec(command, args, options) {
      const { exec } = await import("./node/exec.ts");
      return exec(scope, command, args, options);
    },

    async prepare(code) {
      const needsAll = REQUIRES_OWN_FILE.test(code);
      for (const module of modules) {
        for (const specifier of module.specifiers) {
          const usage = needsAll ? "all" : usedExports(code, specifier);
          if (usage) await module.load(usage);
        }
      }
      if (needsAll || code.includes("child_process")) {
        const { createChildProcess } = await import("./node/child-process.ts");
        builtins.child_process ??= createChildProcess(scope);
      }
    },
  };
}
