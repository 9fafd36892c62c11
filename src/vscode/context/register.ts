import { CONTEXT_PICTURE } from "../../protocol/context.ts";
import type { Chat } from "../chat/chat.ts";
import type { Pier } from "../commands/pier.ts";
import type { Reloading } from "../extensions/live-reload.ts";
import { openSource } from "../extensions/sources.ts";
import type { ChatContext, ContextServices } from "./chat-context.ts";

export function registerContext({ context: { workspaceState }, chats, commands }: Pier<Reloading>): void {
  const pictures = new WeakMap<Chat, ChatContext>();
  const servicesFor = ({ cwd }: Chat): ContextServices => {
    // A project's own switches mean nothing in another folder.
    const key = `pier.contextOff ${cwd}`;
    return {
      savedOff: { get: () => workspaceState.get(key, []), set: (list) => workspaceState.update(key, list) },
      reload: (change) => Promise.all(chats.all.map(({ liveReload }) => liveReload.request(change))),
    };
  };

  commands.register({
    id: "pier.showContext",
    slash: { name: "context", description: "See what each part of the last request cost" },
    async run(chat) {
      const { ChatContext } = await import("./chat-context.ts");
      const picture = pictures.get(chat) ?? new ChatContext(chat, servicesFor(chat));
      pictures.set(chat, picture);
      if (!chat.hasFocus) await chat.reveal();
      await picture.open();
    },
  });
  commands.register({
    id: "pier.openCacheBreak",
    async run({ link }, cause) {
      const { by } = link.get(CONTEXT_PICTURE)?.breaks.find((row) => row.cause === cause) ?? {};
      if (by) await openSource(by);
    },
  });
}
