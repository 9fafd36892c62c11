import type { ExtensionMode, ExtensionUIContext } from "../api/index.ts";
import type { ExtensionUIHost } from "../runtime/ui-host.ts";
import { defaultTheme } from "../terminal/theme.ts";

/** `ctx.ui` where nobody is watching: questions get no answer, and nothing is drawn. */
export function headlessUI(mode: ExtensionMode): ExtensionUIHost {
  return { mode, hasUI: false, createUI: silentUI, dispose: ignore };
}

export function silentUI(): ExtensionUIContext {
  const unanswered = (): Promise<undefined> => Promise.resolve(undefined);
  return {
    select: unanswered,
    input: unanswered,
    editor: unanswered,
    custom: unanswered as ExtensionUIContext["custom"],
    confirm: () => Promise.resolve(false),
    notify: ignore,
    onTerminalInput: () => ignore,
    setStatus: ignore,
    setWorkingMessage: ignore,
    setWorkingVisible: ignore,
    setWorkingIndicator: ignore,
    setHiddenThinkingLabel: ignore,
    setWidget: ignore,
    setFooter: ignore,
    setHeader: ignore,
    setTitle: ignore,
    pasteToEditor: ignore,
    setEditorText: ignore,
    getEditorText: () => "",
    addAutocompleteProvider: ignore,
    setEditorComponent: ignore,
    getEditorComponent: () => undefined,
    get theme() {
      return defaultTheme();
    },
    getAllThemes: () => [],
    getTheme: () => undefined,
    setTheme: () => ({ success: false, error: "There is no screen to give a theme." }),
    getToolsExpanded: () => false,
    setToolsExpanded: ignore,
  };
}

const ignore = (): void => undefined;
