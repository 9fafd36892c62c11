import {
  type Keybinding,
  type KeybindingsConfig,
  KeybindingsManager as TuiKeybindings,
  setKeybindings,
  TUI_KEYBINDINGS,
} from "@earendil-works/pi-tui";
import type * as Api from "../api/index.ts";
import { activeTheme } from "./active-theme.ts";
import { APP_KEYS, onDidChangeUserKeys, userKeys } from "./key-config.ts";

class KeybindingsManager extends TuiKeybindings implements Api.Public<Api.KeybindingsManager> {
  constructor() {
    const actions = Object.entries(APP_KEYS).map(([action, defaultKeys]) => [action, { defaultKeys }] as const);
    super({ ...TUI_KEYBINDINGS, ...Object.fromEntries(actions) }, userKeys());
  }

  reload(): void {
    this.setUserBindings(userKeys());
  }

  /** A broken file is reported in the chat instead. */
  getLoadError(): undefined {
    return undefined;
  }

  getEffectiveConfig(): KeybindingsConfig {
    return this.getResolvedBindings();
  }
}

export const keybindings = new KeybindingsManager() as unknown as Api.KeybindingsManager;

// pi-tui's own components look their keys up in this one place.
setKeybindings(keybindings);
onDidChangeUserKeys(() => keybindings.reload());

export function keyText(action: Keybinding): string {
  return keybindings.getKeys(action).join("/");
}

export function rawKeyHint(key: string, description: string): string {
  return activeTheme.fg("dim", key) + activeTheme.fg("muted", ` ${description}`);
}

export function keyHint(action: Keybinding, description: string): string {
  return rawKeyHint(keyText(action), description);
}
