import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { TextContent } from "@earendil-works/pi-ai";
import * as v from "valibot";
import { Emitter } from "../../base/emitter.ts";
import { readJsonFile } from "../../base/json-file.ts";
import { Queue } from "../../base/queue.ts";
import { saveFile } from "../../base/save-file.ts";
import {
  DRAFT_IMAGES,
  DRAFT_TEXT,
  DRAFT_TYPED,
  type DraftImage,
  joinTexts,
  SET_DRAFT_IMAGES,
} from "../../protocol/draft.ts";
import type { WebviewLink } from "../page/webview-link.ts";
import { distinct, staysInDraft, isMarkedRenewable } from "./attachment.ts";

const SAVE_DELAY_MS = 300;
const STORED = v.object({
  text: v.optional(v.string(), ""),
  images: v.optional(SET_DRAFT_IMAGES.params, []),
  attachments: v.optional(v.array(v.looseObject({ type: v.literal("text"), text: v.string() })), []),
});

export interface DraftContent {
  text: string;
  images?: DraftImage[];
  /** Text that was captured when it was added, such as a selection. */
  attachments?: TextContent[];
}

const EMPTY: Required<DraftContent> = { text: "", images: [], attachments: [] };

/** What stands in the composer. It belongs to a conversation, and is kept on disk until it is sent. */
export class Draft {
  readonly #typing = new Emitter();
  /** The user changed the text. */
  readonly onDidType = this.#typing.event;
  readonly #replacements = new Emitter();
  /** The host changed the text, or what goes with it has changed. */
  readonly onDidSet = this.#replacements.event;

  readonly #link: WebviewLink;
  readonly #folder: string;
  readonly #onError: (error: unknown) => void;
  readonly #writes = new Queue();
  /** By path, what is still on its way to the disk. */
  readonly #unwritten = new Map<string, Required<DraftContent>>();
  #attachments: TextContent[] = [];
  #aside: DraftContent | undefined;
  #path: string | undefined;
  #unsaved: NodeJS.Timeout | undefined;

  constructor(link: WebviewLink, folder: string, onError: (error: unknown) => void) {
    this.#link = link;
    this.#folder = folder;
    this.#onError = onError;
    link.handle(DRAFT_TYPED, (typed) => {
      if (typed.revision !== link.get(DRAFT_TEXT).revision) return;
      link.remember(DRAFT_TEXT, typed);
      this.#saveSoon();
      this.#typing.fire();
    });
    link.handle(SET_DRAFT_IMAGES, (images) => this.set({ images }));
  }

  get text(): string {
    return this.#link.get(DRAFT_TEXT).text;
  }

  get images(): DraftImage[] {
    return this.#link.get(DRAFT_IMAGES);
  }

  get attachments(): TextContent[] {
    return this.#attachments;
  }

  /** Whether the user's own draft has made way for another text. */
  get isSetAside(): boolean {
    return this.#aside !== undefined;
  }

  /** What is not given stays. */
  set({ text, images = this.images, attachments = this.attachments }: Partial<DraftContent>): void {
    if (text !== undefined) this.#revise({ text });
    this.#link.set(
      DRAFT_IMAGES,
      images.filter((image) => !isMarkedRenewable(image)).map(({ mimeType, data }) => ({ mimeType, data })),
    );
    this.#attachments = distinct(attachments.filter(staysInDraft));
    this.#saveSoon();
    this.#replacements.fire();
  }

  /** Puts messages before whatever is being written. */
  prepend(messages: readonly DraftContent[]): void {
    const { text, ...rest } = joined([...messages, this]);
    if (text !== this.text) this.#revise({ text, prepended: joined(messages).text });
    this.set(rest);
  }

  /** Adds to the draft that is set aside, and begins one with the present content if there is none. */
  setAside(messages: readonly DraftContent[] = []): void {
    this.#aside = joined([...messages, this.#aside ?? this]);
    this.#saveSoon();
  }

  takeAside(): DraftContent {
    const aside = this.#aside ?? EMPTY;
    this.#aside = undefined;
    return aside;
  }

  /**
   * Changes to another conversation's draft. The present one stays behind, unless its conversation cannot be come
   * back to: then it comes along.
   */
  moveTo(sessionId: string, { canReturn }: { canReturn: boolean }): void {
    const path = join(this.#folder, `${encodeURIComponent(sessionId)}.json`);
    if (path === this.#path) return;
    this.#save(canReturn ? undefined : EMPTY);
    this.#path = path;
    const [aside, stored] = [this.takeAside(), this.#read(path)];
    if (canReturn) this.set(stored);
    else this.prepend([stored, aside]);
  }

  /** Resolves when all that has changed is on disk. */
  flush(): Promise<void> {
    if (this.#unsaved) this.#save();
    return this.#writes.settled();
  }

  #revise(change: { text: string; prepended?: string }): void {
    this.#link.set(DRAFT_TEXT, { ...change, revision: this.#link.get(DRAFT_TEXT).revision + 1 });
  }

  #read(path: string): Required<DraftContent> {
    try {
      return this.#unwritten.get(path) ?? v.parse(STORED, readJsonFile(path));
    } catch (error) {
      this.#onError(error);
      return EMPTY;
    }
  }

  #saveSoon(): void {
    this.#unsaved ??= setTimeout(() => this.#save(), SAVE_DELAY_MS);
  }

  /** An edit does not outlast its window, so a draft that made way for one is stored along with it. */
  #save(content = joined([this, this.#aside ?? EMPTY])): void {
    clearTimeout(this.#unsaved);
    this.#unsaved = undefined;
    const path = this.#path;
    if (!path) return;
    this.#unwritten.set(path, content);
    const isLatest = (): boolean => this.#unwritten.get(path) === content;
    const write = async (): Promise<void> => {
      if (!isLatest()) return;
      const { text, images, attachments } = content;
      if (text.length + images.length + attachments.length === 0) await rm(path, { force: true });
      else await saveFile(path, JSON.stringify(content), 0o600);
      if (isLatest()) this.#unwritten.delete(path);
    };
    this.#writes.run(write).catch(this.#onError);
  }
}

function joined(parts: readonly DraftContent[]): Required<DraftContent> {
  return {
    text: joinTexts(parts.map(({ text }) => text)),
    images: parts.flatMap(({ images = [] }) => images),
    attachments: parts.flatMap(({ attachments = [] }) => attachments),
  };
}
