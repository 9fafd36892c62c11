/** Wiring only: each feature registers itself, and says what it contributes to a chat's sessions. */
import * as vscode from "vscode";
import { registerApprovals } from "./approvals/approvals.ts";
import { registerChatCommands } from "./chat/chat-commands.ts";
import { Chats } from "./chat/chats.ts";
import { registerReports } from "./chat/reports.ts";
import { editorSurroundings } from "./chat/surroundings.ts";
import { Commands } from "./commands/commands.ts";
import { registerRunCommand } from "./commands/run-command.ts";
import { registerComposer } from "./composer/composer.ts";
import { editorFiles } from "./documents/editor-files.ts";
import { registerEditorActions } from "./editor-actions/register.ts";
import { registerExtensions } from "./extensions/extensions.ts";
import { registerHistory } from "./history/history-commands.ts";
import { registerInspector } from "./inspector/inspector.ts";
import { recentChoice } from "./models/recent-choice.ts";
import { prepareModels, registerModels } from "./models/register.ts";
import { registerPackages } from "./packages/register.ts";
import type { Pier } from "./pier.ts";
import { registerReview } from "./review/review.ts";
import { registerBranchCommands } from "./sessions/branch-commands.ts";
import { registerSessionCommands } from "./sessions/session-commands.ts";
import { registerTranscript } from "./transcript/register.ts";
import { registerTrust } from "./trust/trust.ts";
import { flagsFromSetting } from "./ui/flags.ts";
import { registerExtensionUI } from "./ui/register.ts";

export function start(context: vscode.ExtensionContext): Chats {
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
  return chats;
}
