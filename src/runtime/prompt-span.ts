import type { ExtensionUIContext, UIPromptEndEvent, UIPromptKind, UIPromptStartEvent } from "../api/index.ts";
import { extend } from "./contexts.ts";

/** Knows when extensions are waiting for the user. Dialogs that overlap make one span, named after the first. */
export class PromptSpan {
  readonly #announce: (event: UIPromptStartEvent | UIPromptEndEvent) => void;
  #open = 0;
  #first: Omit<UIPromptStartEvent, "type"> | undefined;

  constructor(announce: (event: UIPromptStartEvent | UIPromptEndEvent) => void) {
    this.#announce = announce;
  }

  watch(ui: ExtensionUIContext): ExtensionUIContext {
    return extend(ui, {
      select: (...args) => this.#during("select", args[0], () => ui.select(...args)),
      confirm: (...args) => this.#during("confirm", args[0], () => ui.confirm(...args)),
      input: (...args) => this.#during("input", args[0], () => ui.input(...args)),
      editor: (...args) => this.#during("editor", args[0], () => ui.editor(...args)),
      custom: (...args) => this.#during("custom", undefined, () => ui.custom(...args)),
    } satisfies Pick<ExtensionUIContext, UIPromptKind>);
  }

  async #during<T>(kind: UIPromptKind, title: string | undefined, ask: () => Promise<T>): Promise<T> {
    const span = (this.#first ??= { reason: "ui_prompt", kind, ...(title && { title }) });
    if (this.#open++ === 0) this.#announce({ type: "ui_prompt_start", ...span });
    try {
      return await ask();
    } finally {
      if (--this.#open === 0) {
        this.#first = undefined;
        this.#announce({ type: "ui_prompt_end", ...span });
      }
    }
  }
}
