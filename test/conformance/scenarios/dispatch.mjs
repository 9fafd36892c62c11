// How handlers are ordered, combined and isolated.
export default {
  "a command, an output rewrite and a blocked deletion": {
    extensions: {
      a: (pi) => {
        pi.registerCommand("hello", { description: "greet", handler: async (args) => log("hello", args) });
        pi.on("message_end", ({ message }) => {
          if (message.role !== "assistant") return;
          const content = message.content.map((part) =>
            part.type === "text" ? { ...part, text: part.text.toUpperCase() } : part,
          );
          return { message: { ...message, content } };
        });
        pi.on("tool_call", (event) =>
          event.input.command?.includes("rm ") ? { block: true, reason: "[[no deleting]]" } : undefined,
        );
      },
    },
    files: { "work/precious.txt": "kept" },
    args: ["/hello big world", "[[tidy up]]"],
    replies: [[["bash", { command: "rm precious.txt" }]], "[[left it alone]]"],
    inspect: ["precious.txt"],
  },

  "events of one run arrive in order": {
    extensions: {
      a: (pi) => {
        const names =
          `session_start resources_discover input before_agent_start agent_start turn_start context context_with_system
          before_provider_headers before_provider_request after_provider_response message_start message_update message_end
          tool_execution_start tool_call tool_execution_update tool_result tool_execution_end turn_end agent_end
          agent_before_settle agent_settled session_shutdown`.split(/\s+/);
        let previous;
        for (const name of names) {
          pi.on(name, (event) => {
            if (event.message?.role === "system") return;
            const line = [event.type, event.reason, event.message?.role, event.turnIndex, event.toolName, event.status]
              .filter((v) => v !== undefined)
              .join(" ");
            if (line !== previous) log(line);
            previous = line;
          });
        }
        pi.registerTool(
          tool(
            "work",
            async (_id, _args, _signal, onUpdate) => (onUpdate(say("[[half]]")), await sleep(30), say("[[whole]]")),
          ),
        );
      },
    },
    replies: [[["work", {}]], "[[done]]"],
  },

  "handlers run by load order, then registration order, each awaited": {
    extensions: {
      a: (pi) => {
        pi.on("turn_start", async (event) => (await sleep(40), log("a1", event.turnIndex, typeof event.timestamp)));
        pi.on("turn_start", () => log("a2"));
      },
      b: (pi) => void pi.on("turn_start", () => log("b1")),
    },
    args: ["[[one]]", "[[two]]"],
    replies: ["[[first]]", "[[second]]"],
  },

  "an observer that throws is reported and the rest go on": {
    extensions: {
      a: (pi) => {
        pi.on("turn_end", () => {
          throw new Error("[[telemetry down]]");
        });
        pi.on("turn_end", () => log("a2"));
        pi.on("turn_start", () => ({ cancel: true, block: true }));
      },
      b: (pi) => void pi.on("turn_end", () => log("b1")),
    },
    replies: ["[[answer]]"],
  },

  "unsubscribing does not disturb a dispatch in progress": {
    extensions: {
      a: (pi) => {
        pi.on("agent_start", () => (log("first"), off()));
        const off = pi.on("agent_start", () => log("second"));
      },
    },
    args: ["[[one]]", "[[two]]"],
    replies: ["[[first]]", "[[second]]"],
  },

  "input transforms chain and handled stops everything": {
    extensions: {
      a: (pi) =>
        void pi.on("input", ({ text }) =>
          text === "[[ping]]" ? { action: "handled" } : { action: "transform", text: `${text}[[a]]` },
        ),
      b: (pi) => {
        pi.on("input", ({ text, source }) => (log("b saw", text, source), { action: "continue" }));
        pi.on("input", () => {
          throw new Error("[[input broke]]");
        });
        pi.on("input", ({ text }) => ({ action: "transform", text: `${text}[[b]]` }));
      },
    },
    args: ["[[ping]]", "[[question]]"],
    replies: ["[[answer]]"],
  },

  "input comes after commands and before template expansion": {
    extensions: {
      a: (pi) => {
        pi.registerCommand("mine", { handler: async () => log("command ran") });
        pi.on("input", ({ text }) => log("input", text));
        pi.on("before_agent_start", ({ prompt }) => log("prompt", marks(prompt)));
      },
    },
    files: { "agent/prompts/review.md": "---\ndescription: Review a file\n---\n[[review $1]] [[all $@]]\n" },
    args: ["/mine", "/review alpha beta"],
    replies: ["[[reviewed]]"],
  },

  "context chains on a copy and leaves history alone": {
    extensions: {
      a: (pi) =>
        void pi.on("context", ({ messages }) => {
          messages[0].content = [{ type: "text", text: "[[rewritten]]" }];
          return {
            messages: [...messages, { role: "user", content: [{ type: "text", text: "[[from a]]" }], timestamp: 1 }],
          };
        }),
      b: (pi) => void pi.on("context", ({ messages }) => log("b saw", marks(messages))),
    },
    args: ["[[one]]", "[[two]]"],
    replies: ["[[first]]", "[[second]]"],
  },

  "the provider payload chains and headers change in place": {
    extensions: {
      a: (pi) => {
        pi.on("before_provider_request", ({ payload }) => ({ ...payload, probe: ["a"] }));
        pi.on("before_provider_headers", ({ headers }) => {
          headers["x-probe-kept"] = "a";
          headers["x-probe-dropped"] = "a";
          return { "x-probe-returned": "ignored" };
        });
      },
      b: (pi) => {
        pi.on("before_provider_request", () => undefined);
        pi.on("before_provider_request", ({ payload }) => ({ ...payload, probe: [...payload.probe, "b"] }));
        pi.on("before_provider_headers", ({ headers }) => {
          headers["x-probe-kept"] += "b";
          headers["x-probe-dropped"] = null;
        });
      },
    },
    replies: ["[[answer]]"],
  },

  "before_agent_start collects messages and chains the system prompt for one run": {
    extensions: {
      a: (pi) =>
        void pi.on("before_agent_start", ({ prompt, systemPrompt }) =>
          prompt === "[[one]]"
            ? {
                message: { customType: "a", content: "[[note a]]", display: true },
                systemPrompt: `${systemPrompt}[[sys a]]`,
              }
            : undefined,
        ),
      b: (pi) =>
        void pi.on("before_agent_start", ({ prompt, systemPrompt }, ctx) => {
          log("b saw", marks(systemPrompt), marks(ctx.getSystemPrompt()));
          if (prompt === "[[one]]")
            return {
              message: { customType: "b", content: "[[note b]]", display: false },
              systemPrompt: `${systemPrompt}[[sys b]]`,
            };
        }),
    },
    args: ["[[one]]", "[[two]]"],
    replies: ["[[first]]", "[[second]]"],
  },

  "message_end chains, refuses another role, and is what gets stored": {
    extensions: {
      a: (pi) => {
        const append =
          (text) =>
          ({ message }) =>
            message.role === "assistant"
              ? { message: { ...message, content: [{ type: "text", text: message.content[0].text + text }] } }
              : undefined;
        pi.on("message_end", append("[[a]]"));
        pi.on("message_end", ({ message }) =>
          message.role === "assistant"
            ? { message: { role: "user", content: "[[impostor]]", timestamp: 1 } }
            : undefined,
        );
        pi.on("message_end", append("[[b]]"));
        pi.on("turn_end", ({ message }) => log("turn_end", marks(message.content)));
        pi.on("agent_end", ({ messages }) => log("agent_end", marks(messages.filter((m) => m.role !== "system"))));
      },
    },
    args: ["[[one]]", "[[two]]"],
    replies: ["[[first]]", "[[second]]"],
  },

  "tool_call edits input in place and the first block wins": {
    extensions: {
      a: (pi) => {
        pi.registerTool(tool("echo", async (_id, { value }) => (log("ran", value), say(value))));
        pi.on("tool_call", ({ input }) => void (input.value += "[[edited]]"));
        pi.on("tool_call", ({ input }) =>
          input.value.startsWith("[[bad]]") ? { block: true, reason: "[[a says no]]" } : { block: false },
        );
      },
      b: (pi) => {
        pi.on("tool_call", ({ input }) => log("b saw", input.value));
        pi.on("tool_result", ({ input }) => log("result", input.value));
        pi.on("tool_execution_end", ({ isError }) => log("end", isError));
      },
    },
    replies: [[["echo", { value: "[[bad]]" }]], [["echo", { value: "[[good]]" }]], "[[done]]"],
  },

  "a tool_call handler that throws blocks the tool": {
    extensions: {
      a: (pi) =>
        void pi.on("tool_call", ({ input }) => {
          // oxlint-disable-next-line typescript/only-throw-error -- extensions throw anything
          throw input.path === "one.txt" ? new Error("[[gate broke]]") : "[[not an Error]]";
        }),
      b: (pi) => void pi.on("tool_call", () => log("must not run")),
    },
    replies: [
      [["write", { path: "one.txt", content: "x" }]],
      [["write", { path: "two.txt", content: "x" }]],
      "[[done]]",
    ],
    inspect: ["one.txt", "two.txt"],
  },

  "tool_result patches field by field and survives a throw": {
    extensions: {
      a: (pi) => {
        pi.registerTool(tool("echo", async () => say("[[raw]]", { details: { from: "[[tool details]]" } })));
        pi.on("tool_result", () => ({ content: [{ type: "text", text: "[[patched]]" }] }));
        pi.on("tool_result", () => {
          throw new Error("[[patch broke]]");
        });
        pi.on("tool_result", () => ({ isError: true }));
      },
      b: (pi) => void pi.on("tool_result", (event) => log(marks(event.content), marks(event.details), event.isError)),
    },
    replies: [[["echo", {}]], "[[done]]"],
  },

  "resources_discover gathers paths from every extension": {
    extensions: {
      a: (pi) =>
        void pi.on("resources_discover", () => ({ promptPaths: [`${process.env.SCENARIO_ROOT}/extra/prompts`] })),
      b: (pi) => {
        pi.on("resources_discover", () => ({ skillPaths: [`${process.env.SCENARIO_ROOT}/extra/skills`] }));
        pi.registerCommand("list", {
          handler: async () =>
            log(
              pi
                .getCommands()
                .filter((c) => /greet|deploy/.test(c.name))
                .map((c) => `${c.source} ${c.name}`),
            ),
        });
      },
    },
    files: {
      "extra/prompts/greet.md": "[[template body]]\n",
      "extra/skills/deploy/SKILL.md":
        "---\nname: deploy\ndescription: Ships it [[skill summary]]\n---\n[[skill body]]\n",
    },
    args: ["/list", "/greet", "/skill:deploy [[to staging]]"],
    replies: ["[[first]]", "[[second]]"],
  },
};
