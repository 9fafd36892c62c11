import { existsSync } from "node:fs";
import { basename } from "node:path";
import * as vscode from "vscode";
import type { Disposable } from "../../base/emitter.ts";
import type { Journal } from "../../checkpoints/journal.ts";
import type { Change } from "../../checkpoints/version.ts";
import { VirtualDocuments } from "../documents/virtual-documents.ts";

/** Opens changed files in the diff editor, with the real file on the right, where it can be edited. */
export class Diffs implements Disposable {
  readonly #documents: VirtualDocuments;

  constructor(journals: () => readonly Journal[]) {
    this.#documents = new VirtualDocuments("pier-before", async (id, path) => {
      if (id === "") return "";
      const content = await Promise.any(journals().map((journal) => journal.load({ id, type: "file" }))).catch(
        () => null,
      );
      if (!content) return "The earlier content is not available. Open this diff from its chat again.";
      return await vscode.workspace
        .decode(content.bytes, { uri: vscode.Uri.file(path) })
        .then(undefined, () => "(binary)");
    });
  }

  async open(change: Change): Promise<void> {
    const [, before, after] = this.#sides(change);
    await vscode.commands.executeCommand("vscode.diff", before, after, `${basename(change.path)} (Pier's changes)`);
  }

  async openAll(changes: readonly Change[]): Promise<void> {
    await vscode.commands.executeCommand(
      "vscode.changes",
      "Pier's changes",
      changes.map((change) => this.#sides(change)),
    );
  }

  dispose(): void {
    this.#documents.dispose();
  }

  #sides({ path, before }: Change): [file: vscode.Uri, before: vscode.Uri, after: vscode.Uri] {
    const file = vscode.Uri.file(path);
    return [
      file,
      this.#documents.uriFor(before?.id ?? "", path),
      existsSync(path) ? file : this.#documents.uriFor("", path),
    ];
  }
}
