import * as vscode from "vscode";
import type { Pier } from "../commands/pier.ts";

/** The Markdown preview shows the manual's pictures and follows its links, which the extension's own page cannot. */
export function registerOpenManual({ context }: Pier): void {
  const contents = vscode.Uri.joinPath(context.extensionUri, "docs/README.md");
  const open = (): Thenable<unknown> => vscode.commands.executeCommand("markdown.showPreview", contents);
  context.subscriptions.push(vscode.commands.registerCommand("pier.openManual", open));
}
