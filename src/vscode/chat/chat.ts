import type { AgentSessionEvent } from "../../api/index.ts";
import { type Disposable, DisposableStore, Emitter } from "../../base/emitter.ts";
import { errorMessage } from "../../base/errors.ts";
import { firstWords } from "../../base/first-words.ts";
import type { SessionManager } from "../../history/session-manager.ts";
import {
  type Action,
  type Banner,
  BANNERS,
  type ChatStatus,
  FOCUS_CHANGED,
  FOCUS_COMPOSER,
  QUEUE,
  type Severity,
  STATUS,
  RUN_ACTION,
  TAKE_BACK,
} from "../../protocol/chat.ts";
import type { ExtensionError } from "../../runtime/extension-error.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import type { SessionOwner } from "../../session/session-owner.ts";
import { WebviewLink } from "../page/webview-link.ts";
import { Cards } from "./cards.ts";
import type { ChatRecord } from "./chat-records.ts";
import { Draft } from "./draft.ts";
import { Notes } from "./notes.ts";
import { SessionStatus } from "./status.ts";

/** The side bar or a tab. */
export interface ChatView {
  shows(chat: Chat): boolean;
  reveal(chat: Chat, preserveFocus: boolean): Promise<void>;
}

export interface ChatServices {
  draftFolder: string;
  log: { error(error: Error | string): void };
  /** Stores the chat's record, which has changed. */
  saveRecord(): void;
  /** Whether an error only says that the user backed out. */
  isCancellation(error: unknown): boolean;
}

/** What nearly every part needs of its chat, and `More`. */
export type ChatWith<More extends keyof Chat> = Pick<
  Chat,
  "cwd" | "session" | "onDidChangeSession" | "attempt" | "own" | More
>;

/** A chat as its commands get it: with the owner of its sessions. */
export type StartedChat = Chat & { readonly owner: SessionOwner };

/** What the parts of a chat stand on: its page, cards, notes, draft and status, and the session that it follows. */
export class Chat {
  readonly #owned = new DisposableStore();
  readonly #changes = this.own(new Emitter());
  /** Its status, visibility or focus changed. */
  readonly onDidChange = this.#changes.event;
  readonly #sessions = this.own(new Emitter<AgentSession>());
  /** Fired for each session, before `session_start`. */
  readonly onDidChangeSession = this.#sessions.event;
  readonly #events = this.own(new Emitter<AgentSessionEvent>());
  readonly onSessionEvent = this.#events.event;
  /** Extension code failed in a session. Failures to load are in the session's `loadFailures`. */
  readonly extensionErrors = this.own(new Emitter<ExtensionError>());
  readonly #requests = this.own(new Emitter<{ command: string; argument?: string }>());
  /** A button, a slash or a part asks for a command on this chat. */
  readonly onDidRequestCommand = this.#requests.event;

  readonly link: WebviewLink;
  readonly cards: Cards;
  readonly notes = new Notes(() => this.#history?.getLeafId() ?? null);
  readonly draft: Draft;
  readonly record: ChatRecord;
  view: ChatView | undefined;
  hasFocus = false;

  readonly #services: ChatServices;
  readonly #banners = new Map<string, Banner>();
  readonly #waits = new Set<() => void>();
  readonly #lastWork: (() => unknown)[] = [];
  #owner: SessionOwner | undefined;
  #history: SessionManager | undefined;
  #status: SessionStatus | undefined;
  #title: string | undefined;
  #sideWork: string | undefined;
  #isStale = false;
  #perSession = new DisposableStore();
  #started: Promise<unknown> = Promise.resolve();

  constructor(record: ChatRecord, services: ChatServices) {
    this.record = record;
    this.#services = services;
    this.link = this.own(new WebviewLink(record.id));
    this.cards = this.own(new Cards(this.link));
    const onError = (error: unknown): void => services.log.error(`Draft: ${errorMessage(error)}`);
    this.draft = new Draft(this.link, services.draftFolder, onError);
    this.link.handle(RUN_ACTION, ({ command, argument }) => this.run(command, argument));
    this.cards.onDidChange(() => this.changed());
    this.link.handle(TAKE_BACK, ({ id }) => this.session?.takeBack(id));
    this.link.handle(FOCUS_CHANGED, ({ focused }) => {
      this.hasFocus = focused && this.link.isConnected;
      this.changed();
    });
  }

  get id(): string {
    return this.record.id;
  }

  /** The home folder. */
  get cwd(): string {
    return this.record.cwd;
  }

  /** `undefined` while one is being made. */
  get session(): AgentSession | undefined {
    return this.#owner?.session;
  }

  get status(): ChatStatus {
    return this.link.get(STATUS);
  }

  get isVisible(): boolean {
    return this.view?.shows(this) ?? false;
  }

  /** Values that last as long as the chat is open, through window reloads. They must survive JSON. */
  readonly memory = {
    get: <T>(key: string): T | undefined => this.record.memory[key] as T | undefined,
    set: (key: string, value: unknown): void => {
      this.record.memory[key] = value;
      this.#services.saveRecord();
    },
  };

  /** `open` gives the history. What it has to tell the user, it returns as a second value. */
  start(owner: SessionOwner, open: () => Promise<{ history: SessionManager; afterwards?: () => void }>): void {
    this.#owner = owner;
    owner.onDidChangeSession((session) => this.#follow(session));
    this.#started = this.attempt(async () => {
      const { history, afterwards } = await open();
      await owner.start(history, afterwards);
    });
  }

  /** The session, once it has started. */
  async ready(): Promise<AgentSession> {
    await this.#started;
    if (!this.#owner) throw new Error("This chat has not started.");
    return await this.#owner.ready();
  }

  run(command: string, argument?: string): void {
    this.#requests.fire({ command, argument });
  }

  /** Ties something's life to the chat's. */
  own<T extends Disposable>(item: T): T {
    return this.#owned.add(item);
  }

  /** Closing waits for this, once the session has ended. A window's process exits as soon as its chats are closed. */
  beforeClosed(work: () => unknown): void {
    this.#lastWork.push(work);
  }

  async reveal({ preserveFocus = false } = {}): Promise<void> {
    // While VS Code hands a page the focus that it has already, keys go nowhere.
    if (!this.hasFocus || !this.isVisible) await this.view?.reveal(this, preserveFocus);
    if (!preserveFocus) this.link.signal(FOCUS_COMPOSER, undefined);
  }

  /**
   * When a picker or a dialog closes, VS Code gives the keyboard to no webview, so the next words would go into the
   * user's file. Call this before one opens, and its result after a choice or Escape, but not after a click elsewhere.
   */
  lendKeyboard(): () => Promise<void> {
    return this.hasFocus ? () => this.reveal() : () => Promise.resolve();
  }

  /** Adds a line to the transcript. False if it would only repeat the last one. */
  notify(severity: Severity, text: string, more: { source?: string; actions?: Action[] } = {}): boolean {
    return this.notes.add({ kind: "notice", severity, text, ...more });
  }

  /** Does something for the user, who is told in the chat if it fails. */
  async attempt(work: () => unknown): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (this.#services.isCancellation(error)) return;
      this.#services.log.error(error instanceof Error ? error : errorMessage(error));
      this.notify("error", errorMessage(error));
    }
  }

  setBanner(key: string, banner: Banner | undefined): void {
    if (banner) this.#banners.set(key, banner);
    else this.#banners.delete(key);
    this.link.set(BANNERS, [...this.#banners.values()]);
  }

  /** Shows an extension's title in place of the chat's own. */
  setTitle(title: string | undefined): void {
    this.#title = title && firstWords(title, 60);
    this.changed();
  }

  /** Something other than a card needs the user, until the result is disposed. Stop calls `dismiss`. */
  waitForUser(dismiss: () => void): Disposable {
    this.#waits.add(dismiss);
    this.changed();
    return { dispose: () => void (this.#waits.delete(dismiss) && this.changed()) };
  }

  /** Does work beside the conversation. The chat shows `label` meanwhile, and Stop ends it. */
  async work<T>(label: string, task: (signal: AbortSignal, session: AgentSession) => Promise<T>): Promise<T> {
    const session = await this.ready();
    this.#sideWork = label;
    return await session.activity
      .perform("aside", (signal) => task(signal, session))
      .finally(() => (this.#sideWork = undefined));
  }

  async stop(): Promise<void> {
    // The signal goes first, so that a gate sees why its question had no answer.
    const stopped = this.session?.abort();
    this.cards.dismissAll();
    for (const dismiss of [...this.#waits]) dismiss();
    await stopped;
  }

  /** Brings the status up to date, once for all the changes of a moment. */
  changed(): void {
    if (this.#isStale) return;
    this.#isStale = true;
    setImmediate(() => {
      this.#isStale = false;
      const isWaiting = this.cards.all.length + this.#waits.size > 0;
      const status = this.#status?.read(isWaiting) ?? { ...STATUS.initial, phase: isWaiting ? "waiting" : "loading" };
      const queued = this.session?.queue.items ?? [];
      this.link.set(STATUS, {
        ...status,
        title: this.#title ?? status.title,
        activity: status.activity ?? this.#sideWork,
      });
      this.link.set(
        QUEUE,
        queued.flatMap(({ id, delivery, input }) => (input ? [{ id, delivery, text: input.text }] : [])),
      );
      this.#changes.fire();
    });
  }

  async close(): Promise<void> {
    const closed = this.#owner?.dispose();
    this.cards.dispose();
    await Promise.all([closed, this.draft.flush()]);
    // Closing gives back what was queued, or waited for an answer.
    await Promise.all([this.draft.flush(), ...this.#lastWork.map((work) => this.attempt(work))]);
    this.#perSession.dispose();
    this.#owned.dispose();
  }

  #follow(session: AgentSession): void {
    const { history, cwd } = session;
    if (history !== this.#history) {
      if (this.#history) this.notes.clear();
      this.draft.moveTo(history.getSessionId(), { canReturn: this.#history?.isOnDisk() ?? false });
      this.#history = history;
    }
    Object.assign(this.record, { cwd, sessionId: history.getSessionId(), sessionFile: history.getSessionFile() });
    this.#services.saveRecord();

    const changed = (): void => this.changed();
    this.#perSession.dispose();
    this.#perSession = new DisposableStore();
    this.#perSession.add(history.onDidAppend(changed));
    this.#status = new SessionStatus(session, changed);
    session.onDidChange(changed);
    session.runner.calls.onDidChangeStalled(changed);
    session.subscribe((event) => this.#events.fire(event));
    this.#sessions.fire(session);
    changed();
  }
}
