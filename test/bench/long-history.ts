/** A history file in pi's format: rounds of a question, a tool call, its result and an answer. */
export function longHistory(cwd: string, messages: number, resultChars = 200): string {
  const timestamp = new Date(0).toISOString();
  const none = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const usage = { ...none, input: 900, output: 100, totalTokens: 1000, cost: { ...none, total: 0 } };
  const reply = { role: "assistant", api: "openai-completions", provider: "scripted", model: "main", usage };
  const text = (words: string) => [{ type: "text", text: words }];
  const steps = [
    (n: number) => ({ role: "user", content: text(`Question ${n}: what does this file do?`) }),
    (n: number) => ({
      ...reply,
      stopReason: "toolUse",
      content: [{ type: "toolCall", id: `call_${n}`, name: "read", arguments: { path: `src/file${n}.ts` } }],
    }),
    (n: number) => ({
      role: "toolResult",
      toolCallId: `call_${n}`,
      toolName: "read",
      isError: false,
      content: text("".padEnd(resultChars, `export const value = ${n};\n`)),
    }),
    (n: number) => ({
      ...reply,
      stopReason: "stop",
      content: text(`Answer ${n}: it **exports** a value.\n\n\`\`\`ts\nconst value = ${n};\n\`\`\``),
    }),
  ];
  const id = (index: number) => index.toString(16).padStart(8, "0");
  const entries = Array.from({ length: messages }, (_, index) => ({
    type: "message",
    id: id(index),
    parentId: index === 0 ? null : id(index - 1),
    timestamp,
    message: { ...steps[index % 4]!(index >> 2), timestamp: 0 },
  }));
  return [{ type: "session", version: 3, id: `long-${messages}`, timestamp, cwd }, ...entries]
    .map((record) => `${JSON.stringify(record)}\n`)
    .join("");
}
