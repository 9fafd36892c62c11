/** VS Code's pickers and fields, for steps in a row: Escape throws a `CancellationError`, which ends a command quietly. */
import * as vscode from "vscode";
import { labelText, messageText } from "../plain-text.ts";

export async function choose<Item extends vscode.QuickPickItem>(
  title: string,
  items: readonly Item[],
  signal?: AbortSignal,
): Promise<Item> {
  const options = { title: labelText(title), matchOnDescription: true, ignoreFocusOut: true };
  return await answered(signal, (token) => vscode.window.showQuickPick(items, options, token));
}

/** The field stays open while the user fetches a key from another window. */
export async function askText(
  options: vscode.InputBoxOptions & { title: string; prompt: string },
  signal?: AbortSignal,
): Promise<string> {
  const plain = {
    ...options,
    title: labelText(options.title),
    prompt: messageText(options.prompt),
    ignoreFocusOut: true,
  };
  return (await answered(signal, (token) => vscode.window.showInputBox(plain, token))).trim();
}

export function askKey(title: string, prompt: string, signal?: AbortSignal): Promise<string> {
  // Anything else cannot go into a header, and the error from that would quote the key.
  const validateInput = (key: string): string | undefined =>
    /^[ -~]+$/.test(key.trim())
      ? undefined
      : "Paste the key as it was issued. It has plain letters, digits and signs only.";
  return askText({ title, prompt, password: true, validateInput }, signal);
}

export function separator(label: string): vscode.QuickPickItem {
  return { label: labelText(label), kind: vscode.QuickPickItemKind.Separator };
}

export async function answered<T>(
  signal: AbortSignal | undefined,
  show: (token: vscode.CancellationToken) => Thenable<T | undefined>,
): Promise<T> {
  const source = new vscode.CancellationTokenSource();
  const close = (): void => source.cancel();
  signal?.addEventListener("abort", close);
  try {
    const answer = signal?.aborted ? undefined : await show(source.token);
    if (answer === undefined) throw new vscode.CancellationError();
    return answer;
  } finally {
    signal?.removeEventListener("abort", close);
    source.dispose();
  }
}
