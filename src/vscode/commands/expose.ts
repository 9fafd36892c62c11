import * as vscode from "vscode";
import type { Chat } from "../chat/chat.ts";
import type { Chats } from "../chat/chats.ts";
import { declaredCommands } from "../workbench/manifest.ts";
import type { Commands } from "./commands.ts";

/** Makes each of the registry's commands one of VS Code's, which finds the chat that it is meant for. */
export function exposeCommands<C extends Chat>(
  context: vscode.ExtensionContext,
  chats: Chats<C>,
  commands: Commands<C>,
): void {
  const expose = (name: string, id: string, chatFor: (argument: unknown) => C): void => {
    const handler = async (argument: unknown): Promise<void> => {
      const chat = chatFor(argument);
      await chat.reveal({ preserveFocus: true });
      // Menus pass what was clicked on. Only a key binding's text is an argument.
      await commands.run(id, chat, typeof argument === "string" ? argument : undefined);
    };
    context.subscriptions.push(vscode.commands.registerCommand(name, handler));
  };
  for (const id of commands.ids) {
    // A tab's buttons pass its address.
    expose(id, id, (from) => (from instanceof vscode.Uri && chats.inActiveTab()) || chats.current());
    // A view's buttons pass nothing, so they have names of their own.
    const inSideBar = id.replace("pier.", "pier.sideBar.");
    if (declaredCommands(context).includes(inSideBar)) expose(inSideBar, id, () => chats.inSideBar());
  }
}

/** A picker does not say why it closed, so package.json binds Escape while a chat waits for a choice. */
export function watchEscape<C extends Chat>(context: vscode.ExtensionContext, commands: Commands<C>): void {
  const { executeCommand, registerCommand } = vscode.commands;
  context.subscriptions.push(
    commands.onDidChangeChoosing((isChoosing) => void executeCommand("setContext", "pier.isChoosing", isChoosing)),
    registerCommand("pier.returnKeyboard", () => commands.returnKeyboard()),
  );
}
