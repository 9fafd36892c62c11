import { type Component, Container, type Focusable, isFocusable, Spacer, Text, type TUI } from "@earendil-works/pi-tui";
import { activeTheme } from "../active-theme.ts";
import { keybindings, keyHint } from "../keybindings.ts";
import { DynamicBorder } from "./borders.ts";

export interface DialogOptions {
  description?: string;
  tui?: TUI;
  /** In milliseconds. The dialog counts down, and then cancels itself. */
  timeout?: number;
}

/** What the ready-made prompts share: rules, a title, one control that has the keyboard, and a way to cancel. */
export class Dialog<Control extends Component> extends Container implements Focusable {
  protected readonly control: Control;
  /** Between the title and the control. */
  protected readonly body = new Container();
  readonly #onCancel: () => void;
  #countdown: NodeJS.Timeout | undefined;
  #focused = false;

  constructor(
    title: string,
    control: Control,
    onCancel: () => void,
    { description, tui, timeout }: DialogOptions = {},
  ) {
    super();
    this.control = control;
    this.#onCancel = onCancel;
    const heading = new Text("", 1, 1);
    const setTitle = (suffix: string): void =>
      heading.setText(activeTheme.fg("accent", activeTheme.bold(title) + suffix));
    const hints = new Text(
      `${keyHint("tui.select.confirm", "confirm")}  ${keyHint("tui.select.cancel", "cancel")}`,
      1,
      0,
    );
    if (description) this.body.addChild(new Text(description, 1, 0));
    this.children = [new DynamicBorder(), heading, this.body, control, new Spacer(1), hints, new DynamicBorder()];
    setTitle("");
    if (tui && timeout) this.#countDown(Math.ceil(timeout / 1000), tui, setTitle);
  }

  get focused(): boolean {
    return this.#focused;
  }

  set focused(focused: boolean) {
    this.#focused = focused;
    if (isFocusable(this.control)) this.control.focused = focused;
  }

  handleInput(data: string): void {
    if (keybindings.matches(data, "tui.select.cancel")) this.#onCancel();
    else this.control.handleInput?.(data);
  }

  dispose(): void {
    clearTimeout(this.#countdown);
  }

  #countDown(seconds: number, tui: TUI, setTitle: (suffix: string) => void): void {
    if (seconds <= 0) return this.#onCancel();
    setTitle(` (${seconds}s)`);
    tui.requestRender();
    this.#countdown = setTimeout(() => this.#countDown(seconds - 1, tui, setTitle), 1000);
  }
}
