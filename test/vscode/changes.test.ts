import { basename } from "node:path";
import { expect, test, vi } from "vitest";
import type { ChatChanges } from "../../src/vscode/review/chat-changes.ts";
import { delegating, LAUNCHES } from "../compat/launches.ts";
import { startChat } from "./start-chat.ts";

const bash = (command: string) => ["bash", { command }] as [string, unknown];
const pending = async (changes: ChatChanges) =>
  [...(await changes.settled()).pending.keys()].map((path) => basename(path));

test("writes and commands are recorded, one that fails too, and what the user does afterwards is not", async () => {
  const { project, model, changes, send } = await startChat();
  model.reply([["write", { path: "a", content: "" }], bash("touch b; exit 1")], "Done");
  await send("Go");
  expect(await pending(changes)).toEqual(["a", "b"]);
  project.write({ mine: "" });
  model.reply([bash("touch c")], "Done");
  await send("Again");
  expect(await pending(changes)).toEqual(["a", "b", "c"]);
});

test("the approval check begins no checkpoint", async () => {
  const { project, model, chat, changes, send } = await startChat();
  const { host } = await chat.ready();
  await host.approver.check(
    { kind: "command", command: "true", cwd: chat.cwd, shell: "bash" },
    { toolCallId: "1", toolName: "bash" },
  );
  project.write({ mine: "" });
  model.reply([bash("touch made")], "Done");
  await send("Go");
  expect(await pending(changes)).toEqual(["made"]);
});

test.each(Object.entries(LAUNCHES))(
  "the command of a sub-agent that is %s is recorded, though the chat's turn ends meanwhile",
  async (_, launch) => {
    const { project, model, changes, send } = await startChat({
      agentFiles: { "extensions/delegate.ts": delegating(launch) },
    });
    model.reply([bash("touch began; until [ -e ../go ]; do sleep 0.05; done; touch late")], "Meanwhile", "Done");
    const delegated = send("/delegate go");
    await expect.poll(() => project.read("began")).toBe("");
    await send("Hello");
    await changes.settled();
    project.write({ "../go": "" });
    await delegated;
    await expect.poll(() => pending(changes)).toEqual(["began", "late"]);
  },
);

test("Stop does not wait for a snapshot, and the command does not run", async () => {
  const { project, model, chat, store, send } = await startChat();
  const snapshots = store.snapshots(chat.cwd);
  const take = snapshots.take.bind(snapshots);
  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  const slow = vi.spyOn(snapshots, "take").mockImplementation(() => held.then(take));
  model.reply([bash("touch made")]);
  const sent = send("Go");
  // The first is the one that is taken ahead of need.
  await expect.poll(() => slow.mock.calls.length).toBe(2);
  await Promise.all([chat.stop(), sent]);
  release();
  expect(project.read("made")).toBeUndefined();
});

test("an extension that the agent writes starts to run, and stops when that is undone", async () => {
  const { model, chat, changes, dialogs, send } = await startChat({
    mode: "ask",
    files: { ".pi/settings.json": "{}" },
  });
  const content = 'export default (pi) => pi.registerCommand("hi", { handler() {} });';
  const names = () => chat.session?.commands().map(({ name }) => name);
  model.reply([["write", { path: ".pi/extensions/hi.ts", content }]], "Done");
  void send("Go");
  await expect.poll(() => dialogs.length).toBe(1);
  dialogs[0]!.card.settle({ choice: "allow" });
  await expect.poll(names).toEqual(["hi"]);

  const checkpoints = await changes.settled();
  await checkpoints.restore((await checkpoints.planRewind(0)).changes);
  await expect.poll(names).toEqual([]);
});

test("a chat that is closed during a command has recorded its changes by then", async () => {
  const { project, model, chat, changes, send } = await startChat();
  model.reply([bash("touch began; sleep 600")]);
  void send("Go");
  await expect.poll(() => project.read("began")).toBe("");
  await chat.close();
  expect([...changes.checkpoints!.pending.keys()].map((path) => basename(path))).toEqual(["began"]);
});
