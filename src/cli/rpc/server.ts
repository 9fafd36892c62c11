import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { AgentSessionEvent, RpcCommand, Settings } from "../../api/index.ts";
import { abridged, errorMessage } from "../../base/errors.ts";
import { isJsonObject, type JsonObject } from "../../base/json-file.ts";
import { readJsonLines } from "../../base/json-lines.ts";
import type { ParentChat } from "../../compat/subagents/parent-chat.ts";
import { mergeSettings } from "../../resources/settings.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import type { SessionOwner } from "../../session/session-owner.ts";
import { type Client, printNotice } from "../host.ts";
import { toRecord } from "../output.ts";
import { UsageError } from "../parser.ts";
import { STATUS } from "../status.ts";
import { COMMANDS, type Context } from "./commands.ts";
import { Dialogs } from "./dialogs.ts";
import type { Outlet } from "./outlet.ts";
import { Sequence, type Step } from "./sequence.ts";
import { ClientShell } from "./shell.ts";
import { clientUI } from "./ui.ts";

/** How long the end waits for an extension's command, which Stop does not reach, and after a signal for the client. */
const GRACE_MS = 3_000;
/** How long a start may go on once the input has ended. Commands from a file wait for it, but the client may be gone. */
const LAST_START_MS = 60_000;

type Outcome = { success: true; data: unknown } | { success: false; error: string };

/** `--mode rpc`: takes commands from standard input, and writes responses and events to standard output. */
export class RpcServer {
  readonly #outlet: Outlet;
  readonly #dialogs: Dialogs;
  readonly #sequence = new Sequence();
  readonly #unanswered = new Set<Promise<void>>();
  readonly #parent: ParentChat | undefined;
  readonly #shell: ClientShell;
  readonly #ended: AbortSignal;
  /** What came before the first session had started, in order. */
  #early: Step[] | undefined = [];
  #preferences: Settings = {};
  #work: AbortController | undefined;

  constructor(outlet: Outlet, parent: ParentChat | undefined, ended: AbortSignal) {
    this.#outlet = outlet;
    this.#dialogs = new Dialogs(outlet);
    this.#parent = parent;
    this.#shell = new ClientShell(parent !== undefined);
    this.#ended = ended;
    ended.addEventListener("abort", () => this.#dialogs.end());
    this.#dialogs.onDidOpen(() => this.#sequence.holdUp());
  }

  readonly client: Client = {
    createUI: () => clientUI(this.#dialogs, this.#parent),
    approve: (request) => this.#dialogs.approve(request),
    onExtensionError: ({ extensionPath, event, error }) =>
      this.#outlet.send({ type: "extension_error", extensionPath, event, error }),
  };

  /** Call it before the first session starts, since an extension may ask a question as it does. */
  async listen(owner: SessionOwner, end: () => void): Promise<void> {
    void this.#outlet.broken.then(end);
    try {
      for await (const line of readJsonLines(process.stdin)) {
        if ("flaw" in line) this.#refuseLine(line.flaw);
        else if (!isJsonObject(line.value)) this.#refuseLine("it is not a JSON object");
        else if (line.value.type === "extension_ui_response") this.#dialogs.answer(line.value);
        else this.#add(this.#stepFor(line.value, owner));
      }
    } catch (error) {
      printNotice(`Standard input could not be read: ${errorMessage(error)}`);
    }
    this.#dialogs.end();
    this.#add({ haste: "stops", begin: async () => end() });
    await sleep(LAST_START_MS, undefined, { ref: false });
    if (this.#early === undefined) return;
    printNotice(`Pier had not started ${LAST_START_MS / 1000} s after its input ended. An extension may be stuck.`);
    process.exit(STATUS.error);
  }

  /** Throws for what the command line gave as a prompt. */
  refusePrompts(words: readonly string[]): void {
    const advice = "With --mode rpc, send prompts on standard input.";
    if (words.some((word) => word.startsWith("@"))) throw new UsageError(advice);
    // pi passes over these, so a working client may send some.
    if (words.length > 0) printNotice(`Ignored: ${words.join(" ")}. ${advice}`);
  }

  follow(session: AgentSession): void {
    this.#prefer(session, {});
    session.subscribe((event) => {
      if (isShellMessage(event) || (isProgress(event) && this.#outlet.isClogged)) return;
      this.#outlet.send(toRecord(event));
    });
    session.agent.subscribe((_event, signal) => this.#outlet.room(signal));
    if (this.#parent) session.onDidChange(() => this.#showWork(session));
  }

  /** Carries out commands until the end. */
  async serve(): Promise<void> {
    const early = this.#early ?? [];
    this.#early = undefined;
    for (const step of early) this.#sequence.add(step);
    if (!this.#ended.aborted) await once(this.#ended, "abort");
    await Promise.race([Promise.all(this.#unanswered), sleep(GRACE_MS)]);
  }

  /** Resolves when the client has all that was written. */
  async flush(interrupted: Promise<void>): Promise<void> {
    await Promise.race([this.#outlet.flush(), interrupted.then(() => sleep(GRACE_MS))]);
  }

  #add(step: Step): void {
    if (this.#early) this.#early.push(step);
    else this.#sequence.add(step);
  }

  #stepFor(record: JsonObject, owner: SessionOwner): Step {
    const { id, type } = record;
    const command = typeof type === "string" && Object.hasOwn(COMMANDS, type) && COMMANDS[type as RpcCommand["type"]];
    const haste = command ? command.haste : undefined;
    let isAnswered = false;
    let letGo!: () => void;
    const passed = new Promise<void>((resolve) => (letGo = resolve));
    const answer = (outcome: Outcome): void => {
      // A prompt is answered when it is accepted, and its run may fail after that.
      if (!isAnswered) this.#respond({ id, command: type }, outcome);
      else if (!outcome.success) printNotice(outcome.error);
      isAnswered = true;
      letGo();
    };
    const respond = (data: unknown): void => answer({ success: true, data });
    const fail = (error: unknown): void => answer({ success: false, error: abridged(errorMessage(error)) });

    const carryOut = async (): Promise<unknown> => {
      if (!command) throw new Error(`Unknown command: ${typeof type === "string" ? type : "it has no type"}`);
      // A change of session may be what waits for the client, or what is to be aborted.
      const isUrgent = haste === "stops" || (haste && this.#dialogs.isOpen);
      const session = (isUrgent && owner.session) || (await owner.ready());
      if (this.#ended.aborted) throw new Error("Pier is shutting down.");
      const context: Context = {
        session,
        owner,
        respond,
        dialogs: this.#dialogs,
        shell: this.#shell,
        isSubAgent: this.#parent !== undefined,
        prefer: (settings) => this.#prefer(session, settings),
        // After the command's first steps, which wait for nothing outside.
        letGo: () => void setImmediate(letGo),
      };
      return await command.run(context, record);
    };
    return {
      haste,
      refuse: () => fail("It was aborted before it began."),
      begin: async () => {
        const done = carryOut().then(respond, fail);
        this.#unanswered.add(done);
        void done.then(() => this.#unanswered.delete(done));
        await passed;
        await this.#outlet.room(this.#ended);
      },
    };
  }

  #refuseLine(flaw: string): void {
    this.#respond({ command: "parse" }, { success: false, error: `Failed to parse command: ${flaw}` });
  }

  #respond({ id, command }: { id?: unknown; command: unknown }, outcome: Outcome): void {
    const head = { id, type: "response", command };
    try {
      this.#outlet.sendJson(JSON.stringify({ ...head, ...outcome }));
    } catch {
      // A part of it would pass for the whole.
      const error = "The answer is too large or too deeply nested for JSON. Read the chat with get_entries.";
      this.#outlet.send({ ...head, success: false, error });
    }
  }

  #prefer({ settings }: AgentSession, changes: Settings): void {
    this.#preferences = mergeSettings(this.#preferences, changes);
    // The session reads these at each use.
    Object.assign(settings, mergeSettings(settings, this.#preferences));
  }

  /** A sub-agent that waits for its next task does not keep its chat working. */
  #showWork({ activity }: AgentSession): void {
    if (activity.isBusy === (this.#work !== undefined)) return;
    this.#work?.abort();
    this.#work = activity.isBusy ? new AbortController() : undefined;
    if (this.#work) this.#parent?.workUntil(this.#work.signal);
  }
}

/** A command's output does not wait for the client. The result that follows has it, or names a file that does. */
const isProgress = ({ type }: AgentSessionEvent): boolean =>
  type === "bash_execution_update" || type === "tool_execution_update";

/** The response to `bash` says the same, and a client written for pi expects no message without content. */
const isShellMessage = (event: AgentSessionEvent): boolean =>
  "message" in event && event.message.role === "bashExecution";
