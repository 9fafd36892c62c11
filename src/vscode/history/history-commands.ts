import { join, resolve } from "node:path";
import * as vscode from "vscode";
import type { SessionInfo } from "../../api/index.ts";
import { saveFile } from "../../base/save-file.ts";
import { expandPath } from "../../base/paths.ts";
import { inProject, worktreeAt } from "../../base/worktree-record.ts";
import { SessionManager } from "../../history/session-manager.ts";
import type { StartedChat } from "../chat/chat.ts";
import { customSessionDir } from "../chat/open-history.ts";
import { historyTitle, titleOf } from "../chat/status.ts";
import type { Pier } from "../commands/pier.ts";
import { labelText, messageText } from "../workbench/plain-text.ts";
import { registerRowCommand } from "../workbench/row-command.ts";
import { ago, HistoryView } from "./history-view.ts";
import type { SavedChats } from "./saved-chats.ts";

export function registerHistory({ context, chats, commands }: Pier, saved: SavedChats): void {
  const view = new HistoryView(saved, chats);

  commands.register({
    id: "pier.resume",
    slash: { name: "resume", description: "Continue an earlier chat" },
    async run(chat, given) {
      const path = given ?? (await pickChat(saved));
      if (path) await saved.resume(chat, path);
    },
  });
  commands.register({ id: "pier.forkSaved", run: (chat, path = "") => forkSaved(saved, chat, path) });
  commands.register({
    id: "pier.export",
    slash: { name: "export", description: "Save this chat as Markdown", hint: "[file]" },
    run: async (chat, file) => await exportChat((await chat.ready()).history, file),
  });

  const onRow = (id: string, act: (info: SessionInfo) => Promise<unknown>): vscode.Disposable =>
    registerRowCommand(`pier.history.${id}`, (info: SessionInfo) => act(info).finally(() => view.refresh()));
  context.subscriptions.push(
    view,
    onRow("openInTab", ({ path }) => saved.openBeside(chats.current(), path, "tab")),
    onRow("export", ({ path }) => exportChat(saved.openIn(path)?.session?.history ?? SessionManager.open(path))),
    onRow("delete", (info) => deleteChat(saved, info)),
    onRow("rename", async ({ path, name: value }) => {
      const name = await vscode.window.showInputBox({ prompt: "A name for the chat", value });
      if (name !== undefined) await saved.rename(path, name);
    }),
    vscode.commands.registerCommand("pier.history.clearSearch", () => view.search("")),
    vscode.commands.registerCommand("pier.history.search", async () => {
      const query = await vscode.window.showInputBox({
        prompt: "Find chats by words in their names and messages",
        value: view.query,
      });
      if (query === undefined) return;
      view.search(query);
      await vscode.commands.executeCommand("pier.history.focus");
    }),
  );
}

async function pickChat(saved: SavedChats): Promise<string | undefined> {
  const toRow = ({ path, name, firstMessage, modified }: SessionInfo): vscode.QuickPickItem & { path: string } => {
    return { path, label: labelText(titleOf(name, firstMessage)), description: ago(modified) };
  };
  const rows = saved.list().then((chats) => chats.map(toRow));
  return (await vscode.window.showQuickPick(rows, { placeHolder: "The chat to continue" }))?.path;
}

async function forkSaved(saved: SavedChats, chat: StartedChat, path: string): Promise<void> {
  const own = SessionManager.resume(path, chat.cwd).getCwd();
  const cwd = worktreeAt(own) ? own : inProject(chat.cwd);
  const fork = SessionManager.forkFrom(path, cwd, customSessionDir(cwd));
  fork.dispose();
  await saved.resume(chat, fork.getSessionFile() ?? path);
}

async function exportChat(history: SessionManager, file?: string): Promise<void> {
  const title = historyTitle(history);
  const defaultUri = vscode.Uri.file(
    join(history.getCwd(), `${title.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "") || "chat"}.md`),
  );
  const named = file && vscode.Uri.file(resolve(history.getCwd(), expandPath(file)));
  // The dialog is what asks before a file is replaced.
  const isFree =
    named &&
    (await vscode.workspace.fs.stat(named).then(
      () => false,
      () => true,
    ));
  const target = isFree
    ? named
    : await vscode.window.showSaveDialog({ defaultUri: named || defaultUri, filters: { Markdown: ["md"] } });
  if (!target) return;
  const { exportMarkdown } = await import("../../history/markdown-export.ts");
  await saveFile(target.fsPath, exportMarkdown(title, history.getBranch()));
  await vscode.window.showTextDocument(target);
}

async function deleteChat(saved: SavedChats, { path, cwd, name, firstMessage }: SessionInfo): Promise<void> {
  const question = `Move “${titleOf(name, firstMessage)}” to the trash?`;
  const worktree = worktreeAt(cwd);
  const detail =
    worktree && !worktree.ended
      ? `Its worktree on ${worktree.branch} stays. “Pier: Open a Worktree…” finds it again.`
      : undefined;
  if (!(await vscode.window.showWarningMessage(messageText(question), { modal: true, detail }, "Move to Trash")))
    return;
  const folder = await saved.trash(path);
  if (folder)
    void vscode.window.showInformationMessage(
      messageText(`This machine has no trash, so the chat was moved to ${folder}.`),
    );
}
