import { join } from "node:path";
import type { KeybindingsConfig, KeyId } from "@earendil-works/pi-tui";
import type { AppKeybinding } from "../api/index.ts";
import { Emitter } from "../base/emitter.ts";
import { FileError } from "../base/errors.ts";
import { readJsonFile } from "../base/json-file.ts";

/** The default keys of the actions that pi adds to those of pi-tui. */
export const APP_KEYS: Record<AppKeybinding, KeyId[]> = {
  "app.interrupt": ["escape"],
  "app.clear": ["ctrl+c"],
  "app.exit": ["ctrl+d"],
  "app.suspend": ["ctrl+z"],
  "app.editor.external": ["ctrl+g"],
  "app.clipboard.pasteImage": ["ctrl+v"],
  "app.session.new": [],
  "app.session.tree": [],
  "app.session.fork": [],
  "app.session.resume": [],
  "app.session.togglePath": ["ctrl+p"],
  "app.session.toggleSort": ["ctrl+s"],
  "app.session.toggleNamedFilter": ["ctrl+n"],
  "app.session.rename": ["ctrl+r"],
  "app.session.delete": ["ctrl+d"],
  "app.session.deleteNoninvasive": ["ctrl+backspace"],
  "app.model.select": ["ctrl+l"],
  "app.model.cycleForward": ["ctrl+p"],
  "app.model.cycleBackward": ["shift+ctrl+p"],
  "app.models.save": ["ctrl+s"],
  "app.thinking.cycle": ["shift+tab"],
  "app.thinking.save": ["ctrl+s"],
  "app.thinking.toggle": ["ctrl+t"],
  "app.tools.expand": ["ctrl+o"],
  "app.message.copy": ["ctrl+x"],
  "app.message.followUp": ["alt+enter"],
  "app.message.dequeue": ["alt+up"],
  "app.tree.foldOrUp": ["ctrl+left", "alt+left"],
  "app.tree.unfoldOrDown": ["ctrl+right", "alt+right"],
  "app.tree.editLabel": ["shift+l"],
  "app.tree.toggleLabelTimestamp": ["shift+t"],
  "app.tree.filter.default": ["ctrl+d"],
  "app.tree.filter.noTools": ["ctrl+t"],
  "app.tree.filter.userOnly": ["ctrl+u"],
  "app.tree.filter.labeledOnly": ["ctrl+l"],
  "app.tree.filter.all": ["ctrl+a"],
  "app.tree.filter.cycleForward": ["ctrl+o"],
  "app.tree.filter.cycleBackward": ["shift+ctrl+o"],
  "app.models.enableAll": ["ctrl+a"],
  "app.models.clearAll": ["ctrl+x"],
  "app.models.toggleProvider": ["ctrl+p"],
  "app.models.reorderUp": ["alt+up"],
  "app.models.reorderDown": ["alt+down"],
};

const changes = new Emitter();
export const onDidChangeUserKeys = changes.event;

/** The user has one `keybindings.json`, so all chats share what it says. */
let configured: KeybindingsConfig = {};

export const userKeys = (): KeybindingsConfig => configured;

export const keysOf = (action: AppKeybinding): KeyId[] => [configured[action] ?? APP_KEYS[action]].flat();

/** Throws a `FileError` for a file that cannot be used, and leaves the keys as they were. */
export function loadUserKeys(agentDir: string): void {
  const path = join(agentDir, "keybindings.json");
  const entries = Object.entries(readJsonFile(path)).filter(([action]) => action !== "$schema");
  const wrong = entries.find(([, keys]) => ![keys].flat().every((key) => typeof key === "string"));
  if (wrong) throw new FileError(path, `"${wrong[0]}" must be a key or a list of keys`);
  configured = Object.fromEntries(entries) as KeybindingsConfig;
  changes.fire();
}
