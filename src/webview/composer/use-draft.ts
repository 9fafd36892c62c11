import { type RefObject, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { DRAFT_TEXT, DRAFT_TYPED, joinTexts } from "../../protocol/draft.ts";
import { hostState, isConnected, request, useHostState, useIsConnected } from "../page/host.ts";
import { insertText } from "../page/insert-text.ts";

export interface Draft {
  text: string;
  /** Tells the host what the field holds now. */
  typed: () => void;
  /** Replaces part of the text, or all of it, as typing would. */
  replace: (text: string, start?: number, end?: number) => void;
}

/** The field holds the text, so that typing waits for nobody. The host keeps a copy, and can replace it. */
export function useDraft(field: RefObject<HTMLTextAreaElement | null>): Draft {
  const given = useHostState(DRAFT_TEXT);
  const [text, setText] = useState(given.text);
  const typed = (): void => {
    const value = field.current?.value ?? "";
    setText(value);
    if (isConnected()) void request(DRAFT_TYPED, { text: value, revision: hostState(DRAFT_TEXT).revision });
  };

  const hasHost = useIsConnected();
  const shownRevision = useRef<number>(undefined);
  const takeGiven = useEffectEvent((input: HTMLTextAreaElement) => {
    const shown = shownRevision.current;
    shownRevision.current = given.revision;
    // What was typed before the host connected goes after its draft.
    const before = shown === undefined ? given.text : given.revision === shown + 1 ? given.prepended : undefined;
    const value = before === undefined ? given.text : joinTexts([before, input.value]);
    // Setting it would end an input method's composition.
    if (input.value !== value) input.value = value;
    if (value === given.text) setText(value);
    else typed();
  });
  useLayoutEffect(() => {
    if (hasHost && field.current) takeGiven(field.current);
  }, [field, given, hasHost]);

  const replace = (replacement: string, start = 0, end = field.current?.value.length ?? 0): void => {
    field.current?.focus();
    field.current?.setSelectionRange(start, end);
    if (replacement) insertText(replacement);
    else if (end > start) document.execCommand("delete");
  };
  return { text, typed, replace };
}
