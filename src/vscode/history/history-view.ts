import * as vscode from "vscode";
import type { SessionInfo } from "../../api/index.ts";
import { type Disposable, DisposableStore } from "../../base/emitter.ts";
import { worktreeAt } from "../../base/worktree-record.ts";
import { lastReplyIn } from "../../history/stats.ts";
import type { Chat } from "../chat/chat.ts";
import type { Chats } from "../chat/chats.ts";
import { titleOf } from "../chat/status.ts";
import { HISTORY_VIEW } from "../workbench/manifest.ts";
import { labelText, messageText } from "../workbench/plain-text.ts";
import type { SavedChats } from "./saved-chats.ts";

interface State {
  icon: string;
  color?: string;
  word: string;
}

const STATES = {
  open: { icon: "comment-discussion", word: "open" },
  working: { icon: "loading~spin", color: "progressBar.background", word: "working" },
  waiting: { icon: "bell-dot", color: "list.warningForeground", word: "waiting for you" },
  done: { icon: "pass", color: "testing.iconPassed", word: "done" },
  stopped: { icon: "debug-stop", word: "stopped" },
  failed: { icon: "error", color: "list.errorForeground", word: "failed" },
} satisfies Record<string, State>;

/** An idle chat is known by how its last reply ended. */
function stateOf({ status: { phase }, session }: Chat): State {
  if (phase !== "idle") return STATES[phase === "loading" ? "open" : phase];
  const reply = session && lastReplyIn(session.history.getBranch());
  if (!reply) return STATES.open;
  if (reply.stopReason === "error") return STATES.failed;
  return reply.stopReason === "aborted" || reply.stopReason === "toolUse" ? STATES.stopped : STATES.done;
}

const UNITS = [
  ["year", 525_600],
  ["month", 43_200],
  ["day", 1440],
  ["hour", 60],
  ["minute", 1],
] as const;
/** Made on first use, since it loads locale data. */
let relativeTime: Intl.RelativeTimeFormat | undefined;

export function ago(time: Date): string {
  const minutes = (Date.now() - time.getTime()) / 60_000;
  const unit = UNITS.find(([, size]) => minutes >= size);
  relativeTime ??= new Intl.RelativeTimeFormat("en", { numeric: "auto" });
  return unit ? relativeTime.format(-Math.floor(minutes / unit[1]), unit[0]) : "just now";
}

/** The list of saved chats in the side bar. */
export class HistoryView implements vscode.TreeDataProvider<SessionInfo>, Disposable {
  readonly #subscriptions = new DisposableStore();
  readonly #changes = this.#subscriptions.add(new vscode.EventEmitter<void>());
  readonly onDidChangeTreeData = this.#changes.event;

  readonly #saved: SavedChats;
  readonly #view: vscode.TreeView<SessionInfo>;
  #query = "";

  constructor(saved: SavedChats, chats: Chats) {
    this.#saved = saved;
    this.#view = this.#subscriptions.add(vscode.window.createTreeView(HISTORY_VIEW, { treeDataProvider: this }));
    let shown = "";
    const refreshIfChanged = (): void => {
      const now = JSON.stringify(
        chats.all.map(({ record, status }) => [record.sessionFile, status.title, status.phase]),
      );
      if (now !== shown) this.refresh();
      shown = now;
    };
    this.#subscriptions.add(chats.onDidChange(refreshIfChanged));
    this.#subscriptions.add(this.#view.onDidChangeVisibility(() => this.refresh()));
    // Another window, or pi, may have added chats meanwhile.
    this.#subscriptions.add(vscode.window.onDidChangeWindowState(({ focused }) => focused && this.refresh()));
    this.#subscriptions.add(vscode.workspace.onDidChangeWorkspaceFolders(() => this.refresh()));
  }

  get query(): string {
    return this.#query;
  }

  search(query: string): void {
    this.#query = query.trim();
    void vscode.commands.executeCommand("setContext", "pier.historyIsFiltered", this.#query !== "");
    this.refresh();
  }

  refresh(): void {
    if (this.#view.visible) this.#changes.fire();
  }

  async getChildren(): Promise<SessionInfo[]> {
    const query = this.#query;
    const found = await this.#saved.list(query);
    const count = `${found.length || "No"} ${found.length === 1 ? "chat mentions" : "chats mention"}`;
    this.#view.message = query ? messageText(`${count} “${query}”.`) : undefined;
    return found;
  }

  getTreeItem({ path, cwd, name, firstMessage, modified, messageCount }: SessionInfo): vscode.TreeItem {
    const chat = this.#saved.openIn(path);
    const state = chat && stateOf(chat);
    const worktree = worktreeAt(cwd);
    const branch = worktree?.ended ? undefined : worktree?.branch;
    const title = titleOf(name, firstMessage);
    return {
      id: path,
      label: labelText(title),
      description: [state?.word ?? ago(modified), branch && `worktree ${branch}`].filter(Boolean).join(" · "),
      tooltip: `${title}\n${messageCount} messages, last on ${modified.toLocaleString()}`,
      iconPath: new vscode.ThemeIcon(
        state?.icon ?? (branch ? "git-branch" : "history"),
        state?.color ? new vscode.ThemeColor(state.color) : undefined,
      ),
      command: { command: "pier.resume", title: "Open", arguments: [path] },
    };
  }

  dispose(): void {
    this.#subscriptions.dispose();
  }
}
