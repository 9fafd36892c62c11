import { CancellableLoader, type Component, Container, Spacer, Text, type TUI } from "@earendil-works/pi-tui";
import type { Theme } from "../../api/index.ts";
import { ink } from "../component-themes.ts";
import { keyHint } from "../keybindings.ts";

/** A rule as wide as its place. */
export class DynamicBorder implements Component {
  readonly #color: (text: string) => string;

  constructor(color = ink("border")) {
    this.#color = color;
  }

  invalidate(): void {
    // Nothing is cached.
  }

  render(width: number): string[] {
    return [this.#color("─".repeat(Math.max(1, width)))];
  }
}

/** A spinner between two rules. Escape aborts its signal. */
export class BorderedLoader extends Container {
  readonly #loader: CancellableLoader;
  readonly #cancellable: boolean;

  constructor(tui: TUI, theme: Theme, message: string, { cancellable = true }: { cancellable?: boolean } = {}) {
    super();
    const color = (role: "accent" | "muted" | "border") => (text: string) => theme.fg(role, text);
    this.#cancellable = cancellable;
    this.#loader = new CancellableLoader(tui, color("accent"), color("muted"), message);
    const hint = cancellable ? [new Spacer(1), new Text(keyHint("tui.select.cancel", "cancel"), 1, 0)] : [];
    const rule = new DynamicBorder(color("border"));
    this.children = [rule, this.#loader, ...hint, new Spacer(1), rule];
  }

  get signal(): AbortSignal {
    return this.#loader.signal;
  }

  set onAbort(listener: (() => void) | undefined) {
    this.#loader.onAbort = listener;
  }

  handleInput(data: string): void {
    if (this.#cancellable) this.#loader.handleInput(data);
  }

  dispose(): void {
    this.#loader.dispose();
  }
}
