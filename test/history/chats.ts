import { readFileSync } from "node:fs";
import { contentText } from "@earendil-works/pi-ai";
import type { SessionManager } from "../../src/history/session-manager.ts";

const timestamp = "2025-01-01T00:00:00.000Z";
const none = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

export const user = (text: string) => ({ role: "user" as const, content: text, timestamp: 1 });

export const assistant = (text: string) => ({
  role: "assistant" as const,
  content: [{ type: "text" as const, text }],
  api: "openai-completions",
  provider: "scripted",
  model: "main",
  usage: { ...none, totalTokens: 0, cost: { ...none, total: 0 } },
  stopReason: "stop" as const,
  timestamp: 1,
});

export const header = (fields?: object) => ({
  type: "session",
  version: 3,
  id: "chat",
  timestamp,
  cwd: "/work",
  ...fields,
});

/** Entries `e0`, `e1` and so on, each the child of the one before. Texts are the user's and the model's in turn. */
export const chain = (...items: (string | object)[]) =>
  items.map((item, index) => ({
    type: "message",
    id: `e${index}`,
    parentId: index > 0 ? `e${index - 1}` : null,
    timestamp,
    ...(typeof item === "string" ? { message: index % 2 ? assistant(item) : user(item) } : item),
  }));

export const jsonLines = (...records: object[]) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

/** Throws unless every line is whole. */
export const recordsOf = (path: string) =>
  readFileSync(path, "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** What the model would be given. */
export const said = (history: SessionManager) =>
  history
    .buildSessionContext()
    .messages.filter(({ role }) => role !== "system")
    .map((message) =>
      "summary" in message ? message.summary : "content" in message ? contentText(message.content) : "",
    );
