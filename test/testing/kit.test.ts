import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Hold, startChat } from "../../src/testing/index.ts";
import { useFolder } from "../support/project.ts";

const file = (source: string) => join(useFolder({ "guard.ts": source }), "guard.ts");

test("a scripted call goes through a file's gate, its dialog and the real tool", async () => {
  const guard = file(`export default (pi) => pi.on("tool_call", async (event, ctx) => {
    if (!(await ctx.ui.confirm("Write?", event.input.path))) return { block: true, reason: "No." };
    event.input.content += "!";
  })`);
  await using chat = await startChat({ extensions: [guard] });
  chat.ui.answer(false, true);

  expect(await chat.call("write", { path: "a", content: "hi" })).toMatchObject({
    outcome: "blocked",
    blockedBy: "guard",
    output: "No.",
  });
  expect(await chat.call("write", { path: "b", content: "hi" })).toMatchObject({
    outcome: "done",
    input: { content: "hi!" },
  });
  expect([chat.read("a"), chat.read("b")]).toEqual([undefined, "hi!"]);
  expect(chat.ui.dialogs[0]).toEqual({ kind: "confirm", title: "Write?", message: "a" });
});

test("commands and writes outside the workspace need `unconfined`", async () => {
  const outside = join(useFolder(), "file");
  await using confined = await startChat();
  expect((await confined.call("bash", { command: "touch made" })).outcome).toBe("confined");
  expect((await confined.call("write", { path: outside, content: "" })).outcome).toBe("confined");
  expect([confined.read("made"), existsSync(outside)]).toEqual([undefined, false]);

  await using free = await startChat({ unconfined: true });
  expect(await free.call("bash", { command: "printf hi" })).toMatchObject({ outcome: "done", output: "hi" });
  expect((await free.call("bash", { command: "exit 3" })).outcome).toBe("failed");
});

test("what an extension shows, stores and sends can be asserted on", async () => {
  await using chat = await startChat({
    flags: { who: "Ada" },
    extensions: [
      (pi) => {
        pi.registerFlag("who", { type: "string" });
        pi.on("before_agent_start", (event) => ({ systemPrompt: `${event.systemPrompt}\nBe brief.` }));
        pi.registerCommand("greet", {
          handler: async (_args, { ui }) => {
            ui.setStatus("mood", ui.theme.fg("accent", "glad"));
            ui.setWidget("box", (_tui, theme) => ({ render: () => [theme.bold("drawn")], invalidate() {} }));
            ui.notify("Greeted");
            pi.appendEntry("greeted", 1);
            pi.sendUserMessage(`Hello, ${pi.getFlag("who")}`);
          },
        });
      },
    ],
  });
  await chat.send("/greet");
  expect(chat.ui.statuses).toEqual({ mood: "glad" });
  expect(chat.ui.widgets).toEqual({ box: ["drawn"] });
  expect(chat.ui.notifications).toEqual([{ message: "Greeted", type: "info" }]);
  expect(chat.model.requests[0]?.prompt).toBe("Hello, Ada");
  expect(chat.model.requests[0]?.systemPrompt).toMatch(/Be brief\.$/);

  await chat.reload();
  expect(chat.ui.widgets).toEqual({});
  expect(chat.history).toContainEqual(expect.objectContaining({ customType: "greeted", data: 1 }));
});

test("a load error and a handler's throw fail the test with their line, unless they are expected", async () => {
  await expect(startChat({ extensions: [file("\nexport default (")] })).rejects.toThrow(/guard\.ts:2: .*did not load/);
  await expect(startChat({ extensions: ["no-such-file.ts"] })).rejects.toThrow(/no-such-file/);
  await expect(startChat({ extensions: ["builtin:nothing"] })).rejects.toThrow(/builtin:nothing/);

  const extensions = [file(`export default (pi) => pi.on("agent_start", () => {\nthrow new Error("oops") })`)];
  await using strict = await startChat({ extensions });
  await expect(strict.send("go")).rejects.toThrow(/guard\.ts:2: .*agent_start: oops/);
  await using lenient = await startChat({ extensions, allowErrors: true });
  await lenient.send("go");
  expect(lenient.errors).toEqual([expect.stringContaining("oops")]);
});

test("a dialog with no answer, or one that it does not offer, fails the step", async () => {
  await using chat = await startChat({
    extensions: [
      (pi) => pi.registerCommand("pick", { handler: async (_, ctx) => void ctx.ui.select("Which?", ["a"]) }),
    ],
  });
  await expect(chat.send("/pick")).rejects.toThrow('The select dialog "Which?" has no answer');
  chat.ui.answer("b");
  await expect(chat.send("/pick")).rejects.toThrow("cannot be answered with 'b'");
});

test("a held reply can be stopped, and disposing removes the folder", async () => {
  const chat = await startChat();
  const hold = new Hold();
  chat.model.reply({ text: ["Half", hold] });
  const sent = chat.send("go");
  await hold.reached;
  await Promise.all([chat.stop(), sent]);
  expect(chat.history.at(-1)).toMatchObject({ message: { stopReason: "aborted" } });
  await chat.dispose();
  expect(existsSync(chat.cwd)).toBe(false);
});
