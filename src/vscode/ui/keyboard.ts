import type { UICaller } from "../../runtime/ui-host.ts";
import type { Chat } from "../chat/chat.ts";

/** After this the user has turned to something else, and is not fetched back from there. */
const ATTENTION_MS = 3000;

/** Whether the user's own command or shortcut is calling. Anything else never takes the keyboard. */
export const isAskedFor = ({ invocation }: UICaller): boolean => invocation?.isRunning === true;

/** Whether a card or a screen takes the keyboard. For a command just run from the palette, the chat is given it first. */
export function claimKeyboard(chat: Pick<Chat, "hasFocus" | "reveal" | "attempt">, caller: UICaller): boolean {
  if (!isAskedFor(caller)) return false;
  const isFresh = Date.now() - (caller.invocation?.startedAt ?? 0) < ATTENTION_MS;
  if (isFresh && !chat.hasFocus) void chat.attempt(() => chat.reveal());
  return true;
}
