import { contentText } from "@earendil-works/pi-ai";
import { type Disposable, Emitter } from "../../base/emitter.ts";
import {
  ANNOUNCE,
  FIND,
  GET_TOOL_DETAIL,
  MOVE_WINDOW,
  REVEAL_ITEM,
  WINDOW_CHANGED,
  type WindowMove,
} from "../../protocol/transcript.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import type { Chat } from "../chat/chat.ts";
import { Conversation } from "./conversation.ts";
import type { Finder } from "./find.ts";
import { ItemWindow } from "./item-window.ts";
import { CallDetails } from "./nested-chat.ts";
import type { Row } from "./rows.ts";

/** Chunks that arrive within this time reach the page as one. */
const BATCH_MS = 25;
const MAX_SPOKEN_LENGTH = 4000;

type TranscriptChat = Pick<Chat, "link" | "notes" | "isVisible" | "attempt" | "onDidChange" | "onDidChangeSession">;

/** Keeps a page's transcript in step with whichever session its chat has. */
export class Transcript implements Disposable {
  readonly #conversations = new Emitter<Conversation>();
  /** Fired for each session, before `session_start`. */
  readonly onDidChangeConversation = this.#conversations.event;

  readonly #chat: TranscriptChat;
  #conversation: Conversation | undefined;
  #window = new ItemWindow();
  /** Where the branch ended when the page was last told. */
  #leafId: string | null = null;
  #timer: NodeJS.Timeout | undefined;
  /** Whether there are changes that the page has not been told of. A page out of sight catches up when it is shown. */
  #isBehind = false;
  /** The row to go to, once there is a page. */
  #wanted: string | undefined;

  constructor(chat: TranscriptChat) {
    this.#chat = chat;
    const { link, notes } = chat;
    chat.onDidChange(() => this.#isBehind && this.#postSoon());
    chat.onDidChangeSession((session) => this.#follow(session));
    link.onDidConnect(() => {
      this.#window = new ItemWindow();
      this.#post();
    });
    link.handle(MOVE_WINDOW, (move) => this.#post(move));
    let finder: Finder | undefined;
    link.handle(FIND, async ({ query }) => {
      const { Finder } = await import("./find.ts");
      return (finder ??= new Finder()).find(this.#rows(), query);
    });
    const details = new CallDetails();
    link.handle(GET_TOOL_DETAIL, ({ id }) => details.get(this.#rows(), id));
    notes.onDidChange((note) => {
      if (note?.kind === "notice") this.#announce(note.text);
      this.#postSoon();
    });
  }

  showCommand(id: string, command: string, finished: Promise<unknown>): void {
    this.#conversation?.showCommand(id, command, finished);
  }

  reveal(entryId: string, toolCallId?: string): void {
    this.#wanted = this.#conversation?.rowAt(entryId, toolCallId)?.id;
    this.#post();
  }

  #follow(session: AgentSession): void {
    this.#conversation?.dispose();
    this.#conversation = new Conversation(session);
    this.#conversation.onDidChange(() => this.#postSoon());
    session.subscribe((event) => {
      if (event.type !== "message_end" || event.message.role !== "assistant") return;
      const { stopReason, errorMessage = "", content } = event.message;
      if (stopReason === "error") this.#announce(`The request failed. ${errorMessage}`);
      else if (stopReason === "aborted") this.#announce("Stopped.");
      else this.#announceReply(contentText(content), stopReason === "length" ? "The reply was cut off. " : "");
    });
    this.#window = new ItemWindow();
    this.#post();
    this.#conversations.fire(this.#conversation);
  }

  dispose(): void {
    clearTimeout(this.#timer);
    this.#conversation?.dispose();
  }

  #rows(): Row[] {
    const notes = this.#chat.notes.all;
    // Without a session there may still be the reason why it did not start.
    return this.#conversation?.rows(notes) ?? notes.map(({ id, note }) => ({ id, read: () => note }));
  }

  #postSoon(): void {
    this.#isBehind = true;
    if (this.#chat.link.isConnected && this.#chat.isVisible) this.#timer ??= setTimeout(() => this.#post(), BATCH_MS);
  }

  #post(move?: WindowMove): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#isBehind = false;
    if (!this.#chat.link.isConnected) return;
    if (this.#hasLeftBranch()) this.#window = new ItemWindow();
    const change = this.#window.update(this.#rows(), move);
    if (change) this.#chat.link.signal(WINDOW_CHANGED, change);
    if (this.#wanted) this.#chat.link.signal(REVEAL_ITEM, { id: this.#wanted });
    this.#wanted = undefined;
  }

  #hasLeftBranch(): boolean {
    const history = this.#conversation?.session.history;
    const before = this.#leafId;
    this.#leafId = history?.getLeafId() ?? null;
    return before !== null && before !== this.#leafId && !history?.getBranch().some(({ id }) => id === before);
  }

  /** The Markdown parser is loaded here, and not while the chat opens. */
  #announceReply(markdown: string, preface: string): void {
    void this.#chat.attempt(async () => this.#announce(preface + (await import("./as-read.ts")).asRead(markdown)));
  }

  #announce(text: string): void {
    const spoken =
      text.length > MAX_SPOKEN_LENGTH ? `${text.slice(0, MAX_SPOKEN_LENGTH)}… The rest is in the chat.` : text;
    if (spoken.trim()) this.#chat.link.signal(ANNOUNCE, spoken);
  }
}
