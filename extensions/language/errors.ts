import * as vscode from "vscode";

export interface CodeError {
  /** Counted from 1. */
  line: number;
  message: string;
}

const TYPESCRIPT_LANGUAGES = /^(java|type)script(react)?$/;
/** How long a server has to report on a file, and how long after its last report it counts as done. */
const REPORT_MS = 2000;
const QUIET_MS = 300;
const RELOAD_MS = 3000;

/** Whether any extension that has code takes an interest in the document's language. */
export function hasLanguageServer({ languageId }: vscode.TextDocument): boolean {
  if (["plaintext", "markdown"].includes(languageId)) return false;
  return vscode.extensions.all.some(({ packageJSON }) => {
    const manifest = packageJSON as {
      main?: string;
      activationEvents?: string[];
      contributes?: { languages?: { id: string }[] };
    };
    const declares =
      manifest.main !== undefined && manifest.contributes?.languages?.some(({ id }) => id === languageId);
    return declares === true || manifest.activationEvents?.includes(`onLanguage:${languageId}`);
  });
}

/** The file's document, once the editor has noticed what was last written to disk. */
export async function currentDocument(path: string): Promise<vscode.TextDocument> {
  const document = await vscode.workspace.openTextDocument(path);
  const { uri, encoding } = document;
  const saved = await vscode.workspace.decode(await vscode.workspace.fs.readFile(uri), { encoding });
  const isCurrent = (): boolean =>
    document.isDirty || document.getText().replaceAll("\r", "") === saved.replaceAll("\r", "");
  if (!isCurrent()) await settle(vscode.workspace.onDidChangeTextDocument, isCurrent, RELOAD_MS, 0);
  return document;
}

/** `changed` says that what the server last reported is of an earlier text. */
export async function errorsIn(document: vscode.TextDocument, changed = false): Promise<CodeError[]> {
  const fromTypeScript = TYPESCRIPT_LANGUAGES.test(document.languageId) && (await askTypeScript(document.uri));
  if (fromTypeScript) return fromTypeScript;

  const { uri } = document;
  const isThis = (other: vscode.Uri): boolean => other.toString() === uri.toString();
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  const hasTab = tabs.some(({ input }) => input instanceof vscode.TabInputText && isThis(input.uri));
  if (changed || !hasTab) {
    const reported = settle(
      vscode.languages.onDidChangeDiagnostics,
      ({ uris }) => uris.some(isThis),
      REPORT_MS,
      QUIET_MS,
    );
    // Many servers check only files that have a tab, so without one "no errors" would mean nothing.
    if (!hasTab)
      await vscode.commands.executeCommand("vscode.open", uri, {
        background: true,
        preserveFocus: true,
        preview: false,
      });
    await reported;
  }
  return errorsAmong(vscode.languages.getDiagnostics(uri));
}

export function errorsAmong(diagnostics: readonly vscode.Diagnostic[]): CodeError[] {
  return diagnostics
    .filter(({ severity }) => severity === vscode.DiagnosticSeverity.Error)
    .map(({ range, message }) => ({ line: range.start.line + 1, message }));
}

interface TypeScriptResponse {
  body?: { start: { line: number }; text: string; category: string }[];
}

/** TypeScript's server can be asked outright, which needs no tab and no guess at when it is done. */
async function askTypeScript(file: vscode.Uri): Promise<CodeError[] | undefined> {
  const server = vscode.extensions.getExtension("vscode.typescript-language-features");
  if (!server) return undefined;
  await server.activate();
  const errors: CodeError[] = [];
  for (const request of ["syntacticDiagnosticsSync", "semanticDiagnosticsSync"]) {
    const response = await vscode.commands
      .executeCommand<TypeScriptResponse | undefined>("typescript.tsserverRequest", request, { file })
      .then(undefined, () => undefined);
    if (!response?.body) return undefined;
    for (const { start, text, category } of response.body)
      if (category === "error") errors.push({ line: start.line, message: text });
  }
  return errors;
}

/** Resolves `quietMs` after the last event that matches, and after `limitMs` in any case. */
function settle<T>(
  event: vscode.Event<T>,
  matches: (value: T) => boolean,
  limitMs: number,
  quietMs: number,
): Promise<void> {
  return new Promise((resolve) => {
    let quiet: NodeJS.Timeout | undefined;
    const finish = (): void => {
      clearTimeout(quiet);
      clearTimeout(limit);
      subscription.dispose();
      resolve();
    };
    const limit = setTimeout(finish, limitMs);
    const subscription = event((value) => {
      if (!matches(value)) return;
      clearTimeout(quiet);
      quiet = setTimeout(finish, quietMs);
    });
  });
}
