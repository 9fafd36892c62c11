import { expect, test } from "vitest";
import { startChat } from "../../src/testing/index.ts";

const start = (name: string) =>
  startChat({ extensions: [`extensions/templates/${name}.ts`], files: { "a.txt": "one two\nthree" } });

test.each([
  ["git push --force", "blocked"],
  ["git -C app push -uf origin", "blocked"],
  ["git push origin +main", "blocked"],
  ["git push --follow-tags origin bug-fix", "confined"],
])("the gate: %s is %s", async (command, outcome) => {
  await using chat = await start("gate");
  expect((await chat.call("bash", { command })).outcome).toBe(outcome);
});

test("the tool", async () => {
  await using chat = await start("tool");
  expect((await chat.call("count_words", { path: "a.txt" })).output).toBe("3 words");
});

test("the command", async () => {
  await using chat = await start("command");
  chat.ui.answer("bugs");
  await chat.send("/critique");
  expect(chat.model.requests[0]?.prompt).toMatch(/look for bugs\.$/);
});

test("the transform", async () => {
  await using chat = await start("transform");
  await chat.send("?? why");
  expect(chat.model.requests[0]?.prompt).toBe("Answer in one sentence: why");
});

test("the widget", async () => {
  await using chat = await start("widget");
  await chat.call("read", { path: "a.txt" });
  expect(chat.ui.widgets).toEqual({ "tool-calls": ["Tool calls: 1"] });
});
