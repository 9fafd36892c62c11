/** One script, played against pi and against Pier. */
import { expect, test } from "vitest";
import { COMMANDS } from "../../../src/cli/rpc/commands.ts";
import { type Command, PIER, piCommand } from "../../support/command-line.ts";
import { Hold } from "../../support/model-server.ts";
import { useProject } from "../../support/project.ts";
import { connect, type Received } from "./connect.ts";

const EXTENSION = `export default (pi) => {
  let keep = false;
  pi.on("input", ({ text, source }, ctx) => {
    if (text === "swallow") return (ctx.ui.notify(source), { action: "handled" });
  });
  pi.on("session_before_switch", () => ({ cancel: keep }));
  pi.on("session_before_fork", () => ({ cancel: keep }));
  pi.registerCommand("keep", { description: "Toggles", handler: async () => void (keep = !keep) });
  pi.registerCommand("note", { handler: async () => pi.appendEntry("note", { n: 1 }) });
  pi.on("thinking_level_select", ({ level }) => { if (level === "low") throw new Error("Too low"); });
  pi.registerCommand("quit-now", { handler: async (_, ctx) => ctx.shutdown() });
  pi.registerCommand("ask", { handler: async (_, { ui, mode, hasUI }) => {
    const answers = [
      await ui.select("Which?", ["a", "b"]),
      await ui.confirm("Sure?", "Really"),
      await ui.input("Name?", "Ann"),
      await ui.editor("Text?", "old"),
      await ui.confirm("Cancelled?", ""),
      await ui.select("Late?", ["a"], { timeout: 20 }),
      await ui.custom(() => {}),
    ];
    ui.setStatus("key", "on");
    ui.setStatus("key", undefined);
    ui.setWidget("key", ["line"], { placement: "belowEditor" });
    ui.setWidget("key", () => {});
    ui.setWidget("key", undefined);
    ui.setTitle("Title");
    ui.pasteToEditor("draft");
    ui.notify(JSON.stringify([mode, hasUI, ui.getEditorText(), ...answers]), "warning");
  } });
};`;

async function play(command: Command) {
  const project = await useProject({
    files: { "a.txt": "Ahoy" },
    agentFiles: { "extensions/script.ts": EXTENSION, "prompts/greet.md": "---\ndescription: Greets\n---\nHello $1" },
    settings: { compaction: { keepRecentTokens: 1 }, retry: { baseDelayMs: 50_000, provider: { maxRetries: 0 } } },
  });
  const { model } = project;
  const models = JSON.parse(project.read("../agent/models.json")!);
  models.providers.scripted.models[1].reasoning = true;
  project.write({ "../agent/models.json": JSON.stringify(models) });
  const { send, next, run, answer, child, records, finished } = connect(project, [], command);

  await send("get_available_models");
  await send("get_commands");
  await send("get_available_thinking_levels");
  await send("cycle_thinking_level");
  await send("set_thinking_level", { level: "off" });
  await send("cycle_model");
  await send("get_available_thinking_levels");
  await send("set_thinking_level", { level: "high" });
  await send("cycle_thinking_level");
  await send("set_thinking_level", { level: "low" });
  await next("extension_error");
  await send("set_model", { provider: "scripted", modelId: "none" });
  await send("set_model", { provider: "scripted", modelId: "main" });
  await send("set_steering_mode", { mode: "all" });
  await send("set_follow_up_mode", { mode: "all" });
  await send("set_auto_compaction", { enabled: false });
  await send("set_session_name", { name: " " });
  await send("set_session_name", { name: "Named" });
  await send("no_such_command");
  child.stdin.write("{ not json\n");
  await next({ command: "parse" });

  model.reply([["read", { path: "a.txt" }]], "It says Ahoy.");
  await run("/greet Ann");
  await send("prompt", { message: "swallow" });
  await send("steer", { message: "swallow" });
  await send("steer", { message: "/ask" });
  await send("prompt", { message: "/note" });
  const asked = send("prompt", { message: "/ask" });
  await answer("select", { value: "b" });
  await answer("confirm", { confirmed: true });
  await answer("input", { value: "Bo" });
  await answer("editor", { value: "new" });
  await answer("confirm", { cancelled: true });
  await asked;

  const held = async (message: string) => {
    const hold = new Hold();
    model.reply({ hold, text: "Held" });
    await send("prompt", { message });
    await hold.reached;
    return hold;
  };
  const hold = await held("one");
  await send("prompt", { message: "refused" });
  await send("follow_up", { message: "cleared" });
  await send("clear_queue");
  await send("steer", { message: "two" });
  await send("prompt", { message: "three", streamingBehavior: "steer" });
  await send("follow_up", { message: "four" });
  await send("get_state");
  model.reply("Steered", "Followed");
  hold.release();
  await next("agent_settled");

  await held("five");
  await send("abort");
  await next("agent_settled");
  await send("get_last_assistant_text");

  const busy = { status: 503, message: "overloaded" };
  model.reply(busy, busy);
  await send("prompt", { message: "six" });
  await next("auto_retry_start");
  await send("abort_retry");
  await next("agent_settled");
  await send("set_auto_retry", { enabled: false });
  await run("seven");

  await send("bash", { command: "echo tide; exit 3" });
  const sleeping = send("bash", { command: "echo asleep; exec sleep 50", excludeFromContext: true });
  await next({ delta: "asleep\n" });
  await send("abort_bash");
  await sleeping;

  await send("get_messages");
  await send("get_session_stats");
  const { entries } = (await send("get_entries")).data;
  await send("get_entries", { since: entries.at(-2).id });
  await send("get_entries", { since: "none" });
  await send("export_html", { outputPath: `${project.cwd}/chat.html` });
  const { sessionFile } = (await send("get_state")).data;
  const [, { entryId }] = (await send("get_fork_messages")).data.messages;

  await send("prompt", { message: "/keep" });
  await send("new_session");
  await send("fork", { entryId });
  await send("prompt", { message: "/keep" });
  await send("fork", { entryId: "none" });
  await send("fork", { entryId });
  await send("get_tree");
  await send("clone");
  await send("get_fork_messages");
  await send("set_model", { provider: "scripted", modelId: "other" });
  await send("new_session");
  await send("get_state");
  await send("switch_session", { sessionPath: sessionFile });
  model.reply("Eight");
  await run("eight");
  model.reply("Summary", "Summary");
  await send("compact", { customInstructions: "Briefly" });
  await send("prompt", { message: "/quit-now" });

  const { code } = await finished;
  const prompts = model.requests.slice(0, 9).map(({ prompt }) => prompt);
  return { code, prompts, records: records.filter(isComparable).map((record) => normalise(record, project.home)) };
}

/** Fields that differ from run to run, or hold a program's own words. Only their presence is compared. */
const UNSTABLE = new Set(
  `timestamp durationMs baseUrl sessionId sessionFile entryId parentId leafId targetId firstKeptEntryId error errorMessage
  finalError summary tokensBefore estimatedTokensAfter contextUsage`.split(/\s+/),
);

/** What one program adds for its own use. */
const PRIVATE = new Set(["pierSeen", "requests"]);

function isComparable({ type, entry }: Received, index: number, all: Received[]): boolean {
  // The two take messages off the queue at slightly different moments.
  if (type === "queue_update") return all[index + 1].type === "response";
  return entry?.type !== "context_edit";
}

function normalise(record: Received, home: string): string {
  // In an update, usage is whatever has arrived by then.
  const stable = record.type === "message_update" ? { ...record, usage: typeof record.usage } : record;
  const text = JSON.stringify(stable, (key, value) => {
    if (UNSTABLE.has(key) || (key === "id" && /^[\da-f-]{8,}$/.test(value))) return value && typeof value;
    if (PRIVATE.has(key)) return undefined;
    if (key === "excludeFromContext") return value || undefined;
    if (key === "commands") return value.filter(({ sourceInfo }: Received) => sourceInfo.source !== "builtin");
    if (value?.role === "system") return "system";
    if (Array.isArray(value) || typeof value !== "object" || !value) return value;
    return Object.fromEntries(Object.entries(value).sort(([a], [b]) => a.localeCompare(b)));
  });
  return text.replaceAll(home, "~");
}

test("every command, event and UI request is as in pi", async () => {
  const [pier, pi] = await Promise.all([play(PIER), play(piCommand())]);
  expect(Object.keys(COMMANDS).filter((name) => !pi.records.join().includes(`"command":"${name}"`))).toEqual([]);
  expect(pier).toEqual(pi);
});
