import { resolve } from "node:path";
import type * as Api from "../../api/index.ts";
import type { Problem } from "../../base/errors.ts";
import { discover, type ResourceOptions } from "../../resources/discovery.ts";
import { loadResources, type Resources } from "../../resources/resources.ts";
import { createExtensionRuntime } from "../../runtime/extension-runtime.ts";
import { type ExtensionSource, loadExtensions } from "../../runtime/loading/loader.ts";
import { loaderOptions } from "../../session/setup.ts";
import type { ExtensionScope } from "../scope.ts";
import { inheritedPlace } from "../subagents/inheritance.ts";
import { toDiagnostic } from "./diagnostics.ts";
import { lackingError } from "./lacking.ts";
import { type ExtensionsView, viewExtensions, viewRuntime } from "./loaded-extensions.ts";
import { SettingsManager } from "./settings-manager.ts";

type PiOptions = ConstructorParameters<typeof Api.DefaultResourceLoader>[0];

export interface ResourceLoaderOptions extends Partial<Omit<PiOptions, "settingsManager" | "extensionsOverride">> {
  settingsManager?: SettingsManager;
  extensionsOverride?: (base: ExtensionsView) => ExtensionsView;
}

/** What a nested session reads from a loader, which an extension may also write by hand. */
export interface ResourceLoader extends Pick<
  Api.ResourceLoader,
  "getSkills" | "getPrompts" | "getAgentsFiles" | "getSystemPrompt" | "getAppendSystemPrompt"
> {
  getExtensions(): ExtensionsView;
  reload(): Promise<void>;
}

/** Pier's discovery and loader, with the caller's additions and overrides. It holds nothing until `reload`. */
export class DefaultResourceLoader implements ResourceLoader {
  /** pi's loader has this too, and packages look for it to learn that each load makes new module instances. */
  loaded = false;

  readonly #scope: ExtensionScope;
  readonly #options: ResourceLoaderOptions;
  #extensions: ExtensionsView = { extensions: [], errors: [], runtime: viewRuntime() };
  #resources: Omit<Resources, "cwd" | "themePaths"> = {
    skills: [],
    prompts: [],
    contextFiles: [],
    systemPrompt: undefined,
    appendSystemPrompt: [],
    problems: [],
  };

  constructor(scope: ExtensionScope, options: ResourceLoaderOptions = {}) {
    if (options.eventBus) throw lackingError(scope, "option `eventBus` of DefaultResourceLoader");
    this.#scope = scope;
    this.#options = options;
  }

  getExtensions(): ExtensionsView {
    return this.#extensions;
  }

  getSkills(): ReturnType<ResourceLoader["getSkills"]> {
    const { skills, problems } = this.#resources;
    return overridden({ skills, diagnostics: problems.map(toDiagnostic) }, this.#options.skillsOverride);
  }

  getPrompts(): ReturnType<ResourceLoader["getPrompts"]> {
    return overridden({ prompts: this.#resources.prompts, diagnostics: [] }, this.#options.promptsOverride);
  }

  getAgentsFiles(): ReturnType<ResourceLoader["getAgentsFiles"]> {
    return overridden({ agentsFiles: this.#resources.contextFiles }, this.#options.agentsFilesOverride);
  }

  getSystemPrompt(): string | undefined {
    return overridden(this.#resources.systemPrompt, this.#options.systemPromptOverride);
  }

  getAppendSystemPrompt(): string[] {
    return overridden(this.#resources.appendSystemPrompt, this.#options.appendSystemPromptOverride);
  }

  async reload(): Promise<void> {
    const scope = this.#scope;
    const { cwd = ".", agentDir, appendSystemPrompt, extensionFactories = [], extensionsOverride } = this.#options;
    const inherited = inheritedPlace(scope, resolve(scope.cwd, cwd), agentDir);
    const settings = this.#options.settingsManager ?? new SettingsManager(scope, inherited, {}, {});
    const place = { ...inherited, trusted: inherited.trusted && settings.isProjectTrusted() };
    const wanted = resourceOptions(this.#options);

    const discovery = await discover(place, settings.loaded, wanted);
    const resources = await loadResources(place, discovery, wanted);
    const problems: Problem[] = [...discovery.problems, ...resources.problems];
    this.#resources = { ...resources, problems, ...(appendSystemPrompt?.length === 0 && { appendSystemPrompt }) };

    const sources = [
      ...discovery.extensions.map((sourceInfo) => ({ sourceInfo })),
      ...extensionFactories.map(inlineSource),
    ];
    const loaded = await loadExtensions(sources, createExtensionRuntime(), loaderOptions(scope.host, place.cwd));
    for (const extension of loaded.extensions) scope.extension.subscriptions.add(extension.subscriptions);
    this.#extensions = overridden(viewExtensions(loaded), extensionsOverride);
    this.loaded = true;
  }
}

const overridden = <T>(base: T, override: ((base: T) => T) | undefined): T => (override ? override(base) : base);

function resourceOptions(options: ResourceLoaderOptions): ResourceOptions {
  const { noExtensions, noSkills, noContextFiles, systemPrompt, appendSystemPrompt } = options;
  return {
    extensionPaths: options.additionalExtensionPaths,
    skillPaths: options.additionalSkillPaths,
    promptPaths: options.additionalPromptTemplatePaths,
    noPrompts: options.noPromptTemplates,
    noThemes: true,
    noExtensions,
    noSkills,
    noContextFiles,
    systemPrompt,
    appendSystemPrompt,
  };
}

function inlineSource(inline: Api.InlineExtension, index: number): ExtensionSource {
  const { name, factory } = typeof inline === "function" ? { name: index + 1, factory: inline } : inline;
  return {
    sourceInfo: { path: `<inline:${name}>`, source: "inline", scope: "temporary", origin: "top-level" },
    importFactory: () => Promise.resolve(factory),
  };
}
