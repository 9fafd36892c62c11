import { randomUUID } from "node:crypto";
import { type Disposable, Emitter } from "../../base/emitter.ts";
import { ANSWER_CARD, type Card, CARD_TEXTS, CARD_TYPED, CARDS, REVEAL_CARD } from "../../protocol/cards.ts";
import type { WebviewLink } from "../page/webview-link.ts";

export interface CardAnswer {
  choice: string;
  /** What stood in the card's field. */
  text?: string;
}

export interface CardOptions {
  signal?: AbortSignal;
  /** In milliseconds. */
  timeout?: number;
  /** `text` is what stands in the card's field. */
  onLink?: (id: string, text: string | undefined) => void;
  /** The field has changed, on the page or by `setField`. */
  onType?: (text: string) => void;
}

export interface OpenCard {
  readonly id: string;
  /** `undefined` if it was dismissed, timed out or was aborted, or the chat was stopped or closed. */
  readonly answer: Promise<CardAnswer | undefined>;
  readonly isSettled: boolean;
  /** Answers from elsewhere, such as a dialog. Only the first answer counts. */
  settle(answer?: CardAnswer): void;
  /** Replaces what stands in the card's field. */
  setField(value: string): void;
  /** Scrolls the page to the card. */
  reveal(): void;
}

/** The questions and approvals that a chat is waiting on. Each settles once. */
export class Cards implements Disposable {
  readonly #changes = new Emitter();
  readonly onDidChange = this.#changes.event;

  readonly #link: WebviewLink;
  readonly #open = new Map<string, { card: Card; options: CardOptions; settle: OpenCard["settle"] }>();
  #closed = false;

  constructor(link: WebviewLink) {
    this.#link = link;
    link.handle(CARD_TYPED, ({ id, text }) => {
      if (this.#open.has(id)) this.#keepText(id, text);
      this.#open.get(id)?.options.onType?.(text);
    });
    link.handle(ANSWER_CARD, ({ id, choice, text }) => {
      const open = this.#open.get(id);
      if (choice === undefined) open?.settle();
      else if (open?.card.choices.some((offered) => offered.id === choice)) open.settle({ choice, text });
      else if (open?.card.links?.some((offered) => offered.id === choice)) open.options.onLink?.(choice, text);
    });
  }

  get all(): Card[] {
    return [...this.#open.values()].map(({ card }) => card);
  }

  /** The chat is closing, and so what was open has not been declined. */
  get isClosed(): boolean {
    return this.#closed;
  }

  open(content: Omit<Card, "id" | "expiresAt">, options: CardOptions = {}): OpenCard {
    const { signal, timeout } = options;
    const id = randomUUID();
    const open = this.#open;
    const { promise: answer, resolve } = withResolvers<CardAnswer | undefined>();
    const dismiss = (): void => settle();
    const timer = timeout ? setTimeout(dismiss, timeout) : undefined;
    const settle = (given?: CardAnswer): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", dismiss);
      resolve(given);
      this.#keepText(id, undefined);
      if (open.delete(id)) this.#publish();
    };
    if (this.#closed || signal?.aborted) settle();
    else {
      signal?.addEventListener("abort", dismiss);
      open.set(id, {
        card: { ...content, id, expiresAt: timeout ? Date.now() + timeout : undefined },
        options,
        settle,
      });
      this.#publish();
    }
    return {
      id,
      answer,
      get isSettled() {
        return !open.has(id);
      },
      settle,
      setField: (value) => {
        const entry = open.get(id);
        if (!entry?.card.field) return;
        entry.card = { ...entry.card, field: { ...entry.card.field, value } };
        this.#keepText(id, undefined);
        options.onType?.(value);
        this.#publish();
      },
      reveal: () => this.#link.signal(REVEAL_CARD, { id }),
    };
  }

  dismissAll(): void {
    for (const { settle } of [...this.#open.values()]) settle();
  }

  dispose(): void {
    this.#closed = true;
    this.dismissAll();
  }

  #keepText(id: string, text: string | undefined): void {
    const { [id]: _old, ...others } = this.#link.get(CARD_TEXTS);
    this.#link.remember(CARD_TEXTS, text === undefined ? others : { ...others, [id]: text });
  }

  #publish(): void {
    this.#link.set(CARDS, this.all);
    this.#changes.fire();
  }
}

function withResolvers<T>(): { promise: Promise<T>; resolve: (value: T) => void } {
  let resolve: (value: T) => void = () => undefined;
  const promise = new Promise<T>((settle) => (resolve = settle));
  return { promise, resolve };
}
