import type { ThinkingLevel } from "@earendil-works/pi-agent-core";
import { type Api, clampThinkingLevel, type Model } from "@earendil-works/pi-ai";
import type { ScopedModel } from "../api/index.ts";
import { chooseModel, scopedModels } from "../models/model-choice.ts";
import type { SessionCore } from "./core.ts";

/** Nothing can be sent, because no model has been chosen. */
export class NoModelError extends Error {
  constructor() {
    super("No model is set up. Sign in, enter an API key or add a server, and then pick a model.");
  }
}

export interface ModelChoice {
  model: Model<Api> | undefined;
  thinkingLevel: ThinkingLevel;
}

/** The session's model and thinking level. */
export class ModelSelection implements ModelChoice {
  readonly #core: SessionCore;
  #model: Model<Api> | undefined;
  /** What the user asked for. It outlives a model that cannot think that hard. */
  #wantedLevel: ThinkingLevel = "medium";
  /** The windows that servers have shown to be smaller than they are set. */
  readonly #realWindows = new Map<string, number>();

  constructor(core: SessionCore) {
    this.#core = core;
  }

  get model(): Model<Api> | undefined {
    const model = this.#configured;
    const contextWindow = model && this.#realWindows.get(windowKey(model));
    return contextWindow ? { ...model, contextWindow } : model;
  }

  /** Looked up at each use, since an extension may change the model's provider at any time. */
  get #configured(): Model<Api> | undefined {
    return this.#model && (this.#core.models.getModel(this.#model.provider, this.#model.id) ?? this.#model);
  }

  get thinkingLevel(): ThinkingLevel {
    return this.#model ? clampThinkingLevel(this.#model, this.#wantedLevel) : "off";
  }

  get scoped(): ScopedModel[] {
    const patterns = this.#core.options.scopedModels ?? this.#core.settings.enabledModels ?? [];
    return patterns.length > 0 ? scopedModels(this.#core.models, patterns) : [];
  }

  require(): Model<Api> {
    const { model } = this;
    if (!model) throw new NoModelError();
    return model;
  }

  /** Makes the first choice, which fires no event. Returns a warning if it is not the one that was asked for. */
  async initialize(carried?: ModelChoice): Promise<string | undefined> {
    const { host, options, settings, models, history } = this.#core;
    const recent = host.recentChoice?.(settings);
    const saved = history.buildSessionProjection();
    const savedLevel = history.getBranch().some(({ type }) => type === "thinking_level_change")
      ? (saved.thinkingLevel as ThinkingLevel)
      : undefined;
    const given = carried?.model ?? options.model;
    if (given && "id" in given) await models.loadProvider(given.provider);
    const wanted = (carried?.model && models.getModel(carried.model.provider, carried.model.id)) ?? options.model;
    const choice =
      wanted && "id" in wanted
        ? { model: wanted }
        : await chooseModel(models, {
            requested: wanted,
            saved: saved.model,
            recent: recent?.model,
            settings: { ...settings, enabledModels: options.scopedModels ?? settings.enabledModels },
          });
    const { model } = choice;
    this.#model = model;
    this.#wantedLevel =
      (carried?.model && carried.thinkingLevel) ??
      options.thinkingLevel ??
      (wanted && choice.thinkingLevel) ??
      savedLevel ??
      choice.thinkingLevel ??
      (model && settings.modelThinkingLevels?.[`${model.provider}/${model.id}`]) ??
      recent?.thinkingLevel ??
      settings.defaultThinkingLevel ??
      "medium";
    if (model && options.apiKey) await models.setRuntimeApiKey(model.provider, options.apiKey);
    return choice.warning;
  }

  async setModel(model: Model<Api>, source: "set" | "cycle" = "set"): Promise<void> {
    const previousModel = this.model;
    const previousLevel = this.thinkingLevel;
    this.#model = model;
    this.record();
    await this.#announceLevel(previousLevel);
    if (previousModel?.provider === model.provider && previousModel.id === model.id) return;
    await this.#core.runner.emit({ type: "model_select", model, previousModel, source });
  }

  /** Holds for this session, or until the model's window is set again. */
  limitWindow(tokens: number): void {
    const model = this.#configured;
    if (model) this.#realWindows.set(windowKey(model), tokens);
    this.#core.changed();
  }

  setThinkingLevel(level: ThinkingLevel): void {
    const previousLevel = this.thinkingLevel;
    this.#wantedLevel = this.#model ? clampThinkingLevel(this.#model, level) : level;
    this.record();
    void this.#announceLevel(previousLevel);
  }

  /** Writes the choice to the branch unless it is there already. Merely opening a chat writes nothing. */
  record(): void {
    const { history } = this.#core;
    const branch = history.getBranch();
    const lastModel = branch.findLast((entry) => entry.type === "model_change");
    const lastLevel = branch.findLast((entry) => entry.type === "thinking_level_change");
    const model = this.#model;
    if (!model) return;
    if (lastModel?.provider !== model.provider || lastModel.modelId !== model.id)
      history.appendModelChange(model.provider, model.id);
    if (lastLevel?.thinkingLevel !== this.thinkingLevel) history.appendThinkingLevelChange(this.thinkingLevel);
    this.#core.changed();
  }

  async #announceLevel(previousLevel: ThinkingLevel): Promise<void> {
    const level = this.thinkingLevel;
    if (level === previousLevel) return;
    this.#core.publish({ type: "thinking_level_changed", level });
    await this.#core.runner.emit({ type: "thinking_level_select", level, previousLevel });
  }
}

const windowKey = ({ provider, id, contextWindow }: Model<Api>): string => `${provider}/${id} ${contextWindow}`;
