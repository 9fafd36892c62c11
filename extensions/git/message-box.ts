/** Puts a commit message into Source Control. The chat may be closed, so all that is said here is a notification. */
import { basename, resolve } from "node:path";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import * as vscode from "vscode";
import { errorMessage } from "../../src/base/errors.ts";
import { firstWords } from "../../src/base/first-words.ts";
import { isSamePath } from "../../src/base/paths.ts";
import { settings } from "../../src/vscode/approvals/settings.ts";
import { labelText, messageText } from "../../src/vscode/workbench/plain-text.ts";
import { choose, withProgress } from "../../src/vscode/workbench/prompts.ts";
import { repositories, type Repository } from "./repositories.ts";
import { writeMessage } from "./write-message.ts";

/** By root folder. These belong to the window, whichever chat is asked. */
const underWay = new Set<string>();
const lastWritten = new Map<string, { message: string; notes: string }>();

export async function fillMessageBox(pi: ExtensionAPI, ctx: ExtensionContext, folder: string): Promise<void> {
  try {
    // A repository's own configuration can make git run programs.
    if (!vscode.workspace.isTrusted) throw new Error("Pier does not run git in Restricted Mode.");
    const repository = await chooseRepository(folder && resolve(ctx.cwd, folder));
    const root = repository.rootUri.fsPath;
    if (underWay.has(root)) return;
    underWay.add(root);
    await fill(pi, ctx, repository).finally(() => underWay.delete(root));
  } catch (error) {
    if (!(error instanceof vscode.CancellationError))
      void vscode.window.showErrorMessage(messageText(errorMessage(error)));
  }
}

async function fill(pi: ExtensionAPI, ctx: ExtensionContext, { rootUri, inputBox }: Repository): Promise<void> {
  const root = rootUri.fsPath;
  const before = inputBox.value;
  // A second try starts from the user's words again, and not from the first try.
  const last = lastWritten.get(root);
  const notes = last?.message === before ? last.notes : before;
  const message = await withProgress(`Writing the commit message for ${basename(root)}…`, (signal) =>
    writeMessage(pi, ctx, { root, notes, denyRules: settings.rules().deny, signal }),
  );
  lastWritten.set(root, { message, notes });

  const offer = (text: string, button: string, value: string): void =>
    void vscode.window.showInformationMessage(messageText(text), button).then((choice) => {
      if (choice) inputBox.value = value;
    });
  if (inputBox.value !== before)
    return offer(
      `You changed the message meanwhile, so it stays. Pier's: “${firstWords(message, 100)}”`,
      "Use Pier's",
      message,
    );
  inputBox.value = message;
  if (notes.trim()) offer("Pier wrote the message from your words and the staged changes.", "Put Mine Back", notes);
}

async function chooseRepository(folder: string): Promise<Repository> {
  const all = (await repositories()).filter(({ rootUri }) => !folder || isSamePath(rootUri.fsPath, folder));
  const staged = all.filter(({ state }) => state.indexChanges.length > 0);
  const candidates = staged.length > 0 ? staged : all;
  const [first, second] = candidates;
  if (!first) throw new Error(`Source Control has no git repository${folder && ` at ${folder}`}.`);
  if (!second) return first;
  const items = candidates.map((repository) => {
    const root = repository.rootUri.fsPath;
    return { label: labelText(basename(root)), description: labelText(root), repository };
  });
  return (await choose("Write the commit message for which repository?", items)).repository;
}
