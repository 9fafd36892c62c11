import { closeSync, openSync, writeFileSync } from "node:fs";
import type { Disposable } from "../base/emitter.ts";
import { errorMessage, FileError } from "../base/errors.ts";
import { Trace } from "../runtime/trace/trace.ts";

/** `--trace`: a line of JSON for each record as it completes, so a run that dies leaves its trace. The totals come last. */
export function traceToFile(path: string, onFailure: (message: string) => void): Disposable & { trace: Trace } {
  const failure = (error: unknown): FileError =>
    new FileError(path, `the trace cannot be written (${errorMessage(error)})`);
  let file: number | undefined;
  try {
    // It holds the conversation, so it is as private as the history.
    file = openSync(path, "w", 0o600);
  } catch (error) {
    throw failure(error);
  }
  const close = (): void => {
    if (file !== undefined) closeSync(file);
    file = undefined;
  };
  const write = (line: object): void => {
    try {
      if (file !== undefined) writeFileSync(file, `${JSON.stringify(line)}\n`);
    } catch (error) {
      close();
      onFailure(failure(error).message);
    }
  };

  const trace = new Trace();
  trace.watch();
  trace.onDidComplete((record) => write({ ...record, payloads: trace.payloadsOf(record.id) }));
  const dispose = (): void => {
    trace.closeFolds();
    write({ type: "totals", extensions: trace.totals });
    close();
  };
  return { trace, dispose };
}
