import * as vscode from "vscode";
import type { SessionHost } from "../../session/host.ts";
import type { Chat } from "../chat/chat.ts";
import type { Pier } from "../pier.ts";
import { registerEditorTypes } from "./editor-types.ts";
import { registerExtensionsView } from "./extensions-view.ts";
import { registerLiveReload } from "./live-reload.ts";
import { ExtensionProblems } from "./problems.ts";
import { SafeStart } from "./safe-start.ts";

/** All that the editor does for those who write and manage extensions. Returns its part of a chat's surroundings. */
export function registerExtensions(pier: Pier): (chat: Chat) => Pick<SessionHost, "onLoading" | "mayLoadExtensions"> {
  const { context, commands } = pier;
  const safeStart = new SafeStart(pier);
  const problems = new ExtensionProblems(pier.chats);
  context.subscriptions.push(
    safeStart,
    problems,
    // Not commands on a chat: those would open one first, and with it the extension that is the trouble.
    vscode.commands.registerCommand("pier.restartWithoutExtensions", () => safeStart.restart({ without: true })),
    vscode.commands.registerCommand("pier.restartWithExtensions", () => safeStart.restart({ without: false })),
  );
  registerExtensionsView(pier, problems, safeStart);
  registerLiveReload(pier);
  registerEditorTypes(pier);
  commands.register({
    id: "pier.newExtension",
    slash: { name: "new-extension", description: "Write an extension from a template" },
    run: async (chat) => (await import("./new-extension.ts")).newExtension(chat),
  });
  return (chat) => ({
    onLoading: (extension) => safeStart.noteLoading(chat, extension),
    mayLoadExtensions: () => safeStart.mayLoad(chat),
  });
}
