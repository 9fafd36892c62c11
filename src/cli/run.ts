import { constants } from "node:os";
import { formatProblem } from "../base/errors.ts";
import { getAgentDir } from "../base/paths.ts";
import { worktreeAt } from "../base/worktree-record.ts";
import type { ParentChat } from "../compat/subagents/parent-chat.ts";
import { SOCKET_VARIABLE } from "../compat/subagents/variables.ts";
import type { SessionManager } from "../history/session-manager.ts";
import { formatExtensionError } from "../runtime/extension-error.ts";
import type { AgentSession } from "../session/agent-session.ts";
import type { UserInput } from "../session/prompt/message-queue.ts";
import { SessionOwner } from "../session/session-owner.ts";
import type { Arguments } from "./arguments.ts";
import { splitFlag, UsageError } from "./parser.ts";
import { chooseHistory } from "./choose-history.ts";
import { commandLineHost, flaggedDenyRules, printNotice } from "./host.ts";
import { reportIdleFlags } from "./idle-flags.ts";
import { Output } from "./output.ts";
import { gatherPrompts } from "./prompts.ts";
import type { Outlet } from "./rpc/outlet.ts";
import { readSandboxFlag, requireSandbox } from "./sandbox-flag.ts";
import { sessionOptions } from "./session-options.ts";
import { onEndSignal } from "./signals.ts";
import type { Supervisor } from "./supervisor.ts";

/** Sends the prompts in turn, and prints what comes of them. Gives the exit status, or throws. */
export async function run(args: Arguments, supervisor: Supervisor): Promise<number> {
  const mode = args.oneOf("mode", ["text", "json", "rpc"]) ?? "text";
  const agentDir = getAgentDir();
  // Before any extension loads, which for `--worktree` is before the chat.
  const outlet =
    mode === "rpc" && !args.has("list-models") ? new (await import("./rpc/outlet.ts")).Outlet() : undefined;
  const runIn = (history: SessionManager): Promise<number> => runChat(args, supervisor, { mode, outlet }, history);
  if (args.rest.some((word) => splitFlag(word).name === "worktree"))
    return await (await import("./worktree-flag.ts")).runAsFlagged(args, agentDir, runIn);
  const history = chooseHistory(args, process.cwd(), agentDir);
  if (!worktreeAt(history.getHeader().cwd || history.getCwd())) return await runIn(history);
  return await (await import("./worktree-flag.ts")).goOn(history, runIn);
}

async function runChat(
  args: Arguments,
  supervisor: Supervisor,
  { mode, outlet }: { mode: "text" | "json" | "rpc"; outlet?: Outlet },
  history: SessionManager,
): Promise<number> {
  const agentDir = getAgentDir();
  const output = mode === "rpc" ? undefined : new Output(mode);
  /** Set once the run is to end early. */
  let ending: { status: number } | undefined;
  const ended = new AbortController();
  /** Stop does not reach an extension's command, so a signal ends the wait for it. */
  const interrupted = new Promise<void>((resolve) => {
    ended.signal.addEventListener("abort", () => ending?.status && resolve());
  });
  const end = (status: number): void => {
    ending ??= { status };
    supervisor.release();
    ended.abort();
    void owner.session?.abort();
  };
  const parent = await parentChat(history.getCwd(), mode === "rpc");
  const rpc = outlet && new (await import("./rpc/server.ts")).RpcServer(outlet, parent, ended.signal);
  let isSandboxed = false;
  const tracePath = args.get("trace");
  const tracing =
    tracePath === undefined ? undefined : (await import("./trace-file.ts")).traceToFile(tracePath, printNotice);
  const host = commandLineHost(args, {
    inherited: parent?.host,
    cwd: history.getCwd(),
    agentDir,
    mode,
    client: rpc?.client,
    tracer: tracing?.trace,
    session: () => owner.session,
    requestShutdown: () => end(0),
    isSandboxed: () => isSandboxed,
    watch: (unwatched) => supervisor.watch(unwatched),
  });
  const owner: SessionOwner = new SessionOwner(host, sessionOptions(args, history.getCwd()));
  supervisor.onDidStop(end);
  onEndSignal(["SIGINT", "SIGTERM", "SIGHUP"], (signal) => end(128 + constants.signals[signal]));
  void parent?.stopped.then(() => end(128 + constants.signals.SIGTERM));

  /** An extension that did not load may have been a guard, so nothing runs without it. */
  const check = (session: AgentSession): void => {
    for (const { error } of session.loadFailures) printNotice(formatExtensionError(error));
    if (session.loadFailures.length > 0) end(1);
    supervisor.follow(session);
    if (ending) void owner.dispose();
    else (rpc ?? output)?.follow(session);
  };
  owner.onDidChangeSession((session) => tracing?.follow(session));
  owner.onDidChangeSession(check);
  void rpc?.listen(owner, () => end(0));

  try {
    let prompts: UserInput[] = [];
    const first = await owner.start(history, async (session) => {
      isSandboxed = readSandboxFlag(args, session);
      if (ending || args.has("list-models")) return;
      if (isSandboxed) await requireSandbox(session);
      flaggedDenyRules(args, session);
      if (rpc) rpc.refusePrompts(promptWords(args, session));
      else prompts = await gatherPrompts(promptWords(args, session), ended.signal);
      await supervisor.begin(session);
      const name = args.get("name");
      if (name !== undefined) session.setName(name);
    });
    for (const problem of first.problems) printNotice(formatProblem(problem));
    reportIdleFlags(args, first);
    if (args.has("list-models")) await listModels(first);
    for (const { text, images } of prompts) {
      if (!ending) await Promise.race([(await settled(owner)).prompt(text, { images }), interrupted]);
    }
    if (!ending) await (rpc ? rpc.serve() : settled(owner));
    if (!ending?.status) output?.finish();
    return ending?.status ?? 0;
  } finally {
    supervisor.release();
    await owner.dispose();
    await host.close();
    await parent?.flush();
    await rpc?.flush(interrupted);
    tracing?.dispose();
  }
}

async function parentChat(cwd: string, idles: boolean): Promise<ParentChat | undefined> {
  if (process.env[SOCKET_VARIABLE] === undefined) return undefined;
  const { joinParentChat } = await import("../compat/subagents/parent-chat.ts");
  return await joinParentChat(cwd, idles);
}

function promptWords(args: Arguments, { runner }: AgentSession): string[] {
  const { prompts, unknown } = args.remainder(
    new Map([...runner.registry.flags()].map(([name, { value }]) => [name, value])),
  );
  if (args.beside(runner.registry.flags()).has("replay"))
    throw new UsageError("--replay takes no prompt, and needs the extensions to try, as in --replay -e guard.ts.");
  if (unknown.length > 0) throw new UsageError(`There is no option ${unknown.join(" or ")}.`);
  return prompts;
}

/** The session, once whatever extensions began in it has ended. */
async function settled(owner: SessionOwner): Promise<AgentSession> {
  const session = await owner.ready();
  await session.activity.settled();
  return (await owner.ready()) === session ? session : await settled(owner);
}

async function listModels({ models }: AgentSession): Promise<void> {
  for (const { provider, id } of await models.getAvailable()) process.stdout.write(`${provider}/${id}\n`);
}
