import { existsSync } from "node:fs";
import * as vscode from "vscode";
import { isSamePath } from "../../base/paths.ts";
import { isScript } from "../../base/script-files.ts";
import { inProject } from "../../base/worktree-record.ts";
import { latestBelow } from "../../history/branches.ts";
import { replayInChild, type Report } from "../../replay/in-child.ts";
import type { Moment } from "../../replay/report.ts";
import { extensionName } from "../../runtime/extension.ts";
import type { Chat } from "../chat/chat.ts";
import type { Pier } from "../commands/pier.ts";
import type { SavedChats } from "../history/saved-chats.ts";
import type { Transcript } from "../transcript/transcript.ts";
import { homeFolder } from "../workbench/folders.ts";
import { labelText, messageText } from "../workbench/plain-text.ts";
import { answered } from "../workbench/prompts.ts";
import { ReportView } from "./report-view.ts";

export interface Trial {
  /** Its file, which need not be installed. */
  extension: string;
  cwd: string;
}

export interface Revealing {
  transcript: Pick<Transcript, "reveal">;
}

/** Try on Past Chats. One replay runs at a time, and a new one takes the place of the last. */
export class Trials {
  readonly #pier: Pier<Revealing>;
  readonly #saved: SavedChats;
  readonly #view = new ReportView();
  #running: AbortController | undefined;
  #shown: Trial | undefined;
  #wanted: Moment | undefined;
  #viewerId: string | undefined;

  constructor(pier: Pier<Revealing>, saved: SavedChats) {
    this.#pier = pier;
    this.#saved = saved;
    pier.context.subscriptions.push(this.#view, { dispose: () => this.#running?.abort() });
  }

  /** On the file that is given or being edited, or else on one that the user picks. */
  async runOn(given: unknown): Promise<void> {
    requireTrust();
    const { chats, context } = this.#pier;
    const edited = vscode.window.activeTextEditor?.document.uri;
    const uri = given instanceof vscode.Uri ? given : edited && isScript(edited.path) ? edited : undefined;
    const file = typeof given === "string" ? given : (uri?.fsPath ?? (await this.#pick()));
    // The file may be one of several that make up an extension.
    const owner = chats.active?.session?.runner.extensions.find(({ files }) =>
      [...files].some((own) => isSamePath(own, file)),
    );
    await this.run({ extension: owner?.path ?? file, cwd: homeFolder(context) });
  }

  async runAgain(): Promise<void> {
    if (!this.#shown) throw new Error("This report is of a draft. Try that again from its card in the chat.");
    await this.run(this.#shown);
  }

  async run(trial: Trial): Promise<void> {
    requireTrust();
    const { extension } = trial;
    const isEdited = ({ uri }: vscode.TextDocument): boolean =>
      isSamePath(uri.fsPath, extension) || uri === vscode.window.activeTextEditor?.document.uri;
    for (const document of vscode.workspace.textDocuments.filter(isEdited))
      if (document.isDirty && isScript(document.uri.path)) await document.save();

    this.#running?.abort();
    const running = (this.#running = new AbortController());
    try {
      const report = await this.#withProgress(trial, running);
      this.#shown = trial;
      await this.#view.show(extensionName(extension), report);
    } catch (error) {
      if (!running.signal.aborted) throw error;
    }
  }

  /** For a replay that was run elsewhere, and so cannot be run again from the view. */
  async show(name: string, report: Report): Promise<void> {
    this.#running?.abort();
    this.#shown = undefined;
    await this.#view.show(name, report);
  }

  /** Of the rows that are clicked while a chat opens, only the last is followed. */
  async openMoment(moment: Moment): Promise<void> {
    const isUnderWay = this.#wanted !== undefined;
    this.#wanted = moment;
    if (isUnderWay) return;
    try {
      for (let opened; opened !== this.#wanted;) await this.#open((opened = this.#wanted));
    } finally {
      this.#wanted = undefined;
    }
  }

  /** The user's own chat stays open. Past chats take turns in one beside it. */
  async #open({ chat: file, entryId, toolCallId }: Moment): Promise<void> {
    const { chats } = this.#pier;
    if (!existsSync(file)) throw new Error("That chat has been deleted.");
    const spare = chats.all.find(({ id }) => id === this.#viewerId) ?? chats.current();
    const isFree = spare.id === this.#viewerId || !(await spare.ready()).history.isOnDisk();
    const wasOpen = chats.holding(file) !== undefined;
    await (isFree || wasOpen ? this.#saved.resume(spare, file) : this.#saved.openBeside(spare, file, "sideBar"));
    const chat = chats.holding(file);
    if (!wasOpen) this.#viewerId = chat?.id;
    // If it did not open, the user has been told why.
    await chat?.attempt(async () => {
      await turnToBranchOf(chat, entryId);
      chat.transcript.reveal(entryId, toolCallId);
    });
  }

  async #withProgress({ extension, cwd }: Trial, running: AbortController): Promise<Report> {
    const { chats, log } = this.#pier;
    const name = extensionName(extension);
    const title = messageText(`Trying ${name} on past chats`);
    const trusted = chats.all.find((chat) => isSamePath(chat.cwd, cwd))?.session?.setup.place.trusted;
    const options = { title, location: vscode.ProgressLocation.Notification, cancellable: true };
    return await vscode.window.withProgress(options, (progress, cancellation) => {
      cancellation.onCancellationRequested(() => running.abort());
      let percent = 0;
      const onProgress = (done: number, total: number): void => {
        const increment = Math.floor((100 * done) / total) - percent;
        if (increment > 0) progress.report({ increment, message: `${done} of ${total}` });
        percent += increment;
      };
      return replayInChild(
        { cwd: inProject(cwd), extensions: [extension], trusted },
        { signal: running.signal, onProgress, onLog: (text) => log.info(`[${name}, in a replay] ${text}`) },
      );
    });
  }

  async #pick(): Promise<string> {
    const { extensions, disabledExtensions } = (await this.#pier.chats.current().ready()).setup.discovery;
    const rows = [...extensions, ...disabledExtensions].map(({ path, scope }) => {
      return { path, label: labelText(extensionName(path)), description: scope };
    });
    if (rows.length === 0) throw new Error("Open an extension's file first, or write one with “Pier: New Extension”.");
    return (await answered(vscode.window.showQuickPick(rows, { placeHolder: "The extension to try" }))).path;
  }
}

function requireTrust(): void {
  if (!vscode.workspace.isTrusted)
    throw new Error("A replay runs the extension's code, so it is not available in Restricted Mode.");
}

/** Nothing is written, so the chat opens on its own branch again unless the user goes on here. */
async function turnToBranchOf(chat: Chat, entryId: string): Promise<void> {
  const session = await chat.ready();
  const { history } = session;
  if (history.getBranch().some(({ id }) => id === entryId)) return;
  if (session.activity.isBusy) throw new Error("That moment is on another branch. Open it when this chat is idle.");
  const back = { label: "Go Back", command: "pier.switchBranch", argument: history.getLeafId() ?? "" } as const;
  const { cancelled } = await session.navigateTree(latestBelow(history, entryId));
  if (!cancelled) chat.notify("info", "This is an earlier branch of the chat.", { actions: [back] });
}
