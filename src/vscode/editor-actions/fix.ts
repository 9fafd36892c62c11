import * as vscode from "vscode";
import { isSecretDocument, rangeAttachment } from "../composer/documents.ts";
import { describeProblem, isProblem } from "../composer/problems.ts";
import type { Pier } from "../pier.ts";

const CONTEXT_LINES = 10;

/** "Fix with Pier", among the quick fixes of any error or warning. */
export function registerFix({ context, chats, commands }: Pier): void {
  const provideCodeActions = (
    document: vscode.TextDocument,
    _: unknown,
    { diagnostics }: vscode.CodeActionContext,
  ): vscode.CodeAction[] => {
    const problems = diagnostics.filter(isProblem);
    if (problems.length === 0) return [];
    const action = new vscode.CodeAction("Fix with Pier", vscode.CodeActionKind.QuickFix);
    action.diagnostics = problems;
    action.command = { title: action.title, command: "pier.fixProblems", arguments: [document, problems] };
    return [action];
  };
  const fix = async (document: vscode.TextDocument, problems: vscode.Diagnostic[]): Promise<void> => {
    const chat = await chats.show();
    const { start, end } = problems.map(({ range }) => range).reduce((all, range) => all.union(range));
    const lines = {
      first: Math.max(start.line + 1 - CONTEXT_LINES, 1),
      last: Math.min(end.line + 1 + CONTEXT_LINES, document.lineCount),
    };
    const list = problems.map((problem) => describeProblem(chat.cwd, document.uri, problem)).join("\n");
    await commands.submit(chat, {
      text: `Fix ${problems.length === 1 ? "this problem" : "these problems"}:\n${list}`,
      attachments: isSecretDocument(document.uri) ? [] : [rangeAttachment(chat.cwd, document, lines)],
      delivery: "followUp",
    });
  };
  context.subscriptions.push(
    vscode.languages.registerCodeActionsProvider(
      { scheme: "file" },
      { provideCodeActions },
      { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
    ),
    vscode.commands.registerCommand("pier.fixProblems", fix),
  );
}
