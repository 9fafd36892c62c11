import type { ExtensionAPI } from "../../api/index.ts";

/** What the host gives to one extension in place of installed packages and of Node's process-wide objects. */
export interface HostImports {
  /** By import specifier: pi's packages, `typebox` and, in the editor, `vscode`. */
  readonly packages: Record<string, unknown>;
  /** Stand-ins for Node's modules, by name without `node:`. `process` and `console` replace the globals too. */
  readonly builtins: Partial<Record<string, unknown>>;
}

export interface HostModules {
  /** Awaited before the extension's first file runs. */
  imports(): Promise<HostImports>;
  readonly exec: ExtensionAPI["exec"];
  /** A package or native addon has changed since Node loaded it, and cannot be loaded again. */
  readonly onStaleFile?: (path: string) => void;
}
