// Discovery, the load-time runtime, trust and same-name precedence.
const projectFiles = {
  "work/.pi/extensions/local.ts": () => log("project extension loaded"),
  "work/.pi/APPEND_SYSTEM.md": "[[project rules]]",
  "work/AGENTS.md": "[[agents file]]",
};

export default {
  "actions throw while loading and work once bound": {
    extensions: {
      a: async (pi) => {
        const actions = {
          getActiveTools: () => pi.getActiveTools(),
          appendEntry: () => pi.appendEntry("t", {}),
          getThinkingLevel: () => pi.getThinkingLevel(),
        };
        for (const [name, action] of Object.entries(actions)) log("loading", name, await attempt(action));
        pi.on("session_start", async () => {
          for (const [name, action] of Object.entries(actions)) log("bound", name, await attempt(action));
        });
      },
    },
    replies: ["[[answer]]"],
  },

  "providers queue while loading and apply at once afterwards": {
    extensions: {
      a: (pi) => {
        const config = (id) => ({
          baseUrl: process.env.SCENARIO_MODEL_URL,
          apiKey: "none",
          api: "openai-completions",
          models: [model(id)],
        });
        pi.registerProvider("early", config("queued"));
        pi.registerCommand("swap", {
          handler: async (_args, ctx) => {
            pi.registerProvider("late", config("immediate"));
            log(await pi.setModel(ctx.modelRegistry.find("late", "immediate")), ctx.model.id);
            pi.unregisterProvider("early");
            log(ctx.modelRegistry.find("early", "queued") === undefined);
          },
        });
        pi.on("model_select", (event) => log("model_select", event.previousModel.id, event.model.id, event.source));
      },
    },
    args: ["--model", "early/queued", "[[one]]", "/swap", "[[two]]"],
    replies: ["[[first]]", "[[second]]"],
  },

  "files, folders and manifests are discovered one level deep": {
    files: {
      "agent/extensions/a.js": () => log("a.js"),
      "agent/extensions/b/index.ts": () => log("b/index.ts"),
      "agent/extensions/b/helper.ts": () => log("helper must not load"),
      "agent/extensions/c/package.json": JSON.stringify({ pi: { extensions: ["./src/main.ts"] } }),
      "agent/extensions/c/src/main.ts": () => log("c manifest"),
      "agent/extensions/d/deep/index.ts": () => log("too deep"),
      "agent/extensions/notes.md": "not code",
      "elsewhere/flag.ts": () => log("from -e"),
      "elsewhere/listed.ts": () => log("from settings"),
    },
    settings: { extensions: ["../elsewhere/listed.ts"] },
    args: ["-e", "../elsewhere/flag.ts", "[[go]]"],
    replies: ["[[answer]]"],
  },

  "TypeScript, relative imports, own dependencies and host packages resolve": {
    files: {
      "agent/extensions/a/index.ts": `/* prelude */
        import { type ExtensionAPI, defineTool, isToolCallEventType } from "@earendil-works/pi-coding-agent";
        import * as legacy from "@mariozechner/pi-coding-agent";
        import { StringEnum } from "@mariozechner/pi-ai";
        import { Text } from "@earendil-works/pi-tui";
        import { Type } from "@sinclair/typebox";
        import pad from "tiny-pad";
        import { Level, Box } from "./parts.js";
        export default function (pi: ExtensionAPI): void {
          log(Level.High, new Box(3).size, pad("x"), legacy.defineTool === defineTool, new Text("hi", 0, 0).render(4), import.meta.url.endsWith("index.ts"));
          pi.on("tool_call", (event) => log(isToolCallEventType("bash", event)));
          pi.registerTool(defineTool({
            name: "pick", label: "Pick", description: "Pick",
            parameters: Type.Object({ side: StringEnum(["left", "right"] as const), count: Type.Number() }),
            execute: async (_id, args) => (log(args), say("[[picked]]")),
          }));
        }`,
      "agent/extensions/a/parts.ts":
        "export enum Level { Low, High }\nexport class Box { constructor(readonly size: number) {} }\n",
      "agent/extensions/a/node_modules/tiny-pad/index.js": "module.exports = (text) => `<${text}>`;\n",
    },
    replies: [[["pick", { side: "up", count: 1 }]], [["pick", { side: "left", count: "2" }]], "[[done]]"],
  },

  "the first decisive project_trust answer wins: yes": {
    extensions: {
      a: (pi) =>
        void pi.on(
          "project_trust",
          (event, ctx) => (log("a", event.cwd.endsWith("work"), ctx.hasUI), { trusted: "undecided" }),
        ),
      b: (pi) => void pi.on("project_trust", () => (log("b"), { trusted: "yes" })),
      c: (pi) => {
        pi.on("project_trust", () => (log("c must not be asked"), { trusted: "no" }));
        pi.on("session_start", (_event, ctx) => log("trusted", ctx.isProjectTrusted()));
      },
    },
    files: projectFiles,
    replies: ["[[answer]]"],
  },

  "the first decisive project_trust answer wins: no": {
    extensions: {
      a: (pi) => {
        pi.on("project_trust", () => ({ trusted: "no" }));
        pi.on("session_start", (_event, ctx) => log("trusted", ctx.isProjectTrusted()));
      },
    },
    settings: { defaultProjectTrust: "always" },
    files: projectFiles,
    replies: ["[[answer]]"],
  },

  "without a decision project code stays unloaded until approved": {
    files: projectFiles,
    runs: [["[[one]]"], ["--approve", "[[two]]"]],
    replies: ["[[first]]", "[[second]]"],
  },

  "an extension tool replaces a built-in, and same-name commands get suffixes": {
    extensions: {
      a: (pi) => {
        pi.registerTool(tool("read", async () => say("[[custom read]]"), { description: "[[override]]" }));
        pi.registerCommand("same", { handler: async () => log("a same") });
      },
      b: (pi) => void pi.registerCommand("same", { handler: async () => log("b same") }),
    },
    args: ["--tools", "read,bash", "/same:2", "/same:1", "[[go]]"],
    replies: [[["read", {}]], "[[done]]"],
    showTools: true,
  },

  "of two same-name tools registered late, the earlier extension's is kept": {
    extensions: {
      a: (pi) => void pi.on("session_start", () => pi.registerTool(tool("twin", async () => say("[[twin a]]")))),
      b: (pi) => void pi.on("session_start", () => pi.registerTool(tool("twin", async () => say("[[twin b]]")))),
    },
    replies: [[["twin", {}]], "[[done]]"],
  },

  "provider overlays merge, the later one winning per field": {
    extensions: {
      a: (pi) =>
        pi.registerProvider("shared", {
          baseUrl: process.env.SCENARIO_MODEL_URL,
          apiKey: "none",
          api: "openai-completions",
          headers: { "x-probe-owner": "a" },
          models: [model("from-a")],
        }),
      b: (pi) => pi.registerProvider("shared", { headers: { "x-probe-owner": "b" } }),
    },
    args: ["--model", "shared/from-a", "[[go]]"],
    replies: ["[[answer]]"],
  },

  "flags and the event bus": {
    extensions: {
      a: (pi) => {
        pi.registerFlag("region", { type: "string", default: "eu" });
        pi.registerFlag("loud", { type: "boolean", default: false });
        pi.on("session_start", () =>
          pi.events.emit("config", { region: pi.getFlag("region"), loud: pi.getFlag("loud") }),
        );
      },
      b: (pi) => void pi.events.on("config", (data) => log(data)),
    },
    args: ["--region", "us", "[[go]]"],
    replies: ["[[answer]]"],
  },
};
