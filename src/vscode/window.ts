/** What a window consists of: the things that its chats share, the list of chats, and the commands and views on them. */
import { join } from "node:path";
import * as vscode from "vscode";
import { GrantStore } from "../approvals/grants.ts";
import { Emitter } from "../base/emitter.ts";
import { CheckpointStore } from "../checkpoints/store.ts";
import { Writers } from "../checkpoints/writers.ts";
import { registerApprovals } from "./approvals/approvals.ts";
import { DialogQueue } from "./approvals/dialog-queue.ts";
import { modals } from "./approvals/modals.ts";
import { Proposals } from "./approvals/proposals.ts";
import { Chats } from "./chat/chats.ts";
import { Commands } from "./commands/commands.ts";
import { exposeCommands, watchEscape } from "./commands/expose.ts";
import { EditorContext } from "./composer/editor-chip.ts";
import { createSources } from "./composer/sources.ts";
import { registerContext } from "./context/register.ts";
import { reportEditorWrites, type Write } from "./documents/writes.ts";
import { registerAddTerminal } from "./editor-actions/add-terminal.ts";
import { registerCommitButton } from "./editor-actions/commit-button.ts";
import { registerFindings } from "./editor-actions/findings.ts";
import { registerLineComments } from "./editor-actions/line-comments.ts";
import { registerOpenManual } from "./editor-actions/open-manual.ts";
import { registerEditorActions } from "./editor-actions/register.ts";
import { registerExtensions } from "./extensions/extensions.ts";
import { ExtensionProblems } from "./extensions/problems.ts";
import { SafeStart } from "./extensions/safe-start.ts";
import { registerHistory } from "./history/history-commands.ts";
import { SavedChats } from "./history/saved-chats.ts";
import { registerRunCommand } from "./input/run-command.ts";
import { registerInspector } from "./inspector/inspector.ts";
import { registerJobs } from "./jobs/register.ts";
import { hasMarks } from "./marks/has-marks.ts";
import { Marks } from "./marks/marks.ts";
import { registerMarks } from "./marks/register.ts";
import { registerModels } from "./models/register.ts";
import { registerNeverAgain } from "./never-again/register.ts";
import { type OpenChat, openChat, type Shared } from "./open-chat.ts";
import { registerPackages } from "./packages/register.ts";
import { registerReplay } from "./replay/register.ts";
import { registerReview } from "./review/review.ts";
import { announceUserWrites } from "./review/user-writes.ts";
import { registerSelectionEdit } from "./selection-edit/edit-command.ts";
import { registerBranchCommands } from "./sessions/branch-commands.ts";
import { registerChatCommands } from "./sessions/chat-commands.ts";
import { registerSessionCommands } from "./sessions/session-commands.ts";
import { registerFind } from "./transcript/register.ts";
import { registerTrust, Trust } from "./trust/trust.ts";
import { LastEditor } from "./workbench/editors.ts";
import type { TerminalRuns } from "./workbench/terminal-runs.ts";
import { registerWorktrees } from "./worktrees/register.ts";
import { removeAbandonedFieldFolders } from "./ui/field-folders.ts";

export function openWindow(context: vscode.ExtensionContext, terminals: TerminalRuns): Chats {
  const log = vscode.window.createOutputChannel("Pier", { log: true });
  const storage = context.globalStorageUri.fsPath;
  const shared: Shared = {
    context,
    log,
    commands: new Commands((id, argument) => vscode.commands.executeCommand(id, argument)),
    trust: new Trust(),
    grants: new GrantStore(join(storage, "grants.json")),
    dialogs: new DialogQueue(modals),
    proposals: new Proposals(),
    store: new CheckpointStore(join(storage, "checkpoints")),
    writes: new Emitter<Write>(),
    writers: new Writers(),
    marks: new Marks(),
    editor: new EditorContext(context.globalState),
    sources: createSources(terminals),
    lastEditor: new LastEditor(),
    problems: new ExtensionProblems(),
    safeStart: new SafeStart({ context, log }),
  };
  const { commands, trust, grants, dialogs, proposals, store, writes, editor, problems, safeStart } = shared;
  context.subscriptions.push(proposals, editor, shared.lastEditor, problems, safeStart, reportEditorWrites(writes));
  context.subscriptions.push(announceUserWrites(shared.writers, writes.event, terminals));
  removeAbandonedFieldFolders().catch((error: Error) => log.warn(error.message));

  const chats = new Chats<OpenChat>(context, (list, record, history) => openChat(shared, list, record, history));

  const pier = { context, log, chats, commands };
  registerTrust(pier, trust);
  registerApprovals(pier, dialogs, grants);
  registerReview(pier, store);
  registerJobs(pier);
  registerContext(pier);
  const inspect = registerInspector(pier);
  registerExtensions(pier, problems, safeStart);
  registerChatCommands(pier);
  registerSessionCommands(pier);
  registerBranchCommands(pier);
  registerRunCommand(pier);
  const saved = new SavedChats(pier);
  registerHistory(pier, saved);
  registerWorktrees(pier, saved);
  const showReport = registerReplay(pier, saved);
  registerFind(pier);
  registerEditorActions(pier);
  registerLineComments(pier);
  registerFindings(pier);
  registerCommitButton(pier);
  registerAddTerminal(pier, terminals);
  registerOpenManual(pier);
  registerModels(pier);
  registerPackages(pier);
  registerNeverAgain(pier, writes, showReport);
  const editLenses = registerSelectionEdit(pier, shared.marks, inspect);
  registerMarks(pier, shared.marks, editLenses);
  exposeCommands(context, chats, commands);
  watchEscape(context, commands);
  chats.wake(hasMarks);
  return chats;
}
