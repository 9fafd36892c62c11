/** VS Code finds markup in some plain strings. These keep text from a model, a tool or an extension from being any. */
import { stripVTControlCharacters } from "node:util";

const WORD_JOINER = "\u2060";

/** For status items, quick picks and the like, where `$(name)` is an icon. */
export function labelText(text: string): string {
  return stripVTControlCharacters(text).replaceAll("$(", `$${WORD_JOINER}(`);
}

/** For notifications, input boxes and a view's message, where `[text](target)` is a link, even to a command. */
export function messageText(text: string): string {
  return labelText(text).replaceAll("](", `]${WORD_JOINER}(`);
}
