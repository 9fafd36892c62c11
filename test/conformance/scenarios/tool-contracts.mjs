// What a tool's definition and result can ask of the session.
export default {
  "a batch ends the run only if every result terminates": {
    extensions: {
      a: (pi) =>
        pi.registerTool(tool("work", async (_id, { value }) => say(`[[${value}]]`, { terminate: value === "stop" }))),
    },
    args: ["[[one]]", "[[two]]"],
    replies: [
      [
        ["work", { value: "stop" }],
        ["work", { value: "go" }],
      ],
      [
        ["work", { value: "stop" }],
        ["work", { value: "stop" }],
      ],
      "[[second]]",
    ],
  },

  "a block can end the run": {
    extensions: { a: (pi) => void pi.on("tool_call", () => ({ block: true, reason: "[[enough]]", terminate: true })) },
    replies: [[["bash", { command: "true" }]], "[[never]]"],
  },

  "a sequential tool makes its batch take turns": {
    extensions: {
      a: (pi) => {
        const execute = async (_id, { value }) => (log("begin", value), await sleep(20), log("end", value), say(""));
        pi.registerTool(tool("alone", execute, { executionMode: "sequential" }));
        pi.registerTool(tool("free", execute));
        pi.on("tool_call", ({ input }) => log("gate", input.value));
      },
    },
    replies: [
      [
        ["free", { value: "1" }],
        ["alone", { value: "2" }],
        ["free", { value: "3" }],
      ],
      "[[done]]",
    ],
  },

  "arguments are prepared, then validated, then gated, and not validated again": {
    extensions: {
      a: (pi) => {
        const parameters = { type: "object", properties: { count: { type: "number" } }, required: ["count"] };
        const prepareArguments = ({ old, count = old }) => ({ count });
        pi.registerTool(
          tool("work", async (_id, args) => (log("ran", args), say("")), { parameters, prepareArguments }),
        );
        pi.on("tool_call", ({ input }) => (log("gate", input), void (input.count = "edited")));
        pi.on("tool_execution_start", ({ args }) => log("start", args));
        pi.on("tool_execution_end", ({ isError, durationMs }) => log("end", isError, typeof durationMs));
      },
    },
    replies: [[["work", { old: "7" }]], [["work", { count: "many" }]], "[[done]]"],
  },

  "an inactive tool cannot be called, and a late one can": {
    extensions: {
      a: (pi) => {
        pi.registerTool(tool("asleep", async () => say("[[woke]]"), { defaultActive: false }));
        pi.registerTool(
          tool("grow", async () => (pi.registerTool(tool("late", async () => say("[[late]]"))), say("[[grown]]"))),
        );
      },
    },
    settings: { defaultTools: ["read"] },
    replies: [[["asleep", {}]], [["grow", {}]], [["late", {}]], "[[done]]"],
    showTools: true,
  },

  "a result can be an error without a throw, and tool_result can clear it": {
    extensions: {
      a: (pi) => {
        pi.registerTool(
          tool("work", async (_id, { value }) => say(value, { isError: true, details: { kept: "[[details]]" } })),
        );
        pi.on(
          "tool_result",
          ({ input, isError }) => (log(isError), input.value === "[[cleared]]" ? { isError: false } : undefined),
        );
      },
    },
    replies: [[["work", { value: "[[failed]]" }]], [["work", { value: "[[cleared]]" }]], "[[done]]"],
  },

  "replacing content drops structured content": {
    extensions: {
      a: (pi) => {
        pi.registerTool(
          tool("work", async () => say("[[raw]]", { structuredContent: { secret: 1 } }), {
            outputSchema: { type: "object" },
          }),
        );
        pi.on("tool_result", ({ structuredContent }) => (log(structuredContent), { details: "[[details]]" }));
        pi.on(
          "tool_result",
          ({ structuredContent }) => (log(structuredContent), { content: say("[[redacted]]").content }),
        );
        pi.on("tool_result", ({ structuredContent }) => log(structuredContent));
        pi.on("tool_execution_end", ({ result }) => log(result.structuredContent));
      },
    },
    replies: [[["work", {}]], "[[done]]"],
  },

  "a nested call has every event, and no message of its own": {
    extensions: {
      a: (pi) => {
        pi.registerTool(tool("inner", async (_id, { value }) => say(value)));
        pi.registerTool(
          tool("outer", async (_id, _args, _signal, _update, ctx) => {
            const { result, isError } = await ctx.executeTool("inner", { value: "[[inner]]" });
            log(marks(result), isError, await attempt(() => ctx.executeTool("missing", {})));
            return say("[[outer]]");
          }),
        );
        for (const name of ["tool_execution_start", "tool_call", "tool_result", "tool_execution_end"]) {
          pi.on(name, (event) => log(name, event.toolName, typeof event.parentToolCallId));
        }
      },
    },
    replies: [[["outer", {}]], "[[done]]"],
  },

  "a gate sees the history up to the message that made the call": {
    extensions: {
      a: (pi) =>
        void pi.on("tool_call", (_event, ctx) =>
          log(marks(entriesOf(ctx, "assistant")), ctx.signal.aborted, ctx.getContextUsage().tokens),
        ),
    },
    replies: [{ text: "[[let me look]]", calls: [["bash", { command: "true" }]] }, "[[done]]"],
  },

  "write, edit and edit of one new file in one batch": {
    replies: [
      [
        ["write", { path: "new.txt", content: "one two\n" }],
        ["edit", { path: "new.txt", edits: [{ oldText: "one", newText: "1" }] }],
        ["edit", { path: "./new.txt", edits: [{ oldText: "two", newText: "2" }] }],
      ],
      "[[done]]",
    ],
    inspect: ["new.txt"],
  },

  "pi.exec runs in the workspace and reports how the command ended": {
    extensions: {
      a: (pi) =>
        pi.registerCommand("run", {
          handler: async () => {
            const { stdout, stderr, code, killed } = await pi.exec("sh", [
              "-c",
              "basename $PWD; echo oops >&2; exit 3",
            ]);
            const slow = await pi.exec("sleep", ["30"], { timeout: 50 });
            log(stdout.trim(), stderr.trim(), code, killed, slow.code, slow.killed);
          },
        }),
    },
    args: ["/run"],
  },

  "an extension that fails to load is fatal, and nothing is sent": {
    extensions: {
      a: () => {
        throw new Error("[[factory broke]]");
      },
    },
    replies: ["[[never]]"],
  },
};
