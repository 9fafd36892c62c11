import { basename } from "node:path";
import type { TextContent } from "@earendil-works/pi-ai";
import * as vscode from "vscode";
import { firstWords } from "../../base/first-words.ts";
import type { Trace } from "../../runtime/trace/trace.ts";
import type { StartedChat } from "../chat/chat.ts";
import { raise } from "../chat/notifications.ts";
import type { Pier } from "../commands/pier.ts";
import { isSecretDocument, linesOf, rangeAttachment, selectionAttachment } from "../composer/documents.ts";
import { formatLines } from "../composer/mention-syntax.ts";
import type { Inspect } from "../inspector/inspector.ts";
import { goTo } from "../marks/hunk-commands.ts";
import type { MoreLenses } from "../marks/lenses.ts";
import { lastLineOf, type Marks, touches } from "../marks/marks.ts";
import { marksOf, rangeOf } from "../marks/places.ts";
import { homeFolder } from "../workbench/folders.ts";
import { registerPlainCommand } from "../workbench/plain-command.ts";
import { askText } from "../workbench/prompts.ts";
import { EditProgress } from "./edit-progress.ts";
import { type EditParts, SelectionEdits } from "./selection-edits.ts";

type Parts = EditParts & { trace: Trace };
type EditChat = StartedChat & Parts;

const CONTEXT_LINES = 40;
const MAX_REPORT = 400;

/** "Edit Selection…". The result gives the buttons that the hunks of such an edit have besides Keep and Undo. */
export function registerSelectionEdit({ context, chats }: Pier<Parts>, marks: Marks, inspect: Inspect): MoreLenses {
  const [edits, progress] = [new SelectionEdits<EditChat>(chats), new EditProgress()];
  /** The instruction of an edit that did not come about. It is offered again. */
  let instructionToRetry = "";

  const edit = async (document: vscode.TextDocument, range: vscode.Range, refined?: EditChat): Promise<void> => {
    const cwd = refined?.cwd ?? homeFolder(context);
    const place = basename(document.fileName) + formatLines(linesOf(range));
    const excerpts = excerptsOf(cwd, document, range);
    const instruction = await askText({
      title: `${refined ? "Refine the Edit of" : "Edit"} ${place}`,
      prompt: refined ? "What should be different?" : "What should Pier change?",
      value: instructionToRetry,
    });
    instructionToRetry = "";
    if (instruction === "") return;

    // Its last hunk may have been kept meanwhile, which closes it.
    const chat = (refined && edits.find(refined)) ?? edits.open(cwd);
    inspect(chat);
    const request = { path: document.uri.fsPath, instruction, excerpts };
    const cursor = { wasMoved: false };
    const listener = vscode.window.onDidChangeTextEditorSelection(({ textEditor, kind }) => {
      // A move that an edit causes has no kind.
      if (textEditor.document === document && kind !== undefined) cursor.wasMoved = true;
    });
    const outcome = await progress
      .show(document, range, place, (signal) => edits.run(chat, request, signal))
      .finally(() => void listener.dispose());
    if (outcome.kind === "changed" && !cursor.wasMoved) await goToResult(chat, document, range);
    if (outcome.kind !== "changed") instructionToRetry = instruction;
    if (outcome.kind === "failed") raise(chat, "error", firstWords(outcome.text, MAX_REPORT));
    if (outcome.kind === "unchanged")
      raise(chat, "info", firstWords(`Pier did not change ${place}. ${outcome.text}`, MAX_REPORT));
  };

  /** The edit has pushed the cursor past its lines, where the keys that keep, undo and refine would miss them. */
  const goToResult = async (chat: EditChat, document: vscode.TextDocument, range: vscode.Range): Promise<void> => {
    const own = (await marksOf(marks, document)).filter((mark) => mark.chat === chat);
    const mark = own.find((each) => lastLineOf(each) >= range.start.line) ?? own.at(-1);
    const editor = vscode.window.activeTextEditor;
    if (mark && editor?.document === document) goTo(editor, mark);
  };

  const editSelection = async (): Promise<void> => {
    const { document, selection } = vscode.window.activeTextEditor ?? {};
    if (!document || !selection) throw new Error("Open a file and select what to change.");
    if (document.uri.scheme !== "file") throw new Error("Pier edits only files on disk. Save this as one first.");
    const range = selection.isEmpty ? document.lineAt(selection.active).range : selection;
    const { first, last } = linesOf(range);
    const touched = (await marksOf(marks, document)).filter((mark) => touches(mark, first - 1, last - 1));
    await edit(document, range, touched.flatMap(({ chat }) => edits.find(chat) ?? [])[0]);
  };

  context.subscriptions.push(
    marks.onDidChange(() => void edits.closeFinished()),
    registerPlainCommand("pier.editSelection", editSelection),
    registerPlainCommand("pier.stopEditing", () => progress.stop(vscode.window.activeTextEditor?.document)),
  );
  return (mark, document) => {
    const chat = edits.find(mark.chat);
    if (!chat) return [];
    const refine = (): Promise<void> => edit(document, rangeOf(mark, document), chat);
    return [
      { title: "Refine…", tooltip: "Say what should be different", run: refine },
      { title: "Show Chat", tooltip: "See what Pier did and said", run: () => chat.reveal() },
    ];
  };
}

/** With the lines around it, most edits need no read first. Of a file with secrets, only what was selected is sent. */
function excerptsOf(cwd: string, document: vscode.TextDocument, range: vscode.Range): TextContent[] {
  const selection = selectionAttachment(cwd, document, range);
  if (isSecretDocument(document.uri)) return [selection];
  const { first, last } = linesOf(range);
  const lines = { first: Math.max(first - CONTEXT_LINES, 1), last: Math.min(last + CONTEXT_LINES, document.lineCount) };
  return [selection, rangeAttachment(cwd, document, lines)];
}
