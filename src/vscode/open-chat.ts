/** What a chat consists of, in the order in which it is built. Each part is handed only parts from above it. */
import { join } from "node:path";
import * as vscode from "vscode";
import { bundledExtensions, isBundledName } from "../../extensions/index.ts";
import type { GrantStore } from "../approvals/grants.ts";
import type { Emitter } from "../base/emitter.ts";
import { formatProblem } from "../base/errors.ts";
import { getAgentDir } from "../base/paths.ts";
import type { CheckpointStore } from "../checkpoints/store.ts";
import type { Writers } from "../checkpoints/writers.ts";
import { createHostModules } from "../compat/host-modules.ts";
import type { SessionManager } from "../history/session-manager.ts";
import { Trace } from "../runtime/trace/trace.ts";
import { findSandboxProblem } from "../sandbox/sandbox.ts";
import type { SessionHost } from "../session/host.ts";
import { SessionOwner } from "../session/session-owner.ts";
import { ChatApprovals } from "./approvals/chat-approvals.ts";
import { ChosenModes } from "./approvals/chosen-modes.ts";
import type { DialogQueue } from "./approvals/dialog-queue.ts";
import type { Proposals } from "./approvals/proposals.ts";
import { settings } from "./approvals/settings.ts";
import type { ChatRecord } from "./chat/chat-records.ts";
import { Chat, type StartedChat } from "./chat/chat.ts";
import type { Chats } from "./chat/chats.ts";
import { raiseWhenWaiting } from "./chat/notifications.ts";
import { openHistory } from "./chat/open-history.ts";
import type { Commands } from "./commands/commands.ts";
import { Composer } from "./composer/composer.ts";
import type { EditorContext } from "./composer/editor-chip.ts";
import type { Sources } from "./composer/mentions.ts";
import { editorFiles as files, unsavedFiles } from "./documents/editor-files.ts";
import type { Write } from "./documents/writes.ts";
import { LiveReload } from "./extensions/live-reload.ts";
import type { ExtensionProblems } from "./extensions/problems.ts";
import { reportProblems } from "./extensions/reports.ts";
import type { SafeStart } from "./extensions/safe-start.ts";
import { Input } from "./input/input.ts";
import { MessageEditor } from "./input/message-editor.ts";
import { showJobs } from "./jobs/chat-jobs.ts";
import { ChatLimits } from "./limits/chat-limits.ts";
import { offerToContinue } from "./limits/cut-short.ts";
import { notifyOfUnseenEnds } from "./limits/notify.ts";
import { RunReports } from "./limits/run-reports.ts";
import { limitSettings } from "./limits/settings.ts";
import type { Marks } from "./marks/marks.ts";
import { recentChoice } from "./models/recent-choice.ts";
import { prepareModels } from "./models/register.ts";
import { remindOfUnfinished } from "./never-again/unfinished.ts";
import { ChangedFiles } from "./review/changed-files.ts";
import { ChatChanges } from "./review/chat-changes.ts";
import { askBeforeUndo } from "./review/questions.ts";
import { serveEditor } from "./transcript/register.ts";
import { Transcript } from "./transcript/transcript.ts";
import { type Trust, trustBanner } from "./trust/trust.ts";
import { createChatUI } from "./ui/chat-ui.ts";
import { flagsFromSetting } from "./ui/flags.ts";
import { SessionUI } from "./ui/session-ui.ts";
import type { LastEditor } from "./workbench/editors.ts";
import { editorRipgrep, labelIn, otherFolders } from "./workbench/folders.ts";
import { showWorktree } from "./worktrees/banner.ts";

const EDITOR_TOOLS = ["read", "bash", "edit", "write", "grep", "find", "ls", "fetch", "task"];

/** What the chats of a window share. */
export interface Shared {
  context: vscode.ExtensionContext;
  log: vscode.LogOutputChannel;
  commands: Commands<OpenChat>;
  trust: Trust;
  grants: GrantStore;
  dialogs: DialogQueue;
  proposals: Proposals;
  store: CheckpointStore;
  writes: Emitter<Write>;
  writers: Writers;
  marks: Marks;
  editor: EditorContext;
  sources: Sources;
  lastEditor: LastEditor;
  problems: ExtensionProblems;
  safeStart: SafeStart;
}

/** A chat with the parts that commands act on. */
export interface OpenChat extends StartedChat {
  readonly approvals: ChatApprovals;
  readonly changes: ChatChanges;
  readonly trace: Trace;
  readonly messageEditor: MessageEditor;
  readonly input: Input;
  readonly composer: Composer;
  readonly liveReload: LiveReload;
  readonly transcript: Transcript;
}

export function openChat(shared: Shared, chats: Chats, record: ChatRecord, history?: SessionManager): OpenChat {
  const { context, log, commands, trust, grants, dialogs, proposals, store, writes, editor, sources, safeStart } =
    shared;
  const chat = new Chat(record, {
    log,
    draftFolder: join(context.globalStorageUri.fsPath, "drafts"),
    saveRecord: () => chats.records.save(),
    isCancellation: (error) => error instanceof vscode.CancellationError,
  });

  const hasSeveralChats = (): boolean => chats.all.length > 1;
  const modes = new ChosenModes(context.globalState);
  const approvals = new ChatApprovals(chat, {
    settings,
    modes,
    dialogs,
    proposals,
    grants,
    sandbox: { findProblem: findSandboxProblem, hidden: [context.globalStorageUri.fsPath] },
    otherFolders,
    hasSeveralChats,
  });
  chat.draft.onDidType(() => dialogs.noteTyping());

  const labelOf = (path: string): string => labelIn(chat.cwd, path);
  const changes = new ChatChanges(chat, {
    store,
    files,
    unsavedFiles,
    writes,
    otherFolders,
    labelOf,
    writers: shared.writers,
    ask: askBeforeUndo,
  });
  new ChangedFiles(chat, changes);
  shared.marks.follow(chat, changes);

  showJobs(chat);

  const trace = new Trace();

  const transcript = chat.own(new Transcript(chat));
  serveEditor(chat, shared.lastEditor);

  const messageEditor = new MessageEditor(chat);
  const input = new Input(chat, { commands, messageEditor, transcript });
  const composer = new Composer(chat, { input, editor, sources, workspaceState: context.workspaceState });
  const ui = createChatUI(chat, { approvals, composer, transcript, chats, extensionUri: context.extensionUri });

  const limits = new ChatLimits(chat, { settings: limitSettings, onDidSubmit: input.onDidSubmit });
  offerToContinue(chat, limits);
  notifyOfUnseenEnds(chat, new RunReports(chat, limits.budget, changes));

  chat.onDidChangeSession((session) => chat.setBanner("trust", trustBanner(session)));
  showWorktree(chat);
  remindOfUnfinished(chat);
  shared.problems.follow(chat);
  reportProblems(chat, log);
  raiseWhenWaiting(chat, settings.usesDialogs);

  const host: SessionHost = {
    agentDir: getAgentDir(),
    secrets: context.secrets,
    ripgrepPath: editorRipgrep(),
    bundledExtensions: bundledExtensions("editor"),
    isBundledName,
    trust,
    approver: approvals.approver,
    deniesReading: approvals.deniesReading,
    isReadOnly: () => approvals.mode === "read-only",
    sandbox: approvals.sandbox,
    files: changes.files,
    aroundEffect: changes.aroundEffect,
    tracer: trace,
    meter: limits.meter,
    createUI: () => new SessionUI(chat, ui),
    hostModules: (cwd, extension) =>
      createHostModules({
        cwd,
        extension,
        host,
        packages: { vscode },
        session: () => chat.session,
        log: (level, text) => log[level](`[${extension.name}] ${text}`),
      }),
    prepareModels,
    recentChoice: (defaults) => recentChoice(context, defaults),
    writeClipboard: (text) => vscode.env.clipboard.writeText(text),
    mayLoadExtensions: () => safeStart.mayLoad(chat),
    onLoading: (extension) => safeStart.noteLoading(chat, extension),
    onExtensionError: (error) => chat.extensionErrors.fire(error),
    onProblem: (problem) => void chat.notify(problem.severity, formatProblem(problem)),
    requestShutdown: () => void chats.close(chat),
  };
  const owner = new SessionOwner(host, {
    tools: { defaults: EDITOR_TOOLS },
    flags: flagsFromSetting(chat),
    otherFolders: () => otherFolders(chat.cwd),
  });
  const liveReload = chat.own(new LiveReload(chat, owner, writes.event));

  const parts = { composer, liveReload, approvals, changes, trace, messageEditor, input, transcript };
  const opened = Object.assign(chat, { owner, ...parts });
  chat.onDidRequestCommand(({ command, argument }) => void commands.run(command, opened, argument));
  chat.start(owner, async () => (history ? { history } : await openHistory(chat, context)));
  return opened;
}
