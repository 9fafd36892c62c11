// Compaction and the tree of a conversation.
const long = (marker) => `${marker} ${"filler ".repeat(100)}`;
const overflow = { status: 400, message: "Your input exceeds the context window of this model" };
const keepLittle = { compaction: { keepRecentTokens: 50 } };

const watcher = (pi) => {
  for (const name of ["session_before_compact", "session_compact", "session_compact_failed"]) {
    pi.on(name, (event) => log(name, event.reason, event.willRetry, event.aborted, event.fromExtension));
  }
  pi.on("agent_settled", () => log("settled"));
  pi.registerCommand("squeeze", {
    handler: async (customInstructions, ctx) => log(await attempt(() => compact(ctx, { customInstructions }))),
  });
};

const summarizer = (pi) => {
  pi.on("session_before_compact", ({ preparation: p }) => {
    log(p.isSplitTurn, marks(p.messagesToSummarize), marks(p.turnPrefixMessages), p.previousSummary);
    return {
      compaction: { summary: "[[summary]]", firstKeptEntryId: p.firstKeptEntryId, tokensBefore: p.tokensBefore },
    };
  });
};

export default {
  "the model summarises, and a second summary builds on the first": {
    extensions: { watcher },
    settings: keepLittle,
    args: ["[[one]]", long("[[two]]"), "/squeeze [[focus]]", long("[[three]]"), "/squeeze", "[[four]]"],
    replies: ["[[first]]", "[[second]]", "[[summary 1]]", "[[third]]", "[[summary 2]]", "[[fourth]]"],
  },

  "a full context is compacted": {
    extensions: { watcher },
    settings: keepLittle,
    args: ["[[one]]", long("[[two]]"), "[[three]]"],
    replies: ["[[first]]", { text: "[[second]]", usage: { input: 127000, output: 10 } }, "[[summary]]", "[[third]]"],
  },

  "with compaction switched off a full context stays": {
    extensions: { watcher },
    settings: { compaction: { enabled: false, keepRecentTokens: 50 } },
    args: ["[[one]]", long("[[two]]"), "[[three]]"],
    replies: ["[[first]]", { text: "[[second]]", usage: { input: 127000, output: 10 } }, "[[third]]"],
  },

  "an overflow compacts, an input that is over the budget too, and tries again": {
    extensions: { watcher, summarizer },
    settings: keepLittle,
    args: ["[[one]]", long("[[two]]")],
    replies: ["[[first]]", overflow, "[[second]]"],
  },

  "an overflow keeps a short prompt as it is, and is recovered from only once": {
    extensions: { watcher },
    settings: keepLittle,
    args: ["[[one]]", long("[[two]]"), "[[three]]"],
    replies: ["[[first]]", "[[second]]", overflow, "[[summary]]", overflow],
  },

  "a cancelled compaction changes nothing": {
    extensions: { watcher, x: (pi) => void pi.on("session_before_compact", () => ({ cancel: true })) },
    settings: keepLittle,
    args: ["[[one]]", long("[[two]]"), "/squeeze", "[[three]]"],
    replies: ["[[first]]", "[[second]]", "[[third]]"],
  },

  "a failed summary changes nothing": {
    extensions: { watcher },
    settings: keepLittle,
    args: ["[[one]]", long("[[two]]"), "/squeeze", "[[three]]"],
    replies: ["[[first]]", "[[second]]", { status: 401 }, "[[third]]"],
  },

  "a short chat has nothing to compact": {
    extensions: { watcher },
    args: ["[[one]]", "/squeeze", "[[two]]"],
    replies: ["[[first]]", "[[second]]"],
  },

  "a cut inside a turn keeps a tool call with its result": {
    extensions: {
      watcher,
      summarizer,
      x: (pi) => {
        pi.registerTool(tool("work", async (_id, { value }) => say(`${value} ${"filler ".repeat(100)}`)));
      },
    },
    settings: { compaction: { keepRecentTokens: 250 } },
    args: ["[[one]]", "[[two]]", "/squeeze", "[[three]]"],
    replies: [
      "[[first]]",
      ...["[[a]]", "[[b]]", "[[c]]"].map((value) => [["work", { value }]]),
      "[[second]]",
      "[[third]]",
    ],
  },

  "going back to a user message leaves it out, and the label goes on the target": {
    extensions: {
      a: (pi) => {
        pi.on("session_tree", (event) => log("tree", event.summaryEntry, event.newLeafId === event.oldLeafId));
        pi.registerCommand("back", {
          handler: async (_args, ctx) => {
            const { id } = entriesOf(ctx, "user").at(-1);
            log((await ctx.navigateTree(id, { label: "[[label]]" })).cancelled, ctx.sessionManager.getLabel(id));
            log(await attempt(() => ctx.navigateTree("nowhere")));
          },
        });
      },
    },
    args: ["[[one]]", "[[two]]", "/back", "[[three]]"],
    replies: ["[[first]]", "[[second]]", "[[third]]"],
  },

  "the model summarises a branch that is left": {
    extensions: {
      a: (pi) => {
        pi.on("session_before_tree", () => ({ customInstructions: "[[from the handler]]" }));
        pi.on("session_tree", (event) => log(marks(event.summaryEntry), event.fromExtension));
        pi.registerCommand("back", {
          handler: async (_args, ctx) =>
            void (await ctx.navigateTree(entriesOf(ctx, "assistant")[0].id, { summarize: true })),
        });
      },
    },
    args: ["[[one]]", "[[two]]", "/back", "[[three]]"],
    replies: ["[[first]]", "[[second]]", "[[branch notes]]", "[[third]]"],
  },

  "navigation and fork can be cancelled": {
    extensions: {
      a: (pi) => {
        for (const name of ["session_before_tree", "session_before_fork"]) pi.on(name, () => ({ cancel: true }));
        pi.registerCommand("try", {
          handler: async (_args, ctx) => {
            const { id } = entriesOf(ctx, "user")[0];
            log((await ctx.navigateTree(id)).cancelled, (await ctx.fork(id)).cancelled);
          },
        });
      },
    },
    args: ["[[one]]", "/try", "[[two]]"],
    replies: ["[[first]]", "[[second]]"],
  },
};
