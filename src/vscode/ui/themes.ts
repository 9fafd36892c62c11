import type { ExtensionUIContext, Theme } from "../../api/index.ts";
import { type Disposable, DisposableStore } from "../../base/emitter.ts";
import { formatProblem } from "../../base/errors.ts";
import { onDidChangeTheme, useTheme } from "../../terminal/active-theme.ts";
import { ThemeCatalog } from "../../terminal/theme-files.ts";
import type { Chat } from "../chat/chat.ts";

/** One session's theme files, and its choice among them: that of the `theme` setting, or of an extension. */
export class Themes implements Disposable {
  readonly #chat: Chat;
  readonly #store = new DisposableStore();
  #catalog = new ThemeCatalog([]);
  #paths: readonly string[] | undefined;
  #chosen: string | Theme | undefined;
  #inUse: { theme: Theme; use: Disposable } | undefined;

  constructor(chat: Chat) {
    this.#chat = chat;
    // Extensions add files as the session starts, and the setting may name one theme for light and one for dark.
    this.#store.add(chat.onDidChangeSession(() => this.#apply()));
    this.#store.add(chat.onDidChange(() => this.#apply()));
    this.#store.add(onDidChangeTheme(() => chat.changed()));
  }

  readonly api: Pick<ExtensionUIContext, "getAllThemes" | "getTheme" | "setTheme"> = {
    getAllThemes: () => this.#current().list(),
    getTheme: (name) => this.#current().get(name),
    setTheme: (theme) => {
      if (typeof theme === "string" && !this.#current().get(theme)) {
        return { success: false, error: `There is no theme named "${theme}".` };
      }
      this.#chosen = theme;
      this.#apply();
      return { success: true };
    },
  };

  dispose(): void {
    this.#store.dispose();
  }

  #current(): ThemeCatalog {
    const paths = this.#chat.session?.resources.themePaths;
    if (!paths || String(paths) === String(this.#paths)) return this.#catalog;
    const known = new Set(this.#catalog.problems.map(formatProblem));
    this.#paths = paths;
    this.#catalog = new ThemeCatalog(paths);
    for (const text of this.#catalog.problems.map(formatProblem))
      if (!known.has(text)) this.#chat.notify("warning", text);
    return this.#catalog;
  }

  #apply(): void {
    const catalog = this.#current();
    const choice = this.#chosen ?? this.#chat.session?.settings.theme;
    const theme = typeof choice === "string" ? catalog.get(choice) : choice;
    const previous = this.#inUse;
    if (theme === previous?.theme) return;
    this.#inUse = theme && { theme, use: this.#store.add(useTheme(theme)) };
    previous?.use.dispose();
  }
}
