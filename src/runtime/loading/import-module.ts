import { realpathSync } from "node:fs";
import Module, { createRequire, isBuiltin } from "node:module";
import { extname, isAbsolute, join } from "node:path";
import { createJiti, type Jiti, type ModuleCache, type TransformOptions, type TransformResult } from "jiti";
import { packageRoot } from "../../base/assets.ts";
import { errorMessage, FileError } from "../../base/errors.ts";
import { readTextFile } from "../../base/files.ts";
import { isScript } from "../../base/script-files.ts";
import type { Extension } from "../extension.ts";
import type { HostImports, HostModules } from "./host-modules.ts";
import { Linker, LINKER } from "./linker.ts";
import { isStale } from "./stale-files.ts";
import type * as Transpiler from "./transpiler/main.ts";

const SCOPE_MODULE = "pier:scope";
/** jiti keys its cache by source alone. Change the name whenever `transform` changes what it writes. */
const CACHE_FOLDER = "transpiled-6";
const TYPESCRIPT = /\.[cm]?tsx?$/;
const IN_NODE_MODULES = /[\\/]node_modules[\\/]/;

type Import = (specifier: string, options?: object) => Promise<unknown>;
type Body = (process: unknown, console: unknown, require: unknown, jitiImport: Import, linker: Linker) => () => unknown;

/**
 * Runs an extension's entry file and gives its default export. Each call makes new instances of all the extension's
 * own files, whatever their module type: that keeps chats apart and lets a reload see every change. Packages that it
 * depends on are left to Node, which shares and caches them.
 */
export async function importExtensionModule(
  extension: Extension,
  { packages, builtins, onStaleFile }: HostImports & Pick<HostModules, "onStaleFile">,
  cacheDir: string | undefined,
): Promise<unknown> {
  const cache: ModuleCache = {};
  const json = new Map<string, unknown>();

  function evaluate(jiti: Jiti, filename: string, async: boolean): unknown {
    extension.files.add(filename);
    const ext = extname(filename).toLowerCase();
    return jiti.evalModule(readTextFile(filename) ?? "", { filename, ext, cache, async, forceTranspile: true });
  }

  function readJson(filename: string): unknown {
    extension.files.add(filename);
    if (!json.has(filename)) json.set(filename, parseJsonFile(filename));
    return json.get(filename);
  }

  /** What a file's `import` and `require` give, where that differs from what jiti would do. */
  function intercept(jiti: Jiti, specifier: string, async: boolean): { value: unknown } | undefined {
    const name = specifier.replace(/^node:/, "");
    const builtin = name === "module" ? moduleModule(jiti) : builtins[name];
    if (builtin) return { value: builtin };
    if (isBuiltin(specifier) || specifier in packages) return undefined;
    const isPath = /^(\.|#|file:)/.test(specifier) || isAbsolute(specifier);
    const filename = isPath ? jiti.resolve(specifier) : resolvePackage(jiti, specifier, async);
    if (filename === undefined) return undefined;
    // A package that is linked in from elsewhere is as much the author's as the rest.
    const isOwn = isPath || !IN_NODE_MODULES.test(filename);
    if (isOwn && /\.json$/i.test(filename)) return { value: readJson(filename) };
    if (isOwn && isScript(filename)) return cache[filename] ? undefined : { value: evaluate(jiti, filename, async) };
    if (!TYPESCRIPT.test(filename) && isStale(filename)) onStaleFile?.(filename);
    return undefined;
  }

  function requireWith(jiti: Jiti, specifier: string): unknown {
    return (intercept(jiti, specifier, false) ?? { value: jiti(specifier) as unknown }).value;
  }

  /** Node's own `createRequire` would keep the extension's files forever, and give them the real `process`. */
  function moduleModule(jiti: Jiti): unknown {
    const createScopedRequire = (from: string | URL): unknown => {
      const native = createRequire(from);
      const scoped = (specifier: string): unknown => {
        if (isBuiltin(specifier) || specifier in packages) return requireWith(jiti, specifier);
        return specifier.startsWith(".") ? requireWith(jiti, native.resolve(specifier)) : native(specifier);
      };
      return Object.assign(scoped, native);
    };
    return { ...Module, createRequire: createScopedRequire };
  }

  /** Every transpiled file hands its body to this function. */
  function enter(jiti: Jiti, module: NodeJS.Module, body: Body): unknown {
    const scopedRequire = (specifier: string): unknown => requireWith(jiti, specifier);
    const scopedImport: Import = async (specifier, options) => {
      const intercepted = intercept(jiti, String(specifier), true);
      return intercepted ? await intercepted.value : await jiti.import(String(specifier), options);
    };
    const { process: scopedProcess = process, console: scopedConsole = console } = builtins;
    const resolve = (specifier: string, parentURL?: string): string => jiti.esmResolve(specifier, parentURL);
    const linker = new Linker(module, { require: scopedRequire, import: scopedImport, resolve });
    return body(scopedProcess, scopedConsole, Object.assign(scopedRequire, jiti), scopedImport, linker)();
  }

  const jiti = createJiti(extension.path, {
    fsCache: cacheDir !== undefined && join(cacheDir, CACHE_FOLDER),
    moduleCache: false,
    tryNative: false,
    transform: cacheDir === undefined ? transformOnce : transform,
    virtualModules: Object.create(packages, { [SCOPE_MODULE]: { value: { enter } } }) as typeof packages,
  });
  // A link's imports are beside its target. jiti names files with forward slashes on every system.
  const module = await evaluate(jiti, jiti.resolve(realpathSync(extension.path)), true);
  return (module as { default?: unknown } | undefined)?.default ?? module;
}

function parseJsonFile(filename: string): unknown {
  const text = readTextFile(filename) ?? "";
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new FileError(filename, errorMessage(error));
  }
}

/** The file that a package's name leads to. If there is none, jiti gets to say so. */
function resolvePackage(jiti: Jiti, specifier: string, async: boolean): string | undefined {
  const url = jiti.esmResolve(specifier, { try: true, conditions: ["node", async ? "import" : "require"] });
  return url?.startsWith("file:") ? jiti.resolve(url) : undefined;
}

const transformed = new Map<string, TransformResult>();

function transformOnce(options: TransformOptions): TransformResult {
  const key = `${options.filename}\n${options.async}\n${options.source}`;
  const result = transformed.get(key) ?? transform(options);
  transformed.set(key, result);
  return result;
}

/** Transpiles a file and wraps it, on its first and last lines so that line numbers stay true. */
function transform(options: TransformOptions): TransformResult {
  const { transpile } = createRequire(import.meta.url)(join(packageRoot, "dist/transpiler.cjs")) as typeof Transpiler;
  const result = transpile(options);
  const async = Boolean(options.async);
  const enter = `return require("${SCOPE_MODULE}").enter(require, module, `;
  // The inner function lets the file declare a `process` or `require` of its own.
  const body = `(process, console, require, jitiImport, ${LINKER}) => ${async ? "async " : ""}() => {`;
  return { ...result, code: `${enter}${body}${result.code}\n});` };
}
