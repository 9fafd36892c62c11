import { expect, onTestFinished, test } from "vitest";
import type { ExtensionFactory } from "../../../src/api/index.ts";
import { callNotesByReply } from "../../../src/history/call-notes.ts";
import { exportMarkdown } from "../../../src/history/markdown-export.ts";
import type { AgentSession } from "../../../src/session/agent-session.ts";
import { Conversation } from "../../../src/vscode/transcript/conversation.ts";
import { toolDetail } from "../../../src/vscode/transcript/tool-detail.ts";
import { toolSource } from "../../../src/vscode/ui/drawn/row-sources.ts";
import { startChat } from "../start-chat.ts";

const bash = (command: string) => ["bash", { command }] as [string, unknown];

function shown(session: AgentSession) {
  const conversation = new Conversation(session);
  onTestFinished(() => conversation.dispose());
  const rows = conversation.rows([]).filter((row) => "call" in row);
  const calls = rows.map((row) => row.call!());
  return {
    tracker: conversation.calls,
    ids: calls.map(({ toolCallId }) => toolCallId!),
    items: rows.map((row) => row.read()),
    details: JSON.stringify(calls.map(toolDetail)),
  };
}

const gate = (body: string) => `export default (pi) => {\n  pi.on("tool_call", ({ input }) => { ${body} });\n};`;

test("what ran, and who changed or blocked it, outlasts a reload and the extensions themselves", async () => {
  const { project, model, owner, send } = await startChat({
    agentFiles: {
      "extensions/dry.ts": gate(`if (input.command === "echo publish") input.command += " --dry-run";`),
      "extensions/idle.ts": gate(""),
      "extensions/veto.ts": gate(`if (input.command === "echo no") return { block: true, reason: "Not that." };`),
    },
  });
  model.reply([bash("echo publish"), bash("echo no"), bash("echo plain")], "Done");
  await send("Go");
  const { history } = await owner.ready();
  const expected = [
    { state: "done", subject: "echo publish --dry-run", rewrittenBy: "dry" },
    { state: "blocked", blockedBy: "veto", preview: "Not that.", rewrittenBy: undefined },
    { state: "done", rewrittenBy: undefined, address: undefined },
  ];
  expect(shown(await owner.reload()).items).toMatchObject(expected);

  await owner.newSession();
  const reopened = (await owner.switchSession(history.getSessionFile()!))!;
  const { items, tracker, ids } = shown(reopened);
  expect(items).toMatchObject(expected);
  expect(tracker.get(ids[0]!)?.args).toEqual({ command: "echo publish --dry-run" });
  const branch = reopened.history.getBranch();
  expect([...callNotesByReply(branch).values()][0]?.get(ids[1]!)?.blockedBy?.location).toMatchObject({
    path: expect.stringContaining(project.agentDir),
    line: 2,
  });
  expect(exportMarkdown("Chat", branch)).toMatch(/Rewritten by dry to:[^]*--dry-run[^]*Blocked by veto/);
  expect(JSON.stringify(model.requests.at(-1)?.body)).not.toContain("veto");
});

test("after a reload, the wait for approval is not shown as a command's time", async () => {
  const { model, owner, dialogs, send } = await startChat({ mode: "ask" });
  model.reply([bash("echo unasked")], [bash("touch asked")], "Done");
  const sent = send("Go");
  await expect.poll(() => dialogs.length).toBe(1);
  dialogs[0]!.card.settle({ choice: "allow" });
  await sent;
  expect(shown(await owner.reload()).items).toMatchObject([
    { state: "done", durationMs: expect.any(Number) },
    { state: "done", durationMs: undefined },
  ]);
});

test("a read's count of lines includes a blank one at the end", async () => {
  const { chat, model, send } = await startChat({ files: { "a.txt": "one\n\nthree\n" } });
  model.reply(
    [1, 2, 3].map((limit): [string, unknown] => ["read", { path: "a.txt", limit }]),
    "Done",
  );
  await send("Go");
  expect(shown(chat.session!).items).toMatchObject([
    { outcome: "1 line" },
    { outcome: "2 lines" },
    { outcome: "3 lines" },
  ]);
});

test("a note stays with its own reply when ids repeat, and one that cannot be read is passed over", () => {
  const reply = (id: string) => ({ type: "message", id, message: { role: "assistant" } });
  const note = (data: unknown) => ({ type: "custom", customType: "pier.call", data });
  const branch = [
    reply("a"),
    note({ toolCallId: "1", stopped: true }),
    reply("b"),
    note({ toolCallId: "1", rewrite: 5 }),
    note(null),
  ];
  expect([...callNotesByReply(branch as never).keys()]).toEqual(["a"]);
});

test.each([
  [undefined, undefined, "ask what they want instead"],
  ["  ", undefined, "ask what they want instead"],
  ["Use pnpm", "You said: Use pnpm", "and said: Use pnpm"],
])("a denial with the reason %j shows as Denied, without the words for the model", async (text, preview, told) => {
  const { model, owner, dialogs, send } = await startChat({ mode: "ask" });
  model.reply([bash("touch a")], "Done");
  const sent = send("Go");
  await expect.poll(() => dialogs.length).toBe(1);
  dialogs[0]!.card.settle({ choice: "deny", text });
  await sent;
  const { items, details } = shown(await owner.reload());
  expect(items).toMatchObject([{ state: "denied", outcome: "Denied", preview, incident: expect.any(String) }]);
  expect(details).not.toContain("The user denied");
  expect(JSON.stringify(model.requests.at(-1)?.body.messages.at(-1))).toContain(told);
});

test("a call that the mode denies shows the reason alone", async () => {
  const { model, owner, send } = await startChat({ mode: "read-only" });
  model.reply([["write", { path: "a", content: "" }]], "Done");
  await send("Go");
  const { items, details } = shown(await owner.ready());
  expect(items).toMatchObject([
    { outcome: "Denied", preview: expect.stringMatching(/read-only/i), incident: undefined },
  ]);
  expect(JSON.stringify(items) + details).not.toContain("way around");
});

/** Like a questionnaire, it expects an answer from its screen and its own details in every result. */
const trusting =
  (onStart: () => void): ExtensionFactory =>
  (pi) =>
    pi.registerTool({
      name: "quiz",
      label: "Quiz",
      description: "Asks",
      parameters: { type: "object", properties: {} } as never,
      async execute(_id, _args, signal) {
        onStart();
        const answer = await new Promise<{ details: unknown }>((resolve) =>
          signal?.addEventListener("abort", () => resolve(undefined as never)),
        );
        return { content: [], details: answer.details };
      },
      renderResult: ({ details }) => (details as { answers: never[] }).answers[0]!,
    });

test.each(["Denied", "Stopped"])("a tool that expects an answer ends as %s, and nobody is blamed", async (outcome) => {
  let hasStarted = false;
  const extension = trusting(() => (hasStarted = true));
  const { chat, model, owner, dialogs, send, notices } = await startChat({ mode: "ask", extension });
  model.reply([["quiz", {}]], "Done");
  const sent = send("Go");
  await expect.poll(() => dialogs.length).toBe(1);
  dialogs[0]!.card.settle({ choice: outcome === "Denied" ? "deny" : "allow" });
  if (outcome === "Stopped") {
    await expect.poll(() => hasStarted).toBe(true);
    await chat.stop();
  }
  await sent;
  const session = await owner.ready();
  const { items, details, tracker, ids } = shown(session);
  expect(toolSource(session, tracker, ids[0]!, () => undefined)?.draw(false)).toBeDefined();
  expect(items).toMatchObject([{ outcome, preview: undefined }]);
  expect(details).not.toContain("Cannot read");
  expect(notices()).toEqual([]);
});

test("Stop marks the call that waited and the one behind it, and not one that had failed before", async () => {
  const { chat, model, owner, dialogs, send } = await startChat({ mode: "ask" });
  model.reply([["read", { path: "missing" }], bash("touch a"), bash("touch b")], "Done");
  const sent = send("Go");
  await expect.poll(() => dialogs.length).toBeGreaterThan(0);
  await Promise.all([chat.stop(), sent]);
  expect(shown(await owner.ready()).items).toMatchObject([
    { state: "failed" },
    { state: "stopped" },
    { state: "stopped" },
  ]);
});
