import { expect, test } from "vitest";
import { callNoteOf } from "../../src/history/call-notes.ts";
import { APPROVAL_MODE } from "../../src/protocol/approvals.ts";
import { textOf } from "../support/model-server.ts";
import { startChat } from "./start-chat.ts";

const write = (path: string) => ["write", { path, content: "text" }] as [string, unknown];

async function asking(...paths: string[]) {
  const started = await startChat({ mode: "ask" });
  started.model.reply(paths.map(write), "Done");
  const sent = started.send("Write");
  await expect.poll(() => started.dialogs.length).toBeGreaterThan(0);
  return { ...started, sent, card: started.dialogs[0]!.card };
}

test.each([
  ["allow", "text"],
  ["deny", undefined],
])("the answer %s decides the call and takes the card down", async (choice, content) => {
  const { project, chat, card, sent } = await asking("a.txt");
  expect([project.read("a.txt"), chat.cards.all.length]).toEqual([undefined, 1]);
  card.settle({ choice });
  await sent;
  expect([project.read("a.txt"), chat.cards.all]).toEqual([content, []]);
});

test("a wider Allow covers the batch, and ends with the conversation", async () => {
  const { project, approvals, owner, card, sent } = await asking("a.txt", "b.txt");
  card.settle({ choice: "wider" });
  await sent;
  expect([project.read("b.txt"), approvals.rules.size]).toEqual(["text", 1]);
  await owner.newSession();
  expect(approvals.rules.size).toBe(0);
});

test("a new mode is shown, and answers what was waiting", async () => {
  const { project, chat, approvals, sent } = await asking("a.txt");
  approvals.setMode("auto-edit");
  await sent;
  expect([project.read("a.txt"), chat.link.get(APPROVAL_MODE)?.label]).toEqual(["text", "Auto-edit"]);
});

test("a waiting call that a new mode rules out is denied as in that mode, and not in the user's name", async () => {
  const { project, chat, approvals, model, send, sent } = await asking("a.txt");
  approvals.setMode("read-only");
  await sent;
  model.reply([write("a.txt")], "Done");
  await send("Again");
  const { messages } = model.requests.at(-1)!.body;
  const [waiting, later] = messages.filter(({ role }) => role === "tool").map(textOf);
  expect([waiting, project.read("a.txt")]).toEqual([later, undefined]);
  const notes = chat.session!.history.getBranch().flatMap((entry) => callNoteOf(entry) ?? []);
  expect(notes.map(({ denial }) => denial?.by)).toEqual(["policy", "policy"]);
});

test("the model hears once when Read-only mode begins and ends, with its prompt unchanged", async () => {
  const { approvals, model, send } = await startChat({ mode: "ask" });
  for (const mode of ["ask", "read-only", "read-only", "auto-edit", "ask"] as const) {
    approvals.setMode(mode);
    model.reply("Yes");
    await send(mode);
  }
  const last = model.requests.at(-1)!.body;
  for (const { body } of model.requests)
    expect([last.tools, last.messages.slice(0, body.messages.length)]).toEqual([body.tools, body.messages]);
  expect(last.messages.flatMap((message) => (message.role === "user" ? textOf(message) : []))).toEqual([
    "ask",
    expect.stringContaining("Read-only mode. Edits are denied"),
    "read-only",
    "read-only",
    expect.stringContaining("no longer limited"),
    "auto-edit",
    "ask",
  ]);
});

test.for([
  [{ mode: "read-only" }, "Read-only mode"],
  [{ restricted: true }, "Restricted Mode"],
] as const)("with %j, the first request says so", async ([options, words]) => {
  const { model, send } = await startChat({ ...options, replies: ["Yes"] });
  await send("Go");
  expect(textOf(model.requests[0]!.body.messages.at(-2)!)).toContain(words);
});

test("a mode that is chosen after a failure is told with the next try", async () => {
  const { approvals, chat, model, send } = await startChat({ replies: [{ status: 401 }, "Yes"] });
  await send("Go");
  approvals.setMode("read-only");
  await chat.session!.tryAgain();
  expect(textOf(model.requests[1]!.body.messages.at(-1)!)).toContain("Read-only mode");
});

test("an answer that comes after Stop is dropped", async () => {
  const { project, chat, card, sent } = await asking("a.txt");
  await chat.stop();
  card.settle({ choice: "allow" });
  await sent;
  expect(project.read("a.txt")).toBeUndefined();
});

test("a mode stays with its conversation, and another one has the default", async () => {
  const { chat, owner, approvals, model, send } = await startChat({ mode: "ask" });
  const files: string[] = [];
  for (const name of ["Older", "Newer"]) {
    const { history } = (await owner.newSession())!;
    model.reply("Yes");
    await send(name);
    files.push(history.getSessionFile()!);
  }
  approvals.setMode("auto");
  const modes = [];
  for (const move of [
    () => owner.reload(),
    () => owner.switchSession(files[0]!),
    () => owner.switchSession(files[1]!),
    () => owner.fork(chat.session!.history.getLeafId()!, "at"),
    () => owner.switchSession(files[1]!),
    () => owner.newSession(),
  ]) {
    await move();
    modes.push(`${approvals.mode} ${chat.link.get(APPROVAL_MODE)?.label}`);
  }
  expect(modes).toEqual(["auto Auto", "ask Ask", "auto Auto", "ask Ask", "auto Auto", "ask Ask"]);
});

test("a mode chosen while the chat is still starting is for its first conversation", async () => {
  const { chat, owner, approvals } = await startChat({ mode: "auto" });
  expect(chat.session).toBeUndefined();
  approvals.setMode("read-only");
  await chat.ready();
  expect(approvals.mode).toBe("read-only");
  await owner.newSession();
  expect(approvals.mode).toBe("auto");
});

test("the mode in an earlier version's record goes to that record's conversation alone", async () => {
  const record = { sessionId: "earlier", memory: { approvalMode: "auto" } };
  const { chat, approvals, modes } = await startChat({ mode: "ask", record });
  // This chat opens another history, as it does when its own is in use.
  await chat.ready();
  expect([modes.get("earlier"), approvals.mode, chat.memory.get("approvalMode")]).toEqual(["auto", "ask", undefined]);
});

test("a reason for denying an extension's question reaches the model too", async () => {
  const { approvals, dialogs, model, send } = await startChat({
    extension: (pi) =>
      pi.on("tool_call", async ({ toolCallId, input }) => {
        const caller = { extension: { name: "probe" }, gate: { toolCallId, input } } as never;
        return { block: (await approvals.askForGate(caller, { title: "Sure?" })) !== 0 };
      }),
  });
  model.reply([write("a.txt")], "Done");
  const sent = send("Write");
  await expect.poll(() => dialogs.length).toBe(1);
  dialogs[0]!.card.settle({ choice: "deny", text: "/tmp is the place" });
  await sent;
  expect(JSON.stringify(model.requests.at(-1)?.body.messages.slice(-2))).toMatch(
    /blocked this call.*\/tmp is the place/,
  );
});
