import { existsSync } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";
import { packageRoot } from "../../base/assets.ts";
import type { SourceLocation } from "../../runtime/extension-error.ts";
import { BUNDLED_PREFIX, extensionName } from "../../runtime/extension.ts";

/** A place in an extension. A bundled one has no lines at run time, so there a handler is found by its event. */
export interface SourcePlace {
  extensionPath: string;
  location?: SourceLocation;
  event?: string;
}

/** Opens the source beside a webview's tab, not over it. */
export async function openSource({ extensionPath, location, event }: SourcePlace): Promise<void> {
  const document = await vscode.workspace.openTextDocument(location?.path ?? entryFile(extensionPath));
  const found = event ? document.getText().indexOf(`.on("${event}"`) : 0;
  const line = Math.min(location ? location.line - 1 : document.positionAt(found).line, document.lineCount - 1);
  const start = new vscode.Position(line, document.lineAt(line).firstNonWhitespaceCharacterIndex);
  const group = vscode.window.tabGroups.all.find(
    ({ activeTab }) => !(activeTab?.input instanceof vscode.TabInputWebview),
  );
  await vscode.window.showTextDocument(document, {
    selection: new vscode.Range(start, start),
    viewColumn: group?.viewColumn ?? vscode.ViewColumn.Beside,
  });
}

function entryFile(extensionPath: string): string {
  if (!extensionPath.startsWith(BUNDLED_PREFIX)) return extensionPath;
  const stem = join(packageRoot, "extensions", extensionName(extensionPath));
  return existsSync(`${stem}.ts`) ? `${stem}.ts` : join(stem, "index.ts");
}
