import { expect, test } from "vitest";
import { rankTools } from "../../extensions/tool-search/rank.ts";
import type { ExtensionAPI, ToolExposure } from "../../src/api/index.ts";
import { startChat } from "../../src/testing/index.ts";

const tools = [
  { name: "createIssue", description: "Opens a ticket", parameters: {} },
  { name: "list_issues", description: "Lists tickets, and issues that were closed", parameters: {} },
  { name: "run", description: "Runs SQL", parameters: { properties: { table: { description: "A database query" } } } },
  {
    name: "send",
    description: "Sends it",
    parameters: {},
    namespace: { name: "mcp__chat", description: "Team messages" },
  },
];

test.each([
  ["create an issue", ["createIssue", "list_issues"]],
  ["list_issues", ["list_issues", "createIssue"]],
  ["QUERIES", ["run"]],
  ["message", ["send"]],
  ["weather", []],
  ["", []],
])("%j finds %j", (query, names) => {
  expect(rankTools(tools, query).map(({ name }) => name)).toEqual(names);
});

test("a search waits for tools that are on their way, loads no hidden one, and says which failed", async () => {
  const extension = (pi: ExtensionAPI) => {
    const register = (name: string, exposure: ToolExposure) =>
      pi.registerTool({
        name,
        label: name,
        description: "Measures",
        parameters: { type: "object" },
        exposure,
        execute: async () => ({ content: [{ type: "text", text: "42" }], details: {} }),
      });
    register("secret", "hidden");
    pi.on("tool_call", ({ toolName }) => {
      if (toolName !== "tool_search") return;
      const later = new Promise((resolve) => setTimeout(resolve, 300));
      pi.registerPendingNamespace(
        { name: "lab" },
        later.then(() => register("lab__measure", "deferred")),
      );
      pi.registerPendingNamespace(
        { name: "shed" },
        later.then(() => Promise.reject(new Error("no key"))),
      );
    });
  };
  await using chat = await startChat({
    extensions: ["builtin:tool-search", extension],
    settings: { defaultTools: ["+tool_search"] },
  });
  expect((await chat.call("tool_search", { query: "measure" })).output).toBe(
    "You can now call these tools:\n- lab__measure: Measures\n\nshed failed: no key",
  );
  expect((await chat.call("lab__measure", {})).output).toBe("42");
});
