import { randomUUID } from "node:crypto";
import type * as vscode from "vscode";
import { type Disposable, Emitter } from "../../base/emitter.ts";
import type { SessionManager } from "../../history/session-manager.ts";
import { type ChatPlace, type ChatRecord, ChatRecords } from "./chat-records.ts";
import { ChatTab } from "./chat-tab.ts";
import { Chat, type ChatServices } from "./chat.ts";
import { homeFolder } from "./folders.ts";
import { openHistory } from "./open-history.ts";
import { SideBar } from "./side-bar.ts";

/** The open chats of this window, and where each is shown. */
export class Chats {
  readonly #creations = new Emitter<Chat>();
  /** Fired before the chat starts to load. */
  readonly onDidCreate = this.#creations.event;
  readonly #activations = new Emitter<Chat | undefined>();
  readonly onDidChangeActive = this.#activations.event;
  readonly #changes = new Emitter();
  /** A chat opened, closed or changed its status. */
  readonly onDidChange = this.#changes.event;

  readonly sideBar: SideBar;
  readonly #services: ChatServices;
  #all: readonly Chat[] = [];
  #active: Chat | undefined;

  constructor(services: Omit<ChatServices, "records">) {
    this.#services = { ...services, records: new ChatRecords(services.context.workspaceState) };
    this.sideBar = new SideBar({
      restore: () => this.inSideBar(),
      activate: (chat) => this.#activate(chat),
    });
    this.onDidChange(() => this.sideBar.update(this.#all));
  }

  get all(): readonly Chat[] {
    return this.#all;
  }

  /** The chat that the user was last in. */
  get active(): Chat | undefined {
    return this.#active;
  }

  /** The active chat. If none is open, the side bar's is brought back or begun. */
  current(): Chat {
    return this.#active ?? this.inSideBar();
  }

  /** The chat that the side bar shows, which it always has once it is asked. */
  inSideBar(): Chat {
    this.#restoreSideBar();
    return this.sideBar.chat ?? this.open("sideBar");
  }

  /** The chat in the active editor, if that is one. */
  inActiveTab(): Chat | undefined {
    return this.#all.find(({ view }) => view instanceof ChatTab && view.isActive);
  }

  async show(options?: { preserveFocus?: boolean }): Promise<Chat> {
    const chat = this.current();
    await chat.reveal(options);
    return chat;
  }

  /** Gives each chat a part of its own, which goes away with it. Returns the way to find a chat's. */
  each<Part extends object>(create: (chat: Chat) => Part): (chat: Chat) => Part {
    const parts = new WeakMap<Chat, Part>();
    const partOf = (chat: Chat): Part => {
      const known = parts.get(chat);
      if (known) return known;
      const part = create(chat);
      parts.set(chat, part);
      if ("dispose" in part) chat.own(part as Disposable);
      return part;
    };
    this.onDidCreate(partOf);
    return partOf;
  }

  /** Opens another chat, with a history or empty. */
  open(place: ChatPlace, from: { cwd?: string; history?: SessionManager } = {}): Chat {
    if (place === "sideBar") this.#restoreSideBar();
    const chat = this.#create(this.#newRecord(place, from.history?.getCwd() ?? from.cwd), from.history);
    this.#place(chat);
    return chat;
  }

  /** Takes over a panel that VS Code brought back after a reload. */
  restoreTab(panel: vscode.WebviewPanel, id: unknown): void {
    const record = this.#services.records.all.find((saved) => saved.id === id && saved.place === "tab");
    if (!record || this.#all.some((chat) => chat.record === record)) panel.dispose();
    else this.#place(this.#create(record), panel);
  }

  /** Shows a chat in the other place. It goes on as it was. */
  move(chat: Chat, place: ChatPlace): void {
    if (chat.record.place === place) return;
    if (place === "sideBar") this.#restoreSideBar();
    chat.record.place = place;
    this.#unplace(chat);
    this.#place(chat);
  }

  async close(chat: Chat): Promise<void> {
    if (!this.#all.includes(chat)) return;
    this.#all = this.#all.filter((other) => other !== chat);
    this.#services.records.remove(chat.record);
    this.#unplace(chat);
    if (this.#active === chat) this.#activate(latest(this.#all));
    this.#changes.fire();
    await chat.close();
  }

  /** The window is closing. The records stay, so that the chats come back. */
  async shutDown(): Promise<void> {
    const chats = this.#all;
    this.#all = [];
    await Promise.all(chats.map((chat) => chat.close()));
  }

  #newRecord(place: ChatPlace, cwd = homeFolder(this.#services.context)): ChatRecord {
    const record = { id: randomUUID(), place, cwd, shownAt: Date.now(), memory: {} };
    this.#services.records.add(record);
    return record;
  }

  #create(record: ChatRecord, history?: SessionManager): Chat {
    const chat = new Chat(record, this.#services);
    this.#all = [...this.#all, chat];
    chat.onDidChange(() => {
      if (chat.hasFocus && chat.isVisible) this.#activate(chat);
      this.#changes.fire();
    });
    this.#creations.fire(chat);
    chat.start(async () => (history ? { history } : await openHistory(chat, this.#services.context)));
    chat.changed();
    return chat;
  }

  #place(chat: Chat, panel?: vscode.WebviewPanel): void {
    if (chat.record.place === "sideBar") return this.sideBar.present(chat);
    chat.view = new ChatTab(chat, this.#services.context.extensionUri, panel, {
      activate: () => this.#activate(chat),
      close: () => void this.close(chat),
    });
    if (panel?.active !== false) this.#activate(chat);
  }

  #unplace(chat: Chat): void {
    const { view } = chat;
    chat.view = undefined;
    chat.hasFocus = false;
    if (view instanceof ChatTab) view.dispose();
    else this.sideBar.withdraw(chat, latest(this.#all.filter((other) => other.view === this.sideBar)));
  }

  #restoreSideBar(): void {
    const isOpen = (record: ChatRecord): boolean => this.#all.some((chat) => chat.record === record);
    const waiting = this.#services.records.all.filter((record) => record.place === "sideBar" && !isOpen(record));
    const chats = waiting.map((record) => Object.assign(this.#create(record), { view: this.sideBar }));
    const front = latest(chats);
    if (front) this.sideBar.present(front);
  }

  #activate(chat: Chat | undefined): void {
    if (chat === this.#active) return;
    this.#active = chat;
    if (chat) chat.record.shownAt = Date.now();
    this.#services.records.save();
    this.#activations.fire(chat);
    this.#changes.fire();
  }
}

const latest = (chats: readonly Chat[]): Chat | undefined =>
  chats.toSorted((a, b) => a.record.shownAt - b.record.shownAt).at(-1);
