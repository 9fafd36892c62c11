import { existsSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import * as vscode from "vscode";
import type { SessionInfo } from "../../api/index.ts";
import { getAgentDir, isSamePath } from "../../base/paths.ts";
import { inProject, worktreeAt } from "../../base/worktree-record.ts";
import { ChatIndex } from "../../history/listing.ts";
import { sessionDirFor } from "../../history/location.ts";
import { SessionManager } from "../../history/session-manager.ts";
import { subAgentDir } from "../../history/sub-agents.ts";
import { lockForWriting } from "../../history/writer-lock.ts";
import type { Chat, StartedChat } from "../chat/chat.ts";
import { homeFolder, workspaceFolders } from "../workbench/folders.ts";
import { customSessionDir, explainUnopened } from "../chat/open-history.ts";
import type { Pier } from "../commands/pier.ts";

/** This workspace's chats on disk, whether or not one of the window's chats has them open. */
export class SavedChats {
  readonly #pier: Pier;
  readonly #index = new ChatIndex();

  constructor(pier: Pier) {
    this.#pier = pier;
  }

  /** The most recent first. With a query, those that hold all of its words. */
  async list(query = ""): Promise<SessionInfo[]> {
    const homes = [homeFolder(this.#pier.context), ...workspaceFolders()];
    const folders = new Set(homes.map((cwd) => customSessionDir(cwd) ?? sessionDirFor(cwd)));
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    const matches = ({ name = "", allMessagesText }: SessionInfo): boolean => {
      const text = words.length > 0 ? `${name} ${allMessagesText}`.toLowerCase() : "";
      return words.every((word) => text.includes(word));
    };
    return (await this.#index.list([...folders])).filter(
      (info) => (!info.cwd || homes.some((home) => isSamePath(home, inProject(resolve(info.cwd))))) && matches(info),
    );
  }

  openIn(path: string): Chat | undefined {
    return this.#pier.chats.holding(path);
  }

  /** Shows a saved chat in place of this one, or beside it if this one is at work. */
  async resume(chat: StartedChat, path: string): Promise<void> {
    await chat.ready();
    // Its status is a moment behind, and a chat that has just started would pass for one at work.
    await setImmediate();
    const holder = await this.#holderOf(path);
    if (holder) return await holder.reveal();
    // A worktree that has not ended should stay in sight.
    if (chat.status.canStop || worktreeAt(chat.cwd)) return await this.openBeside(chat, path, chat.record.place);
    await chat.owner.switchSession(path).catch((error: unknown) => explainUnopened(chat, error));
    await chat.reveal();
  }

  async openBeside(chat: Chat, path: string, place: Chat["record"]["place"]): Promise<void> {
    const { chats } = this.#pier;
    let target = await this.#holderOf(path);
    try {
      if (target) chats.move(target, place);
      else {
        const history = SessionManager.resume(path, chat.cwd, customSessionDir(chat.cwd));
        history.claim();
        target = chats.open(place, { history });
      }
    } catch (error) {
      explainUnopened(chat, error);
    }
    await (target ?? chat).reveal();
  }

  async rename(path: string, name: string): Promise<void> {
    const holder = await this.#holderOf(path);
    if (holder) return (await holder.ready()).setName(name);
    const history = SessionManager.open(path);
    let failure: string | undefined;
    history.onProblem(({ message }) => (failure = message));
    history.claim();
    history.appendSessionInfo(name);
    history.dispose();
    if (failure) throw new Error(`The chat was not renamed: ${failure}`);
  }

  /** Gives the folder that it went to, when that is not the system's trash. */
  async trash(path: string): Promise<string | undefined> {
    const holder = await this.#holderOf(path);
    if (holder) await this.#pier.chats.close(holder);
    const lock = lockForWriting(path);
    try {
      const subAgents = subAgentDir(path);
      if (existsSync(subAgents)) await moveToTrash(subAgents);
      return await moveToTrash(path);
    } finally {
      lock.dispose();
    }
  }

  async #holderOf(path: string): Promise<Chat | undefined> {
    await this.#pier.chats.untilReleased(path);
    return this.openIn(path);
  }
}

async function moveToTrash(path: string): Promise<string | undefined> {
  try {
    await vscode.workspace.fs.delete(vscode.Uri.file(path), { useTrash: true, recursive: true });
    return undefined;
  } catch {
    // Remote machines and containers have no trash.
    const folder = join(getAgentDir(), "trash");
    await mkdir(folder, { recursive: true });
    await rename(path, join(folder, basename(path)));
    return folder;
  }
}
