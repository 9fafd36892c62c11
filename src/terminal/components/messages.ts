import type { AssistantMessage } from "@earendil-works/pi-ai";
import { Box, type Component, Container, Markdown, type MarkdownTheme, Spacer, Text } from "@earendil-works/pi-tui";
import type * as Api from "../../api/index.ts";
import { activeTheme as theme } from "../active-theme.ts";
import { getMarkdownTheme, ink } from "../component-themes.ts";
import { paintText } from "../highlight.ts";
import { keyHint, keyText } from "../keybindings.ts";
import { preview, textOf } from "../text.ts";

/** A message, for extensions that show a transcript of their own. Its parts are built again after each change. */
abstract class MessageComponent extends Container {
  protected expanded = false;
  protected outputPad: number;
  #built = false;

  constructor(outputPad = 1) {
    super();
    this.outputPad = outputPad;
  }

  protected abstract build(): Component[];

  setExpanded(expanded: boolean): void {
    this.expanded = expanded;
    this.invalidate();
  }

  setOutputPad(outputPad: number): void {
    this.outputPad = outputPad;
    this.invalidate();
  }

  override invalidate(): void {
    this.#built = false;
  }

  override render(width: number): readonly string[] {
    if (!this.#built) this.children = this.build();
    this.#built = true;
    return super.render(width);
  }

  protected panel(background: Api.ThemeBg, ...children: Component[]): Box {
    return Object.assign(new Box(this.outputPad, 1, (text) => theme.bg(background, text)), { children });
  }
}

export class UserMessageComponent extends MessageComponent {
  readonly #markdown: Markdown;

  constructor(text: string, markdownTheme = getMarkdownTheme(), outputPad?: number) {
    super(outputPad);
    this.#markdown = new Markdown(text, 0, 0, markdownTheme, { color: ink("userMessageText") });
  }

  protected build(): Component[] {
    this.#markdown.invalidate();
    return [this.panel("userMessageBg", this.#markdown)];
  }
}

export class AssistantMessageComponent extends MessageComponent {
  readonly #markdownTheme: MarkdownTheme;
  #message: AssistantMessage | undefined;
  #hideThinking: boolean;
  #thinkingLabel: string;

  constructor(
    message?: AssistantMessage,
    hideThinking = false,
    markdownTheme = getMarkdownTheme(),
    thinkingLabel = "Thinking…",
    outputPad?: number,
  ) {
    super(outputPad);
    this.#message = message;
    this.#hideThinking = hideThinking;
    this.#markdownTheme = markdownTheme;
    this.#thinkingLabel = thinkingLabel;
  }

  updateContent(message: AssistantMessage): void {
    this.#message = message;
    this.invalidate();
  }

  setHideThinkingBlock(hide: boolean): void {
    this.#hideThinking = hide;
    this.invalidate();
  }

  setHiddenThinkingLabel(label: string): void {
    this.#thinkingLabel = label;
    this.invalidate();
  }

  protected build(): Component[] {
    const { content = [], errorMessage } = this.#message ?? {};
    const parts: Component[] = content.flatMap((part) => {
      if (part.type === "toolCall") return [];
      const text = part.type === "text" ? part.text : this.#hideThinking ? this.#thinkingLabel : part.thinking;
      const style = part.type === "thinking" ? { color: ink("thinkingText"), italic: true } : undefined;
      return text.trim() ? [new Markdown(text.trim(), this.outputPad, 0, this.#markdownTheme, style)] : [];
    });
    if (errorMessage) parts.push(new Text(paintText(errorMessage, "error"), this.outputPad, 0));
    return parts.flatMap((part) => [new Spacer(1), part]);
  }
}

/** A label, and Markdown that shows once expanded. */
class LabelledMessage extends MessageComponent {
  readonly #label: string;
  readonly #markdown: Markdown;

  constructor(label: string, text: string, markdownTheme = getMarkdownTheme(), outputPad?: number) {
    super(outputPad);
    this.#label = label;
    this.#markdown = new Markdown(text, 0, 0, markdownTheme, { color: ink("customMessageText") });
  }

  protected build(showText = this.expanded): Component[] {
    this.#markdown.invalidate();
    const label = new Text(theme.fg("customMessageLabel", theme.bold(`[${this.#label}]`)), 0, 0);
    const body = showText ? this.#markdown : new Text(keyHint("app.tools.expand", "shows all"), 0, 0);
    return [this.panel("customMessageBg", label, body)];
  }
}

export class BranchSummaryMessageComponent extends LabelledMessage {
  constructor({ summary }: { summary: string }, markdownTheme?: MarkdownTheme, outputPad?: number) {
    super("branch", summary, markdownTheme, outputPad);
  }
}

export class CompactionSummaryMessageComponent extends LabelledMessage {
  constructor({ summary }: { summary: string }, markdownTheme?: MarkdownTheme, outputPad?: number) {
    super("compaction", summary, markdownTheme, outputPad);
  }
}

export class SkillInvocationMessageComponent extends LabelledMessage {
  constructor({ name, content }: Api.ParsedSkillBlock, markdownTheme?: MarkdownTheme, outputPad?: number) {
    super(`skill: ${name}`, content, markdownTheme, outputPad);
  }
}

export class CustomMessageComponent extends LabelledMessage {
  readonly #render: () => Component | undefined;

  constructor(
    message: Api.CustomMessage,
    renderer?: Api.MessageRenderer,
    markdown?: MarkdownTheme,
    outputPad?: number,
  ) {
    super(message.customType, textOf(message.content), markdown, outputPad);
    this.#render = () =>
      renderer?.(message, { expanded: this.expanded, outputPad: this.outputPad, keyHint, keyText }, theme);
  }

  protected override build(): Component[] {
    const drawn = this.#render();
    return drawn ? [drawn] : super.build(true);
  }
}

export class BashExecutionComponent extends MessageComponent {
  readonly #command: string;
  #output = "";
  #ending = "Running…";

  constructor(command: string, _tui?: unknown, _excludeFromContext?: boolean, outputPad?: number) {
    super(outputPad);
    this.#command = command;
  }

  appendOutput(chunk: string): void {
    this.#output += chunk;
    this.invalidate();
  }

  setComplete(exitCode: number | undefined, cancelled: boolean): void {
    this.#ending = cancelled ? "Stopped" : exitCode ? `Exit code ${exitCode}` : "";
    this.invalidate();
  }

  getOutput(): string {
    return this.#output;
  }

  getCommand(): string {
    return this.#command;
  }

  protected build(): Component[] {
    const output = preview(paintText(this.#output.trimEnd(), "toolOutput").split("\n"), this.expanded, "end");
    const texts = [theme.fg("bashMode", `$ ${this.#command}`), output, paintText(this.#ending, "warning")];
    return texts.map((text) => new Text(text, this.outputPad, 0));
  }
}
