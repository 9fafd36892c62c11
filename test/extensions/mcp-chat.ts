import { onTestFinished, vi } from "vitest";
import { type ChatOptions, startChat } from "../../src/testing/index.ts";
import { useFolder } from "../support/project.ts";

/** A chat with the MCP extensions, and these servers, or this text, in the user's `mcp.json`. */
export async function useMcpChat(mcpServers: object | string, { extensions = [], ...options }: ChatOptions = {}) {
  const agentDir = useFolder({
    "mcp.json": typeof mcpServers === "string" ? mcpServers : JSON.stringify({ mcpServers }),
  });
  vi.stubEnv("PI_CODING_AGENT_DIR", agentDir);
  const chat = await startChat({ ...options, extensions: ["builtin:tool-search", "builtin:mcp", ...extensions] });
  onTestFinished(async () => {
    await chat.dispose();
    vi.unstubAllEnvs();
  });
  const said = () => chat.ui.notifications.map(({ message }) => message);
  return {
    chat,
    agentDir,
    said,
    /** Runs `/mcp` and returns the last thing that it said. */
    mcp: async (args: string) => (await chat.send(`/mcp ${args}`), said().at(-1)),
    /** Sends a prompt and returns the tools that went with it, other than the built-in ones. */
    declared: async () => {
      await chat.send("hi");
      const names = chat.model.requests.at(-1)?.body.tools?.map(({ function: { name } }) => name) ?? [];
      return names.filter((name) => /mcp|tool_search/.test(name));
    },
  };
}
