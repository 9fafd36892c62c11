import { unlessAborted } from "../../base/queue.ts";
import type { BuiltinCall } from "../builtin.ts";
import { type CommandDetails, type CommandResult, exitResult, jobResult } from "../shell/command-result.ts";
import type { RunningCommand } from "../shell/running-command.ts";
import type { CallJobs, CommandInput } from "./jobs.ts";
import { usage } from "./syntax.ts";

/** Long enough for a typing error or a port in use to be the call's own result. */
const START_MS = 1000;
/** A longer timeout was most likely meant in milliseconds, and a server would hold the run up for all of it. */
const LONGEST_AWAITED_S = 3600;

const ATTENDED = "If you need its result, wait for it before your final reply.";
const UNATTENDED = "It is ended after your final reply, so wait for it if it has to finish.";

/** How long a call waits for its command. */
export function waitLimitMs({ timeout = 0, background }: CommandInput, jobs: CallJobs | undefined): number {
  if (!jobs) return Infinity;
  if (background) return START_MS;
  return timeout > 0 && timeout <= LONGEST_AWAITED_S ? Infinity : jobs.afterMs;
}

/** Makes a job of a command that goes on, and gives its call's result. */
export async function becomeJob(
  command: RunningCommand,
  input: CommandInput,
  jobs: CallJobs,
  { context, signal }: BuiltinCall<CommandDetails>,
): Promise<CommandResult> {
  const job = jobs.list.add(command, { ...jobs, input });
  const isUnfinished = command.phase === "running" && !input.background;
  const advice = `${usage(job.id)} ${context?.hasUI ? ATTENDED : UNATTENDED}`;
  const start = isUnfinished ? `It is still running after ${jobs.afterMs / 1000} s, as` : "It is running as";
  const result =
    command.phase === "running"
      ? jobResult(command, job.id, `${start} job ${job.id}. ${advice}`)
      : exitResult(command, `What it left running is job ${job.id}. ${advice}`);
  job.isAwaited = isUnfinished;
  if (isUnfinished) jobs.onUnfinished();
  // Before the call's own effect ends, so that no change falls between the two.
  await unlessAborted(job.begin(isUnfinished), signal).catch(() => undefined);
  return result;
}
