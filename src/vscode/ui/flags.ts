import * as vscode from "vscode";
import type { SessionOptions } from "../../session/host.ts";
import type { Chat } from "../chat/chat.ts";

/** The values of `registerFlag`, from the `pier.flags` setting. One for an extension that is not loaded is left alone. */
export function flagsFromSetting(chat: Chat): NonNullable<SessionOptions["flags"]> {
  return (registered) => {
    const setting = vscode.workspace.getConfiguration("pier").get<Record<string, unknown>>("flags") ?? {};
    const values = new Map<string, boolean | string>();
    for (const [key, value] of Object.entries(setting)) {
      const name = key.replace(/^--/, "");
      const type = registered.get(name)?.type;
      if (type === "boolean" && typeof value === "boolean") values.set(name, value);
      else if (type === "string" && (typeof value === "string" || typeof value === "number"))
        values.set(name, String(value));
      else if (type) {
        const expected = type === "boolean" ? "true or false" : "a string";
        chat.notify("warning", `In the setting pier.flags, "${key}" must be ${expected}. Its default is used.`);
      }
    }
    return values;
  };
}
