/** `pier/testing`: runs extensions in a real session, with a scripted model and scripted answers to dialogs. */
import { ScriptedChat } from "./scripted-chat.ts";
import type { ChatOptions, TestChat } from "./types.ts";

export { Hold, type ModelRequest, type ModelServer, type Reply, type ToolCall } from "./model-server.ts";
export type * from "./types.ts";

/** Starts a chat in a scratch folder. Rejects, with the file and line, if an extension does not load. */
export function startChat(options: ChatOptions = {}): Promise<TestChat> {
  return ScriptedChat.start(options);
}
