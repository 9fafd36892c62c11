import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { REACTION_MS } from "../../src/protocol/cards.ts";
import { DialogQueue } from "../../src/vscode/approvals/dialog-queue.ts";
import { startChat } from "./start-chat.ts";

/** `clicks` are the user's answers in turn: a button, and whether they read first. After the last they choose Review. */
async function ask(clicks: [label: string, reads?: boolean][], reason?: string) {
  const started = await startChat({ mode: "ask" });
  const shown: { detail: string; labels: string[] }[] = [];
  const queue = new DialogQueue({
    async choose(_title, detail, choices) {
      const [label, reads] = clicks[shown.length] ?? ["Review"];
      shown.push({ detail, labels: choices.map((choice) => choice.label) });
      if (reads) await sleep(REACTION_MS + 20);
      return choices.find((choice) => choice.label === label);
    },
    askReason: async () => reason,
  });
  started.model.reply([["write", { path: "a.txt", content: "text" }]], "Done");
  const sent = started.send("Write");
  await expect.poll(() => started.dialogs.length).toBe(1);
  await queue.add({ ...started.dialogs[0]!, review() {} });
  return { ...started, shown, sent };
}

test("an Allow that comes as the dialog opens is void, and the dialog comes again", async () => {
  const { project, shown, sent } = await ask([["Allow"], ["Allow edits in this chat"], ["Allow", true]]);
  await sent;
  expect(shown.map(({ detail }) => detail.includes("did not count"))).toEqual([false, true, true]);
  expect(project.read("a.txt")).toBe("text");
});

test("a request that lapses in its first moments raises no dialog", async () => {
  const { dialogs } = await ask([]);
  const titles: string[] = [];
  const queue = new DialogQueue({ choose: async (title) => void titles.push(title), askReason: async () => "" });
  setImmediate(() => dialogs[0]!.card.settle());
  await queue.add({ ...dialogs[0]!, mayExpire: true });
  expect(titles).toEqual([]);
});

test("Deny counts at once", async () => {
  const { chat, shown } = await ask([["Deny"]]);
  expect(chat.cards.all).toEqual([]);
  expect(shown).toMatchObject([{ labels: ["Review", "Allow", "Allow edits in this chat", "Say Why Not…", "Deny"] }]);
});

test("a reason from the dialog reaches the model", async () => {
  const { model, sent } = await ask([["Say Why Not…"]], "Use b.txt");
  await sent;
  expect(JSON.stringify(model.requests.at(-1)?.body.messages.at(-1))).toContain("and said: Use b.txt");
});

test("backing out of the reason decides nothing", async () => {
  const { chat } = await ask([["Say Why Not…"]]);
  expect(chat.cards.all).toHaveLength(1);
});
