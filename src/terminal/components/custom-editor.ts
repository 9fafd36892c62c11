import { Editor, type EditorTheme, type TUI } from "@earendil-works/pi-tui";
import type { AppKeybinding, CustomEditorOptions, KeybindingsManager } from "../../api/index.ts";

/** The base of an editor that replaces the composer: a text editor that also knows the application's keys. */
export class CustomEditor extends Editor {
  readonly embedWorkingStatus: boolean;
  actionHandlers = new Map<AppKeybinding, () => void>();
  onEscape?: () => void;
  onCtrlD?: () => void;
  onPasteImage?: () => void;
  onExtensionShortcut?: (data: string) => boolean;
  // Private in pi's types, yet subclasses in use read it by this name.
  protected readonly keybindings: KeybindingsManager;

  constructor(tui: TUI, theme: EditorTheme, keybindings: KeybindingsManager, options?: CustomEditorOptions) {
    super(tui, theme, options);
    this.keybindings = keybindings;
    this.embedWorkingStatus = options?.embedWorkingStatus ?? false;
  }

  onAction(action: AppKeybinding, handler: () => void): void {
    this.actionHandlers.set(action, handler);
  }

  override handleInput(data: string): void {
    if (this.onExtensionShortcut?.(data)) return;
    const handler = this.#handlerFor(data);
    if (handler) handler();
    else super.handleInput(data);
  }

  #handlerFor(data: string): (() => void) | undefined {
    const handlers = new Map<AppKeybinding, (() => void) | undefined>(this.actionHandlers);
    if (this.onPasteImage) handlers.set("app.clipboard.pasteImage", this.onPasteImage);
    if (this.onEscape) handlers.set("app.interrupt", this.onEscape);
    if (this.onCtrlD) handlers.set("app.exit", this.onCtrlD);
    // These two keys mean something to the editor itself: close the suggestions, and delete a character.
    if (this.isShowingAutocomplete()) handlers.delete("app.interrupt");
    if (this.getText() !== "") handlers.delete("app.exit");
    return [...handlers].find(([action]) => this.keybindings.matches(data, action))?.[1];
  }
}
