// Renders docs/events.md from the event table. To write it: npx vitest run test/docs --update
import { DISPATCH_KINDS } from "../src/runtime/events/kinds.ts";
import type { Rule } from "../src/runtime/events/rule.ts";
import { EVENTS, type EventOf, type EventType } from "../src/runtime/events/table.ts";

type FieldOf<Event> = Event extends unknown ? keyof Event : never;
type Words<Type extends EventType> = [when: string, fields: FieldOf<EventOf<Type>>[], result?: string];

const CALL = ["toolName", "toolCallId", "parentToolCallId"] as const;
const BOUNDARY = ["outcome", "entries", "continue", "context"] as const;

/** What the table cannot say. The compiler checks that every event is here, and that its fields exist. */
const WORDS: { [Type in EventType]: Words<Type> } = {
  project_trust: [
    "Before a project's own code loads. Only the user's extensions are asked.",
    ["cwd"],
    '{ trusted: "yes" | "no" | "undecided", remember? }',
  ],
  session_start: [
    "A session is ready: at the start, and after new, resume, fork and reload.",
    ["reason", "previousSessionFile"],
  ],
  resources_discover: ["After `session_start`.", ["cwd", "reason"], "{ skillPaths?, promptPaths?, themePaths? }"],
  mcp_servers_change: ["An extension registered or removed an MCP server.", ["servers"]],
  session_shutdown: ["The session ends or is replaced.", ["reason", "targetSessionFile"]],
  session_info_changed: ["The chat was renamed.", ["name"]],
  session_before_switch: [
    "Before a new or resumed chat replaces this one.",
    ["reason", "targetSessionFile"],
    "{ cancel? }",
  ],
  session_before_fork: ["Before a fork or a clone.", ["entryId", "position"], "{ cancel? }"],
  session_before_compact: [
    "Before the conversation is summarized.",
    ["reason", "preparation", "branchEntries", "customInstructions", "willRetry", "signal"],
    "{ cancel?, compaction? }",
  ],
  session_compact: ["A compaction was stored.", ["reason", "compactionEntry", "fromExtension", "willRetry"]],
  session_compact_failed: [
    "A compaction failed or was stopped.",
    ["reason", "errorMessage", "aborted", "fromExtension", "willRetry"],
  ],
  session_before_tree: [
    "Before the chat moves to another branch.",
    ["preparation", "signal"],
    "{ cancel?, summary?, customInstructions?, replaceInstructions?, label? }",
  ],
  session_tree: ["The chat has moved to another branch.", ["newLeafId", "oldLeafId", "summaryEntry", "fromExtension"]],
  input: [
    "The user sent a message that is not an extension's command. Skills and templates expand afterwards.",
    ["text", "images", "source", "streamingBehavior"],
    '{ action: "transform", text, images? } | { action: "handled" }',
  ],
  user_bash: ["The user typed a `!` command.", ["command", "cwd", "excludeFromContext"], "{ operations } | { result }"],
  model_select: ["The model changed.", ["model", "previousModel", "source"]],
  thinking_level_select: ["The thinking level changed.", ["level", "previousLevel"]],
  ui_prompt_start: ["An extension began to wait for the user.", ["kind", "title"]],
  ui_prompt_end: ["No extension is waiting for the user any more.", ["kind", "title"]],
  before_agent_start: [
    "Before a run. A returned system prompt applies to that run, and the next handler sees it.",
    ["messageType", "prompt", "images", "message", "systemPrompt", "systemPromptOptions"],
    "{ message?, systemPrompt? }",
  ],
  agent_start: ["The agent begins to work.", []],
  turn_start: ["Before each request to the model.", ["turnIndex", "timestamp"]],
  turn_end: [
    "A reply and its tool calls have finished.",
    ["turnIndex", "message", "toolResults", "messageEntryId", "toolResultEntryIds", ...BOUNDARY],
    "{ entries?, continue? }",
  ],
  agent_end: ["The agent has stopped. A retry or a queued message may start it again.", ["messages"]],
  agent_before_settle: ["The last chance to keep the run going.", [...BOUNDARY], "{ entries?, continue? }"],
  agent_settled: ["The run is over. No retry or queued message follows.", ["aborted"]],
  context: [
    "Before each request, on a copy of the conversation without system messages. The history is not changed.",
    ["messages"],
    "{ messages? }",
  ],
  context_with_system: ["After `context`, with the system messages.", ["messages"], "{ messages? }"],
  before_provider_headers: ["Before each request. Set a header to `null` to remove it.", ["headers"]],
  before_provider_request: [
    "Before each request is sent. The payload is in the provider's own format.",
    ["payload"],
    "payload",
  ],
  after_provider_response: ["The provider's response begins.", ["status", "headers"]],
  provider_stream_event: ["For each raw event of the provider's stream.", ["provider", "api", "model", "data"]],
  message_start: ["A message begins: the user's, the model's or a tool's result.", ["message"]],
  message_update: ["For each piece of the model's reply.", ["message", "assistantMessageEvent"]],
  message_end: [
    "A message is complete, and about to be stored. A replacement must keep its role and any `toolCallId`.",
    ["message"],
    "{ message? }",
  ],
  tool_execution_start: ["A call begins, before any gate.", [...CALL, "args"]],
  tool_call: [
    "Before a tool runs, and before Pier's own approval of it.",
    [...CALL, "input"],
    "{ block?, reason?, terminate? }",
  ],
  tool_execution_update: ["A tool reported progress.", [...CALL, "args", "partialResult"]],
  tool_result: [
    "A tool has run. Replacing `content` alone drops `structuredContent`.",
    [...CALL, "input", "content", "details", "structuredContent", "isError", "usage"],
    "{ content?, details?, structuredContent?, isError?, usage? }",
  ],
  tool_execution_end: [
    "A call has ended. This also fires for a blocked call.",
    [...CALL, "result", "isError", "durationMs"],
  ],
};

const code = (text: string): string => `\`${text}\``;

function section(type: EventType): string {
  const { kind, onThrow, timeLimits } = EVENTS[type] as Rule<never, never, unknown>;
  const [when, fields, result] = WORDS[type];
  const facts = [
    `Dispatch: ${kind}`,
    fields.length > 0 && `Fields: ${fields.map(code).join(", ")}`,
    result && `Returns: ${code(result)}`,
    onThrow === "fail" && "If a handler throws, **the operation does not happen**.",
    timeLimits?.giveUpAfter && `Pier waits ${timeLimits.giveUpAfter / 1000} seconds for each handler.`,
  ];
  return [`### ${code(type)}\n\n${when}\n`, ...facts.flatMap((fact) => (fact ? [`- ${fact}`] : []))].join("\n");
}

export function eventReference(): string {
  const types = Object.keys(EVENTS) as EventType[];
  const kinds = Object.entries(DISPATCH_KINDS).map(([kind, meaning]) => {
    const links = types.filter((type) => EVENTS[type].kind === kind).map((type) => `[${code(type)}](#${type})`);
    return `- **${kind}.** ${meaning}\n  ${links.join(", ")}`;
  });
  return `<!-- Generated by scripts/event-reference.ts from src/runtime/events/table.ts. -->

# Events

Subscribe with \`pi.on(name, (event, ctx) => …)\`: see [Extensions](extensions.md). Handlers run one at a time and are
awaited: extensions in load order, and each one's handlers in the order it registered them. A handler can always return
nothing. If it throws, the error is reported and the next handler runs, unless the event says otherwise.

## Kinds of dispatch

An event's kind decides what happens to its handlers' results.

${kinds.join("\n")}

## Reference

${types.map(section).join("\n\n")}
`;
}
