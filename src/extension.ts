/** Wiring only: each feature registers itself, and says what it contributes to a chat's sessions. */
import * as vscode from "vscode";
import { registerApprovals } from "./vscode/approvals/approvals.ts";
import { registerChatCommands } from "./vscode/chat/chat-commands.ts";
import { Chats } from "./vscode/chat/chats.ts";
import { registerReports } from "./vscode/chat/reports.ts";
import { editorSurroundings } from "./vscode/chat/surroundings.ts";
import { Commands } from "./vscode/commands/commands.ts";
import { registerRunCommand } from "./vscode/commands/run-command.ts";
import { registerComposer } from "./vscode/composer/composer.ts";
import { editorFiles } from "./vscode/documents/editor-files.ts";
import { registerEditorActions } from "./vscode/editor-actions/register.ts";
import { registerExtensions } from "./vscode/extensions/extensions.ts";
import { registerHistory } from "./vscode/history/history-commands.ts";
import { registerInspector } from "./vscode/inspector/inspector.ts";
import { recentChoice } from "./vscode/models/recent-choice.ts";
import { prepareModels, registerModels } from "./vscode/models/register.ts";
import { registerPackages } from "./vscode/packages/register.ts";
import type { Pier } from "./vscode/pier.ts";
import { registerReview } from "./vscode/review/review.ts";
import { registerBranchCommands } from "./vscode/sessions/branch-commands.ts";
import { registerSessionCommands } from "./vscode/sessions/session-commands.ts";
import { registerTranscript } from "./vscode/transcript/register.ts";
import { registerTrust } from "./vscode/trust/trust.ts";
import { flagsFromSetting } from "./vscode/ui/flags.ts";
import { registerExtensionUI } from "./vscode/ui/register.ts";

let running: Chats | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Pier", { log: true });
  const chats: Chats = new Chats({
    context,
    log,
    surroundings: (chat) =>
      editorSurroundings(pier, chat, {
        trust,
        prepareModels,
        recentChoice: (settings) => recentChoice(context, settings),
        ...changesOf(chat).recording(approvalsOf(chat).approver, editorFiles),
        tracer: tracerOf(chat),
        ...loadingOf(chat),
        createUI: () => createUI(chat),
        options: { flags: flagsFromSetting(chat) },
      }),
  });
  const pier: Pier = { context, log, chats, commands: new Commands(context, chats) };
  running = chats;

  const trust = registerTrust(pier);
  const approvalsOf = registerApprovals(pier);
  const changesOf = registerReview(pier);
  const tracerOf = registerInspector(pier);
  const loadingOf = registerExtensions(pier);
  registerChatCommands(pier);
  registerSessionCommands(pier);
  registerBranchCommands(pier);
  registerRunCommand(pier);
  registerHistory(pier);
  registerTranscript(pier);
  const composerOf = registerComposer(pier);
  const createUI = registerExtensionUI(pier, (chat) => ({ approvals: approvalsOf(chat), composer: composerOf(chat) }));
  registerEditorActions(pier);
  registerModels(pier);
  registerPackages(pier);
  registerReports(pier);
}

export async function deactivate(): Promise<void> {
  await running?.shutDown();
}
