/** Loaded extensions in the shape that pi's SDK hands to its callers, who may filter and reorder them. */
import type * as Api from "../../api/index.ts";
import { createExtensionRuntime, type ExtensionRuntime } from "../../runtime/extension-runtime.ts";
import type { Extension } from "../../runtime/extension.ts";
import type { LoadResult } from "../../runtime/loading/loader.ts";

/** A key and not a `WeakMap`, so that a view can be copied by spreading. */
const OWN = Symbol("Pier's own");

interface ExtensionView extends Pick<
  Extension,
  "path" | "sourceInfo" | "handlers" | "commands" | "flags" | "shortcuts"
> {
  resolvedPath: string;
  tools: Map<string, Api.RegisteredTool>;
  [OWN]?: Extension;
}

interface RuntimeView extends Pick<
  Api.ExtensionRuntime,
  "flagValues" | "pendingProviderRegistrations" | "pendingNativeProviderRegistrations"
> {
  [OWN]?: ExtensionRuntime;
}

export interface ExtensionsView {
  extensions: ExtensionView[];
  errors: { path: string; error: string }[];
  runtime: RuntimeView;
}

export function viewExtensions({ extensions, failures, runtime }: LoadResult): ExtensionsView {
  return {
    extensions: extensions.map(viewExtension),
    errors: failures.map(({ extension, error }) => ({ path: extension.path, error: error.error })),
    runtime: viewRuntime(runtime),
  };
}

export function viewRuntime(runtime = createExtensionRuntime()): RuntimeView {
  const view: RuntimeView = {
    flagValues: runtime.flagValues,
    pendingProviderRegistrations: [],
    pendingNativeProviderRegistrations: [],
    [OWN]: runtime,
  };
  for (const registration of runtime.pendingProviderRegistrations) {
    const extensionPath = registration.extension.path;
    registration.apply({
      registerProvider: (name, config) => view.pendingProviderRegistrations.push({ name, config, extensionPath }),
      registerNativeProvider: (provider) => view.pendingNativeProviderRegistrations.push({ provider, extensionPath }),
      unregisterProvider: () => undefined,
    });
  }
  return view;
}

/** The extensions that a view still lists, with the tools that it gives them. */
export function chosenExtensions(view: ExtensionsView): LoadResult {
  const extensions = view.extensions.map(({ path, tools, [OWN]: extension }) => {
    if (!extension) throw new Error(`The extension ${path} was not loaded by a DefaultResourceLoader.`);
    extension.tools.clear();
    for (const [name, { definition }] of tools) extension.tools.set(name, definition);
    return extension;
  });
  // An empty runtime is often kept for many sessions, and each needs its own.
  const runtime = (extensions.length > 0 && view.runtime[OWN]) || createExtensionRuntime();
  return { runtime, extensions, failures: [], replaced: [] };
}

function viewExtension(extension: Extension): ExtensionView {
  const { path, sourceInfo, handlers, commands, flags, shortcuts } = extension;
  const tools = new Map([...extension.tools].map(([name, definition]) => [name, { definition, sourceInfo }]));
  return { path, resolvedPath: path, sourceInfo, handlers, commands, flags, shortcuts, tools, [OWN]: extension };
}
