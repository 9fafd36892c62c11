import { Type } from "typebox";
import type { BashToolOptions } from "../api/index.ts";
import { type BuiltinCall, type BuiltinTool, defineBuiltin } from "./builtin.ts";
import { becomeJob, waitLimitMs } from "./jobs/become-job.ts";
import { adviceOnJobs, jobCommandIn, runJobCommand } from "./jobs/job-command.ts";
import type { CommandInput } from "./jobs/jobs.ts";
import { type CommandDetails, type CommandResult, exitResult, showProgress } from "./shell/command-result.ts";
import { withPrefix } from "./shell/local-operations.ts";
import { permittedOperations } from "./shell/permitted-operations.ts";
import { RunningCommand } from "./shell/running-command.ts";
import { sandboxRequestIn } from "./shell/sandbox-request.ts";
import { withSessionVariables } from "./shell/session-variables.ts";
import { defaultShell, getShellConfig, isBash, isPowerShell, shellEnvironment } from "./shell/shell-config.ts";

type Call = BuiltinCall<CommandDetails>;

const parameters = Type.Object({
  command: Type.String(),
  timeout: Type.Optional(Type.Number({ description: "In seconds; by default none" })),
});

const jobParameters = Type.Object({
  ...parameters.properties,
  background: Type.Optional(Type.Boolean({ description: "Run as a job, for servers and watchers" })),
});

const outputSchema = Type.Object({
  output: Type.String(),
  truncated: Type.Boolean(),
  full_output_path: Type.Optional(Type.String()),
  full_output_error: Type.Optional(Type.String()),
  exit_code: Type.Number(),
  wall_time_seconds: Type.Number(),
});

/** The tool as extensions make it. It waits for its command, however long that takes. */
export function createBashToolDefinition(
  cwd: string,
  options: BashToolOptions = {},
): BuiltinTool<typeof parameters, CommandDetails> {
  return defineBuiltin<typeof parameters, CommandDetails>({
    ...describe(options),
    parameters,
    run: (input, call) => runBash(cwd, options, input, { ...call, jobs: undefined }),
  });
}

/** A session's own tool, whose commands can become jobs. */
export function createBashToolWithJobs(
  cwd: string,
  options: BashToolOptions,
): BuiltinTool<typeof jobParameters, CommandDetails> {
  return defineBuiltin<typeof jobParameters, CommandDetails>({
    ...describe(options),
    parameters: jobParameters,
    run(input, call) {
      const { jobs } = call;
      const command = jobs && jobCommandIn(input, jobs);
      return command ? runJobCommand(jobs.list, { ...input, command }, call) : runBash(cwd, options, input, call);
    },
  });
}

function describe({ operations, shellPath }: BashToolOptions) {
  const language = !operations && isPowerShell(shellPath ?? defaultShell()) ? "PowerShell" : "bash";
  return {
    name: "bash",
    description: `Run a ${language} command in the working folder, in a new shell with no input and no terminal.`,
    promptSnippet: `Run a ${language} command`,
    outputSchema,
    operations,
  };
}

async function runBash(cwd: string, options: BashToolOptions, input: CommandInput, call: Call): Promise<CommandResult> {
  const { operations, commandPrefix, shellPath, spawnHook, exposeSessionEnvironment = true } = options;
  const { signal, maxBytes, jobs } = call;
  const env = withSessionVariables(shellEnvironment(), exposeSessionEnvironment ? call.context : undefined);
  const proposed = { command: withPrefix(commandPrefix, input.command), cwd, env };
  const spawn = { ...(spawnHook?.(proposed) ?? proposed) };
  const shell = operations ? undefined : getShellConfig(shellPath).shell;
  const permit = await call.authorize({
    kind: "command",
    command: spawn.command,
    cwd: spawn.cwd,
    shell: shell && isBash(shell) ? "bash" : "other",
    sandboxRequest: sandboxRequestIn(input.command),
  });
  const approved = operations ?? permittedOperations(permit, shell, call);
  const run = (): Promise<CommandResult> => {
    // Tells the card that the wait for approval is over, even if the command prints nothing.
    call.onUpdate?.({ content: [], details: undefined });
    const settings = { timeout: input.timeout, maxBytes, signal, mayGoOn: jobs !== undefined };
    return awaitResult(new RunningCommand(approved, spawn, settings), input, call);
  };
  return await (call.aroundEffect?.(run) ?? run());
}

async function awaitResult(command: RunningCommand, input: CommandInput, call: Call): Promise<CommandResult> {
  const { jobs, signal } = call;
  const progress = showProgress(command, call.onUpdate);
  await command.untilPast("running", waitLimitMs(input, jobs));
  if (signal?.aborted) await command.ended;
  progress.dispose();
  if (jobs && command.phase !== "ended") return await becomeJob(command, input, jobs, call);
  return exitResult(command, jobs && adviceOnJobs(command));
}
