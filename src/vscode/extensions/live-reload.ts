import { basename, dirname } from "node:path";
import type { Disposable, Event } from "../../base/emitter.ts";
import { listed } from "../../base/listed.ts";
import { isInside, realLocation } from "../../base/paths.ts";
import { isScript } from "../../base/script-files.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import type { SessionOwner } from "../../session/session-owner.ts";
import type { ChatWith } from "../chat/chat.ts";
import type { Write } from "../documents/writes.ts";
import { extensionsFolder } from "./folders.ts";

type Chat = ChatWith<"status" | "notify" | "setBanner" | "onDidChange">;

/** The part of a chat that is told of a change to the settings. */
export type Reloading = { liveReload: Pick<LiveReload, "request"> };

/** "Save All" is one change. */
const GATHER_MS = 100;

/**
 * Reloads a chat whose extensions were changed by the user, an agent, an undo or a rewind. The disk is not watched: code
 * that arrives by itself, as in a checkout, should not start to run in the middle of a chat.
 */
export class LiveReload implements Disposable {
  readonly #chat: Chat;
  readonly #owner: Pick<SessionOwner, "reload">;
  readonly #written = new Set<string>();
  #gathering: NodeJS.Timeout | undefined;
  /** Stays while the next is being made, so that a save in that moment is not missed. */
  #latest: AgentSession | undefined;
  /** What has changed while the chat was busy. */
  readonly #postponed = new Set<string>();

  constructor(chat: Chat, owner: Pick<SessionOwner, "reload">, onDidWrite: Event<Write>) {
    this.#chat = chat;
    this.#owner = owner;
    // A file that was only just made is empty, and would fail to load.
    chat.own(onDidWrite(({ path, isNew }) => isNew || this.#consider(path)));
    chat.onDidChangeSession((session) => (this.#latest = session));
    chat.onDidChange(() => {
      if (this.#postponed.size > 0 && !this.#isBusy()) void this.#reload();
    });
  }

  /** Reloads now if the chat is idle. Otherwise it shows `change`, a sentence, until then, and returns at once. */
  async request(change: string): Promise<void> {
    if (!this.#isBusy()) return await this.#reload();
    this.#postponed.add(change);
    const text = `${[...this.#postponed].join(" ")} That takes effect once this chat is neither working nor waiting for you.`;
    this.#chat.setBanner("reload", { severity: "info", text, actions: [] });
  }

  dispose(): void {
    this.#latest = undefined;
  }

  #consider(path: string): void {
    if (!this.#latest || !isExtensionFile(this.#latest, realLocation(path))) return;
    this.#written.add(basename(path));
    clearTimeout(this.#gathering);
    this.#gathering = setTimeout(() => void this.request("An extension has changed."), GATHER_MS);
  }

  async #reload(): Promise<void> {
    const names = listed(this.#written);
    clearTimeout(this.#gathering);
    this.#written.clear();
    this.#postponed.clear();
    this.#chat.setBanner("reload", undefined);
    if (!this.#latest) return;
    await this.#chat.attempt(async () => {
      const { loadFailures } = await this.#owner.reload();
      if (names && loadFailures.length === 0)
        this.#chat.notify("info", `Extensions reloaded after a change to ${names}.`);
    });
  }

  /** A reload would also take down a question or a screen. */
  #isBusy(): boolean {
    return Boolean(this.#chat.session?.activity.isBusy) || this.#chat.status.canStop;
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
  return isScript(path) && folders.some((folder) => isInside(realLocation(folder), path));
}
