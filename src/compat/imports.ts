import type { HostImports } from "../runtime/loading/host-modules.ts";
import { createChildProcess } from "./node/child-process.ts";
import { createConsole } from "./node/console.ts";
import { createProcess } from "./node/process.ts";
import { createFileModules } from "./node/relative-paths.ts";
import { createPackages } from "./packages.ts";
import type { ExtensionScope } from "./scope.ts";

/** All of it at once: `require` cannot wait for a module, and nothing can tell beforehand what a file will ask for. */
export function createImports(scope: ExtensionScope): HostImports {
  return {
    packages: Object.assign(createPackages(scope), scope.packages),
    builtins: {
      process: createProcess(scope),
      console: createConsole(scope),
      child_process: createChildProcess(scope),
      ...(scope.cwd !== process.cwd() && createFileModules(scope.cwd)),
    },
  };
}
