import { expect, test } from "vitest";
import { createBashToolDefinition } from "../../src/tools/bash.ts";
import { builtinExecutor } from "../../src/tools/builtin-tools.ts";
import { createEditToolDefinition } from "../../src/tools/edit.ts";
import { createReadToolDefinition } from "../../src/tools/read.ts";
import { context, deny, textOf, workspace } from "./workspace.ts";

test("a tool is known by its implementation, not its name", () => {
  const read = createReadToolDefinition("/");
  const renamed = { ...read, name: "look" };
  expect(builtinExecutor(renamed)).toBeDefined();
  expect(builtinExecutor({ ...read, execute: read.execute.bind(read) })).toBeUndefined();
});

test.each(["read", "grep", "find", "ls"])("%s asks before it looks", async (name) => {
  const { call, actions, path } = workspace();
  await expect(call(name, { path: "missing", pattern: "x" }, { decide: deny })).rejects.toThrow("Denied.");
  expect(actions).toEqual([{ kind: "read", path: path("missing") }]);
});

test("an extension can call a tool itself, with a hook", async () => {
  const bash = createBashToolDefinition(workspace().cwd, {
    spawnHook: (job) => ({ ...job, env: { ...job.env, WORD: "hi" } }),
  });
  expect(textOf(await bash.execute("call", { command: "echo $WORD" }, undefined, undefined, context))).toBe("hi\n");
});

test("a tool with an extension's operations uses them, and is not one of Pier's", async () => {
  let remote = "\uFEFFold\r\n";
  const edit = createEditToolDefinition(workspace().cwd, {
    operations: {
      access: () => Promise.resolve(),
      readFile: () => Promise.resolve(Buffer.from(remote)),
      writeFile: (_path, text) => Promise.resolve(void (remote = text)),
    },
  });
  await edit.execute("call", { path: "a", edits: [{ oldText: "old", newText: "new" }] }, undefined, undefined, context);
  expect(remote).toBe("\uFEFFnew\r\n");
  expect(builtinExecutor(edit)).toBeUndefined();
});
