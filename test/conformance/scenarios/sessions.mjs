// Session replacement, reload, history and messages sent by extensions.
export default {
  "a cancelled switch stops later handlers and keeps the session": {
    extensions: {
      a: (pi) => {
        pi.on("session_before_switch", (event) => (log("a", event.reason), { cancel: true }));
        pi.registerCommand("fresh", {
          handler: async (_args, ctx) => log(await ctx.newSession(), await attempt(() => ctx.cwd)),
        });
      },
      b: (pi) => void pi.on("session_before_switch", () => log("must not run")),
    },
    args: ["[[one]]", "/fresh", "[[two]]"],
    replies: ["[[first]]", "[[second]]"],
  },

  "the old ctx and pi go stale after newSession": {
    extensions: {
      a: (pi) => {
        log("factory");
        pi.on("session_start", (event) => log("start", event.reason, typeof event.previousSessionFile));
        pi.on("session_shutdown", (event) => log("shutdown", event.reason));
        pi.registerCommand("fresh", {
          handler: async (_args, ctx) => {
            await ctx.newSession({ withSession: async (next) => log("withSession", await attempt(() => next.cwd)) });
            log(
              "old ctx",
              await attempt(() => ctx.cwd),
              await attempt(() => ctx.model),
              "old pi",
              await attempt(() => pi.getActiveTools()),
            );
          },
        });
      },
    },
    args: ["[[one]]", "/fresh", "[[two]]"],
    replies: ["[[first]]", "[[second]]"],
  },

  "a saved ctx reads live values": {
    extensions: {
      a: (pi) => {
        let saved;
        pi.on(
          "session_start",
          (_event, ctx) => ((saved = ctx), log(saved.model.id, saved.isIdle(), saved.signal === undefined)),
        );
        pi.on("turn_start", () => log(saved.model.id, saved.isIdle(), saved.signal === undefined));
        pi.registerCommand("other", {
          handler: async (_args, ctx) => void (await pi.setModel(ctx.modelRegistry.find("scripted", "other"))),
        });
      },
    },
    args: ["/other", "[[go]]"],
    replies: ["[[answer]]"],
  },

  "reload picks up changed files, keeps history and gates with the new code": {
    files: {
      "agent/extensions/a/rule.ts": `export const reason = "[[old rule]]";`,
      "agent/extensions/a/index.ts": `/* prelude */
        import { reason } from "./rule.ts";
        export default (pi) => {
          pi.on("tool_call", () => ({ block: true, reason }));
          pi.on("session_start", (event) => log("start", event.reason));
          pi.on("session_shutdown", (event) => log("shutdown", event.reason));
          pi.on("resources_discover", (event) => log("discover", event.reason));
          pi.registerCommand("again", { handler: async (_args, ctx) => {
            fs.writeFileSync(process.env.PI_CODING_AGENT_DIR + "/extensions/a/rule.ts", 'export const reason = "[[new rule]]";');
            await ctx.reload();
            log("old ctx", await attempt(() => ctx.cwd));
          } });
        };`,
    },
    args: ["[[one]]", "/again", "[[two]]"],
    replies: [[["bash", { command: "true" }]], "[[first]]", [["bash", { command: "true" }]], "[[second]]"],
  },

  "the last session_before_compact result replaces earlier ones whole": {
    extensions: {
      a: (pi) => {
        const result = (preparation, rest) => ({
          compaction: {
            firstKeptEntryId: preparation.firstKeptEntryId,
            tokensBefore: preparation.tokensBefore,
            ...rest,
          },
        });
        pi.on("session_before_compact", ({ preparation }) =>
          result(preparation, { summary: "[[summary a]]", details: { note: "[[details a]]" } }),
        );
        pi.on(
          "session_before_compact",
          ({ preparation, reason, customInstructions }) => (
            log(reason, customInstructions),
            result(preparation, { summary: "[[summary b]]" })
          ),
        );
        pi.on("session_compact", (event) => log("compacted", event.fromExtension));
        pi.registerCommand("squeeze", {
          handler: (_args, ctx) =>
            new Promise((onComplete, onError) => ctx.compact({ customInstructions: "brief", onComplete, onError })),
        });
      },
    },
    settings: { compaction: { keepRecentTokens: 50 } },
    args: ["[[one]]", `[[two]] ${"filler ".repeat(100)}`, "/squeeze", "[[three]]"],
    replies: ["[[first]]", "[[second]]", "[[third]]"],
  },

  "fork copies the history before a message into a new file": {
    extensions: {
      a: (pi) => {
        pi.on("session_before_fork", (event) => log("before_fork", event.position));
        pi.on("session_start", (event, ctx) =>
          log("start", event.reason, typeof ctx.sessionManager.getHeader().parentSession),
        );
        pi.registerCommand("split", {
          handler: async (_args, ctx) =>
            void (await ctx.fork(ctx.sessionManager.getBranch().findLast((e) => e.message?.role === "user").id)),
        });
      },
    },
    args: ["[[one]]", "[[two]]", "/split", "[[two again]]"],
    replies: ["[[first]]", "[[second]]", "[[second again]]"],
  },

  "tree navigation branches in place with an extension's summary": {
    extensions: {
      a: (pi) => {
        pi.on(
          "session_before_tree",
          ({ preparation }) => (
            log("leaving", marks(preparation.entriesToSummarize)),
            { summary: { summary: "[[abandoned branch]]" } }
          ),
        );
        pi.on("session_tree", (event) => log("session_tree", event.fromExtension));
        pi.registerCommand("back", {
          handler: async (_args, ctx) =>
            void (await ctx.navigateTree(
              ctx.sessionManager.getBranch().find((e) => e.message?.role === "assistant").id,
              { summarize: true },
            )),
        });
      },
    },
    args: ["[[one]]", "[[two]]", "/back", "[[three]]"],
    replies: ["[[first]]", "[[second]]", "[[third]]"],
  },

  "entries, labels and the name survive a restart": {
    extensions: {
      a: (pi) => {
        pi.on("session_start", (_event, { sessionManager }) => {
          const saved = sessionManager.getEntries().find((e) => e.customType === "counter");
          log(pi.getSessionName(), saved?.data, saved && sessionManager.getLabel(saved.id));
        });
        pi.registerCommand("save", {
          handler: async (_args, ctx) => {
            pi.appendEntry("counter", { note: "[[private state]]" });
            pi.setLabel(ctx.sessionManager.getLeafId(), "[[bookmark]]");
            pi.setSessionName("[[my session]]");
          },
        });
      },
    },
    runs: [
      ["[[one]]", "/save"],
      ["--continue", "[[two]]"],
    ],
    replies: ["[[first]]", "[[second]]"],
  },

  "steer, followUp and nextTurn are delivered at their own points": {
    extensions: {
      a: (pi) => {
        pi.registerTool(
          tool("queue", async () => {
            pi.sendMessage({ customType: "t", content: "[[next turn]]", display: true }, { deliverAs: "nextTurn" });
            pi.sendUserMessage("[[follow up]]", { deliverAs: "followUp" });
            pi.sendUserMessage("[[steer]]", { deliverAs: "steer" });
            await sleep(50);
            return say("[[queued]]");
          }),
        );
        pi.on("input", (event) => log(event.text, event.source, event.streamingBehavior));
      },
    },
    args: ["[[one]]", "[[two]]"],
    replies: [[["queue", {}]], "[[after steer]]", "[[after follow up]]", "[[second]]"],
  },

  "agent_before_settle can add a message and ask for one more request": {
    extensions: {
      a: (pi) => {
        let asked = false;
        pi.on("agent_before_settle", ({ entries }) => {
          if (asked) return;
          asked = true;
          return {
            entries: [
              ...entries,
              { type: "custom_message", customType: "t", content: "[[check your work]]", display: false },
            ],
            continue: true,
          };
        });
        pi.on("agent_settled", (event, ctx) => log("settled", event.aborted, ctx.isIdle()));
      },
    },
    replies: ["[[draft]]", "[[checked]]"],
  },

  "a transient provider error is retried and settles once": {
    extensions: {
      a: (pi) => {
        pi.on("after_provider_response", ({ status }) => log("status", status));
        pi.on("agent_settled", () => log("settled"));
      },
    },
    settings: { retry: { baseDelayMs: 10 } },
    replies: [{ status: 503, message: "overloaded" }, "[[answer]]"],
  },

  "a permanent provider error fails the run with its message": {
    replies: [{ status: 401, message: "[[bad key]]" }],
  },
};
