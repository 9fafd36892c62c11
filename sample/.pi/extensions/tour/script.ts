import {
  type AssistantMessage,
  contentText,
  fauxAssistantMessage,
  fauxText,
  fauxToolCall,
  type Message,
  type ToolCall,
  type ToolResultMessage,
} from "@earendil-works/pi-ai";

interface Step {
  say: string;
  tool: string;
  args: ToolCall["arguments"];
  /** What ends the tour if the call fails. Without it, the tour goes on. */
  ifFailed?: string;
}

const STEPS: Step[] = [
  {
    say: "*This is a scripted tour, not an AI. The tools and dialogs are real.*\n\nFirst, the test.",
    tool: "read",
    args: { path: "test/cart.test.js" },
    ifFailed: "The test could not be read, so the tour ends here.",
  },
  {
    say: "It expects two teas and a cup to cost 1800 cents. Now the code.",
    tool: "read",
    args: { path: "src/cart.js" },
    ifFailed: "The code could not be read, so the tour ends here.",
  },
  {
    say: "`total` ignores `quantity`. Pier asks you before it makes this edit.",
    tool: "edit",
    args: {
      path: "src/cart.js",
      edits: [{ oldText: "sum += item.price;", newText: "sum += item.price * item.quantity;" }],
    },
    ifFailed:
      "The edit was not made: you denied it, or the line has changed. Send **Fix the failing test** to try again.",
  },
  {
    say: "Now the tests. A command needs your approval too.",
    tool: "bash",
    args: { command: "node --test" },
    ifFailed: "The tests did not run, or did not pass. The card above says why.",
  },
  {
    say: "They pass. Next I try something that this project's extension forbids.",
    tool: "bash",
    args: { command: "rm -rf coverage" },
  },
];

const closing = (wasBlocked: boolean): string => `The test is fixed: the cart now costs 1800 cents.

\`.pi/extensions/shop.ts\` took part:

- The script gives that price in cents. Its \`message_end\` handler writes dollars.
- ${wasBlocked ? "Its `tool_call` handler blocked `rm -rf`, and the status bar counts it." : "Its `tool_call` handler let `rm -rf` through this time."}
- It adds a command: send \`/hello\`.

Reload the window, and this chat is still here. For real work, pick a model under the message box.`;

const OFF_SCRIPT =
  "I am a script, not an AI, and I know one request: **Fix the failing test**. For anything else, pick a real model under the message box.";

/** The place in the script is read from the conversation, so the tour survives a reload and can be taken again. */
export function nextReply(messages: readonly Message[]): AssistantMessage {
  const asked = messages.findLastIndex(({ role }) => role === "user");
  const request = messages[asked];
  if (request?.role !== "user" || !/\b(fix|tour)\b/i.test(contentText(request.content)))
    return fauxAssistantMessage(OFF_SCRIPT);

  const results = messages
    .slice(asked)
    .filter((message): message is ToolResultMessage => message.role === "toolResult");
  const last = results.at(-1);
  const ending = last?.isError && STEPS[results.length - 1]?.ifFailed;
  if (ending) return fauxAssistantMessage(ending);

  const step = STEPS[results.length];
  if (!step) return fauxAssistantMessage(closing(contentText(last?.content ?? "").includes("does not allow")));
  return fauxAssistantMessage([fauxText(step.say), fauxToolCall(step.tool, step.args)], { stopReason: "toolUse" });
}
