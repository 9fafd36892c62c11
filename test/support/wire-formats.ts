import type { Answer } from "./loopback.ts";

/** One reply in a provider's streaming format: some text, or a tool call. */
export type Turn = { text: string } | { tool: string; input: object };

export function anthropicEvents(turn: Turn): Answer {
  const [content_block, delta, stop_reason] =
    "text" in turn
      ? [{ type: "text", text: "" }, { type: "text_delta", text: turn.text }, "end_turn"]
      : [
          { type: "tool_use", id: "toolu_1", name: turn.tool, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(turn.input) },
          "tool_use",
        ];
  const usage = { input_tokens: 100, output_tokens: 10 };
  const events = [
    { type: "message_start", message: { id: "msg_1", type: "message", role: "assistant", content: [], usage } },
    { type: "content_block_start", index: 0, content_block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason }, usage },
    { type: "message_stop" },
  ];
  return { events };
}

export function responsesEvents(turn: Turn): Answer {
  const message = { type: "message", id: "msg_1", role: "assistant", content: [] };
  const call = { type: "function_call", id: "fc_1", call_id: "call_1", arguments: "" };
  const [opened, delta, item] =
    "text" in turn
      ? [
          message,
          { type: "response.output_text.delta", content_index: 0, delta: turn.text },
          { ...message, content: [{ type: "output_text", text: turn.text, annotations: [] }] },
        ]
      : [
          { ...call, name: turn.tool },
          { type: "response.function_call_arguments.delta", delta: JSON.stringify(turn.input) },
          { ...call, name: turn.tool, arguments: JSON.stringify(turn.input) },
        ];
  const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };
  const events = [
    { type: "response.created", response: { id: "resp_1", status: "in_progress" } },
    { type: "response.output_item.added", output_index: 0, item: opened },
    { ...delta, output_index: 0 },
    { type: "response.output_item.done", output_index: 0, item },
    { type: "response.completed", response: { id: "resp_1", status: "completed", output: [item], usage } },
  ];
  return { events };
}
