import { join } from "node:path";
import { sessionDirFor } from "../../src/history/location.ts";
import { assistant, chain, header, jsonLines } from "../history/chats.ts";
import { type Project, writeFiles } from "../support/project.ts";

export const calls = (...made: [id: string, name: string, args: object][]) => ({
  message: {
    ...assistant(""),
    stopReason: "toolUse",
    content: made.map(([id, name, args]) => ({ type: "toolCall", id, name, arguments: args })),
  },
});

export const result = (toolCallId: string, text = "ok", more?: object) => ({
  message: {
    role: "toolResult",
    toolCallId,
    toolName: "bash",
    content: [{ type: "text", text }],
    isError: false,
    ...more,
  },
});

export const note = (toolCallId: string, data: object) => ({
  type: "custom",
  customType: "pier.call",
  data: { toolCallId, ...data },
});

/** A call of bash and its result, with a note between them if one is given. */
export const ran = (command: string, noted?: object, more?: object) => [
  calls(["c", "bash", { command }]),
  ...(noted ? [note("c", noted)] : []),
  result("c", "ok", more),
];

export const says = (text: string) => ({ message: { role: "user", content: text, timestamp: 1 } });
export const answers = (text: string) => ({ message: assistant(text) });

/** Chats with the same `day` begin with the same entry, as a fork and its source do. */
export function chatText(cwd: string, day: number, items: object[]): string {
  const timestamp = new Date(Date.UTC(2025, 0, day)).toISOString();
  return jsonLines(header({ cwd, timestamp }), ...chain(...items.map((item) => ({ timestamp, ...item }))));
}

export function saveChat({ cwd, agentDir }: Pick<Project, "cwd" | "agentDir">, name: string, text: string): string {
  const file = join(sessionDirFor(cwd, agentDir), `${name}.jsonl`);
  writeFiles(cwd, { [file]: text });
  return file;
}
