import type { Component } from "@earendil-works/pi-tui";
import type { AgentToolResult, ToolRenderers } from "../../api/index.ts";
import { activeTheme } from "../active-theme.ts";
import { keyHint, keyText } from "../keybindings.ts";
import { builtInRenderers, type Slots } from "./built-in-renderers.ts";

type RenderContext = Parameters<Slots["renderCall"]>[2];

/** How far a tool call has come. */
export interface CallProgress {
  args: unknown;
  argsComplete: boolean;
  executionStarted: boolean;
  result?: AgentToolResult<unknown> & { isError?: boolean; durationMs?: number };
  /** True until the final result. */
  isPartial: boolean;
}

export interface ToolDrawingOptions {
  toolName: string;
  toolCallId: string;
  cwd: string;
  renderers: ToolRenderers | undefined;
  outputPad: number;
  /** A renderer asks to be called again. */
  invalidate: () => void;
  /** A renderer threw, and the plain drawing takes its slot. */
  onError?: (thrown: unknown, progress: CallProgress) => unknown;
}

/** Calls the renderers of one tool call, and keeps what they may rely on from one time to the next. */
export class ToolDrawing {
  readonly #options: ToolDrawingOptions;
  readonly #state = {};
  readonly #last: Partial<Record<keyof Slots, Component>> = {};

  constructor(options: ToolDrawingOptions) {
    this.#options = options;
  }

  /** `undefined` for a tool that draws its own frame. */
  shell({ result, isPartial }: CallProgress): "pending" | "success" | "error" | undefined {
    if (this.#options.renderers?.renderShell === "self") return undefined;
    return isPartial ? "pending" : result?.isError ? "error" : "success";
  }

  components(progress: CallProgress, expanded: boolean): Component[] {
    const { args, result, isPartial } = progress;
    const draw = (
      slot: keyof Slots,
      call: (slots: Partial<Slots>, context: RenderContext) => Component | undefined,
    ) => {
      const { onError, renderers = {}, toolName } = this.#options;
      const context = this.#context(slot, progress, expanded);
      try {
        this.#last[slot] = call(renderers, context);
      } catch (thrown) {
        this.#last[slot] = undefined;
        onError?.(thrown, progress);
      }
      return this.#last[slot] ?? call(builtInRenderers(toolName), context) ?? [];
    };
    const parts = [draw("renderCall", (slots, context) => slots.renderCall?.(args, activeTheme, context))];
    if (!result) return parts.flat();
    const options = { expanded, isPartial };
    parts.push(draw("renderResult", (slots, context) => slots.renderResult?.(result, options, activeTheme, context)));
    return parts.flat();
  }

  #context(slot: keyof Slots, { result, ...progress }: CallProgress, expanded: boolean): RenderContext {
    const { toolCallId, cwd, outputPad, invalidate } = this.#options;
    return {
      ...progress,
      ...{ toolCallId, cwd, outputPad, invalidate, expanded, keyHint, keyText },
      state: this.#state,
      lastComponent: this.#last[slot],
      showImages: false,
      isError: result?.isError ?? false,
      durationMs: result?.durationMs,
    };
  }
}
