import type * as vscode from "vscode";
import type { Chats } from "./chat/chats.ts";
import type { Commands } from "./commands/commands.ts";

/** What every feature of the editor is given. */
export interface Pier {
  readonly context: vscode.ExtensionContext;
  readonly log: vscode.LogOutputChannel;
  readonly chats: Chats;
  readonly commands: Commands;
}
