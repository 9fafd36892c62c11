import { realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { extname, isAbsolute, join } from "node:path";
import { createJiti, type Jiti, type ModuleCache, type TransformOptions, type TransformResult } from "jiti";
import { packageRoot } from "../../base/assets.ts";
import { errorMessage, FileError } from "../../base/errors.ts";
import { readTextFile } from "../../base/files.ts";
import type { Extension } from "../extension.ts";
import type { HostModules } from "./host-modules.ts";

const SCOPE_MODULE = "pier:scope";
/** jiti keys its cache by source alone. Change the name whenever `transform` changes what it writes. */
const CACHE_FOLDER = "transpiled-2";
const SCRIPT = /^\.[cm]?[jt]sx?$/;

type Import = (specifier: string, options?: object) => Promise<unknown>;
type Body = (process: unknown, console: unknown, require: unknown, jitiImport: Import) => () => unknown;

/**
 * Runs an extension's entry file and gives its default export. Each call makes new instances of all the extension's
 * own files, whatever their module type: that keeps chats apart and lets a reload see every change. Packages that it
 * depends on are left to Node, which shares and caches them.
 */
export async function importExtensionModule(
  extension: Extension,
  host: HostModules,
  cacheDir: string,
): Promise<unknown> {
  const cache: ModuleCache = {};
  const json = new Map<string, unknown>();

  function evaluate(jiti: Jiti, filename: string, async: boolean): unknown {
    extension.files.add(filename);
    return jiti.evalModule(readTextFile(filename) ?? "", { filename, cache, async, forceTranspile: true });
  }

  function readJson(filename: string): unknown {
    extension.files.add(filename);
    if (!json.has(filename)) json.set(filename, parseJsonFile(filename));
    return json.get(filename);
  }

  /** What a file's `import` and `require` give, where that differs from what jiti would do. */
  function intercept(jiti: Jiti, specifier: string, async: boolean): { value: unknown } | undefined {
    const builtin = host.builtins[specifier.replace(/^node:/, "")];
    if (builtin) return { value: builtin };
    if (!/^(\.|#|file:)/.test(specifier) && !isAbsolute(specifier)) return undefined;
    const filename = jiti.resolve(specifier);
    if (extname(filename) === ".json") return { value: readJson(filename) };
    return SCRIPT.test(extname(filename)) && !cache[filename] ? { value: evaluate(jiti, filename, async) } : undefined;
  }

  /** Every transpiled file hands its body to this function. */
  function enter(jiti: Jiti, async: boolean, body: Body): unknown {
    const scopedRequire = (specifier: string): unknown =>
      (intercept(jiti, specifier, false) ?? { value: jiti(specifier) as unknown }).value;
    const scopedImport: Import = async (specifier, options) => {
      const intercepted = intercept(jiti, String(specifier), true);
      return intercepted ? await intercepted.value : await jiti.import(String(specifier), options);
    };
    const { process: scopedProcess = process, console: scopedConsole = console } = host.builtins;
    const run = body(scopedProcess, scopedConsole, Object.assign(scopedRequire, jiti), scopedImport);
    return async ? host.prepare(String(body)).then(run) : run();
  }

  const jiti = createJiti(extension.path, {
    fsCache: join(cacheDir, CACHE_FOLDER),
    moduleCache: false,
    tryNative: false,
    transform,
    virtualModules: Object.create(host.packages, { [SCOPE_MODULE]: { value: { enter } } }) as HostModules["packages"],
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

/** Transpiles a file and wraps it, on its first and last lines so that line numbers stay true. */
function transform(options: TransformOptions): TransformResult {
  // Babel is large, so it is loaded only when the cache misses.
  const babel = createRequire(import.meta.url)(join(packageRoot, "dist", "babel.cjs")) as typeof transform;
  const result = babel(options);
  const async = Boolean(options.async);
  const enter = `return require("${SCOPE_MODULE}").enter(require, ${async}, `;
  // The inner function lets the file declare a `process` or `require` of its own.
  const body = `(process, console, require, jitiImport) => ${async ? "async " : ""}() => {`;
  return { ...result, code: `${enter}${body}${result.code.replace(/^#!/, "//")}\n});` };
}
