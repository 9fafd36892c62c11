import { expect, test } from "vitest";
import { EVENTS } from "../../src/runtime/events/table.ts";
import { startChat } from "../../src/testing/index.ts";
import { runPier } from "../support/command-line.ts";
import { Hold, textOf } from "../support/model-server.ts";
import { useProject } from "../support/project.ts";

/** These need a person at the screen, and the editor's tests have one. */
const INTERACTIVE = ["user_bash", "ui_prompt_start", "ui_prompt_end"];

test("every event of the table fires in the life of a chat", async () => {
  const expected = Object.keys(EVENTS).filter((type) => !INTERACTIVE.includes(type));
  const extension = `export default (pi) => {
    for (const type of ${JSON.stringify(expected)}) pi.on(type, () => console.log("fired " + type));
    pi.on("session_before_compact", (event) => ({ cancel: event.customInstructions === "cancel" }));
    const command = (name, handler) => pi.registerCommand(name, { handler });
    const firstPrompt = (ctx) => ctx.sessionManager.getEntries().find((entry) => entry.message?.role === "user").id;
    command("compact", (customInstructions, ctx) => new Promise((end) => ctx.compact({ customInstructions, onComplete: end, onError: end })));
    command("tree", (_, ctx) => ctx.navigateTree(firstPrompt(ctx)));
    command("fork", (_, ctx) => ctx.fork(firstPrompt(ctx)));
    command("new", (_, ctx) => ctx.newSession());
    command("tune", async (_, ctx) => {
      pi.setSessionName("Named");
      pi.registerMcpServer("unused", { command: "true" });
      await pi.setModel({ ...ctx.model, id: "thinker", reasoning: true });
    });
  }`;
  const project = await useProject({
    files: { ".pi/settings.json": "{}" },
    agentFiles: { "extensions/all.ts": extension },
    settings: { compaction: { keepRecentTokens: 1 } },
    replies: [[["bash", { command: "echo hi" }]]],
  });
  const prompts = ["one", "two", "/compact cancel", "/compact", "/tune", "/tree", "/fork", "/new"];
  const { stderr, code } = await runPier(project, ["--auto-approve", "--no-mcp", ...prompts]);
  expect(code, stderr).toBe(0);
  expect(new Set(stderr.match(/(?<=fired )\w+/g))).toEqual(new Set(expected));
});

test("a resumed chat that an extension switches to goes on from its own messages", async () => {
  const extension = `export default (pi) => {
    pi.on("session_start", (event) => console.log(event.reason, Boolean(event.previousSessionFile)));
    pi.registerCommand("go", { handler: (path, ctx) => ctx.switchSession(path, { withSession: (next) => next.sendUserMessage("back") }) });
  }`;
  const project = await useProject({
    agentFiles: { "extensions/a.ts": extension },
    replies: ["old reply", "other", "welcome"],
  });
  await runPier(project, ["old"]);
  const result = await runPier(project, ["new", "/go nowhere.jsonl", `/go ${project.chatFiles()[0]}`]);
  expect(result.stdout).toBe("welcome\n");
  expect(result.stderr).toMatch(/^startup false\n.*There is no chat at .*nowhere\.jsonl\.\nresume true\n$/);
  expect(project.model.requests.at(-1)!.body.messages.slice(1).map(textOf)).toEqual(["old", "old reply", "back"]);
});

test("a reload that is asked for during a run waits for its end", async () => {
  const seen: string[] = [];
  await using chat = await startChat({
    extensions: [
      (pi) => {
        pi.on("agent_settled", ({ aborted }) => void seen.push(`settled, aborted: ${aborted}`));
        pi.on("session_start", ({ reason }) => void seen.push(reason));
      },
    ],
  });
  const hold = new Hold();
  chat.model.reply({ text: ["a", hold, "b"] });
  const run = chat.send("go");
  await hold.reached;
  const reload = chat.reload();
  hold.release();
  await Promise.all([run, reload]);
  expect(seen).toEqual(["startup", "settled, aborted: false", "reload"]);
});
