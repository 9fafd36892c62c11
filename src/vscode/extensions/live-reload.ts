import { basename, dirname, extname } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import * as vscode from "vscode";
import type { AgentSessionEvent } from "../../api/index.ts";
import { isJsonObject } from "../../base/json-file.ts";
import { isInside, realLocation } from "../../base/paths.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import { resolveToolPath } from "../../tools/paths.ts";
import type { Chat } from "../chat/chat.ts";
import type { Pier } from "../pier.ts";
import { extensionsFolder } from "./folders.ts";

/** "Save All" is one change. */
const GATHER_MS = 100;

/**
 * Reloads the chats whose extensions the user or the agent has changed. The disk is not watched: code that arrives by
 * itself, as in a checkout, should not start to run in the middle of a chat.
 */
export function registerLiveReload({ context, chats }: Pier): void {
  const reloaderOf = chats.each((chat) => new Reloader(chat));
  const changed = (path: string): void => chats.all.forEach((chat) => reloaderOf(chat).consider(path));
  const changedInEditor = (uris: readonly vscode.Uri[]): void => uris.forEach(({ fsPath }) => changed(fsPath));
  context.subscriptions.push(
    vscode.workspace.onDidSaveTextDocument(({ uri }) => changedInEditor([uri])),
    vscode.workspace.onDidDeleteFiles(({ files }) => changedInEditor(files)),
    vscode.workspace.onDidRenameFiles(({ files }) =>
      changedInEditor(files.flatMap((file) => [file.oldUri, file.newUri])),
    ),
    chats.onDidCreate((chat) => followWrites(chat, changed)),
  );
}

function followWrites(chat: Chat, written: (path: string) => void): void {
  const inputs = new Map<string, unknown>();
  const follow = (event: AgentSessionEvent): void => {
    if (event.type === "tool_execution_start" && ["write", "edit"].includes(event.toolName))
      inputs.set(event.toolCallId, event.args);
    if (event.type !== "tool_execution_end") return;
    const input = inputs.get(event.toolCallId);
    inputs.delete(event.toolCallId);
    if (!event.isError && isJsonObject(input) && typeof input.path === "string")
      written(resolveToolPath(chat.cwd, input.path));
  };
  chat.onSessionEvent(follow);
  chat.onDidChangeSession((session) =>
    session.onDidGate(
      ({ toolCallId, rewrittenArgs }) => inputs.has(toolCallId) && inputs.set(toolCallId, rewrittenArgs),
    ),
  );
}

class Reloader {
  readonly #chat: Chat;
  readonly #pending = new Set<string>();
  /** Stays while the next is being made, so that a save in that moment is not missed. */
  #latest: AgentSession | undefined;

  constructor(chat: Chat) {
    this.#chat = chat;
    chat.onDidChangeSession((session) => (this.#latest = session));
  }

  consider(path: string): void {
    if (!this.#latest || !isExtensionFile(this.#latest, realLocation(path))) return;
    const isFirst = this.#pending.size === 0;
    this.#pending.add(basename(path));
    if (isFirst) void this.#chat.attempt(() => this.#reload());
  }

  dispose(): void {
    this.#latest = undefined;
  }

  async #reload(): Promise<void> {
    const chat = this.#chat;
    await delay(GATHER_MS);
    if (this.#isBusy()) {
      const text = "An extension has changed. It is loaded when the agent is idle.";
      chat.setBanner("reload", { severity: "info", text, actions: [] });
      await this.#idle();
      chat.setBanner("reload", undefined);
    }
    const names = new Intl.ListFormat("en").format(this.#pending);
    this.#pending.clear();
    if (!this.#latest) return;
    const { loadFailures } = await chat.owner.reload();
    if (loadFailures.length === 0) chat.notify("info", `Extensions reloaded after a change to ${names}.`);
  }

  /** A reload would also take down a question that a command is asking. */
  #isBusy(): boolean {
    return Boolean(this.#chat.session?.activity.isBusy) || this.#chat.cards.all.length > 0;
  }

  #idle(): Promise<void> {
    return new Promise((resolve) => {
      const listener = this.#chat.onDidChange(() => {
        if (this.#isBusy()) return;
        listener.dispose();
        resolve();
      });
    });
  }
}

/** A file that was loaded, or one that may be next time. `path` can also be a folder that has gone. */
function isExtensionFile({ cwd, runner, loadFailures, setup }: AgentSession, path: string): boolean {
  const failed = loadFailures.map(({ extension }) => extension);
  const loaded = [...runner.extensions, ...failed].flatMap(({ files }) => [...files]);
  if (loaded.some((file) => isInside(path, file))) return true;
  const folders = [
    extensionsFolder(cwd, "user"),
    ...(setup.place.trusted ? [extensionsFolder(cwd, "project")] : []),
    // What an extension failed to import may be the file that has just been written.
    ...failed.map((extension) => dirname(extension.path)),
  ];
  return /^\.[cm]?[jt]sx?$/.test(extname(path)) && folders.some((folder) => isInside(realLocation(folder), path));
}
