import { existsSync } from "node:fs";
import type { ExtensionFactory, SourceInfo } from "../../api/index.ts";
import type { Problem } from "../../base/errors.ts";
import type { TimeLimits } from "../call-site.ts";
import { createExtensionAPI } from "../extension-api.ts";
import { type ExtensionError, toExtensionError } from "../extension-error.ts";
import type { ExtensionRuntime } from "../extension-runtime.ts";
import { Extension } from "../extension.ts";
import { type ErrorReporter, followExtension } from "../stray-errors.ts";
import type { HostModules } from "./host-modules.ts";

const LOAD_TIME_LIMITS: TimeLimits = { giveUpAfter: 15_000 };

/** An extension to load: a file, or code that the host already has. */
export interface ExtensionSource {
  sourceInfo: SourceInfo;
  importFactory?: () => Promise<ExtensionFactory>;
}

export interface LoaderOptions {
  /** Where transpiled files are kept between runs. Without it they are kept in memory. */
  cacheDir: string | undefined;
  hostModules(extension: Extension): HostModules;
  /** Told of errors that an extension leaves uncaught, for as long as anything else holds it. */
  reporter?: ErrorReporter;
  /** Told before each extension starts to load, and with `undefined` once it is through. */
  onLoading?: (extension: Extension | undefined) => void;
}

export interface LoadFailure {
  extension: Extension;
  error: ExtensionError;
}

export interface LoadResult {
  runtime: ExtensionRuntime;
  /** In load order. */
  extensions: Extension[];
  failures: LoadFailure[];
  /** Bundled extensions that gave way to one of the user's. */
  replaced: { extension: Extension; by: Extension }[];
}

/**
 * Loads extensions one after another into a shared runtime. One that fails leaves nothing registered, and the others
 * load. Extensions in `earlier`, which were loaded to decide on trust, take their place in the order and do not run twice.
 */
export async function loadExtensions(
  sources: readonly ExtensionSource[],
  runtime: ExtensionRuntime,
  options: LoaderOptions,
  earlier?: LoadResult,
): Promise<LoadResult> {
  const known = new Map<string, Extension | LoadFailure>();
  for (const extension of earlier?.extensions ?? []) known.set(extension.path, extension);
  for (const failure of earlier?.failures ?? []) known.set(failure.extension.path, failure);

  const result: LoadResult = { runtime, extensions: [], failures: [], replaced: [] };
  for (const source of sources) {
    const loaded = known.get(source.sourceInfo.path) ?? (await loadExtension(source, runtime, options));
    known.delete(source.sourceInfo.path);
    if (loaded instanceof Extension) result.extensions.push(loaded);
    else result.failures.push(loaded);
  }
  // What is left was switched off by the project's settings.
  for (const unused of known.values()) if (unused instanceof Extension) unused.discard();

  for (const extension of result.extensions.filter(({ isBundled }) => isBundled)) {
    const by = result.extensions.find((other) => !other.isBundled && sharesName(extension, other));
    if (!by) continue;
    extension.discard();
    result.replaced.push({ extension, by });
  }
  return { ...result, extensions: result.extensions.filter(({ isDiscarded }) => !isDiscarded) };
}

/** Stands for the extensions that a problem may have kept from being found, since a guard may be among them. */
export function discoveryFailure({ message, path = "settings.json", line = 1 }: Problem): LoadFailure {
  const extension = new Extension({ path, source: "local", scope: "temporary", origin: "top-level" });
  // Saving the file then counts as a change to an extension.
  extension.files.add(path);
  const location = { path, line, column: 1 };
  return { extension, error: { extensionPath: path, event: "discovery", error: message, location } };
}

async function loadExtension(
  source: ExtensionSource,
  runtime: ExtensionRuntime,
  options: LoaderOptions,
): Promise<Extension | LoadFailure> {
  const extension = new Extension(source.sourceInfo);
  if (options.reporter && !extension.isBundled) followExtension(extension, options.reporter);
  options.onLoading?.(extension);
  try {
    const host = options.hostModules(extension);
    const importFactory = source.importFactory ?? (await importerOf(extension, host, options.cacheDir));
    const started = performance.now();
    await runtime.calls.call({ extension, activity: "load" }, LOAD_TIME_LIMITS, async () => {
      const factory = await importFactory();
      await factory(createExtensionAPI(extension, runtime, host.exec));
    });
    extension.loadMs = performance.now() - started;
    return extension;
  } catch (thrown) {
    extension.discard();
    return { extension, error: toExtensionError(extension, "load", thrown) };
  } finally {
    options.onLoading?.(undefined);
  }
}

/** Loads Pier's own means of running a file, which is no part of the extension's work or of its time limit. */
async function importerOf(
  extension: Extension,
  host: HostModules,
  cacheDir: string | undefined,
): Promise<() => Promise<ExtensionFactory>> {
  if (!existsSync(extension.path)) throw new Error("There is no such file or folder.");
  // A session without extension files never pays for jiti.
  const [{ importExtensionModule }, imports] = await Promise.all([import("./import-module.ts"), host.imports()]);
  return async () => {
    const factory = await importExtensionModule(extension, { ...imports, onStaleFile: host.onStaleFile }, cacheDir);
    if (typeof factory === "function") return factory as ExtensionFactory;
    throw new Error("Its default export must be a function, as in `export default function (pi) { … }`.");
  };
}

function sharesName(one: Extension, other: Extension): boolean {
  return (["tools", "commands", "flags"] as const).some((kind) =>
    [...one[kind].keys()].some((name) => other[kind].has(name)),
  );
}
