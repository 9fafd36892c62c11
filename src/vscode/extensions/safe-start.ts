import { join } from "node:path";
import * as vscode from "vscode";
import type { Disposable } from "../../base/emitter.ts";
import { errorMessage } from "../../base/errors.ts";
import { type Extension, extensionName } from "../../runtime/extension.ts";
import type { Chat } from "../chat/chat.ts";
import type { Pier } from "../commands/pier.ts";
import { LoadMarks } from "../../runtime/loading/load-marks.ts";
import { openSource } from "./sources.ts";

/** In the workspace's state and in `when` clauses. */
const OFF = "pier.withoutExtensions";

/**
 * The recovery mode for when an extension makes Pier unusable. It lasts until the user ends it, through window reloads.
 */
export class SafeStart implements Disposable {
  readonly #state: vscode.Memento;
  readonly #log: Pier["log"];
  readonly #marks: LoadMarks;
  /** Takes the offer down in every chat once it is answered in one. */
  #offer = new AbortController();

  constructor({ context, log }: Pick<Pier, "context" | "log">) {
    this.#state = context.workspaceState;
    this.#log = log;
    this.#marks = new LoadMarks(join(context.globalStorageUri.fsPath, "loading"));
    void vscode.commands.executeCommand("setContext", OFF, this.isOff);
  }

  get isOff(): boolean {
    return this.#state.get(OFF, false);
  }

  async restart(chats: Pier["chats"], { without }: { without: boolean }): Promise<void> {
    this.#decide(without);
    const reloads = chats.all.map((chat) =>
      chat.attempt(async () => {
        if (without) await chat.stop();
        await chat.owner.reload();
      }),
    );
    await Promise.all([...reloads, chats.show({ preserveFocus: true })]);
  }

  noteLoading(chat: Chat, extension: Extension | undefined): void {
    this.#tolerate(() => {
      if (extension && !extension.isBundled) this.#marks.set(chat.id, chat.cwd, extension.path);
      else this.#marks.clear(chat.id);
    });
  }

  /** After a start that died this asks first, since loading would end the same way. */
  async mayLoad(chat: Chat): Promise<boolean> {
    const deaths = this.#tolerate(() => this.#marks.leftBehind(chat.cwd)) ?? [];
    const answered = !deaths[0] || this.isOff || (await this.#ask(chat, deaths[0].extensionPath));
    if (answered) for (const { forget } of deaths) this.#tolerate(forget);
    const mayLoad = answered && !this.isOff;
    chat.setBanner(
      "without extensions",
      mayLoad
        ? undefined
        : {
            severity: "warning",
            text: "Pier is running without extensions, so their guards are off too.",
            actions: [
              { label: "Show Extensions", command: "pier.extensions.focus" },
              { label: "Restart With Extensions", command: "pier.restartWithExtensions" },
            ],
          },
    );
    return mayLoad;
  }

  dispose(): void {
    this.#marks.dispose();
  }

  /** False if the card was dismissed, in which case the next start asks again. */
  async #ask(chat: Chat, extensionPath: string): Promise<boolean> {
    const { signal } = this.#offer;
    const { answer } = chat.cards.open(
      {
        kind: "question",
        title: `The last start died while loading the extension ${extensionName(extensionPath)}.`,
        detail: extensionPath,
        choices: [
          { id: "without", label: "Restart Without Extensions", primary: true },
          { id: "with", label: "Load Them Anyway" },
        ],
        links: [{ id: "open", label: "Open Its File" }],
      },
      { signal, onLink: () => void chat.attempt(() => openSource({ extensionPath })) },
    );
    const { choice } = (await answer) ?? {};
    if (choice) this.#decide(choice === "without");
    return signal.aborted;
  }

  #decide(without: boolean): void {
    void this.#state.update(OFF, without);
    void vscode.commands.executeCommand("setContext", OFF, without);
    this.#offer.abort();
    this.#offer = new AbortController();
  }

  /** A full disk is no reason not to start. */
  #tolerate<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      this.#log.warn(`Cannot keep track of loading extensions: ${errorMessage(error)}`);
      return undefined;
    }
  }
}
