import { type Disposable, DisposableStore } from "../../base/emitter.ts";
import { TRANSFORM_MARKDOWN, UNWATCH_ROW, WATCH_ROW } from "../../protocol/surfaces.ts";
import type { ChatApprovals } from "../approvals/chat-approvals.ts";
import type { Chat } from "../chat/chat.ts";
import type { Chats } from "../chat/chats.ts";
import type { Composer } from "../composer/composer.ts";
import { KeyListeners } from "./key-listeners.ts";
import { Shortcuts } from "./shortcuts.ts";
import { StatusItems } from "./status-items.ts";
import { SurfaceBoard } from "./surface-board.ts";
import { TranscriptDrawing } from "./transcript-drawing.ts";

/** The other features of a chat that `ctx.ui` reaches into. */
export interface Neighbours {
  approvals: ChatApprovals;
  composer: Composer;
}

/** The places of one chat that extensions can fill. They answer the page between sessions too. */
export class ChatUI implements Disposable {
  readonly approvals: ChatApprovals;
  readonly composer: Composer;
  readonly board: SurfaceBoard;
  readonly keys: KeyListeners;
  readonly shortcuts: Shortcuts;
  readonly statuses: StatusItems;
  readonly #store = new DisposableStore();
  #drawing: TranscriptDrawing | undefined;

  constructor(chats: Chats, chat: Chat, { approvals, composer }: Neighbours) {
    this.approvals = approvals;
    this.composer = composer;
    const { link } = chat;
    this.board = this.#store.add(new SurfaceBoard(link));
    this.keys = this.#store.add(new KeyListeners(link));
    this.shortcuts = this.#store.add(new Shortcuts(chat));
    this.statuses = this.#store.add(new StatusItems(chats, chat));
    link.handle(WATCH_ROW, (watch) => this.#drawing?.watch(watch));
    link.handle(UNWATCH_ROW, ({ id }) => this.#drawing?.unwatch(id));
    link.handle(
      TRANSFORM_MARKDOWN,
      ({ markdown, ...origin }) => this.#drawing?.transform(markdown, origin) ?? markdown,
    );
    chat.onDidChangeSession((session) => {
      this.#drawing?.dispose();
      this.#drawing = new TranscriptDrawing(session, link);
    });
  }

  dispose(): void {
    this.#drawing?.dispose();
    this.#store.dispose();
  }
}
