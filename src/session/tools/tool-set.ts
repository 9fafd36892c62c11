import type { AgentTool } from "@earendil-works/pi-agent-core";
import { getCurrentTools, getDeclaredTools } from "@earendil-works/pi-ai";
import type { SourceInfo, ToolDefinition, ToolInfo, ToolLoadout } from "../../api/index.ts";
import { Emitter } from "../../base/emitter.ts";
import { switchedOff } from "../../history/context-switches.ts";
import type { Extension } from "../../runtime/extension.ts";
import * as shapes from "../../runtime/shapes.ts";
import { createBuiltinTools } from "../../tools/builtin-tools.ts";
import type { SessionCore } from "../core.ts";
import { ToolSelection, unmatchedEntries } from "./tool-selection.ts";

export interface SessionTool {
  readonly definition: ToolDefinition;
  readonly sourceInfo: SourceInfo;
  /** Absent for a built-in tool and for one that the host brought. */
  readonly extension?: Extension;
}

/** The tools of a session, and which of them are active, that is, declared to the model. */
export class ToolSet {
  readonly #changes = new Emitter();
  readonly onDidChange = this.#changes.event;

  readonly #core: SessionCore;
  readonly #selection: ToolSelection;
  readonly #builtins: readonly ToolDefinition[];
  readonly #toAgentTool: (tool: SessionTool) => AgentTool;
  #tools = new Map<string, SessionTool>();
  /** Whether each tool is active, in the order of activation. It may name tools that are yet to be registered. */
  #choices = new Map<string, boolean>();
  #descriptions: Record<string, string> = {};
  #hiddenDeclarations: string[] = [];

  constructor(core: SessionCore, toAgentTool: (tool: SessionTool) => AgentTool) {
    this.#core = core;
    this.#selection = new ToolSelection(core.options.tools ?? {}, core.settings);
    this.#builtins = createBuiltinTools(core.cwd, core.settings);
    this.#toAgentTool = toAgentTool;
  }

  get activeNames(): string[] {
    return this.#active().map(({ definition }) => definition.name);
  }

  /** Active tools that requests leave out, because another tool presents them. */
  get hiddenDeclarations(): string[] {
    return [...this.#hiddenDeclarations];
  }

  /** The departures from the defaults, which a reload keeps. */
  get overrides(): Map<string, boolean> {
    return new Map([...this.#choices].filter(([name, active]) => active !== this.#beginsActive(name)));
  }

  /** A warning if a list of tools names some that no one has registered. `source` says where the list is from. */
  warnOfUnknown(source: string, entries: readonly string[] = []): string | undefined {
    const known = [...new Set(this.#registered().map(({ definition }) => definition.name))];
    const unknown = unmatchedEntries(entries, known);
    if (unknown.length === 0) return undefined;
    return `${source}: there is no tool ${unknown.join(" or ")}. The tools are: ${known.join(", ")}.`;
  }

  get(name: string): SessionTool | undefined {
    return this.#tools.get(name);
  }

  activeDefinitions(): ToolDefinition[] {
    return this.#active().map(({ definition }) => definition);
  }

  /** What the model can call. */
  declared(): AgentTool[] {
    return this.#active()
      .map(this.#toAgentTool)
      .map((tool) => ({ ...tool, description: this.#descriptions[tool.name] ?? tool.description }));
  }

  /** What other tools can call. */
  callable(): AgentTool[] {
    const isCallable = ({ definition: { name, exposure = "direct" } }: SessionTool): boolean =>
      exposure === "direct" ? this.#choices.get(name) === true : exposure === "codemode" || exposure === "deferred";
    return [...this.#tools.values()].filter(isCallable).map(this.#toAgentTool);
  }

  describeAll(): ToolInfo[] {
    return [...this.#tools.values()].map(({ definition, sourceInfo }) => {
      const { name, description, parameters, outputSchema, promptGuidelines, reachesTools, namespace, annotations } =
        definition;
      const exposure = definition.exposure ?? "direct";
      return {
        name,
        description,
        parameters,
        outputSchema,
        promptGuidelines,
        reachesTools,
        exposure,
        namespace,
        annotations,
        sourceInfo,
      };
    });
  }

  /** Unknown names are passed over. */
  setActive(names: readonly string[]): void {
    const inactive = [...this.#choices.keys()].filter((name) => this.#tools.has(name));
    for (const name of inactive) this.#choices.set(name, false);
    for (const name of names.filter((candidate) => this.#tools.has(candidate))) {
      this.#choices.delete(name);
      this.#choices.set(name, true);
    }
    this.#prepareLoadout();
  }

  /** Takes up the tools that the branch last used, or those of the session before a reload. New tools get their default. */
  restore(overrides?: Map<string, boolean>): void {
    const transcript =
      overrides || this.#selection.isExplicit ? [] : this.#core.history.buildSessionProjection().messages;
    const current = new Set(getCurrentTools(transcript).map(({ name }) => name));
    this.#choices = overrides ?? new Map(getDeclaredTools(transcript).map(({ name }) => [name, current.has(name)]));
    // The user's switch holds for the whole chat, though no request of this branch may show it.
    for (const { kind, key } of overrides ? [] : switchedOff(this.#core.history.getEntries()))
      if (kind === "tool") this.#choices.set(key, false);
    this.refresh();
  }

  /** Reads what the extensions have registered. One of theirs replaces a built-in tool of its name. */
  refresh(): void {
    const previous = this.#tools;
    this.#tools = new Map(
      this.#registered()
        .filter(({ definition }) => this.#selection.exists(definition.name))
        .map((tool) => [tool.definition.name, tool]),
    );
    for (const [name, { definition }] of this.#tools) {
      const reappeared = previous.get(name)?.definition.exposure === "hidden" && definition.exposure !== "hidden";
      if (!this.#choices.has(name) || reappeared) this.#choices.set(name, this.#beginsActive(name));
    }
    this.#prepareLoadout();
  }

  #registered(): SessionTool[] {
    const { options, chatRunner } = this.#core;
    const own =
      (source: string) =>
      (definition: ToolDefinition): SessionTool => {
        return {
          definition,
          sourceInfo: { path: `${source}:${definition.name}`, source, scope: "temporary", origin: "top-level" },
        };
      };
    return [
      ...this.#builtins.map(own("builtin")),
      ...[...chatRunner.registry.tools().values()].map(({ extension, value }) => ({
        definition: value,
        extension,
        sourceInfo: extension.sourceInfo,
      })),
      ...(options.tools?.custom ?? []).map(own("sdk")),
    ];
  }

  #beginsActive(name: string): boolean {
    const tool = this.#tools.get(name);
    return (
      tool !== undefined && this.#selection.beginsActive(tool.definition, this.#builtins.includes(tool.definition))
    );
  }

  #active(): SessionTool[] {
    return [...this.#choices].flatMap(([name, active]) => {
      const tool = this.#tools.get(name);
      return active && tool && tool.definition.exposure !== "hidden" ? [tool] : [];
    });
  }

  /** Lets tools that present other tools adjust what the model sees. */
  #prepareLoadout(): void {
    this.#descriptions = {};
    this.#hiddenDeclarations = [];
    for (const { definition, extension } of this.#active()) {
      if (!definition.prepareLoadout) continue;
      const prepare = (): ReturnType<NonNullable<ToolDefinition["prepareLoadout"]>> =>
        shapes.accept(shapes.loadout, definition.prepareLoadout?.(this.#loadout()), "Its result");
      const changes = extension
        ? this.#core.runner.calls.attemptSync({ extension, activity: "prepareLoadout" }, prepare)
        : prepare();
      Object.assign(this.#descriptions, changes?.descriptions);
      this.#hiddenDeclarations.push(...(changes?.hiddenDeclarations ?? []));
    }
    this.#changes.fire();
  }

  #loadout(): ToolLoadout {
    return {
      declared: this.#active().map(this.#toAgentTool),
      callable: this.callable(),
      registered: [...this.#tools.values()].map(this.#toAgentTool),
      getExposure: (name) => this.get(name)?.definition.exposure ?? "direct",
      getNamespace: (name) => this.get(name)?.definition.namespace,
      getPromptGuidelines: (name) => this.get(name)?.definition.promptGuidelines ?? [],
    };
  }
}
