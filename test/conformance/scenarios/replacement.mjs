// Moving from one chat to another.
const lifecycle = (pi) => {
  pi.on("session_before_switch", (event) => log("before switch", event.reason, typeof event.targetSessionFile));
  pi.on("session_shutdown", (event) => log("shutdown", event.reason, typeof event.targetSessionFile));
  pi.on("session_start", (event) => log("start", event.reason, typeof event.previousSessionFile));
  pi.on("resources_discover", (event) => log("discover", event.reason));
  pi.on("session_info_changed", (event) => log("named", event.name));
};

export default {
  "newSession runs setup, then session_start, then withSession": {
    extensions: {
      lifecycle,
      x: (pi) => {
        pi.on("session_start", (_event, ctx) => log("holds", marks(entriesOf(ctx, "user"))));
        pi.registerCommand("handoff", {
          handler: async (_args, ctx) => {
            const parentSession = ctx.sessionManager.getSessionFile();
            await ctx.newSession({
              parentSession,
              setup: async (history) => void history.appendMessage({ role: "user", content: "[[seed]]", timestamp: 1 }),
              withSession: async (next) => {
                await next.sendUserMessage("[[kickoff]]");
                log(next.sessionManager.getHeader().parentSession === parentSession, next.isIdle());
              },
            });
          },
        });
      },
    },
    args: ["[[one]]", "/handoff"],
    replies: ["[[first]]", "[[second]]"],
  },

  "switchSession goes back to an earlier chat and its model": {
    extensions: {
      lifecycle,
      x: (pi) => {
        pi.registerCommand("other", {
          handler: async (_args, ctx) => void (await pi.setModel(ctx.modelRegistry.find("scripted", "other"))),
        });
        pi.registerCommand("fresh", {
          handler: async (_args, ctx) =>
            void (await ctx.newSession({ parentSession: ctx.sessionManager.getSessionFile() })),
        });
        pi.registerCommand("return", {
          handler: async (_args, ctx) => void (await ctx.switchSession(ctx.sessionManager.getHeader().parentSession)),
        });
      },
    },
    args: ["/other", "[[one]]", "/fresh", "[[two]]", "/return", "[[three]]"],
    replies: ["[[first]]", "[[second]]", "[[third]]"],
  },

  "a clone keeps the entry that it was made at, with its labels and name": {
    extensions: {
      lifecycle,
      x: (pi) =>
        pi.registerCommand("twin", {
          handler: async (_args, ctx) => {
            const { id } = entriesOf(ctx, "assistant")[0];
            pi.setSessionName("[[name]]");
            pi.setLabel(id, "[[label]]");
            const withSession = async ({ sessionManager }) =>
              log(sessionManager.getLabel(id), sessionManager.getSessionName());
            log(await attempt(() => ctx.fork(id)), await attempt(() => ctx.fork("nowhere", { position: "at" })));
            await ctx.fork(ctx.sessionManager.getLeafId(), { position: "at", withSession });
          },
        }),
    },
    args: ["[[one]]", "/twin", "[[two]]"],
    replies: ["[[first]]", "[[second]]"],
  },

  "a fork before the first message is an empty chat": {
    extensions: {
      lifecycle,
      x: (pi) =>
        pi.registerCommand("split", {
          handler: async (_args, ctx) => void (await ctx.fork(entriesOf(ctx, "user")[0].id)),
        }),
    },
    args: ["[[one]]", "/split", "[[two]]"],
    replies: ["[[first]]", "[[second]]"],
  },

  "reload keeps flags, the model and the active tools, and drops old listeners": {
    extensions: {
      a: (pi) => {
        pi.registerFlag("region", { type: "string" });
        pi.events.on("ping", () => log("pong"));
        pi.on(
          "session_start",
          (_event, ctx) => (log(pi.getFlag("region"), ctx.model.id, pi.getActiveTools()), pi.events.emit("ping")),
        );
        pi.registerCommand("again", {
          handler: async (_args, ctx) => {
            await pi.setModel(ctx.modelRegistry.find("scripted", "other"));
            pi.setActiveTools(["bash"]);
            fs.writeFileSync("AGENTS.md", "[[new rules]]");
            await ctx.reload();
          },
        });
      },
    },
    settings: { defaultTools: ["read", "bash"] },
    args: ["--region", "us", "[[one]]", "/again", "[[two]]"],
    replies: ["[[first]]", "[[second]]"],
  },

  "--no-session writes nothing, through a fork too": {
    extensions: {
      a: (pi) =>
        pi.registerCommand("split", {
          handler: async (_args, ctx) => (
            log(ctx.sessionManager.getSessionFile()),
            void (await ctx.fork(entriesOf(ctx, "user")[1].id))
          ),
        }),
    },
    args: ["--no-session", "[[one]]", "[[two]]", "/split", "[[three]]"],
    replies: ["[[first]]", "[[second]]", "[[third]]"],
  },

  "--session names a file, and --fork copies it": {
    runs: [
      ["--session", "../agent/sessions/0-mine.jsonl", "[[one]]"],
      ["--fork", "../agent/sessions/0-mine.jsonl", "[[two]]"],
      ["--session", "../agent/sessions/0-mine.jsonl", "[[three]]"],
    ],
    replies: ["[[first]]", "[[second]]", "[[third]]"],
  },

  "a chat without a message leaves no file": {
    extensions: {
      lifecycle,
      x: (pi) => pi.registerCommand("note", { handler: async () => pi.appendEntry("t", "[[state]]") }),
    },
    args: ["/note"],
  },
};
