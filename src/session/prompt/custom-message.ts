import type { CustomMessage } from "../../api/index.ts";

export type CustomMessageDraft = Pick<CustomMessage, "customType" | "content" | "display" | "details">;

export function toCustomMessage({ customType, content, display, details }: CustomMessageDraft): CustomMessage {
  // JavaScript extensions leave `content` out of messages that only their renderer shows.
  return {
    role: "custom",
    customType,
    content: content ?? [],
    display,
    details,
    timestamp: Date.now(),
  };
}
