/** Finds the agents that Markdown files define, and what became of each file. */
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { errorMessage, formatProblem, type Problem } from "../../src/base/errors.ts";
import { descend, listFolder } from "../../src/resources/folder.ts";
import type { Context } from "../../src/runtime/contexts.ts";
import { type Finding, isOn, NOT_TRUSTED, report, SWITCHED_OFF } from "../other-agents/sources.ts";
import { readAgentFile } from "./agent-file.ts";
import { type Agent, BUILT_IN } from "./agents.ts";
import { type AgentFolder, agentFolders } from "./folders.ts";
import { chooseTools } from "./tools.ts";

/** A link to a large folder must not hold up the start, least of all in a project that is not trusted. */
const MAX_DEPTH = 3;

export interface AgentFile extends Finding {
  folder: AgentFolder;
  isBroken?: boolean;
}

export function findAgents(pi: ExtensionAPI, ctx: ExtensionContext): { agents: Agent[]; files: AgentFile[] } {
  const agents = new Map<string, Agent>();
  const files: AgentFile[] = [];
  const { trusted, isDenied } = (ctx as Context).getResourceTerms();

  function load(path: string): Omit<Finding, "path"> {
    if (isDenied(path)) return { loaded: false, note: "a deny rule covers it" };
    const { agent, ignoredFields } = readAgentFile(path);
    const key = agent.name.toLowerCase();
    if (agents.has(key)) return { loaded: false, note: `another agent is named ${agent.name}` };
    agents.set(key, agent);
    const ignored = ignoredFields.length > 0 ? [`Pier does not apply its ${ignoredFields.join(", ")}`] : [];
    // Servers connect later, so whether their tools are there cannot be told yet.
    const tools = agent.tools?.filter((name) => !name.startsWith("mcp__"));
    return { loaded: true, note: [...chooseTools({ ...agent, tools }, pi).notes, ...ignored].join("; ") || undefined };
  }

  for (const folder of agentFolders(ctx.cwd)) {
    const problems: Problem[] = [];
    const obstacle = obstacleTo(folder, pi, trusted);
    for (const { path, list } of descend(listFolder(folder.path, problems), MAX_DEPTH)) {
      if (list || !/\.md$/i.test(path) || /[/\\]readme\.md$/i.test(path)) continue;
      try {
        files.push({ path, folder, ...(obstacle ? { loaded: false, note: obstacle } : load(path)) });
      } catch (error) {
        problems.push({ severity: "warning", path, message: errorMessage(error) });
      }
    }
    for (const { path = folder.path, message } of problems)
      files.push({ path, folder, loaded: false, note: message, isBroken: true });
  }
  return { agents: [...BUILT_IN.filter(({ name }) => !agents.has(name)), ...agents.values()], files };
}

function obstacleTo(folder: AgentFolder, pi: ExtensionAPI, trusted: boolean): string | undefined {
  if (folder.isClaudes && !isOn(pi, "claude-agents")) return SWITCHED_OFF;
  if (folder.isProjects && !trusted) return NOT_TRUSTED;
  return pi.getActiveTools().includes("task") ? undefined : "the task tool is off";
}

/** Claude Code's files go on the card of other agents' set-up. Of pi's, only faults are worth a word. */
export function reportAgentFiles(files: readonly AgentFile[], pi: ExtensionAPI, { ui }: ExtensionContext): void {
  const findings: Finding[] = [];
  for (const { folder, isBroken, ...finding } of files) {
    if (folder.isClaudes) findings.push(finding);
    else if (isBroken) ui.notify(formatProblem({ path: finding.path, message: `${finding.note}` }), "warning");
  }
  report(pi, "claude-agents", findings);
}
