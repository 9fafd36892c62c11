import type { HostModules } from "../runtime/loading/host-modules.ts";
import { LazyModule } from "./lazy-module.ts";
import { createConsole } from "./node/console.ts";
import { createProcess } from "./node/process.ts";
import { createFileModules } from "./node/relative-paths.ts";
import { PACKAGES } from "./packages.ts";
import type { ExtensionScope } from "./scope.ts";
import { usedExports } from "./used-exports.ts";

/** A required file runs at once, with no chance to load what it names. */
const REQUIRES_OWN_FILE = /(require\d*|createRequire\)?\([^()]*\))\(["'`]\.(?![^"'`]*\.json["'`])/;

/** What one extension imports. Nothing is loaded until a file that uses it is about to run. */
export function createHostModules(scope: ExtensionScope): HostModules {
  const modules = PACKAGES.map((definition) => new LazyModule(definition, scope));
  const packages = modules.flatMap(({ specifiers, exports }) => specifiers.map((name) => [name, exports] as const));
  let builtins: Record<string, unknown> | undefined;
  const getBuiltins = (): Record<string, unknown> =>
    (builtins ??= {
      process: createProcess(scope),
      console: createConsole(scope),
      ...(scope.cwd !== process.cwd() && createFileModules(scope.cwd)),
    });

  return {
    packages: { ...Object.fromEntries(packages), ...scope.packages },
    // Bundled extensions have no use for these.
    get builtins() {
      return getBuiltins();
    },

    onStaleFile(path) {
      const message = `${scope.extension.name} still runs the earlier version of this file. Reload the window to use the new one.`;
      scope.host.onProblem({ severity: "warning", message, path });
    },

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
        getBuiltins().child_process ??= createChildProcess(scope);
      }
    },
  };
}
