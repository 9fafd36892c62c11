import { Editor, type EditorOptions, hyperlink, Input, Text, type TUI } from "@earendil-works/pi-tui";
import type { KeybindingsManager } from "../../api/index.ts";
import { getEditorTheme } from "../component-themes.ts";
import { Dialog, type DialogOptions } from "./dialog.ts";

export class ExtensionInputComponent extends Dialog<Input> {
  constructor(
    title: string,
    placeholder: string | undefined,
    onSubmit: (value: string) => void,
    onCancel: () => void,
    options?: DialogOptions & { initialValue?: string },
  ) {
    super(title, new Input({ placeholder }), onCancel, options);
    this.control.setValue(options?.initialValue ?? "");
    this.control.onSubmit = onSubmit;
  }
}

export class ExtensionEditorComponent extends Dialog<Editor> {
  constructor(
    tui: TUI,
    _keybindings: KeybindingsManager,
    title: string,
    prefill: string | undefined,
    onSubmit: (value: string) => void,
    onCancel: () => void,
    options?: EditorOptions & { description?: string },
  ) {
    super(title, new Editor(tui, getEditorTheme(), options), onCancel, options);
    this.control.setText(prefill ?? "");
    this.control.onSubmit = onSubmit;
  }
}

/** Shows the steps of a sign-in that an extension drives, and asks for what it needs. */
export class LoginDialogComponent extends Dialog<Input> {
  readonly signal: AbortSignal;
  readonly #tui: TUI;

  constructor(
    tui: TUI,
    providerId: string,
    onComplete: (success: boolean, message?: string) => void,
    providerName = providerId,
    title = `Sign in to ${providerName}`,
  ) {
    const cancellation = new AbortController();
    super(title, new Input(), () => {
      cancellation.abort(new Error("Login cancelled"));
      onComplete(false, "Login cancelled");
    });
    this.signal = cancellation.signal;
    this.#tui = tui;
  }

  showAuth(url: string, instructions = ""): void {
    this.showDetails([hyperlink(url, url), instructions]);
  }

  showDeviceCode({ verificationUri, userCode }: { verificationUri: string; userCode: string }): void {
    this.showAuth(verificationUri, `Enter this code there: ${userCode}`);
  }

  showDetails(lines: string[]): void {
    this.body.clear();
    this.showProgress(lines.join("\n"));
  }

  showInfo(message: string, links: readonly { url: string; label?: string }[] = []): void {
    this.showProgress([message, ...links.map(({ url, label = url }) => hyperlink(label, url))].join("\n"));
  }

  showWaiting(message: string): void {
    this.showProgress(message);
  }

  showProgress(message: string): void {
    this.body.addChild(new Text(message, 1, 0));
    this.#tui.requestRender();
  }

  showManualInput(prompt: string): Promise<string> {
    return this.showPrompt(prompt);
  }

  showPrompt(message: string, placeholder?: string): Promise<string> {
    this.showProgress(placeholder ? `${message} (such as ${placeholder})` : message);
    this.control.setValue("");
    return new Promise((resolve, reject) => {
      this.signal.throwIfAborted();
      this.control.onSubmit = resolve;
      this.signal.addEventListener("abort", () => reject(this.signal.reason as Error), { once: true });
    });
  }
}
