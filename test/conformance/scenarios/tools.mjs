// Tool execution and the built-in tools' argument shapes.
export default {
  "parallel calls are gated in order, finish in any order and are stored in order": {
    extensions: {
      a: (pi) => {
        pi.registerTool(
          tool("wait", async (_id, { value }) => (await sleep(Number(value)), say(`[[waited ${value}]]`))),
        );
        pi.on("tool_call", ({ input }) => log("gate", input.value));
        pi.on("tool_execution_end", ({ result }) => log("end", marks(result)));
      },
    },
    replies: [
      [
        ["wait", { value: "400" }],
        ["wait", { value: "10" }],
      ],
      "[[done]]",
    ],
  },

  "a throwing tool and an unknown tool become error results": {
    extensions: {
      a: (pi) => {
        pi.registerTool(tool("boom", async () => Promise.reject(new Error("[[tool broke]]"))));
        pi.on("tool_call", ({ toolName }) => log("gate", toolName));
        pi.on("tool_result", ({ toolName, isError }) => log("result", toolName, isError));
      },
    },
    replies: [[["boom", {}]], [["missing", {}]], "[[done]]"],
  },

  "the active tool set changes between two requests of one run": {
    extensions: {
      a: (pi) => {
        pi.registerTool(tool("hidden", async () => say("[[found]]"), { defaultActive: false }));
        pi.registerTool(
          tool("unlock", async () => (pi.setActiveTools(["hidden", "read", "unknown"]), say("[[unlocked]]"))),
        );
        pi.on("session_start", () => pi.setActiveTools(["unlock"]));
      },
    },
    replies: [[["unlock", {}]], [["hidden", {}]], "[[done]]"],
    showTools: true,
  },

  "a nested call passes the gates too": {
    extensions: {
      a: (pi) => {
        pi.registerTool(
          tool("outer", async (_id, _args, _signal, _update, ctx) =>
            say(`[[nested error=${(await ctx.executeTool("write", { path: "x.txt", content: "x" })).isError}]]`),
          ),
        );
        pi.on(
          "tool_call",
          (event) => (
            log(event.toolName, typeof event.parentToolCallId),
            event.toolName === "write" ? { block: true } : undefined
          ),
        );
      },
    },
    replies: [[["outer", {}]], "[[done]]"],
    inspect: ["x.txt"],
  },

  "edit keeps CRLF and the byte order mark, and applies all edits or none": {
    files: { "work/crlf.txt": "\uFEFFalpha\r\nbeta\r\ngamma\r\n", "work/twice.txt": "same\nsame\nother\n" },
    replies: [
      [
        [
          "edit",
          {
            path: "crlf.txt",
            edits: [
              { oldText: "alpha\nbeta", newText: "one\n$& two" },
              { oldText: "gamma", newText: "three" },
            ],
          },
        ],
      ],
      [
        [
          "edit",
          {
            path: "twice.txt",
            edits: [
              { oldText: "other", newText: "changed" },
              { oldText: "same", newText: "ambiguous" },
            ],
          },
        ],
      ],
      "[[done]]",
    ],
    inspect: ["crlf.txt", "twice.txt"],
  },

  "write makes folders, read pages, bash reports failure": {
    replies: [
      [["write", { path: "deep/er/list.txt", content: "[[l1]]\n[[l2]]\n[[l3]]\n[[l4]]\n" }]],
      [["read", { path: "@deep/er/list.txt", offset: 2, limit: 2 }]],
      [["bash", { command: "head -1 deep/er/list.txt; exit 3" }]],
      "[[done]]",
    ],
    inspect: ["deep/er/list.txt"],
  },
};
