import type { ThinkingLevel } from "@earendil-works/pi-agent-core";
import type { Api as ModelApi, Model } from "@earendil-works/pi-ai";
import { type Component, fuzzyFilter, Input, type SelectItem, SelectList, type TUI } from "@earendil-works/pi-tui";
import type * as Api from "../../api/index.ts";
import { getSelectListTheme } from "../component-themes.ts";
import { keybindings } from "../keybindings.ts";
import { textOf } from "../text.ts";
import { Dialog, type DialogOptions } from "./dialog.ts";

const VISIBLE_ITEMS = 12;
const LIST_KEYS = ["up", "down", "pageUp", "pageDown", "confirm"] as const;

interface Choices<T> {
  values: readonly T[];
  label: (value: T) => string;
  isCurrent?: (value: T) => boolean;
  onSelect: (value: T) => void;
}

/** A list that typing narrows down. */
class SearchableList<T> implements Component {
  readonly search = new Input({ prompt: " / " });
  list: SelectList;
  readonly #choices: Choices<T>;

  constructor(choices: Choices<T>) {
    this.#choices = choices;
    this.list = this.#matching();
    this.list.setSelectedIndex(
      Math.max(
        0,
        choices.values.findIndex((value) => choices.isCurrent?.(value)),
      ),
    );
  }

  render(width: number): string[] {
    return [...(this.search.getValue() ? this.search.render(width) : []), ...this.list.render(width)];
  }

  handleInput(data: string): void {
    if (LIST_KEYS.some((key) => keybindings.matches(data, `tui.select.${key}`))) return this.list.handleInput(data);
    this.search.handleInput(data);
    this.list = this.#matching();
  }

  invalidate(): void {
    this.list.invalidate();
  }

  #matching(): SelectList {
    const { values, label, onSelect } = this.#choices;
    const items = values.map((value, index): SelectItem => ({ value: String(index), label: label(value) }));
    const matches = fuzzyFilter(items, this.search.getValue(), (item) => item.label);
    const list = new SelectList(matches, VISIBLE_ITEMS, getSelectListTheme());
    list.onSelect = (item) => onSelect(values[Number(item.value)] as T);
    return list;
  }
}

class Selector<T> extends Dialog<SearchableList<T>> {
  constructor(title: string, choices: Choices<T>, onCancel: () => void, options?: DialogOptions) {
    super(title, new SearchableList(choices), onCancel, options);
  }

  getSelectList(): SelectList {
    return this.control.list;
  }

  getSearchInput(): Input {
    return this.control.search;
  }
}

export class ExtensionSelectorComponent extends Selector<string> {
  constructor(
    title: string,
    values: string[],
    onSelect: (value: string) => void,
    onCancel: () => void,
    options?: DialogOptions,
  ) {
    super(title, { values, label: String, onSelect }, onCancel, options);
  }
}

export class ThinkingSelectorComponent extends Selector<ThinkingLevel> {
  constructor(
    current: ThinkingLevel,
    values: ThinkingLevel[],
    onSelect: (level: ThinkingLevel) => void,
    onCancel: () => void,
  ) {
    super("Thinking level", { values, label: String, isCurrent: (level) => level === current, onSelect }, onCancel);
  }
}

export class ModelSelectorComponent extends Selector<Model<ModelApi>> {
  constructor(
    _tui: TUI,
    current: Model<ModelApi> | undefined,
    models: Pick<Api.ModelRuntime, "getAvailableSnapshot">,
    scoped: readonly { model: Model<ModelApi> }[],
    onSelect: (model: Model<ModelApi>) => void,
    onCancel: () => void,
    search = "",
  ) {
    const values = scoped.length > 0 ? scoped.map(({ model }) => model) : models.getAvailableSnapshot();
    const label = ({ provider, id }: Model<ModelApi>): string => `${provider}/${id}`;
    const isCurrent = (model: Model<ModelApi>): boolean => current !== undefined && label(model) === label(current);
    super("Model", { values, label, isCurrent, onSelect }, onCancel);
    if (search) this.handleInput(search);
  }
}

interface Row {
  id: string;
  text: string;
}

const rowChoices = (values: Row[], currentId: string | null | undefined, pick: (id: string) => void): Choices<Row> => ({
  values,
  label: ({ text }) => text.replaceAll("\n", " "),
  isCurrent: ({ id }) => id === currentId,
  onSelect: ({ id }) => pick(id),
});

export class UserMessageSelectorComponent extends Selector<Row> {
  constructor(messages: Row[], onSelect: (entryId: string) => void, onCancel: () => void, currentId?: string) {
    super("Your messages", rowChoices(messages, currentId ?? messages.at(-1)?.id, onSelect), onCancel);
  }
}

export class TreeSelectorComponent extends Selector<Row> {
  constructor(
    tree: Api.SessionTreeNode[],
    leafId: string | null,
    _terminalHeight: number,
    onSelect: (entryId: string) => void,
    onCancel: () => void,
    _onLabelChange?: unknown,
    currentId = leafId,
  ) {
    super("History", rowChoices(treeRows(tree), currentId, onSelect), onCancel);
  }
}

/** The messages, depth first and indented at each fork. A long chat is too deep a tree for recursion. */
function treeRows(roots: Api.SessionTreeNode[]): Row[] {
  const rows: Row[] = [];
  const pending = roots.map((node) => ({ node, depth: 0 })).reverse();
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { entry, children, label } = next.node;
    const message = entry.type === "message" ? entry.message : undefined;
    if (message?.role === "user" || message?.role === "assistant") {
      const { content } = message;
      const text = textOf(typeof content === "string" ? content : content.filter((part) => part.type === "text"));
      rows.push({
        id: entry.id,
        text: `${"  ".repeat(next.depth)}${label ? `[${label}] ` : ""}${message.role}: ${text}`,
      });
    }
    const depth = next.depth + (children.length > 1 ? 1 : 0);
    pending.push(...children.map((node) => ({ node, depth })).reverse());
  }
  return rows;
}
