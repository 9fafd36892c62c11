import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { getCurrentSystemMessage, type SystemMessage } from "@earendil-works/pi-ai";
import type { NormalizedBuildSystemPromptOptions as PromptOptions } from "../../api/index.ts";
import { deepCopy } from "../../base/deep-copy.ts";
import { CONTEXT_SWITCH, type ContextSwitch, switchedOff } from "../../history/context-switches.ts";
import type { Resources } from "../../resources/resources.ts";
import type { SessionCore } from "../core.ts";
import type { ModelSelection } from "../model-selection.ts";
import type { ToolSet } from "../tools/tool-set.ts";
import { toCustomMessage } from "./custom-message.ts";
import { describeEnvironment } from "./environment.ts";
import { buildSections, renderSystemPrompt, tag, untag } from "./prompt-sections.ts";

const ENVIRONMENT_NEWS = "pier.environment";

/** The session's system prompt: what its resources and tools make it, and what extensions make of that for one run. */
export class SystemPrompt {
  readonly #core: SessionCore;
  readonly #parts: { tools: ToolSet; selection: ModelSelection; resources: () => Resources };
  #run: PromptOptions | undefined;
  #lastRun: PromptOptions | undefined;
  #firstEnvironment: string | undefined;
  #switchedOff: ContextSwitch[] | undefined;

  constructor(core: SessionCore, parts: { tools: ToolSet; selection: ModelSelection; resources: () => Resources }) {
    this.#core = core;
    this.#parts = parts;
    parts.tools.onDidChange(() => {
      const run = this.#run ?? this.#lastRun;
      if (!run) return;
      const { selectedTools, hiddenTools, toolSnippets, toolGuidelines } = this.baseOptions();
      Object.assign(run, { selectedTools, hiddenTools });
      run.toolSnippets = { ...toolSnippets, ...run.toolSnippets };
      run.toolGuidelines = { ...toolGuidelines, ...run.toolGuidelines };
    });
  }

  get options(): Readonly<PromptOptions> {
    return this.#run ?? this.baseOptions();
  }

  get text(): string {
    return renderSystemPrompt(this.options);
  }

  /** The text that an extension put in place of the whole prompt for this run. */
  get forced(): string | undefined {
    return this.#run?.forceSystemPrompt;
  }

  /** The sources that the user has switched off from this chat. */
  get switchedOff(): readonly ContextSwitch[] {
    return (this.#switchedOff ??= switchedOff(this.#core.history.getEntries()));
  }

  /** A fresh copy each time, since extensions edit it in place. */
  baseOptions(): PromptOptions {
    const { tools, selection } = this.#parts;
    const resources = this.#parts.resources();
    const definitions = tools.activeDefinitions();
    const folders = this.#core.options.otherFolders?.() ?? [];
    const sections: Record<string, string> = { environment: this.#environmentAtStart() };
    if (folders.length > 0) sections.workspace = `The workspace has these folders too:\n${folders.join("\n")}`;
    return deepCopy({
      cwd: this.#core.cwd,
      model: selection.model && {
        id: selection.model.id,
        name: selection.model.name,
        provider: selection.model.provider,
      },
      customPrompt: resources.systemPrompt,
      appendSystemPrompt: resources.appendSystemPrompt.join("\n\n"),
      contextFiles: resources.contextFiles.filter(({ path }) => this.#isOn("instructions", path)),
      skills: resources.skills.filter(({ filePath }) => this.#isOn("skill", filePath)),
      selectedTools: tools.activeNames,
      hiddenTools: tools.hiddenDeclarations,
      toolSnippets: Object.fromEntries(
        definitions.flatMap((tool) => (tool.promptSnippet ? [[tool.name, tool.promptSnippet]] : [])),
      ),
      toolGuidelines: Object.fromEntries(definitions.map((tool) => [tool.name, tool.promptGuidelines ?? []])),
      promptGuidelines: [],
      sections,
    });
  }

  /** Gives the options that `before_agent_start` may edit. They hold until `endRun`. */
  beginRun(): PromptOptions {
    return (this.#run = this.baseOptions());
  }

  endRun(): void {
    this.#lastRun = this.#run;
    this.#run = undefined;
  }

  /** Another try at the last run has that run's prompt, and so finds it in the provider's cache. */
  resumeRun(): void {
    this.#run = this.#lastRun;
  }

  /** Records a switch of the user's. An instructions file or a skill that is off stays out of this chat's prompt. */
  noteSwitch(change: ContextSwitch): void {
    this.#core.history.appendCustomEntry(CONTEXT_SWITCH, change);
    this.#switchedOff = this.#lastRun = undefined;
  }

  /** The message, if one is needed, that brings the prompt recorded in a transcript up to date. */
  update(transcript: readonly AgentMessage[]): SystemMessage[] {
    const base = this.baseOptions();
    const wanted = buildSections({ ...(this.#run ?? base), model: base.model });
    const recorded = getCurrentSystemMessage(transcript)?.sections ?? {};
    const names = [...new Set([...Object.keys(wanted), ...Object.keys(recorded)])];
    const changed = names.filter((name) => !saysTheSame(name, wanted[name] ?? "", recorded[name] ?? ""));
    if (changed.length === 0) return [];
    const sections = Object.fromEntries(changed.map((name) => [name, wanted[name] ?? null]));
    return [{ role: "system", content: "", sections, timestamp: Date.now() }];
  }

  /** The message, if one is needed, that tells the model of another day or branch than it was last told. */
  environmentNews(transcript: readonly AgentMessage[]): AgentMessage[] {
    const last = transcript.findLast((message) => message.role === "custom" && message.customType === ENVIRONMENT_NEWS);
    const told = last?.role === "custom" ? last.content : tag("environment", this.#environmentAtStart());
    const content = tag("environment", this.#environment());
    return content === told ? [] : [toCustomMessage({ customType: ENVIRONMENT_NEWS, content, display: false })];
  }

  #isOn(kind: string, key: string): boolean {
    return !this.switchedOff.some((off) => !off.isSaved && off.kind === kind && off.key === key);
  }

  /** The prompt keeps what held when the chat began: a change at its head would cost the provider's whole cache. */
  #environmentAtStart(): string {
    if (this.#firstEnvironment !== undefined) return this.#firstEnvironment;
    const recorded = getCurrentSystemMessage(this.#core.history.buildSessionProjection().messages)?.sections
      ?.environment;
    return (this.#firstEnvironment = recorded ? untag(recorded) : this.#environment());
  }

  #environment(): string {
    const { cwd, settings, runner } = this.#core;
    return describeEnvironment({ cwd, shellPath: settings.shellPath, attended: runner.hasUI });
  }
}

/** Two sections follow the order in which tools were switched on, which a reload changes. That is not worth a cache. */
function saysTheSame(section: string, wanted: string, recorded: string): boolean {
  if (wanted === recorded) return true;
  const sorted = (text: string): string => text.split("\n").sort().join("\n");
  return (section === "tools" || section === "rules") && sorted(wanted) === sorted(recorded);
}
