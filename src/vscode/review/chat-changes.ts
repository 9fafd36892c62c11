import { randomUUID } from "node:crypto";
import { type Disposable, Emitter } from "../../base/emitter.ts";
import { isInside, realLocation } from "../../base/paths.ts";
import { unlessAborted } from "../../base/queue.ts";
import { Checkpoints } from "../../checkpoints/checkpoints.ts";
import { ChangeRecorder } from "../../checkpoints/recorder.ts";
import type { Snapshots } from "../../checkpoints/snapshots.ts";
import type { CheckpointStore } from "../../checkpoints/store.ts";
import { type UnsavedFiles, WorkingFiles } from "../../checkpoints/working-files.ts";
import type { Writers } from "../../checkpoints/writers.ts";
import { isUserMessage } from "../../history/branches.ts";
import { idInFileName } from "../../history/location.ts";
import type { SessionManager } from "../../history/session-manager.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import type { CallInfo } from "../../tools/action.ts";
import type { FileAccess } from "../../tools/environment.ts";
import type { ChatWith } from "../chat/chat.ts";
import type { Write } from "../documents/writes.ts";
import { PendingChanges, type PendingFile, type PendingHunk } from "./pending-changes.ts";
import { Undos, type UndoServices } from "./undos.ts";

type Chat = ChatWith<"id" | "ready" | "stop" | "notify" | "onSessionEvent" | "beforeClosed">;

export interface ChangeServices {
  store: CheckpointStore;
  files: FileAccess;
  unsavedFiles: UnsavedFiles;
  writes: Emitter<Write>;
  writers: Writers;
  ask: UndoServices["ask"];
  otherFolders: (cwd: string) => string[];
  /** A path as the user knows it. */
  labelOf: (path: string) => string;
}

interface Conversation {
  id: string;
  checkpoints: Checkpoints;
  recorder: ChangeRecorder;
  pending: PendingChanges;
}

/** Follows what a chat's agent does to files, for whichever conversation the chat is in. */
export class ChatChanges {
  readonly #pendingChanges = new Emitter<readonly string[]>();
  /** The hunks of these files may have changed, by whatever hand. */
  readonly onDidChangePending = this.#pendingChanges.event;
  /** The files for the chat's tools: each write is recorded, and told to the window. */
  readonly files: FileAccess;
  readonly labelOf: ChangeServices["labelOf"];
  readonly undos: Undos;

  readonly #chat: Chat;
  readonly #services: ChangeServices;
  #conversation: Conversation | undefined;
  #isWarm = false;

  constructor(chat: Chat, services: ChangeServices) {
    this.#chat = chat;
    this.#services = services;
    this.files = { ...services.files, write: (...write) => this.#write(...write) };
    this.labelOf = services.labelOf;
    this.undos = new Undos(chat, { ...services, settled: () => this.settled() });
    chat.onDidChangeSession((session) => {
      this.#watchUserShell(session);
      void chat.attempt(() => this.#follow(session));
    });
    chat.onSessionEvent((event) => {
      if (event.type === "tool_execution_start") this.#warmUp();
      // Each message is a checkpoint, also for a command that goes on past it.
      if (event.type === "message_end" && event.message.role === "user")
        void chat.attempt(() => this.#conversation?.recorder.flush());
    });
    chat.beforeClosed(() => this.#conversation?.recorder.caughtUp());
    chat.own(services.writes.event(({ path }) => this.#touch(path)));
    chat.own(services.unsavedFiles.onDidChange((path) => this.#touch(path)));
  }

  /** `undefined` until the chat has loaded. */
  get checkpoints(): Checkpoints | undefined {
    return this.#conversation?.checkpoints;
  }

  /** The checkpoints, once all that has happened so far is in them. */
  async settled(): Promise<Checkpoints> {
    const session = await this.#chat.ready();
    const { recorder, checkpoints } = this.#follow(session);
    await recorder.flush();
    return checkpoints;
  }

  async list(): ReturnType<PendingChanges["list"]> {
    return (await this.#conversation?.pending.list()) ?? { described: [], more: [] };
  }

  async pendingFiles(): Promise<PendingFile[]> {
    const { described, more } = await this.list();
    return [...described, ...more].map(({ path, status }) => ({ path, status }));
  }

  /** Those that an editor on the file shows. */
  async hunksOf(path: string): Promise<PendingHunk[]> {
    const file = await this.#conversation?.pending.describe(realLocation(path));
    return (!file?.isUnderEditor && file?.hunks) || [];
  }

  async keepHunk(path: string, id: string): Promise<void> {
    await (await this.settled()).keepHunk(realLocation(path), id).finally(() => this.#touch(path));
  }

  async undoHunk(path: string, id: string): Promise<void> {
    await this.undos.undoHunk(realLocation(path), id).finally(() => this.#touch(path));
  }

  /** Runs a call between two snapshots. Stop waits for neither, and whatever comes next waits for the second. */
  readonly aroundEffect = async <T>({ signal, unwatched }: CallInfo, run: () => Promise<T>): Promise<T> => {
    const recorder = this.#conversation?.recorder;
    if (recorder && unwatched) return await recorder.leaveUnwatched(unwatched, run);
    const id = randomUUID();
    try {
      if (recorder) await unlessAborted(recorder.begin(id), signal);
      return await run();
    } finally {
      void this.#chat.attempt(() => recorder?.end(id));
    }
  };

  #touch(path: string): void {
    const { checkpoints, pending } = this.#conversation ?? {};
    const paths = pending && checkpoints?.pending.size ? pending.at(realLocation(path)) : [];
    if (paths.length > 0) this.#changed(paths);
  }

  #changed(paths: readonly string[]): void {
    this.#conversation?.pending.forget(paths);
    this.#pendingChanges.fire(paths);
  }

  /** A command that the user types after `!` is like one in a terminal. */
  #watchUserShell(session: AgentSession): void {
    let running: Disposable | undefined;
    session.onDidChange(() => {
      running?.dispose();
      running = session.activity.isDoing("shell") ? this.#services.writers.mayWriteAnywhere(session) : undefined;
    });
  }

  async #write(...[path, text, base]: Parameters<FileAccess["write"]>): Promise<void> {
    const { files, writes } = this.#services;
    const recorder = this.#conversation?.recorder;
    const write = (): Promise<void> => files.write(path, text, base);
    // A document gives inserted text its own line ending.
    const isAsWritten = async (): Promise<boolean> =>
      (await files.read(path))?.text.replaceAll("\r", "") === text.replaceAll("\r", "");
    if (recorder) await unlessAborted(recorder.caughtUp(), this.#chat.session?.activity.runSignal);
    await (recorder?.edit(path, write, isAsWritten) ?? write());
    writes.fire({ path, by: this.#chat.id });
  }

  #follow({ history, host }: AgentSession): Conversation {
    const id = history.getSessionId();
    if (this.#conversation?.id === id) return this.#conversation;
    const { store, unsavedFiles, writers, writes } = this.#services;
    const fork = forkOf(history);
    const journal = store.journal(id, fork?.parentId);
    if (fork) void this.#chat.attempt(() => journal.disown(fork.from, fork.to));
    const checkpoints = new Checkpoints(journal, new WorkingFiles(unsavedFiles, writers));
    const [agentDir, chatDir] = [realLocation(host.agentDir), realLocation(history.getSessionDir())];
    const isOwn = (path: string): boolean =>
      isInside(agentDir, path) || (isInside(chatDir, path) && path.endsWith(".jsonl"));
    const recorder = new ChangeRecorder(checkpoints, () => this.#folders(), isOwn);
    const paths = new Set([...(this.checkpoints?.pending.keys() ?? []), ...checkpoints.pending.keys()]);
    this.#conversation = { id, checkpoints, recorder, pending: new PendingChanges(checkpoints) };
    checkpoints.onDidChange((paths) => this.#changed(paths));
    checkpoints.onDidRestore((path) => writes.fire({ path, by: this.#chat.id }));
    this.#changed([...paths]);
    return this.#conversation;
  }

  /** A folder inside another is covered by that one. */
  #folders(): Snapshots[] {
    const roots = [this.#chat.cwd, ...this.#services.otherFolders(this.#chat.cwd)];
    const outermost = roots.filter((root) => !roots.some((other) => other !== root && isInside(other, root)));
    return outermost.map((root) => this.#services.store.snapshots(root));
  }

  /** The first snapshot of a large project takes seconds, which are best spent while the agent is still reading. */
  #warmUp(): void {
    if (this.#isWarm || this.#chat.session?.host.trust.isRestricted()) return;
    this.#isWarm = true;
    // A failure comes again with the first command, and is recorded then.
    for (const folder of this.#folders())
      folder
        .take()
        .then((snapshot) => snapshot.release())
        .catch(() => undefined);
  }
}

/** The id of the conversation that this one was forked from, and the stretch of that one's time that it left behind. */
function forkOf(history: SessionManager): { parentId: string; from: number; to: number } | undefined {
  const { parentSession, timestamp } = history.getHeader();
  if (!parentSession || !history.getEntries().some(isUserMessage)) return undefined;
  const to = Date.parse(timestamp);
  const inherited = history.getEntries().findLast((entry) => Date.parse(entry.timestamp) < to);
  const from = inherited ? Date.parse(inherited.timestamp) : 0;
  return { parentId: idInFileName(parentSession), from, to };
}
