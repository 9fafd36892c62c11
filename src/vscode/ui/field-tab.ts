import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as vscode from "vscode";
import type { OpenCard } from "../chat/cards.ts";
import { makeFieldFolder } from "./field-folders.ts";

/** The text of a card's field in a real editor. The card follows the tab, and is still where the text is submitted. */
export class FieldTab {
  readonly #fileIn: (folder: string) => Promise<string>;
  #folder: string | undefined;
  #document: vscode.TextDocument | undefined;
  #subscription: vscode.Disposable | undefined;

  /** `fileIn` gives the file's path in the tab's own folder, where it may put more. */
  constructor(fileIn = async (folder: string) => join(folder, "answer.md")) {
    this.#fileIn = fileIn;
  }

  async open(text: string, card: OpenCard): Promise<void> {
    this.#folder ??= await makeFieldFolder();
    const uri = vscode.Uri.file(await this.#fileIn(this.#folder));
    // An open tab may hold changes that the card has not received yet.
    if (!this.#document?.isDirty) await writeFile(uri.fsPath, text);
    this.#document = await vscode.workspace.openTextDocument(uri);
    this.#subscription ??= vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (document === this.#document) card.setField(document.getText());
    });
    await vscode.window.showTextDocument(this.#document, { preview: false });
    if (card.isSettled) await this.close();
  }

  async close(): Promise<void> {
    this.#subscription?.dispose();
    const document = this.#document;
    if (!document || !this.#folder) return;
    // Saved first, or VS Code would ask about a file that is about to go.
    if (document.isDirty) await document.save();
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    const own = tabs.filter(
      ({ input }) => input instanceof vscode.TabInputText && input.uri.path === document.uri.path,
    );
    await vscode.window.tabGroups.close(own);
    await rm(this.#folder, { recursive: true, force: true });
  }
}
