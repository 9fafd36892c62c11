import type { AutocompleteItem, AutocompleteProvider } from "@earendil-works/pi-tui";
import type { Disposable } from "../../base/emitter.ts";
import type { Completion, Completions } from "../../protocol/composer.ts";
import { mentionBefore } from "./mention-syntax.ts";

const MAX_ITEMS = 100;

export type Suggestion = AutocompleteItem & { icon?: string };

export interface SuggestionSources {
  /** Each value is a name without its slash. */
  commands(): Suggestion[];
  commandArguments(name: string, typed: string): Promise<Suggestion[]>;
  mentions(query: string): Promise<Suggestion[]>;
}

type Wrapper = (current: AutocompleteProvider) => AutocompleteProvider;

/** What the composer suggests. It is a provider of the terminal library's shape, so extensions can wrap it. */
export class CompletionSource {
  readonly #base: AutocompleteProvider;
  #wrappers: { wrap: Wrapper }[] = [];
  #provider: AutocompleteProvider | undefined;
  #asking: AbortController | undefined;

  constructor(sources: SuggestionSources) {
    this.#base = baseProvider(sources);
  }

  /** With every wrapper around it, the first innermost. */
  get provider(): AutocompleteProvider {
    return (this.#provider ??= this.#wrappers.reduce((current, { wrap }) => wrap(current), this.#base));
  }

  wrap(wrap: Wrapper): Disposable {
    const added = { wrap };
    const use = (wrappers: { wrap: Wrapper }[]): void =>
      void ([this.#wrappers, this.#provider] = [wrappers, undefined]);
    use([...this.#wrappers, added]);
    return { dispose: () => use(this.#wrappers.filter((other) => other !== added)) };
  }

  /** Each item comes with its edit, so choosing one needs no second trip to the host. */
  async complete(text: string, cursor: number): Promise<Completions> {
    this.#asking?.abort();
    const { signal } = (this.#asking = new AbortController());
    const { provider } = this;
    const before = text.slice(0, cursor).split("\n");
    const [lines, line, column] = [text.split("\n"), before.length - 1, before.at(-1)?.length ?? 0];
    const { items = [], prefix = "" } = (await provider.getSuggestions(lines, line, column, { signal })) ?? {};
    const toCompletion = (item: Suggestion): Completion => {
      const after = provider.applyCompletion([...lines], line, column, item, prefix);
      const caret = after.lines
        .slice(0, after.cursorLine)
        .reduce((sum, { length }) => sum + length + 1, after.cursorCol);
      const { label, description, icon } = item;
      return {
        label,
        description,
        icon,
        edit: { ...difference(text, after.lines.join("\n"), cursor - prefix.length), cursor: caret },
      };
    };
    return { prefix, items: items.slice(0, MAX_ITEMS).map(toCompletion) };
  }
}

/** The part of `before` that must be replaced to give `after`. It starts no later than `latestStart`. */
function difference(before: string, after: string, latestStart: number): Omit<Completion["edit"], "cursor"> {
  let [start, kept] = [0, 0];
  while (start < latestStart && before[start] === after[start]) start++;
  while (start + kept < Math.min(before.length, after.length) && before.at(-1 - kept) === after.at(-1 - kept)) kept++;
  return { start, end: before.length - kept, text: after.slice(start, after.length - kept) };
}

function baseProvider(sources: SuggestionSources): AutocompleteProvider {
  return {
    async getSuggestions(lines, line, column) {
      const typed = lines[line]?.slice(0, column) ?? "";
      const mention = mentionBefore(typed);
      const [, name, argument] = (line === 0 && /^\/(\S*)(?: (.*))?$/.exec(typed)) || [];
      let found: { prefix: string; items: Suggestion[] } | undefined;
      if (mention) found = { prefix: mention.prefix, items: await sources.mentions(mention.query) };
      else if (name === undefined) return null;
      else if (argument === undefined) found = { prefix: typed, items: matching(sources.commands(), name) };
      else found = { prefix: argument, items: await sources.commandArguments(name, argument) };
      return found.items.length > 0 ? found : null;
    },
    applyCompletion(lines, line, column, { value }, prefix) {
      const text = lines[line] ?? "";
      const [head, tail] = [text.slice(0, column - prefix.length), text.slice(column)];
      const isCommand = line === 0 && head === "" && prefix.startsWith("/");
      // A folder stays open, so that typing goes on inside it.
      const isComplete = isCommand || (prefix.startsWith("@") && !value.endsWith("/"));
      const done = `${head}${isCommand ? "/" : ""}${value}${isComplete ? " " : ""}`;
      return {
        lines: lines.with(line, done + (isComplete ? tail.replace(/^ /, "") : tail)),
        cursorLine: line,
        cursorCol: done.length,
      };
    },
  };
}

/** The very name first, then those that begin with it, then those that contain it. */
function matching(commands: Suggestion[], typed: string): Suggestion[] {
  const sought = typed.toLowerCase();
  const rank = ({ value }: Suggestion): number =>
    value === typed ? 0 : value.toLowerCase().startsWith(sought) ? 1 : 2;
  return commands.filter(({ value }) => value.toLowerCase().includes(sought)).sort((a, b) => rank(a) - rank(b));
}
