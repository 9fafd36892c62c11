import { randomUUID } from "node:crypto";
import type { ImageContent, TextContent } from "@earendil-works/pi-ai";
import * as vscode from "vscode";
import { Emitter } from "../../base/emitter.ts";
import { RUN_ACTION } from "../../protocol/chat.ts";
import type { Delivery } from "../../session/prompt/message-queue.ts";
import type { Chat } from "../chat/chat.ts";
import type { Chats } from "../chat/chats.ts";
import { declaredCommands } from "../manifest.ts";
import { MessageEditor } from "./message-editor.ts";

/** A command that acts on a chat. It can come from the palette, a key, a button of the page, or a slash. */
export interface ChatCommand {
  id: `pier.${string}`;
  slash?: { name: string; description: string; hint?: string };
  /** What it throws is shown in the chat. */
  run(chat: Chat, argument?: string): unknown;
}

export interface SlashCommand {
  name: string;
  description?: string;
  /** What its arguments are. */
  hint?: string;
  source: "pier" | "extension" | "prompt" | "skill";
}

export interface Submission {
  text: string;
  images?: ImageContent[];
  /** Text for the model that follows the message. */
  attachments?: TextContent[];
  /** When it is read, if the agent is working. */
  delivery?: Delivery;
}

export class Commands {
  readonly #shellStarts = new Emitter<{ chat: Chat; id: string; command: string; finished: Promise<unknown> }>();
  /** The user ran a `!` command. Its output comes in the session's events, under this id. */
  readonly onDidStartShell = this.#shellStarts.event;

  readonly editorOf: (chat: Chat) => MessageEditor;
  readonly #context: vscode.ExtensionContext;
  readonly #chats: Chats;
  readonly #commands = new Map<string, ChatCommand>();

  constructor(context: vscode.ExtensionContext, chats: Chats) {
    this.#context = context;
    this.#chats = chats;
    this.editorOf = chats.each((chat) => new MessageEditor(chat));
    chats.onDidCreate((chat) =>
      chat.link.handle(RUN_ACTION, ({ command, argument }) => void this.run(command, chat, argument)),
    );
  }

  register(command: ChatCommand): void {
    this.#commands.set(command.id, command);
    const chats = this.#chats;
    // A tab's buttons pass its address.
    this.#expose(command.id, command, (from) => (from instanceof vscode.Uri && chats.inActiveTab()) || chats.current());
    // A view's buttons pass nothing, so they have names of their own.
    const inSideBar = command.id.replace("pier.", "pier.sideBar.");
    if (declaredCommands(this.#context).includes(inSideBar)) this.#expose(inSideBar, command, () => chats.inSideBar());
  }

  /** Runs one of Pier's commands, on this chat if it acts on one. */
  run(id: string, chat: Chat, argument?: string): Promise<void> {
    const command = this.#commands.get(id);
    return chat.attempt(() => (command ? command.run(chat, argument) : vscode.commands.executeCommand(id, argument)));
  }

  /** The user's own commands take the place of Pier's of the same name. */
  slashCommands({ session }: Chat): SlashCommand[] {
    const hints = new Map(session?.resources.prompts.map(({ name, argumentHint }) => [name, argumentHint]));
    const theirs = (session?.commands() ?? [])
      .filter(({ source }) => source !== "skill" || session?.settings.enableSkillCommands !== false)
      .map(({ name, description, source }) => ({
        name,
        description,
        source,
        hint: source === "prompt" ? hints.get(name) : undefined,
      }));
    const ours = [...this.#commands.values()].flatMap(({ slash }): SlashCommand[] =>
      slash ? [{ ...slash, source: "pier" }] : [],
    );
    const byName = new Map<string, SlashCommand>();
    for (const command of [...theirs, ...ours]) if (!byName.has(command.name)) byName.set(command.name, command);
    return [...byName.values()];
  }

  /** What Enter does. It never fails: a message that cannot be sent goes back into the composer, with the reason. */
  submit(chat: Chat, submission: Submission): Promise<void> {
    return chat.attempt(async () => {
      try {
        await this.#dispatch(chat, submission);
      } catch (error) {
        chat.draft.prepend([submission]);
        throw error;
      }
    });
  }

  #expose(name: string, { id }: ChatCommand, chatFor: (argument: unknown) => Chat): void {
    const handler = async (argument: unknown): Promise<void> => {
      const chat = chatFor(argument);
      await chat.reveal({ preserveFocus: true });
      // Menus pass what was clicked on. Only a key binding's text is an argument.
      await this.run(id, chat, typeof argument === "string" ? argument : undefined);
    };
    this.#context.subscriptions.push(vscode.commands.registerCommand(name, handler));
  }

  async #dispatch(chat: Chat, { text, images, attachments = [], delivery = "steer" }: Submission): Promise<void> {
    const [, name, argument] = /^\/(\S+)\s*(.*?)\s*$/s.exec(text) ?? [];
    const command = [...this.#commands.values()].find(({ slash }) => slash && slash.name === name);
    // Pier's own commands work even when the session could not start, since /reload is the cure for that.
    const session = await chat
      .ready()
      .catch((error: unknown) => (command ? undefined : Promise.reject(error as Error)));
    if (command && !session?.commands().some((theirs) => theirs.name === name))
      return await this.run(command.id, chat, argument || undefined);
    if (!session) return;

    const [, marks, shellCommand] = /^(!!?)\s*([^\s!].*)$/s.exec(text) ?? [];
    if (shellCommand) {
      if (!vscode.workspace.isTrusted) throw new Error("Commands do not run in Restricted Mode.");
      const id = randomUUID();
      const finished = session.runShell(shellCommand, { excludeFromContext: marks === "!!", id });
      this.#shellStarts.fire({ chat, id, command: shellCommand, finished });
      return void (await finished);
    }
    const kept = await this.editorOf(chat).branch(session);
    const all = [...kept.filter((old) => !attachments.some(({ text }) => text === old.text)), ...attachments];
    await session.prompt(text, {
      images: images?.length ? images : undefined,
      attachments: all,
      streamingBehavior: delivery,
    });
  }
}
