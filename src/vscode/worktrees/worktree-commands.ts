import { existsSync } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";
import { isSamePath } from "../../base/paths.ts";
import { Queue } from "../../base/queue.ts";
import { type Worktree, worktreeAt } from "../../base/worktree-record.ts";
import { SessionManager } from "../../history/session-manager.ts";
import { createWorktree, openWorktrees } from "../../worktrees/create.ts";
import { apply, Conflicts, discard, endRemains, keepBranch, type Surroundings } from "../../worktrees/end.ts";
import type { StartedChat } from "../chat/chat.ts";
import { customSessionDir } from "../chat/open-history.ts";
import { titleOf } from "../chat/status.ts";
import type { Pier } from "../commands/pier.ts";
import { editorFiles } from "../documents/editor-files.ts";
import type { SavedChats } from "../history/saved-chats.ts";
import type { ChatChanges } from "../review/chat-changes.ts";
import { workspaceFolders } from "../workbench/folders.ts";
import { labelText } from "../workbench/plain-text.ts";
import { answered, choose } from "../workbench/prompts.ts";
import { worktreeOf } from "./banner.ts";

type Chat = StartedChat & { changes: ChatChanges };

const WITH_CONFLICTS = "with conflicts";

export class WorktreeCommands {
  readonly #chats: Pier<{ changes: ChatChanges }>["chats"];
  readonly #saved: SavedChats;
  /** Two worktrees must not be merged into one checkout at once. */
  readonly #endings = new Queue();
  /** The chats whose command is under way, so that a double click does it once. */
  readonly #busy = new Set<Chat>();

  constructor({ chats }: Pier<{ changes: ChatChanges }>, saved: SavedChats) {
    this.#chats = chats;
    this.#saved = saved;
  }

  begin(chat: Chat): Promise<void> {
    return this.#once(chat, "Making a worktree", async () => {
      const folders = workspaceFolders();
      if (folders.length === 0) throw new Error("A worktree needs a git repository. Open the folder of one first.");
      const picking =
        folders.length > 1 ? vscode.window.showWorkspaceFolderPick({ placeHolder: "The project" }) : undefined;
      const project = picking ? (await answered(picking)).uri.fsPath : (folders[0] ?? chat.cwd);
      const { worktree, start } = await createWorktree(project);
      const opened = await this.#openBeside(chat, worktree);
      opened.notify("info", `${start}\nIts folder is ${worktree.cwd}`);
    });
  }

  /** Finds a worktree again, also one whose chat was deleted or never had a message. */
  async open(chat: Chat): Promise<void> {
    const saved = await this.#saved.list();
    const rows = openWorktrees()
      .filter(({ project }) => workspaceFolders().some((folder) => isSamePath(folder, project)))
      .map((worktree) => {
        const info = saved.find(({ cwd }) => worktreeAt(cwd)?.folder === worktree.folder);
        const label = labelText(info ? titleOf(info.name, info.firstMessage) : "No saved chat");
        return { label, description: worktree.branch, detail: labelText(worktree.cwd), worktree, info };
      });
    if (rows.length === 0) return void chat.notify("info", "This workspace has no worktrees of Pier's.");
    const { worktree, info } = await choose("Worktrees", rows);
    const [holder] = this.#chatsIn(worktree);
    if (holder) await holder.reveal();
    else if (info) await this.#saved.resume(chat, info.path);
    else if (existsSync(worktree.cwd)) await this.#openBeside(chat, worktree);
    else await this.#end(chat, endRemains, worktree);
  }

  async apply(chat: Chat, how?: string): Promise<void> {
    try {
      await this.#end(chat, (worktree, around) => apply(worktree, around, { withConflicts: how === WITH_CONFLICTS }));
    } catch (error) {
      if (!(error instanceof Conflicts)) throw error;
      chat.notify("warning", error.message, {
        actions: [
          { label: "Compare", command: "pier.compareWorktree", argument: error.paths.join("\0") },
          { label: "Apply with Conflicts", command: "pier.applyWorktree", argument: WITH_CONFLICTS },
        ],
      });
    }
  }

  keep(chat: Chat): Promise<void> {
    return this.#end(chat, (worktree, around) => keepBranch(worktree, around, chat.status.title));
  }

  discard(chat: Chat): Promise<void> {
    return this.#end(chat, discard);
  }

  /** Shows the user's version of each file beside the worktree's. */
  async compare(chat: Chat, paths = ""): Promise<void> {
    const { checkout, folder, branch } = requireWorktree(chat);
    const files = paths.split("\0").map((path) => {
      const sides = [checkout, folder].map((top) => vscode.Uri.file(join(top, path)));
      return [sides[0], ...sides.map((uri) => (existsSync(uri.fsPath) ? uri : undefined))];
    });
    await vscode.commands.executeCommand("vscode.changes", `Yours ↔ ${branch}`, files);
  }

  #end(
    chat: Chat,
    end: (worktree: Worktree, around: Surroundings) => Promise<string>,
    given?: Worktree,
  ): Promise<void> {
    return this.#once(chat, "Ending the worktree", async () => {
      await chat.ready();
      const worktree = given ?? requireWorktree(chat);
      const requireIdle = (): void => {
        const working = this.#chatsIn(worktree).find(({ status }) => status.canStop);
        if (working) throw new Error(`“${working.status.title}” is working in this worktree. Wait for it, or stop it.`);
      };
      const around: Surroundings = {
        unsaved: async () => (await editorFiles.unsaved?.()) ?? [],
        confirm: async ({ message, detail, yes }) =>
          void (await answered(vscode.window.showWarningMessage(message, { modal: true, detail }, yes))),
        leave: async () => {
          requireIdle();
          for (const other of this.#chatsIn(worktree)) await other.session?.jobs.stopAll();
        },
      };
      await this.#endings.run(async () => {
        if (worktreeAt(worktree.folder)?.ended) return;
        requireIdle();
        const chats = this.#chatsIn(worktree);
        const outcome = await end(worktree, around);
        if (given) chat.notify("info", outcome);
        // The one that the user acted in comes last, and so stays in front.
        for (const moving of chats.toSorted((a, b) => Number(a === chat) - Number(b === chat)))
          await this.#moveToProject(moving, worktree, outcome);
      });
    });
  }

  /** A chat's folder is fixed while it is open, so it is opened again. */
  async #moveToProject(chat: Chat, { project }: Worktree, outcome: string): Promise<void> {
    const checkpoints = await chat.changes.settled();
    await checkpoints.keep([...checkpoints.pending.keys()]);
    const { history: old } = await chat.ready();
    const text = `${outcome}\nThis chat now works in ${project}.`;
    const path = old.isOnDisk() ? old.getSessionFile() : undefined;
    // In the history, since the model must know too.
    if (path) old.appendCustomMessageEntry("worktree", asMarkdown(text), true);
    const { place } = chat.record;
    const before = this.#chats.all;
    await this.#chats.close(chat);
    // The side bar begins an empty chat when its last one closes.
    const fillers = this.#chats.all.filter((other) => !before.includes(other) && other.record.place === "sideBar");
    const history = path === undefined ? undefined : SessionManager.resume(path, project, customSessionDir(project));
    const opened = this.#chats.open(place, { cwd: project, history });
    await Promise.all([opened.ready(), opened.reveal()]);
    for (const filler of fillers) {
      if (!(await filler.ready()).history.isOnDisk() && !worktreeOf(filler)) await this.#chats.close(filler);
    }
    if (!path) opened.notify("info", text);
  }

  async #openBeside(chat: Chat, { cwd }: Worktree): Promise<Chat> {
    const opened = this.#chats.open(chat.record.place, { cwd });
    await Promise.all([opened.ready(), opened.reveal()]);
    return opened;
  }

  #chatsIn({ folder }: Worktree): Chat[] {
    return this.#chats.all.filter((chat) => worktreeOf(chat)?.folder === folder);
  }

  async #once(chat: Chat, title: string, work: () => Promise<void>): Promise<void> {
    if (!vscode.workspace.isTrusted) throw new Error("Worktrees need git, which Pier does not run in Restricted Mode.");
    if (this.#busy.has(chat) || !this.#chats.all.includes(chat)) return;
    this.#busy.add(chat);
    try {
      await vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, work);
    } finally {
      this.#busy.delete(chat);
    }
  }
}

/** A file may be called `__init__.py`. */
const asMarkdown = (text: string): string => text.replace(/[\\`*_[\]<>#~&]/g, "\\$&").replaceAll("\n", "\n\n");

function requireWorktree(chat: Chat): Worktree {
  const worktree = worktreeOf(chat);
  if (!worktree) throw new Error("This chat is not in a worktree.");
  return worktree;
}
