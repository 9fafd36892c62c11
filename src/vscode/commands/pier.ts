import type * as vscode from "vscode";
import type { StartedChat } from "../chat/chat.ts";
import type { Chats } from "../chat/chats.ts";
import type { Commands } from "./commands.ts";

/** What a feature registers its commands and views with. `Parts` names the parts of a chat that it acts on. */
export interface Pier<Parts = unknown> {
  readonly context: vscode.ExtensionContext;
  readonly log: vscode.LogOutputChannel;
  readonly chats: Chats<StartedChat & Parts>;
  readonly commands: Pick<Commands<StartedChat & Parts>, "register" | "choosing">;
}
