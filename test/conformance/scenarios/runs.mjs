// What starts, extends and ends a run.
export default {
  "turn_end can hide the reply and ask for another": {
    extensions: {
      a: (pi) =>
        void pi.on("turn_end", ({ message, messageEntryId, outcome, context }) => {
          log("a", outcome, context.canContinue);
          if (marks(message.content) !== "[[draft]]") return;
          const hide = { type: "context_edit", targetId: messageEntryId, replacement: null };
          return {
            entries: [hide, { type: "custom_message", customType: "t", content: "[[again]]", display: false }],
            continue: true,
          };
        }),
      b: (pi) =>
        void pi.on("turn_end", (event) =>
          log("b", event.entries.length, event.continue, marks(event.context.llmMessages)),
        ),
    },
    replies: ["[[draft]]", "[[final]]"],
  },

  "a proposal with one invalid entry is dropped whole": {
    extensions: {
      a: (pi) =>
        void pi.on("agent_before_settle", () => ({
          entries: [
            { type: "custom", customType: "t", data: "[[valid]]" },
            { type: "context_edit", targetId: "nowhere", replacement: null },
          ],
          continue: true,
        })),
    },
    replies: ["[[answer]]"],
  },

  "continue after tool results makes no second request": {
    extensions: {
      a: (pi) => {
        pi.registerTool(tool("work", async () => say("[[worked]]")));
        pi.on("turn_end", ({ toolResults, toolResultEntryIds }, ctx) => {
          log(toolResultEntryIds.map((id) => marks(ctx.sessionManager.getEntry(id).message.content)));
          return { continue: toolResults.length > 0 };
        });
      },
    },
    replies: [[["work", {}]], "[[done]]"],
  },

  "a boundary can compact": {
    extensions: {
      a: (pi) =>
        void pi.on("turn_end", ({ message }) =>
          marks(message.content) === "[[first]]"
            ? { entries: [{ type: "compaction", summary: "[[so far]]", firstKeptEntryId: null }] }
            : undefined,
        ),
    },
    files: { "work/AGENTS.md": "[[rules]]" },
    args: ["[[one]]", "[[two]]"],
    replies: ["[[first]]", "[[second]]"],
  },

  "abort from a gate ends the run without settling work": {
    extensions: {
      a: (pi) => {
        pi.on("tool_call", (_event, ctx) => void ctx.abort());
        pi.on("agent_before_settle", () => log("before settle"));
        pi.on("agent_settled", ({ aborted }) => log("settled", aborted));
      },
    },
    args: ["[[one]]", "[[two]]"],
    replies: [[["write", { path: "x.txt", content: "x" }]], "[[second]]"],
    inspect: ["x.txt"],
  },

  "abort from a tool fails the run": {
    extensions: {
      a: (pi) => {
        pi.registerTool(
          tool("quit", async (_id, _args, signal, _update, ctx) => (ctx.abort(), say(`[[aborted ${signal.aborted}]]`))),
        );
        for (const name of ["turn_start", "turn_end", "agent_end", "agent_settled"])
          pi.on(name, (event) => log(name, event.outcome));
      },
    },
    replies: [[["quit", {}]], "[[never]]"],
  },

  "a message from agent_settled waits for the other handlers": {
    extensions: {
      a: (pi) => {
        let sent = false;
        pi.on("agent_settled", () => void (sent ||= (pi.sendUserMessage("[[more]]"), true)));
        pi.on("agent_settled", async () => (await sleep(30), log("last settled handler")));
        pi.on("agent_start", () => log("start"));
      },
    },
    replies: ["[[first]]", "[[second]]"],
  },

  "a follow-up from agent_end extends the run": {
    extensions: {
      a: (pi) => {
        let sent = false;
        pi.on("agent_end", () => {
          log("end");
          if (!sent) pi.sendMessage({ customType: "t", content: "[[more]]", display: true }, { deliverAs: "followUp" });
          sent = true;
        });
        pi.on("before_agent_start", () => log("before start"));
        pi.on("agent_settled", () => log("settled"));
      },
    },
    replies: ["[[first]]", "[[second]]"],
  },

  "an idle session stores a custom message, and triggerTurn answers it": {
    extensions: {
      a: (pi) => {
        const note = (content) => ({ customType: "t", content, display: true });
        pi.registerCommand("store", { handler: async () => pi.sendMessage(note("[[stored]]")) });
        pi.registerCommand("ask", {
          handler: async (_args, ctx) => (pi.sendMessage(note("[[asked]]"), { triggerTurn: true }), ctx.waitForIdle()),
        });
        pi.on("input", ({ text }) => log("input", text));
        pi.on("before_agent_start", (event) => log(event.messageType, event.prompt, marks(event.message)));
      },
    },
    args: ["/store", "/ask", "[[two]]"],
    replies: ["[[first]]", "[[second]]"],
  },

  "triggerTurn false during a run appends after the turn": {
    extensions: {
      a: (pi) => {
        const aside = () =>
          pi.sendMessage({ customType: "t", content: "[[aside]]", display: true }, { triggerTurn: false });
        pi.registerTool(tool("work", async () => (aside(), say("[[worked]]"))));
      },
    },
    replies: [[["work", {}]], "[[done]]"],
  },

  "a user message without deliverAs is refused during a run": {
    extensions: {
      a: (pi) =>
        pi.registerTool(
          tool(
            "work",
            async (_id, _args, _signal, _update, ctx) => (
              pi.sendUserMessage("[[refused]]"),
              await sleep(30),
              log(ctx.hasPendingMessages()),
              say("[[worked]]")
            ),
          ),
        ),
    },
    replies: [[["work", {}]], "[[done]]"],
  },

  ...Object.fromEntries(
    ["one-at-a-time", "all"].map((mode) => [
      `queues in mode ${mode}`,
      {
        extensions: {
          a: (pi) =>
            pi.registerTool(
              tool("queue", async (_id, _args, _signal, _update, ctx) => {
                for (const deliverAs of ["followUp", "steer"])
                  for (const n of [1, 2]) pi.sendUserMessage(`[[${deliverAs} ${n}]]`, { deliverAs });
                await sleep(50);
                return say(`[[pending ${ctx.hasPendingMessages()}]]`);
              }),
            ),
        },
        settings: { steeringMode: mode, followUpMode: mode },
        replies: [[["queue", {}]], "[[r1]]", "[[r2]]", "[[r3]]", "[[r4]]"],
      },
    ]),
  ),

  "sendUserMessage expands templates and runs commands only when asked": {
    extensions: {
      a: (pi) => {
        pi.registerCommand("inner", { handler: async () => log("inner ran") });
        pi.registerCommand("send", {
          handler: async (args, ctx) => {
            const [text, expand] = args.split(" ");
            pi.sendUserMessage(`${text} [[arg]]`, { expandPromptTemplates: expand === "yes" });
            await sleep(50);
            await ctx.waitForIdle();
          },
        });
      },
    },
    files: { "agent/prompts/greet.md": "[[template]] $1\n" },
    args: ["/send /inner no", "/send /inner yes", "/send /greet no", "/send /greet yes"],
    replies: ["[[first]]", "[[second]]", "[[third]]"],
  },

  "a command that throws is reported and the next prompt runs": {
    extensions: {
      a: (pi) => pi.registerCommand("boom", { handler: () => Promise.reject(new Error("[[command broke]]")) }),
    },
    args: ["/boom", "/unknown [[goes to the model]]"],
    replies: ["[[answer]]"],
  },

  "retries run out, and the failed attempts stay out of the context": {
    extensions: {
      a: (pi) => {
        for (const name of ["agent_start", "agent_end", "agent_before_settle", "agent_settled"])
          pi.on(name, (event) => log(name, event.outcome));
      },
    },
    settings: { retry: { baseDelayMs: 5, maxRetries: 2 } },
    args: ["[[one]]", "[[two]]"],
    replies: [
      { status: 429 },
      { text: "[[half]]", cut: true },
      { status: 500, message: "[[still down]]" },
      "[[second]]",
    ],
  },

  "retry can be switched off": {
    settings: { retry: { enabled: false } },
    replies: [{ status: 503, message: "[[overloaded]]" }, "[[never]]"],
  },

  "sections and tools chosen in before_agent_start": {
    extensions: {
      a: (pi) => {
        pi.registerTool(
          tool("extra", async () => say(""), { promptSnippet: "[[snippet]]", promptGuidelines: ["[[guideline]]"] }),
        );
        pi.on("before_agent_start", ({ prompt, systemPromptOptions: options }) => {
          if (prompt !== "[[one]]") return;
          options.sections.mine = "[[section]]";
          options.selectedTools = ["read"];
        });
        pi.on("before_agent_start", ({ prompt, systemPrompt }) =>
          prompt === "[[one]]" ? log(marks(systemPrompt)) : undefined,
        );
      },
    },
    args: ["--tools", "read,extra", "[[one]]", "[[two]]"],
    replies: ["[[first]]", "[[second]]"],
    showTools: true,
  },

  "context can drop everything but the prompt, and context_with_system owns the prompt": {
    extensions: {
      a: (pi) => {
        pi.on("context", ({ messages }) => (log(messages.map((m) => m.role)), { messages: messages.slice(-1) }));
        pi.on("context_with_system", ({ messages }) => {
          log(
            messages.map((m) => m.role),
            marks(messages),
          );
          if (marks(messages.at(-1)) === "[[two]]")
            return { messages: [{ role: "system", content: "[[my prompt]]", timestamp: 1 }, messages.at(-1)] };
        });
      },
    },
    files: { "work/AGENTS.md": "[[rules]]" },
    args: ["[[one]]", "[[two]]"],
    replies: ["[[first]]", "[[second]]"],
  },

  "message_end can rewrite the user's message, a tool call and its result": {
    extensions: {
      a: (pi) => {
        pi.registerTool(tool("echo", async (_id, { value }) => (log("ran", value), say("[[raw result]]"))));
        pi.on("message_end", ({ message }) =>
          message.role === "system"
            ? undefined
            : { message: JSON.parse(JSON.stringify(message).replaceAll("[[raw", "[[cooked")) },
        );
      },
    },
    args: ["[[raw prompt]]"],
    replies: [[["echo", { value: "[[raw argument]]" }]], "[[raw reply]]"],
  },

  "the thinking level is clamped to the model and announced": {
    extensions: {
      a: (pi) => {
        pi.registerProvider("p", {
          baseUrl: process.env.SCENARIO_MODEL_URL,
          apiKey: "none",
          api: "openai-completions",
          models: [model("deep", { reasoning: true })],
        });
        pi.on("thinking_level_select", ({ previousLevel, level }) => log("level", previousLevel, level));
        pi.on("model_select", ({ model }) => log("model", model.id));
        pi.registerCommand("use", {
          handler: async (args, ctx) => void (await pi.setModel(ctx.modelRegistry.find(...args.split("/")))),
        });
        pi.registerCommand("think", {
          handler: async (level, ctx) => (
            pi.setThinkingLevel(level),
            await sleep(10),
            log(pi.getThinkingLevel(), ctx.thinkingLevel)
          ),
        });
      },
    },
    args: [
      "/think high",
      "/use p/deep",
      "/think low",
      "/think low",
      "/think xhigh",
      "/use p/deep",
      "/use scripted/main",
      "[[go]]",
    ],
    replies: ["[[answer]]"],
  },

  "a model chosen during a run takes the next request, and a restart": {
    extensions: {
      a: (pi) =>
        pi.registerTool(
          tool("swap", async (_id, _args, _signal, _update, ctx) =>
            say(`[[${await pi.setModel(ctx.modelRegistry.find("scripted", "other"))}]]`),
          ),
        ),
    },
    runs: [["[[one]]"], ["-c", "[[two]]"], ["[[three]]"]],
    replies: [[["swap", {}]], "[[first]]", "[[second]]", "[[third]]"],
  },
};
