import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Command, start } from "../support/command-line.ts";
import type { ModelRequest, Reply, WireMessage } from "../support/model-server.ts";
import { createProject, writeFiles } from "../support/project.ts";
import * as prelude from "./prelude.mjs";

/** Written out as source, so it can use nothing around it but the prelude. */
type Factory = (pi: never) => unknown;

export interface Scenario {
  /** By name, for the agent folder's `extensions/`. */
  extensions?: Record<string, Factory>;
  /** `work/` is the workspace and `agent/` the agent folder. In text, a `prelude` comment stands for the prelude. */
  files?: Record<string, string | Factory>;
  settings?: Record<string, unknown>;
  /** The arguments after `-p`: for one run, or for several in turn. */
  args?: string[];
  runs?: string[][];
  replies?: Reply[];
  /** Workspace files to compare. */
  inspect?: string[];
  /** Whether to compare the declared tools. */
  showTools?: boolean;
}

const { marks } = prelude;
const PRELUDE =
  readFileSync(new URL("prelude.mjs", import.meta.url), "utf8").replace(/^export /gm, "") +
  'import * as fs from "node:fs";\n';
const COMPARED_ENTRIES = [
  "message",
  "custom",
  "custom_message",
  "compaction",
  "branch_summary",
  "label",
  "session_info",
  "context_edit",
];

/** Plays a scenario against a command line, and gives what could be seen from outside. */
export async function play(scenario: Scenario, command: Command) {
  const project = await createProject({ settings: scenario.settings, replies: scenario.replies });
  const env = {
    SCENARIO_LOG: join(project.home, "log"),
    SCENARIO_ROOT: project.home,
    SCENARIO_MODEL_URL: project.model.url,
  };
  try {
    layOut(project.home, scenario);
    const runs: object[] = [];
    for (const args of scenario.runs ?? [scenario.args ?? ["[[go]]"]]) {
      const { code, stdout, stderr } = await start(project, [...command, "-p", ...args], { env }).finished;
      const reported = new Set(marks(stderr).split(/(?=\[\[)/));
      runs.push({ succeeded: code === 0, stdout: marks(stdout), stderr: [...reported].join("") });
    }
    return {
      runs,
      log: linesOf(env.SCENARIO_LOG),
      requests: project.model.requests.map((request) => describeRequest(request, scenario)),
      sessions: project.chatFiles().map(describeChat),
      files: Object.fromEntries((scenario.inspect ?? []).map((path) => [path, project.read(path) ?? null])),
    };
  } finally {
    project.dispose();
  }
}

function layOut(home: string, { extensions = {}, files = {} }: Scenario): void {
  const named = Object.entries(extensions).map(([name, factory]) => [`agent/extensions/${name}.ts`, factory] as const);
  for (const [path, content] of [["log", ""] as const, ...named, ...Object.entries(files)]) {
    const text = typeof content === "string" ? content : `/* prelude */\nexport default ${String(content)};\n`;
    writeFiles(home, { [path]: text.replace("/* prelude */", () => PRELUDE) });
  }
}

function describeRequest({ headers, body }: ModelRequest, { showTools }: Scenario): object {
  const isSystem = ({ role }: WireMessage) => role === "system" || role === "developer";
  const describe = ({ role, content, tool_calls = [] }: WireMessage) =>
    [role, marks(content), ...tool_calls.map((call) => `${call.function.name}()`)].filter(Boolean).join(" ");
  return {
    model: body.model,
    system: marks(body.messages.filter(isSystem)),
    messages: body.messages.filter((message) => !isSystem(message)).map(describe),
    ...(showTools && {
      tools: (body.tools ?? []).map((tool) => tool.function.name + marks(tool.function.description)).sort(),
    }),
    ...("probe" in body && { probe: body.probe }),
    ...Object.fromEntries(Object.entries(headers).filter(([name]) => name.startsWith("x-probe"))),
  };
}

function describeChat(path: string): string[] {
  return linesOf(path)
    .map((line) => JSON.parse(line))
    .filter(
      ({ type, message, customType }) =>
        COMPARED_ENTRIES.includes(type) && message?.role !== "system" && !customType?.startsWith("pier."),
    )
    .map(({ type, message, systemMessage: _, ...rest }) =>
      (message
        ? `${message.role}${message.isError ? " error" : ""} ${marks([message.content, message.details])}`
        : `${type} ${marks(rest)}`
      ).trim(),
    );
}

const linesOf = (path: string) => readFileSync(path, "utf8").split("\n").filter(Boolean);
