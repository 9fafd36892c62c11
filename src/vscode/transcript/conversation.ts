import type { AssistantMessage, ToolCall } from "@earendil-works/pi-ai";
import type { AgentSessionEvent, SessionEntry } from "../../api/index.ts";
import { type Disposable, DisposableStore, Emitter } from "../../base/emitter.ts";
import { alternativesOf } from "../../history/branches.ts";
import { callNoteOf } from "../../history/call-notes.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import { DEFAULT_MAX_BYTES } from "../../tools/truncate.ts";
import type { PlacedNote } from "../chat/notes.ts";
import { type Call, fieldOf, type Progress, type StoredCall, storedCall } from "./call.ts";
import { CallTracker } from "./call-tracker.ts";
import { failureItem, userItem } from "./message-items.ts";
import { branchRows, callRow, replyRows, type Row, type RowSources } from "./rows.ts";

/** The rows of a session's present branch, with what is still under way and so not in the history. */
export class Conversation implements Disposable {
  readonly #owned = new DisposableStore();
  readonly #changes = this.#owned.add(new Emitter());
  readonly onDidChange = this.#changes.event;
  readonly #callChanges = this.#owned.add(new Emitter<string>());
  /** With the id of a call that has come further. */
  readonly onDidChangeCall = this.#callChanges.event;
  readonly session: AgentSession;
  readonly calls: CallTracker;

  readonly #keys = new Map<string, string>();
  /** How long a command itself ran, by a reply's key and a call's id. The history's duration includes the wait for approval. */
  readonly #runTimes = new Map<string, number>();
  /** `!` commands, by their id. */
  readonly #commands = new Map<string, { command: string; output: string; revision: number }>();
  #streaming: AssistantMessage | undefined;
  /** The key of the reply whose calls may still run. */
  #openKey: string | undefined;
  #revision = 0;
  #stored: { rows: Row[]; leafId: string | null; notes: readonly PlacedNote[] } | undefined;

  constructor(session: AgentSession) {
    this.session = session;
    this.calls = new CallTracker(() => session.history.getBranch());
    this.#owned.add(session.subscribe((event) => this.#hear(event)));
    this.#owned.add(session.history.onDidAppend((entry) => this.#record(entry)));
    this.#owned.add(session.onDidChange(() => this.#changed()));
  }

  rows(notes: readonly PlacedNote[]): Row[] {
    const { history } = this.session;
    const leafId = history.getLeafId();
    if (this.#stored?.leafId !== leafId || this.#stored.notes !== notes)
      this.#stored = { rows: branchRows(history.getBranch(), notes, this.#sources), leafId, notes };
    const reply = this.#streaming && this.#openKey ? replyRows(this.#openKey, this.#streaming, this.#sources) : [];
    const commands = [...this.#commands].map(([id, { command, output: text, revision }]) =>
      callRow(id, () => ({
        name: "bash",
        args: { command },
        state: "running",
        result: { content: [{ type: "text", text }] },
        revision,
      })),
    );
    return this.#stored.rows.concat(reply, commands);
  }

  /** The row of a message, or of a call in it. A nested call is in its caller's row. */
  rowAt(entryId: string, toolCallId?: string): Row | undefined {
    const key = this.#sources.keyOf(entryId);
    const isCaller = (row: Row): boolean => `${toolCallId}/`.startsWith(`${row.call?.().toolCallId}/`);
    return this.rows([]).find((row) => row.id === key || (row.id.startsWith(`${key}:`) && isCaller(row)));
  }

  /** Shows a `!` command until it is in the history, or has failed to run. */
  showCommand(id: string, command: string, finished: Promise<unknown>): void {
    this.#commands.set(id, { command, output: "", revision: this.#changed() });
    finished.catch(() => this.#commands.delete(id) && this.#changed());
  }

  dispose(): void {
    this.#owned.dispose();
  }

  readonly #sources: RowSources = {
    keyOf: (entryId) => this.#keys.get(entryId) ?? entryId,
    callOf: (key, call, stored) => this.#callOf(key, call, stored),
    userItem: (entry) => {
      const branches = alternativesOf(this.session.history, entry.id);
      return { ...userItem(entry), branches: branches.length > 1 ? branches : undefined };
    },
    failureItem: ({ errorMessage = "", provider, model }, isLast) =>
      failureItem(errorMessage, this.session.models.getModel(provider, model), isLast && !this.#streaming),
    isRunning: () => this.session.activity.exclusive === "run",
  };

  #callOf(key: string, call: ToolCall, stored: StoredCall): Call {
    const progress: Progress = key === this.#openKey ? this.#progressOf(call.id) : { state: "stopped", revision: -1 };
    return { ...storedCall(call, stored, progress), runTimeMs: this.#runTimes.get(`${key}/${call.id}`) };
  }

  #progressOf(id: string): Progress {
    const { executionStarted, isPartial, result, revision = 0 } = this.calls.live(id) ?? {};
    const ended = result?.isError ? "failed" : "done";
    return { state: !executionStarted ? "pending" : isPartial ? "running" : ended, result, revision };
  }

  #hear(event: AgentSessionEvent): void {
    const revision = this.#changed();
    for (const id of this.calls.take(event)) {
      const seconds = fieldOf(this.calls.live(id)?.result?.structuredContent, "wall_time_seconds");
      if (typeof seconds === "number") this.#runTimes.set(`${this.#openKey}/${id}`, seconds * 1000);
      this.#callChanges.fire(id);
    }
    switch (event.type) {
      case "message_start":
        if (event.message.role !== "assistant") return;
        [this.#streaming, this.#openKey] = [event.message, crypto.randomUUID().slice(0, 13)];
        return;
      case "message_update":
        if (event.message.role === "assistant") this.#streaming = event.message;
        return;
      case "bash_execution_update": {
        const shell = this.#commands.get(event.id ?? "");
        if (shell) Object.assign(shell, { output: (shell.output + event.delta).slice(-DEFAULT_MAX_BYTES), revision });
        return;
      }
      case "agent_end":
      case "agent_settled":
        this.#streaming = this.#openKey = undefined;
        return;
      default:
    }
  }

  /** What was under way has become an entry, which takes over its rows. */
  #record(entry: SessionEntry): void {
    this.#changed();
    for (const id of this.calls.takeNote(callNoteOf(entry))) this.#callChanges.fire(id);
    const message = entry.type === "message" ? entry.message : undefined;
    if (message?.role === "assistant" && this.#streaming && this.#openKey) {
      this.#keys.set(entry.id, this.#openKey);
      this.#streaming = undefined;
    } else if (message?.role === "bashExecution") {
      const id = [...this.#commands].find(([, { command }]) => command === message.command)?.[0];
      if (id && this.#commands.delete(id)) this.#keys.set(entry.id, id);
    }
  }

  #changed(): number {
    this.#changes.fire();
    return ++this.#revision;
  }
}
