import * as vscode from "vscode";
import { errorMessage } from "../../base/errors.ts";
import { getAgentDir } from "../../base/paths.ts";
import {
  COMPLETE,
  ENABLE_EDITOR_CHIP,
  MENTION_FILES,
  MORE_COMPLETIONS,
  RECALL,
  SEND,
} from "../../protocol/composer.ts";
import type { Delivery } from "../../session/prompt/message-queue.ts";
import type { Chat } from "../chat/chat.ts";
import type { SlashCommand } from "../commands/commands.ts";
import type { Input } from "../input/input.ts";
import { otherFolders } from "../workbench/folders.ts";
import { Attachments } from "./attachments.ts";
import { CompletionSource, type Suggestion } from "./completions.ts";
import { documentText, pathFrom } from "./documents.ts";
import type { EditorContext } from "./editor-chip.ts";
import { formatMention } from "./mention-syntax.ts";
import type { Sources } from "./mentions.ts";
import { PromptRecall } from "./prompt-recall.ts";

const COMMAND_ICONS: Record<SlashCommand["source"], string> = {
  pier: "symbol-event",
  extension: "extensions",
  prompt: "note",
  skill: "book",
};

export interface ComposerParts {
  input: Pick<Input, "submit" | "slashCommands">;
  editor: EditorContext;
  sources: Sources;
  workspaceState: vscode.Memento;
}

/** The host's side of the field: its suggestions, which extensions wrap, its chip, and what goes with a message. */
export class Composer {
  readonly completions: CompletionSource;
  readonly #chat: Chat;
  readonly #parts: ComposerParts;
  readonly #recall: PromptRecall;
  readonly #attachments: Attachments;

  constructor(chat: Chat, parts: ComposerParts) {
    const { editor, sources, workspaceState } = (this.#parts = parts);
    this.#chat = chat;
    this.#recall = new PromptRecall(workspaceState, chat);
    const surroundings = { agentDir: getAgentDir(), otherFolders, sources, readText: documentText };
    this.#attachments = chat.own(new Attachments(chat, parts.input, editor, surroundings));
    const onLate = (): void => chat.link.signal(MORE_COMPLETIONS, undefined);
    this.completions = new CompletionSource({
      commands: () => this.#commands(),
      commandArguments: (name, typed) => this.#commandArguments(name, typed),
      mentions: async (query) =>
        (await import("./mention-suggestions.ts")).suggestMentions(chat.cwd, query, sources, onLate),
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
  }

  send(text: string, delivery: Delivery): void {
    const { images, attachments } = this.#chat.draft;
    // The page still offers to send these until it hears that they have gone.
    if (!text.trim() && images.length + attachments.length === 0) return;
    void this.#parts.input.submit({
      ...this.#attachments.take(text),
      delivery,
      onClassified: ({ kind }) => this.#recall.add(text, { isCommand: kind !== "message" }),
    });
  }

  #commands(): Suggestion[] {
    return this.#parts.input.slashCommands.map(({ name, hint, description, source }) => ({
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
