import { Emitter } from "../../base/emitter.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import type { Chat } from "../chat/chat.ts";

/** `hint` says what its arguments are. */
export type Slash = { name: string; description?: string; hint?: string };

/** A command that acts on a chat. It can come from the palette, a key, a button of the page, or a slash. */
export interface ChatCommand<C> {
  id: `pier.${string}`;
  slash?: Slash;
  /** It ends soon after a choice in a picker, so all of it runs inside `choosing`. */
  endsInChoice?: boolean;
  /** What it throws is shown in the chat. */
  run: (chat: C, argument?: string) => unknown;
}

export type SlashCommand = Slash & ({ source: "pier"; id: string } | { source: "extension" | "prompt" | "skill" });

export class Commands<C extends Pick<Chat, "attempt" | "lendKeyboard">> {
  readonly #commands = new Map<string, ChatCommand<C>>();
  readonly #choosing = new Emitter<boolean>();
  /** Says whether a chat waits for a choice. */
  readonly onDidChangeChoosing = this.#choosing.event;
  #choices = 0;
  #takeBack: (() => Promise<void>) | undefined;
  readonly #runOther: (id: string, argument?: string) => unknown;

  /** `runOther` runs a command that acts on no chat. */
  constructor(runOther: (id: string, argument?: string) => unknown) {
    this.#runOther = runOther;
  }

  get ids(): string[] {
    return [...this.#commands.keys()];
  }

  register(command: ChatCommand<C>): void {
    this.#commands.set(command.id, command);
  }

  run(id: string, chat: C, argument?: string): Promise<void> {
    const command = this.#commands.get(id);
    // This command may open a picker of its own, from which an earlier one must not take the keyboard.
    this.#takeBack = undefined;
    const run = (): unknown => (command ? command.run(chat, argument) : this.#runOther(id, argument));
    return chat.attempt(command?.endsInChoice ? () => this.choosing(chat, run) : run);
  }

  /** The chat takes the keyboard back after `choose`, which must throw if its picker is closed without a choice. */
  async choosing<T>(chat: C, choose: () => T | Promise<T>): Promise<T> {
    const takeBack = (this.#takeBack = chat.lendKeyboard());
    this.#choosing.fire(++this.#choices > 0);
    try {
      const chosen = await choose();
      if (this.#takeBack === takeBack) await takeBack();
      return chosen;
    } finally {
      this.#choosing.fire(--this.#choices > 0);
    }
  }

  /** For a picker that was closed by Escape. After a click elsewhere, the keyboard stays there. */
  async returnKeyboard(): Promise<void> {
    await this.#takeBack?.();
  }

  /** The user's own commands take the place of Pier's of the same name. */
  slashCommands(session: AgentSession | undefined): SlashCommand[] {
    const hints = new Map(session?.resources.prompts.map(({ name, argumentHint }) => [name, argumentHint]));
    const theirs = (session?.commands() ?? [])
      .filter(({ source }) => source !== "skill" || session?.settings.enableSkillCommands !== false)
      .map(({ name, description, source }) => {
        return { name, description, source, hint: source === "prompt" ? hints.get(name) : undefined };
      });
    const ours = [...this.#commands.values()].flatMap(({ id, slash }): SlashCommand[] =>
      slash ? [{ ...slash, id, source: "pier" }] : [],
    );
    const byName = new Map<string, SlashCommand>();
    for (const command of [...theirs, ...ours]) if (!byName.has(command.name)) byName.set(command.name, command);
    return [...byName.values()];
  }
}
