import type { TextContent } from "@earendil-works/pi-ai";
import * as vscode from "vscode";
import { errorMessage } from "../../base/errors.ts";
import { COMPLETE, EDITOR_CHIP, ENABLE_EDITOR_CHIP, MENTION_FILES, RECALL, SEND } from "../../protocol/composer.ts";
import type { Delivery } from "../../session/prompt/message-queue.ts";
import type { Chat } from "../chat/chat.ts";
import type { SlashCommand } from "../commands/commands.ts";
import type { Pier } from "../pier.ts";
import { readAttachment } from "./attachment.ts";
import { CompletionSource, type Suggestion } from "./completions.ts";
import { pathFrom } from "./documents.ts";
import { EditorContext } from "./editor-chip.ts";
import { formatMention } from "./mention-syntax.ts";
import { attachMentions } from "./mentions.ts";
import { PromptRecall } from "./prompt-recall.ts";

const COMMAND_ICONS: Record<SlashCommand["source"], string> = {
  pier: "symbol-event",
  extension: "extensions",
  prompt: "note",
  skill: "book",
};

/** Returns the way to a chat's composer, whose suggestions extensions wrap and whose field they may replace. */
export function registerComposer(pier: Pier): (chat: Chat) => Composer {
  const editor = new EditorContext(pier.context.globalState);
  pier.context.subscriptions.push(editor);
  return pier.chats.each((chat) => new Composer(pier, chat, editor));
}

export class Composer {
  readonly completions: CompletionSource;
  readonly #pier: Pier;
  readonly #chat: Chat;
  readonly #editor: EditorContext;
  readonly #recall: PromptRecall;
  /** Reading attachments takes time, and messages must still go in the order in which they were sent. */
  #turn: Promise<void> = Promise.resolve();

  constructor(pier: Pier, chat: Chat, editor: EditorContext) {
    [this.#pier, this.#chat, this.#editor] = [pier, chat, editor];
    this.#recall = new PromptRecall(pier.context.workspaceState, chat);
    this.completions = new CompletionSource({
      commands: () => this.#commands(),
      commandArguments: (name, typed) => this.#commandArguments(name, typed),
      mentions: async (query) => (await import("./mention-suggestions.ts")).suggestMentions(chat, query),
    });

    const { link } = chat;
    link.handle(SEND, ({ text, delivery }) => this.send(text, delivery));
    link.handle(RECALL, () => this.#recall.all);
    link.handle(COMPLETE, ({ text, cursor }) =>
      this.completions.complete(text, cursor).catch((error: unknown) => {
        chat.notify("warning", `Suggestions failed: ${errorMessage(error)}`);
        return { prefix: "", items: [] };
      }),
    );
    // The page sees a remote file under another scheme, with the same path.
    link.handle(MENTION_FILES, ({ uris }) =>
      uris
        .map((uri) => formatMention({ path: pathFrom(chat.cwd, vscode.Uri.file(vscode.Uri.parse(uri).path)) }))
        .join(" "),
    );
    link.handle(ENABLE_EDITOR_CHIP, ({ enabled }) => editor.enable(enabled));
    link.set(EDITOR_CHIP, editor.chip);
    chat.own(editor.onDidChange(() => link.set(EDITOR_CHIP, editor.chip)));
  }

  send(text: string, delivery: Delivery): void {
    const chat = this.#chat;
    const { commands } = this.#pier;
    const images = chat.draft.images.map((image) => ({ type: "image", ...image }) as const);
    const fromEditor = this.#editor.attachments(chat.cwd);
    const isCommand = this.#isCommand(text);
    this.#recall.add(text, { isCommand });
    // A command takes no images, so they stay for the next message.
    if (isCommand) return void this.#turn.then(() => commands.submit(chat, { text, delivery }));
    chat.draft.setImages([]);
    this.#turn = this.#turn.then(() =>
      chat.attempt(async () => {
        const mentioned = await attachMentions(chat.cwd, text).catch((error: unknown) => {
          chat.draft.prepend([{ text, images }]);
          throw error;
        });
        void commands.submit(chat, { text, images, delivery, attachments: distinct([...mentioned, ...fromEditor]) });
      }),
    );
  }

  /** Templates and skills are not: they become a message. */
  #isCommand(text: string): boolean {
    const name = /^\/(\S+)/.exec(text)?.[1];
    const source =
      name && this.#pier.commands.slashCommands(this.#chat).find((command) => command.name === name)?.source;
    return source === "pier" || source === "extension" || /^!!?\s*[^\s!]/.test(text);
  }

  #commands(): Suggestion[] {
    return this.#pier.commands.slashCommands(this.#chat).map(({ name, hint, description, source }) => ({
      value: name,
      label: `/${name}`,
      description: [hint, description].filter(Boolean).join("  "),
      icon: COMMAND_ICONS[source],
    }));
  }

  async #commandArguments(name: string, typed: string): Promise<Suggestion[]> {
    const command = this.#chat.session?.runner.registry.commands().get(name);
    try {
      return (await command?.value.getArgumentCompletions?.(typed)) ?? [];
    } catch (error) {
      const text = `Its suggestions for /${name} failed: ${errorMessage(error)}`;
      this.#chat.notify("warning", text, { source: command?.extension.name });
      return [];
    }
  }
}

/** The first of each label. */
function distinct(attachments: TextContent[]): TextContent[] {
  const labels = attachments.map(({ text }) => readAttachment(text)?.label);
  return attachments.filter((_, index) => labels.indexOf(labels[index]) === index);
}
