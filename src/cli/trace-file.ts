import { closeSync, openSync, writeFileSync } from "node:fs";
import type { Disposable } from "../base/emitter.ts";
import { errorMessage, FileError } from "../base/errors.ts";
import type { RequestRecord } from "../runtime/trace/records.ts";
import { wasTaken } from "../runtime/trace/request-log.ts";
import { Trace } from "../runtime/trace/trace.ts";
import type { AgentSession } from "../session/agent-session.ts";
import { Ledger } from "../session/cost/ledger.ts";

interface Tracing extends Disposable {
  trace: Trace;
  /** Adds what each of a session's requests cost, once its reply has ended. */
  follow(session: AgentSession): void;
}

/** `--trace`: a line of JSON for each record as it completes, so a run that dies leaves its trace. The totals come last. */
export function traceToFile(path: string, onFailure: (message: string) => void): Tracing {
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

  const ledger = new Ledger();
  let request: RequestRecord | undefined;
  trace.onDidComplete((record) => void (record.type === "request" && (request = record)));
  const follow = (session: AgentSession): void =>
    void session.subscribe((event) => {
      if (event.type !== "message_end" || event.message.role !== "assistant" || !wasTaken(event.message)) return;
      const [found] = ledger.breaks(session, 1);
      const stamp = { type: "context", request: request?.id, time: Date.now(), section: request?.section };
      const figures = { ...ledger.lastRequest(session), isRebuilt: undefined };
      write({ ...stamp, ...figures, cacheBreak: found && { ...found, ago: undefined } });
    });
  const dispose = (): void => {
    trace.closeFolds();
    write({ type: "totals", extensions: trace.totals });
    close();
  };
  return { trace, follow, dispose };
}
