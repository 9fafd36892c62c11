import { type KeyboardEvent, type RefObject, useRef, useState } from "react";
import { COMPLETE, type Completion, MORE_COMPLETIONS } from "../../protocol/composer.ts";
import { request, useSignal } from "../page/host.ts";
import type { Draft } from "./use-draft.ts";

interface List {
  /** The text that the items were made for. */
  text: string;
  items: Completion[];
  /** -1 for none. */
  selected: number;
}

export interface CompletionList {
  list: List | undefined;
  refresh: () => Promise<List | undefined>;
  close: () => void;
  accept: (item: Completion) => void;
  /** Says whether the list has used the key. `send` is for an Enter that turns out to complete nothing. */
  handleKey: (event: KeyboardEvent, send: () => void) => boolean;
}

export function useCompletions(field: RefObject<HTMLTextAreaElement | null>, draft: Draft): CompletionList {
  const [list, setList] = useState<List>();
  const latest = useRef(0);
  /** A list with no items is open too, though nothing shows. */
  const isOpen = useRef(false);

  const close = (): void => {
    latest.current++;
    isOpen.current = false;
    setList(undefined);
  };
  const refresh = async (): Promise<List | undefined> => {
    const { value: text = "", selectionStart: cursor = 0 } = field.current ?? {};
    const ticket = ++latest.current;
    isOpen.current = true;
    const { items, prefix } = await request(COMPLETE, { text, cursor });
    if (ticket !== latest.current) return undefined;
    const fresh = { text, items, selected: prefix ? 0 : -1 };
    setList((shown) => (items.length > 0 ? keepSelection(shown, fresh) : undefined));
    return fresh;
  };
  useSignal(MORE_COMPLETIONS, () => isOpen.current && void refresh());
  const accept = ({ edit }: Completion): void => {
    draft.replace(edit.text, edit.start, edit.end);
    field.current?.setSelectionRange(edit.cursor, edit.cursor);
    void refresh();
  };
  /** Fast fingers are ahead of the list, so the choice waits for the one that fits the text. */
  const choose = async (shown: List, send?: () => void): Promise<void> => {
    const current = shown.text === field.current?.value ? shown : await refresh();
    if (!current) return;
    const item = current.items[send ? current.selected : Math.max(current.selected, 0)];
    if (item && !(send && addsNothing(current.text, item))) accept(item);
    else send?.();
  };
  const handleKey = ({ key, shiftKey, altKey }: KeyboardEvent, send: () => void): boolean => {
    if (!list || shiftKey || altKey) return false;
    const { items, selected } = list;
    if (key === "ArrowDown") setList({ ...list, selected: (selected + 1) % items.length });
    else if (key === "ArrowUp") setList({ ...list, selected: (selected > 0 ? selected : items.length) - 1 });
    else if (key === "Escape") close();
    else if (key === "Tab") void choose(list);
    else if (key === "Enter") void choose(list, send);
    else return false;
    return true;
  };
  return { list, refresh, close, accept, handleKey };
}

/** Items that join a list must not change what Enter chooses. */
function keepSelection(shown: List | undefined, fresh: List): List {
  const chosen = shown?.text === fresh.text ? shown.items[shown.selected] : undefined;
  const selected = fresh.items.findIndex(({ edit }) => edit.text === chosen?.edit.text);
  return selected < 0 ? fresh : { ...fresh, selected };
}

function addsNothing(text: string, { edit }: Completion): boolean {
  return (text.slice(0, edit.start) + edit.text + text.slice(edit.end)).trimEnd() === text.trimEnd();
}
