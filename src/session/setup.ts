import { join } from "node:path";
import type { Problem } from "../base/errors.ts";
import { ModelRuntime } from "../models/model-runtime.ts";
import { discover, type Discovery, hasProjectResources } from "../resources/discovery.ts";
import { hasAgentSetUp, type Place } from "../resources/place.ts";
import { loadResources, type Resources } from "../resources/resources.ts";
import { type LoadedSettings, loadSettings } from "../resources/settings.ts";
import { createExtensionRuntime } from "../runtime/extension-runtime.ts";
import { bundledSourceInfo } from "../runtime/extension.ts";
import {
  discoveryFailure,
  type ExtensionSource,
  type LoaderOptions,
  loadExtensions,
  type LoadResult,
} from "../runtime/loading/loader.ts";
import { emitProjectTrustEvent } from "../runtime/runner.ts";
import type { ExtensionUIHost } from "../runtime/ui-host.ts";
import type { SessionHost, SessionOptions } from "./host.ts";
import { decideTrust } from "./project-trust.ts";

interface LoadedExtensions {
  place: Place;
  /** Whether the project had anything to load, so that trust in it had to be decided. */
  neededTrust: boolean;
  /** That decision, or the one that agents and other agents' files called for. */
  verdict?: boolean;
  settings: LoadedSettings;
  discovery: Discovery;
  loaded: LoadResult;
}

/** All that is read from disk before a session can exist. */
export interface SessionSetup extends LoadedExtensions {
  ui: ExtensionUIHost;
  models: ModelRuntime;
  resources: Resources;
  problems: Problem[];
  /** Frees what the session alone used. A nested session may share its models with others. */
  release(): void;
}

/** `decided` is an earlier answer about this project's trust, which is then not asked again. */
export async function loadSetup(
  host: SessionHost,
  options: SessionOptions,
  cwd: string,
  decided?: boolean,
): Promise<SessionSetup> {
  const ui = host.createUI();
  const bare = (await host.mayLoadExtensions?.()) === false;
  const wanted = bare ? { ...options, resources: { ...options.resources, noExtensions: true } } : options;
  const found = await discoverAndLoadExtensions(host, wanted, { cwd, ui, decided });
  const { place, settings, discovery } = found;
  const all = [...settings.problems, ...discovery.problems];
  const gaps = wanted.resources?.noExtensions ? [] : all.filter(({ hidesExtensions }) => hidesExtensions);
  found.loaded.failures.unshift(...gaps.map(discoveryFailure));
  const models = await ModelRuntime.create({ agentDir: host.agentDir, secrets: host.secrets, deferCatalog: true });
  // Extensions look models up without waiting, so for them the catalogue must be there.
  if (found.loaded.extensions.some(({ isBundled }) => !isBundled)) await models.loadCatalog();
  models.meter = host.meter;
  await host.prepareModels?.(models);
  const resources = await loadResources(place, discovery, options.resources ?? {});
  const problems = all.filter((problem) => !gaps.includes(problem));
  return { ...found, ui, models, resources, problems, release: () => models.dispose() };
}

/** Loads the user's own extensions first if they must be asked about trust. No project code runs before the answer. */
export async function discoverAndLoadExtensions(
  host: SessionHost,
  options: SessionOptions,
  { cwd, ui, decided }: { cwd: string; ui: ExtensionUIHost; decided?: boolean },
): Promise<LoadedExtensions> {
  const runtime = createExtensionRuntime();
  runtime.calls.onError((error) => host.onExtensionError(error));
  runtime.calls.onDidStall((caller) => host.onStall?.(caller));
  const loader: LoaderOptions = { ...loaderOptions(host, cwd), onLoading: (extension) => host.onLoading?.(extension) };
  const restricted = host.trust.isRestricted();
  const neededTrust = hasProjectResources(cwd);
  const placeWith = (trusted: boolean): Place => ({ cwd, agentDir: host.agentDir, trusted, restricted });

  let own: LoadResult | undefined;
  const decide = (): Promise<boolean> => {
    const settings = loadSettings(placeWith(false));
    return decideTrust(host, cwd, settings.user, async () => {
      const { extensions } = await discover(placeWith(false), settings, options.resources ?? {});
      own = await loadExtensions(
        extensions.map((sourceInfo) => ({ sourceInfo })),
        runtime,
        loader,
      );
      return await emitProjectTrustEvent(own, cwd, ui, host.tracer);
    });
  };
  const verdict = !restricted && (neededTrust || hasAgentSetUp(cwd)) ? (decided ?? (await decide())) : undefined;
  const place = placeWith(!restricted && ((neededTrust ? verdict : host.trust.override) ?? true));

  const settings = loadSettings(place);
  const discovery = await discover(place, settings, options.resources ?? {});
  const sources = [...discovery.extensions.map((sourceInfo) => ({ sourceInfo })), ...bundledSources(host, discovery)];
  const loaded = await loadExtensions(sources, runtime, loader, own);
  return { place, neededTrust, verdict, settings, discovery, loaded };
}

export function loaderOptions(host: SessionHost, cwd: string): LoaderOptions {
  return {
    cacheDir: join(host.agentDir, "cache", "pier"),
    reporter: host,
    hostModules: (extension) => host.hostModules(cwd, extension),
  };
}

export function bundledSources(host: SessionHost, discovery: Discovery): ExtensionSource[] {
  const misspelt = [...new Set(discovery.namedBundled)]
    .filter((name) => host.isBundledName?.(name) === false && discovery.isBundledEnabled(name, false))
    .map((name) => ({ name, importFactory: () => Promise.reject(new Error("No bundled extension has this name.")) }));
  const enabled = host.bundledExtensions
    .filter(({ startsPrograms }) => !startsPrograms || !host.trust.isRestricted())
    .filter(({ name, enabledByDefault }) => discovery.isBundledEnabled(name, enabledByDefault));
  return [...enabled, ...misspelt].map(({ name, importFactory }) => ({
    sourceInfo: bundledSourceInfo(name),
    importFactory,
  }));
}
