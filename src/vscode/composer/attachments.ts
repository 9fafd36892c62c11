import { createHash } from "node:crypto";
import type { TextContent } from "@earendil-works/pi-ai";
import type { Disposable } from "../../base/emitter.ts";
import { bodyOf, headingOf } from "../../history/user-message.ts";
import { ATTACHMENT_CHIPS, type AttachmentChip, EDITOR_CHIP, ENABLE_ATTACHMENT } from "../../protocol/composer.ts";
import { type Attachment, cutOf, staysInDraft } from "../chat/attachment.ts";
import type { ChatWith } from "../chat/chat.ts";
import { classify } from "../input/classify.ts";
import type { Input, Submission } from "../input/input.ts";
import type { EditorContext } from "./editor-chip.ts";
import { MAX_MENTIONS, type Mentioned, resolveMentions, type Surroundings } from "./mentions.ts";

const PREVIEW_DELAY_MS = 100;
const MAX_TOOLTIP_LENGTH = 500;

type Chat = ChatWith<"link" | "draft" | "cards" | "notify" | "status">;
type Editor = Pick<EditorContext, "chip" | "attachments" | "onDidChange">;

/** What goes with a message: shown as chips while it is written, and gathered by the same rules when it is sent. */
export class Attachments implements Disposable {
  readonly #chat: Chat;
  readonly #input: Pick<Input, "slashCommands">;
  readonly #editor: Editor;
  readonly #surroundings: Surroundings;
  #mentioned: Mentioned[] = [];
  /** The mentions that are to stay mere text. */
  #off = new Set<string>();
  #preview: NodeJS.Timeout | undefined;

  constructor(chat: Chat, input: Pick<Input, "slashCommands">, editor: Editor, surroundings: Surroundings) {
    this.#chat = chat;
    this.#input = input;
    this.#editor = editor;
    this.#surroundings = surroundings;
    const { draft, link } = chat;
    draft.onDidType(() => this.#previewSoon());
    draft.onDidSet(() => {
      this.#publish();
      this.#previewSoon();
    });
    chat.own(editor.onDidChange(() => this.#publish()));
    link.handle(ENABLE_ATTACHMENT, ({ id, enabled }) => {
      if (enabled) this.#off.delete(id);
      else if (this.#mentioned.some((item) => item.id === id)) this.#off.add(id);
      draft.set({ attachments: draft.attachments.filter((block) => enabled || idOf(block) !== id) });
    });
    this.#publish();
  }

  /** Empties the draft of all but its text, which the page has cleared itself. */
  take(text: string): Submission {
    const { draft, cwd } = this.#chat;
    const { images, attachments } = draft;
    const [off, fromEditor] = [this.#off, this.#editor.attachments(cwd)];
    [this.#off, this.#mentioned] = [new Set(), []];
    draft.set({ images: [], attachments: [] });
    const attach = async (): Promise<Attachment[] | undefined> => {
      let read: Attachment[] | undefined;
      try {
        read = await this.#read(await resolveMentions(cwd, text, this.#surroundings), off, attachments);
      } finally {
        // The message is going back to the draft.
        if (!read) for (const id of off) this.#off.add(id);
      }
      if (!read) return undefined;
      // That a file is open needs no saying when it is attached.
      const labels = new Set(read.map(labelOf));
      const more = [...read, ...fromEditor.filter((block) => staysInDraft(block) || !labels.has(labelOf(block)))];
      for (const block of [...attachments, ...more]) this.#tellShortfall(block);
      return more;
    };
    return { text, images, attachments, attach, isDraft: true };
  }

  dispose(): void {
    clearTimeout(this.#preview);
  }

  async #read(all: Mentioned[], off: Set<string>, added: TextContent[]): Promise<Attachment[] | undefined> {
    if (all.filter(({ read }) => read).length > MAX_MENTIONS)
      throw new Error(`A message can mention at most ${MAX_MENTIONS} files. Mention their folder instead.`);
    const wanted = all.filter((item) => !off.has(item.id) && !isAdded(item, added));
    const risks = wanted.flatMap(({ risk }) => risk ?? []);
    const choice = risks.length > 0 ? await this.#ask(risks) : "attach";
    if (choice !== "attach" && choice !== "without") return undefined;
    const warn = (text: string): void => void this.#chat.notify("warning", text);
    const blocks: Attachment[] = [];
    for (const { read, risk, description } of wanted) {
      if (!read) warn(description);
      else if (!risk || choice === "attach") blocks.push(...(await read(warn)));
    }
    return blocks;
  }

  async #ask(risks: string[]): Promise<string | undefined> {
    const [these, them] = risks.length === 1 ? ["this", "It"] : ["these", "Them"];
    const card = this.#chat.cards.open({
      kind: "question",
      title: `Attach ${these} to your message?`,
      detail: risks.join("\n"),
      choices: [
        { id: "without", label: `Send Without ${them}`, primary: true },
        { id: "attach", label: "Attach and Send" },
        { id: "back", label: "Keep Editing" },
      ],
    });
    return (await card.answer)?.choice;
  }

  #tellShortfall(block: Attachment): void {
    const chat = this.#chat;
    const { model } = chat.status;
    const cut = block.type === "text" && cutOf(block);
    if (cut) chat.notify("warning", `${labelOf(block)} is too long. ${cut}`);
    if (block.type === "image" && model?.acceptsImages === false)
      chat.notify("warning", `${model.name} cannot see images.`);
  }

  #previewSoon(): void {
    clearTimeout(this.#preview);
    const { draft, cwd } = this.#chat;
    const show = async (): Promise<void> => {
      // A command takes no attachments. Whatever else goes wrong is told when the message is sent.
      const text = classify(draft.text, this.#input.slashCommands).kind === "message" ? draft.text : "";
      const mentioned = await resolveMentions(cwd, text, this.#surroundings).catch(() => []);
      if (this.#preview !== timer) return;
      this.#mentioned = mentioned;
      this.#publish();
    };
    const timer = setTimeout(() => void show(), PREVIEW_DELAY_MS);
    this.#preview = timer;
  }

  #publish(): void {
    const { draft, link, cwd } = this.#chat;
    const added = draft.attachments;
    const mentions = this.#mentioned
      .filter((item) => !isAdded(item, added))
      .map(({ read, risk, ...chip }): AttachmentChip => {
        if (this.#off.has(chip.id)) return { ...chip, state: "off", warning: undefined, description: "Not attached" };
        return { ...chip, state: read ? "on" : "missing" };
      });
    link.set(ATTACHMENT_CHIPS, [...added.map(chipOf), ...mentions]);
    const isRepeat = added.some(({ text }) => this.#editor.attachments(cwd)[0]?.text === text);
    link.set(EDITOR_CHIP, isRepeat ? null : this.#editor.chip);
  }
}

const labelOf = (block: Attachment): string | undefined =>
  block.type === "text" ? headingOf(block)?.label : undefined;

const idOf = ({ text }: TextContent): string => createHash("sha256").update(text).digest("base64url");

/** A source that came back with its message is not read again. */
const isAdded = ({ id, label, read }: Mentioned, added: TextContent[]): boolean =>
  id.startsWith("@") && read !== undefined && added.some((block) => labelOf(block) === label);

function chipOf(block: TextContent): AttachmentChip {
  const body = bodyOf(block);
  return {
    id: idOf(block),
    label: labelOf(block) ?? "Text",
    description: body.length > MAX_TOOLTIP_LENGTH ? `${body.slice(0, MAX_TOOLTIP_LENGTH)}…` : body,
    icon: "selection",
    warning: cutOf(block) && "start only",
    state: "added",
  };
}
