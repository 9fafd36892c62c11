import type { ExtensionUIHost } from "../../runtime/ui-host.ts";
import type { Chat } from "../chat/chat.ts";
import type { Pier } from "../pier.ts";
import { ChatUI, type Neighbours } from "./chat-ui.ts";
import { SessionUI } from "./session-ui.ts";

/** Gives the way to make `ctx.ui` for a chat's next session. */
export function registerExtensionUI(
  pier: Pier,
  neighboursOf: (chat: Chat) => Neighbours,
): (chat: Chat) => ExtensionUIHost {
  const uiOf = pier.chats.each((chat) => new ChatUI(pier.chats, chat, neighboursOf(chat)));
  return (chat) => new SessionUI(pier, chat, uiOf(chat));
}
