import type { BashOperations, BashResult } from "../api/index.ts";
import { HandlerFailure } from "../runtime/events/dispatch.ts";
import { resultLimit } from "../tools/limit-result.ts";
import { runUserCommand } from "../tools/shell/user-command.ts";
import type { SessionCore } from "./core.ts";
import type { ModelSelection } from "./model-selection.ts";
import type { Recorder } from "./run/recorder.ts";

export interface UserShellOptions {
  /** `!!`: the model is not told. */
  excludeFromContext?: boolean;
  /** Comes back in the `bash_execution_update` events. */
  id?: string;
  /** Where it runs, unless an extension has its own way. */
  operations?: BashOperations;
  /** Ends this command alone. */
  signal?: AbortSignal;
}

/** Runs a command that the user typed after `!`. It is their own, so nobody asks for approval. */
export async function runUserShell(
  core: SessionCore,
  { recorder, selection }: { recorder: Recorder; selection: ModelSelection },
  command: string,
  signal: AbortSignal,
  options: UserShellOptions,
): Promise<BashResult> {
  const { cwd, runner, settings } = core;
  const { excludeFromContext = false, id } = options;
  const answer = await runner
    .emit({ type: "user_bash", command, excludeFromContext, cwd })
    .catch((failure: unknown) => {
      if (!(failure instanceof HandlerFailure)) throw failure;
      throw new Error(
        `The command did not run, because the extension ${failure.extension.name} failed: ${failure.message}`,
      );
    });
  const onChunk = (delta: string): void => core.publish({ type: "bash_execution_update", id, delta });
  const maxBytes = resultLimit(excludeFromContext ? undefined : selection.model);
  const result =
    answer?.result.result ??
    (await runUserCommand(command, cwd, {
      settings,
      operations: answer?.result.operations ?? options.operations,
      signal: options.signal ? AbortSignal.any([signal, options.signal]) : signal,
      onChunk,
      maxBytes,
    }));
  recorder.recordAside({ role: "bashExecution", command, ...result, excludeFromContext, timestamp: Date.now() });
  return result;
}
