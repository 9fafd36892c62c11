import { Box, Container, Spacer, type TUI } from "@earendil-works/pi-tui";
import type * as Api from "../../api/index.ts";
import { activeTheme } from "../active-theme.ts";
import { type CallProgress, ToolDrawing } from "../tools/tool-drawing.ts";

const BACKGROUNDS = { pending: "toolPendingBg", success: "toolSuccessBg", error: "toolErrorBg" } as const;

/** A tool call and its result, for extensions that show a transcript of their own. */
export class ToolExecutionComponent extends Container {
  readonly #drawing: ToolDrawing;
  #progress: CallProgress;
  #expanded = false;
  #outputPad: number;

  constructor(
    toolName: string,
    toolCallId: string,
    args: unknown,
    options: Api.ToolExecutionOptions | undefined,
    renderers: Api.ToolRenderers | undefined,
    tui: TUI,
    cwd: string,
  ) {
    super();
    this.#outputPad = options?.outputPad ?? 1;
    this.#progress = { args, argsComplete: false, executionStarted: false, isPartial: true };
    this.#drawing = new ToolDrawing({
      ...{ toolName, toolCallId, cwd, renderers, outputPad: this.#outputPad },
      invalidate: () => {
        this.invalidate();
        tui.requestRender();
      },
    });
    this.#update();
  }

  updateArgs(args: unknown): void {
    this.#update({ args });
  }

  markExecutionStarted(): void {
    this.#update({ executionStarted: true });
  }

  setArgsComplete(): void {
    this.#update({ argsComplete: true });
  }

  updateResult(result: NonNullable<CallProgress["result"]>, isPartial = false): void {
    this.#update({ result, isPartial });
  }

  setExpanded(expanded: boolean): void {
    this.#expanded = expanded;
    this.#update();
  }

  setOutputPad(outputPad: number): void {
    this.#outputPad = outputPad;
    this.#update();
  }

  setShowImages(): void {
    // Pier's screens show an image as a line of text.
  }

  setImageWidthCells(): void {
    // As above.
  }

  override invalidate(): void {
    super.invalidate();
    this.#update();
  }

  #update(change?: Partial<CallProgress>): void {
    this.#progress = { ...this.#progress, ...change };
    const shell = this.#drawing.shell(this.#progress);
    const frame = shell
      ? new Box(this.#outputPad, 1, (text) => activeTheme.bg(BACKGROUNDS[shell], text))
      : new Container();
    for (const part of this.#drawing.components(this.#progress, this.#expanded)) frame.addChild(part);
    this.children = [new Spacer(1), frame];
  }
}
