import * as vscode from "vscode";
import { realLocation } from "../../base/paths.ts";
import { changedRuns } from "../../checkpoints/lines.ts";
import type { UnsavedFiles } from "../../checkpoints/working-files.ts";
import { changedMeanwhile, createDiskFiles, loadBytes } from "../../tools/disk-files.ts";
import type { FileAccess } from "../../tools/environment.ts";
import { unsavedNotebook } from "../../tools/formats/notebooks.ts";
import { prevailingEnding } from "../../tools/line-endings.ts";
import { editorCodec } from "./editor-codec.ts";

const disk = createDiskFiles(editorCodec);

/**
 * A file with unsaved text is read and changed in its document. Any other is written on disk, where no formatter
 * alters what was approved and every other byte stays. VS Code then updates its document, in a way that Undo reverts.
 */
export const editorFiles: FileAccess = {
  async read(path) {
    const document = unsavedDocument(path);
    const file = document ? { text: document.getText() } : await disk.read(path);
    return file && { ...file, lacksUnsaved: isUnsavedNotebook(path) };
  },

  async write(path, text, base) {
    if (isUnsavedNotebook(path)) throw unsavedNotebook(path);
    const document = unsavedDocument(path);
    if (!document) return await disk.write(path, text, base);
    // Throws if saving the document would damage the file.
    await editorCodec.encode(path, text, loadBytes(path));
    if (document.getText() !== base?.text) throw changedMeanwhile(path);
    await replaceText(document, text);
  },

  unsaved: async () => unsavedDocuments().map(({ uri }) => uri.fsPath),
};

export const unsavedFiles: UnsavedFiles = {
  onDidChange(listener) {
    const report = ({ scheme, fsPath }: vscode.Uri): void => void (scheme === "file" && listener(fsPath));
    const watcher = vscode.workspace.createFileSystemWatcher("**");
    for (const event of [watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete]) event(report);
    return vscode.Disposable.from(
      watcher,
      vscode.workspace.onDidChangeTextDocument(({ document }) => report(document.uri)),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => report(uri)),
    );
  },

  async read(path) {
    const document = unsavedDocument(path);
    return document && (await vscode.workspace.encode(document.getText(), { encoding: document.encoding }));
  },

  async replace(path, bytes, expected) {
    const document = unsavedDocument(path);
    if (!document) return false;
    const { encoding, version } = document;
    const text = await vscode.workspace.decode(bytes, { encoding });
    const present = await vscode.workspace.encode(document.getText(), { encoding });
    if (document.version !== version || Buffer.compare(present, expected) !== 0)
      throw new Error("it changed in the meantime");
    await replaceText(document, text);
    return true;
  },
};

function unsavedDocument(path: string): vscode.TextDocument | undefined {
  return unsavedDocuments().find(({ uri }) => realLocation(uri.fsPath) === realLocation(path));
}

/** VS Code has no way to give the JSON that such a notebook would be saved as. */
function isUnsavedNotebook(path: string): boolean {
  return vscode.workspace.notebookDocuments.some(
    ({ isDirty, uri }) => isDirty && uri.scheme === "file" && realLocation(uri.fsPath) === realLocation(path),
  );
}

function unsavedDocuments(): vscode.TextDocument[] {
  return vscode.workspace.textDocuments.filter(({ isDirty, uri }) => isDirty && uri.scheme === "file");
}

/** Saving lets the agent's commands see the change. Format on save and its like must not add to it. */
function replaceText(document: vscode.TextDocument, text: string): Promise<void> {
  return (isActive(document) ? editThenSave : saveThenWrite)(document, text);
}

/** VS Code saves without formatting only in the active editor. */
async function editThenSave(document: vscode.TextDocument, text: string): Promise<void> {
  await edit(document, text);
  const { version } = document;
  if (isActive(document)) await vscode.commands.executeCommand("workbench.action.files.saveWithoutFormatting");
  // It is unsaved again if the user has typed on.
  if (document.isDirty && document.version === version && !(await document.save()))
    throw new Error(
      `The change is in the editor, but ${document.fileName} could not be saved. Ask the user to save it.`,
    );
}

/** Any other is saved first, with whatever the formatter does, and then replaced on disk like a file with no typing. */
async function saveThenWrite(document: vscode.TextDocument, text: string): Promise<void> {
  const path = document.uri.fsPath;
  if (!(await document.save()))
    throw new Error(`${path} has unsaved text that could not be saved, so it was left as it is.`);
  const saved = await disk.read(path);
  // The user turned to it, and may have typed.
  if (isActive(document) || document.isDirty) throw changedMeanwhile(path);
  await disk.write(path, text, saved);
}

/** Touches only the lines that differ, so that the cursor stays. */
async function edit(document: vscode.TextDocument, text: string): Promise<void> {
  const [old, lines] = [document.getText().split(/(?<=\n)/), text.split(/(?<=\n)/)];
  const edits = changedRuns(old, lines).map(({ before, after }) =>
    vscode.TextEdit.replace(new vscode.Range(before[0], 0, before[1], 0), lines.slice(...after).join("")),
  );
  // A document gives inserted text its own line ending.
  const ending = prevailingEnding(text);
  const eol = ending === "LF" || ending === "CRLF" ? vscode.EndOfLine[ending] : document.eol;
  const whole = new vscode.WorkspaceEdit();
  whole.set(document.uri, eol === document.eol ? edits : [...edits, vscode.TextEdit.setEndOfLine(eol)]);
  if (!(await vscode.workspace.applyEdit(whole))) throw changedMeanwhile(document.fileName);
}

/** Not `activeTextEditor`, which can be in another group than the one that Save acts on. */
function isActive({ uri }: vscode.TextDocument): boolean {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  const shown =
    input instanceof vscode.TabInputTextDiff ? input.modified : input instanceof vscode.TabInputText && input.uri;
  return shown !== false && shown.toString() === uri.toString();
}
