/** Which of the chat's tools an agent gets. */
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Agent } from "./agents.ts";

const READERS = ["read", "grep", "find", "ls"];
/** They act on the chat itself or speak to its user. */
const CHATS_OWN = ["task", "todo", "question", "propose_plan", "tool_search"];

/** Claude Code's names in lower case, where they are not Pier's too. */
const CLAUDE_NAMES = new Map([
  ["glob", "find"],
  ["multiedit", "edit"],
  ["notebookread", "read"],
  ["notebookedit", "edit"],
  ["webfetch", "fetch"],
  ["listmcpresourcestool", "list_mcp_resources"],
  ["readmcpresourcetool", "read_mcp_resource"],
]);
/** Claude Code lists these for nearly every agent. None of its work needs them, so their absence is not reported. */
const NEEDLESS = /^(?:task|agent|todo(?:read|write)|exitplanmode|bashoutput|kill(?:bash|shell))(?:\(|$)/i;

export interface ToolChoice {
  names: string[];
  /** Clauses on how that differs from what the agent's file asks for. */
  notes: string[];
}

export function chooseTools(agent: Agent, pi: ExtensionAPI): ToolChoice {
  const active = pi.getActiveTools();
  const all = pi.getAllTools().filter(({ name }) => !CHATS_OWN.includes(name));
  const usual = all.map(({ name }) => name).filter((name) => active.includes(name) || READERS.includes(name));
  // A tool that the chat could load by a search is not switched off, so an agent may ask for it.
  const deferred = all.filter(({ exposure }) => exposure === "deferred" || exposure === "codemode");
  const offered = [...usual, ...deferred.map(({ name }) => name)];
  const named = (written: string): string[] => offered.filter(matcherFor(written));

  const { disallowedTools = [], readOnly } = agent;
  const tools = agent.tools?.filter((written) => !NEEDLESS.test(written));
  const refused = disallowedTools.flatMap(named);
  const names = [...new Set(tools?.flatMap(named) ?? usual)].filter(
    (name) => !refused.includes(name) && (!readOnly || READERS.includes(name)),
  );
  const missing = tools?.filter((written) => named(written).length === 0) ?? [];
  const limited = tools?.filter((written) => written.includes("(") && !missing.includes(written)) ?? [];
  const notes = [
    missing.length > 0 && `a sub-agent here has no tool ${missing.join(" or ")}`,
    limited.length > 0 && `the chat's approval rules apply in place of the limits in ${limited.join(", ")}`,
  ];
  return { names, notes: notes.filter((note) => note !== false) };
}

/** Servers' names are spelled with `-` in one program and `_` in another. */
const plain = (name: string): string => name.toLowerCase().replaceAll("-", "_");

/** `mcp__docs` and `mcp__docs__*` both name all of a server's tools. */
function matcherFor(written: string): (name: string) => boolean {
  const bare = plain(written.replace(/\(.*/s, ""));
  const prefix = bare.endsWith("*") ? bare.slice(0, -1) : `${bare}__`;
  return (name) => [bare, CLAUDE_NAMES.get(bare)].includes(plain(name)) || plain(name).startsWith(prefix);
}
