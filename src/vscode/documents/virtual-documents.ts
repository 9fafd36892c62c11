import * as vscode from "vscode";
import type { Disposable } from "../../base/emitter.ts";

/** Read-only documents for one side of a diff. Each is named after its file, which gives it the file's language. */
export class VirtualDocuments implements Disposable {
  readonly #scheme: string;
  readonly #registration: Disposable;

  /** `textOf` is given what `uriFor` was. The same key must always give the same text. */
  constructor(scheme: string, textOf: (key: string, path: string) => vscode.ProviderResult<string>) {
    this.#scheme = scheme;
    this.#registration = vscode.workspace.registerTextDocumentContentProvider(scheme, {
      provideTextDocumentContent: (uri) => textOf(uri.query, uri.fsPath),
    });
  }

  uriFor(key: string, path: string): vscode.Uri {
    return vscode.Uri.file(path).with({ scheme: this.#scheme, query: key });
  }

  dispose(): void {
    this.#registration.dispose();
  }
}
