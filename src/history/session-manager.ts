import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { getCurrentSystemMessage, type Message, type Usage, uuidv7 } from "@earendil-works/pi-ai";
import type * as Api from "../api/index.ts";
import type { SessionEntry, SessionHeader } from "../api/index.ts";
import { type Disposable, Emitter } from "../base/emitter.ts";
import { errorMessage, type Problem } from "../base/errors.ts";
import { getAgentDir, isSamePath } from "../base/paths.ts";
import { inProject, worktreeAt } from "../base/worktree-record.ts";
import { ChatFile } from "./chat-file.ts";
import { EntryTree } from "./entry-tree.ts";
import { chatFiles, ChatIndex } from "./listing.ts";
import { idInFileName, sessionDirFor, sessionFileName } from "./location.ts";
import { contextEntries, projectBranch } from "./projection.ts";
import { CURRENT_SESSION_VERSION, NotAChatError, readChat } from "./read-chat.ts";
import { SessionInUseError } from "./writer-lock.ts";

type Draft<Entry = SessionEntry> = Entry extends SessionEntry ? Omit<Entry, "id" | "parentId" | "timestamp"> : never;
type Progress = (loaded: number, total: number) => void;

/** A chat's history: pi's append-only tree, in memory and in a file. An entry is on disk when its append returns. */
export class SessionManager implements Omit<Api.Public<Api.SessionManager>, "_persist">, Disposable {
  readonly #appends = new Emitter<SessionEntry>();
  readonly onDidAppend = this.#appends.event;
  readonly #failures = new Emitter<Problem>();
  /** Saving has begun to fail. The chat goes on in memory, and the file catches up when it can. */
  readonly onProblem = this.#failures.event;
  /** The damage found in the file. */
  problems: readonly Problem[] = [];

  #cwd: string;
  readonly #customDir: string | undefined;
  readonly #persist: boolean;
  #header: SessionHeader;
  #tree = new EntryTree();
  #file: ChatFile | undefined;
  #failing = false;
  #projected: { leafId: string | null; projection: Api.SessionProjection } | undefined;

  private constructor(cwd: string, sessionDir: string | undefined, persist: boolean, options?: Api.NewSessionOptions) {
    this.#cwd = resolve(cwd);
    this.#customDir = sessionDir ? resolve(sessionDir) : undefined;
    this.#persist = persist;
    this.#header = this.#begin(options);
  }

  static create(cwd: string, sessionDir?: string, options?: Api.NewSessionOptions): SessionManager {
    return new SessionManager(cwd, sessionDir, true, options);
  }

  static inMemory(cwd = process.cwd(), options?: Api.NewSessionOptions, records: Api.FileEntry[] = []): SessionManager {
    const history = new SessionManager(cwd, undefined, false, options);
    history.#header = records.find((record) => record.type === "session") ?? history.#header;
    history.#tree = new EntryTree(records.filter((record) => record.type !== "session"));
    return history;
  }

  /** Opens a file, or begins a chat there if there is none. It is not locked until it is claimed or written. */
  static open(path: string, sessionDir?: string, cwdOverride?: string): SessionManager {
    const history = new SessionManager(cwdOverride ?? process.cwd(), sessionDir, true);
    history.setSessionFile(path);
    if (cwdOverride) history.#cwd = resolve(cwdOverride);
    return history;
  }

  /** Opens a chat in its own folder, or in `fallbackCwd` if that is gone. After a worktree it opens in the project. */
  static resume(path: string, fallbackCwd: string, sessionDir?: string): SessionManager {
    const history = SessionManager.open(path, sessionDir);
    if (worktreeAt(history.#cwd)?.ended || !existsSync(history.#cwd)) history.#cwd = inProject(history.#cwd);
    if (!history.#header.cwd || !existsSync(history.#cwd)) history.#cwd = resolve(fallbackCwd);
    return history;
  }

  static continueRecent(cwd: string, sessionDir?: string): SessionManager {
    for (const { path } of chatFiles(sessionDir ?? sessionDirFor(cwd))) {
      try {
        const history = SessionManager.open(path, sessionDir, cwd);
        if (history.#file?.exists && belongsTo(history.#header, cwd)) return history;
      } catch (error) {
        if (!(error instanceof NotAChatError)) throw error;
      }
    }
    return SessionManager.create(cwd, sessionDir);
  }

  /** A new chat in `cwd` with every branch of another. */
  static forkFrom(
    sourcePath: string,
    cwd: string,
    sessionDir?: string,
    options?: Api.NewSessionOptions,
  ): SessionManager {
    const fork = SessionManager.create(cwd, sessionDir, { ...options, parentSession: resolve(sourcePath) });
    fork.#tree = new EntryTree(readChat(sourcePath)?.entries);
    fork.#save();
    return fork;
  }

  static findById(cwd: string, id: string, sessionDir?: string): string | undefined {
    return chatFiles(sessionDir ?? sessionDirFor(cwd)).find(({ path }) => idInFileName(path) === id)?.path;
  }

  static async list(
    cwd: string,
    sessionDir?: string,
    onProgress?: Progress,
    signal?: AbortSignal,
  ): Promise<Api.SessionInfo[]> {
    const chats = (await new ChatIndex().list([sessionDir ?? sessionDirFor(cwd)], signal)).filter((chat) =>
      belongsTo(chat, cwd),
    );
    onProgress?.(chats.length, chats.length);
    return chats;
  }

  static async listAll(sessionDir?: string | Progress): Promise<Api.SessionInfo[]> {
    const root = join(getAgentDir(), "sessions");
    const folders = existsSync(root) ? readdirSync(root).map((name) => join(root, name)) : [];
    return await new ChatIndex().list(typeof sessionDir === "string" ? [sessionDir] : folders);
  }

  // The file

  /** Throws `SessionInUseError` if another chat has the file open. Catches up with what such a chat has written. */
  claim(): void {
    try {
      if (!this.#file?.exists) return;
      this.#file.claim();
      if (!this.#file.isOutdated) return;
      const cwd = this.#cwd;
      this.setSessionFile(this.#file.path);
      this.#cwd = cwd;
      this.#file.claim();
    } catch (error) {
      // A folder that takes no lock takes no entries either, and the first of those will say so.
      if (error instanceof SessionInUseError) throw error;
    }
  }

  dispose(): void {
    if (this.#failing) this.#save();
    this.#file?.dispose();
  }

  setSessionFile(sessionFile: string): void {
    const path = resolve(sessionFile);
    const stored = existsSync(path) ? readChat(path) : undefined;
    const fresh = this.#begin();
    this.#header = stored?.header ?? fresh;
    this.#cwd = this.#header.cwd || this.#cwd;
    this.#tree = new EntryTree(stored?.entries);
    this.#file = new ChatFile(path, stored);
    this.problems = stored?.problems ?? [];
  }

  newSession(options?: Api.NewSessionOptions): string | undefined {
    this.#header = this.#begin(options);
    return this.getSessionFile();
  }

  /** An empty chat that is kept where this one is. */
  sibling(options?: Api.NewSessionOptions): SessionManager {
    return new SessionManager(this.#cwd, this.#customDir, this.#persist, options);
  }

  /** A new chat that holds the path to one entry. */
  branchedCopy(leafId: string | null): SessionManager {
    const copy = this.sibling({ parentSession: this.getSessionFile() });
    copy.#adopt(this.#tree, leafId);
    return copy;
  }

  createBranchedSession(leafId: string): string | undefined {
    const source = this.#tree;
    source.require(leafId);
    this.newSession({ parentSession: this.getSessionFile() });
    this.#adopt(source, leafId);
    return this.getSessionFile();
  }

  isOnDisk = (): boolean => this.#file?.exists ?? false;
  isPersisted = (): boolean => this.#persist;
  getCwd = (): string => this.#cwd;
  getSessionDir = (): string => (this.#persist ? (this.#customDir ?? sessionDirFor(this.#cwd)) : "");
  getCustomSessionDir = (): string | undefined => this.#customDir;
  usesDefaultSessionDir = (): boolean => this.#customDir === undefined;
  getSessionId = (): string => this.#header.id;
  getSessionFile = (): string | undefined => this.#file?.path;
  getHeader = (): SessionHeader => this.#header;

  // Reading

  getSessionName = (): string | undefined => this.#tree.name;
  getLeafId = (): string | null => this.#tree.leafId;
  getLeafEntry = (): SessionEntry | undefined => this.#tree.byId.get(this.#tree.leafId ?? "");
  getEntry = (id: string): SessionEntry | undefined => this.#tree.byId.get(id);
  getEntries = (): SessionEntry[] => [...this.#tree.entries];
  getEntryCount = (): number => this.#tree.entries.length;
  getChildren = (parentId: string | null): SessionEntry[] => [...this.#tree.childrenOf(parentId)];
  getLabel = (id: string): string | undefined => this.#tree.labelOf(id);
  getBranch = (fromId?: string): SessionEntry[] => this.#tree.branchTo(fromId ?? this.#tree.leafId);
  getTree = (): Api.SessionTreeNode[] => this.#tree.toNodes();
  buildContextEntries = (): SessionEntry[] => contextEntries(this.getBranch());

  buildSessionProjection(): Api.SessionProjection {
    const { leafId } = this.#tree;
    if (this.#projected?.leafId !== leafId) this.#projected = { leafId, projection: projectBranch(this.getBranch()) };
    const { projection } = this.#projected;
    return { ...projection, entries: [...projection.entries], messages: [...projection.messages] };
  }

  buildSessionContext(): Api.SessionContext {
    const { messages, thinkingLevel, model } = this.buildSessionProjection();
    return { messages, thinkingLevel, model };
  }

  // Moving the leaf

  branch(entryId: string): void {
    this.#tree.leafId = this.#tree.require(entryId).id;
  }

  resetLeaf(): void {
    this.#tree.leafId = null;
  }

  branchWithSummary(
    entryId: string | null,
    summary: string,
    details?: unknown,
    fromHook?: boolean,
    usage?: Usage,
  ): string {
    const fromId = this.#tree.leafId ?? "root";
    if (entryId === null) this.resetLeaf();
    else this.branch(entryId);
    return this.#append({ type: "branch_summary", fromId, summary, details, fromHook, usage });
  }

  /** For a replay, in memory: takes a saved entry as it is, and makes it the leaf. */
  restore(entry: SessionEntry): void {
    this.#tree.add(entry);
  }

  // Appending. Each gives the new entry's id.

  appendMessage(message: Message | Api.CustomMessage | Api.BashExecutionMessage): string {
    return this.#append({ type: "message", message });
  }

  appendThinkingLevelChange(thinkingLevel: string): string {
    return this.#append({ type: "thinking_level_change", thinkingLevel });
  }

  appendModelChange(provider: string, modelId: string): string {
    return this.#append({ type: "model_change", provider, modelId });
  }

  appendUsage(kind: string, provider: string, model: string, usage: Usage, note?: string): Api.UsageEntry {
    return this.getEntry(this.#append({ type: "usage", kind, provider, model, usage, note })) as Api.UsageEntry;
  }

  /** With `null` for the first kept entry, nothing is kept. */
  appendCompaction(
    summary: string,
    firstKeptEntryId: string | null,
    tokensBefore: number,
    details?: unknown,
    fromHook?: boolean,
    usage?: Usage,
  ): string {
    if (firstKeptEntryId !== null) this.#requireOnBranch(firstKeptEntryId);
    const id = this.#tree.newId();
    const systemMessage = getCurrentSystemMessage(this.buildSessionProjection().messages);
    return this.#append(
      {
        type: "compaction",
        summary,
        firstKeptEntryId: firstKeptEntryId ?? id,
        tokensBefore,
        details,
        usage,
        fromHook,
        systemMessage,
      },
      id,
    );
  }

  appendCustomEntry(customType: string, data?: unknown): string {
    return this.#append({ type: "custom", customType, data });
  }

  appendCustomMessageEntry(
    customType: string,
    content: Api.CustomMessage["content"],
    display: boolean,
    details?: unknown,
  ): string {
    return this.#append({ type: "custom_message", customType, content, display, details });
  }

  appendSessionInfo(name: string): string {
    return this.#append({ type: "session_info", name: name.replace(/[\r\n]+/g, " ").trim() });
  }

  appendContextEdit(targetId: string, replacement: Api.ContextEditEntry["replacement"]): string {
    const target = this.#requireOnBranch(targetId);
    const editable =
      target.type === "message"
        ? ["user", "assistant", "toolResult"].includes(target.message.role)
        : target.type === "custom_message";
    if (!editable) throw new Error(`The entry "${targetId}" is not a message that can be edited.`);
    return this.#append({ type: "context_edit", targetId, replacement });
  }

  appendLabelChange(targetId: string, label: string | undefined): string {
    return this.#append({ type: "label", targetId: this.#tree.require(targetId).id, label });
  }

  #begin({ id = uuidv7(), parentSession }: Api.NewSessionOptions = {}): SessionHeader {
    if (!/^[a-z\d]([\w.-]*[a-z\d])?$/i.test(id))
      throw new Error(`A chat's id may hold letters, digits, ".", "_" and "-", not "${id}".`);
    const header: SessionHeader = {
      type: "session",
      version: CURRENT_SESSION_VERSION,
      id,
      timestamp: new Date().toISOString(),
      cwd: this.#cwd,
      parentSession,
    };
    this.#file?.dispose();
    this.#file = this.#persist ? new ChatFile(join(this.getSessionDir(), sessionFileName(header))) : undefined;
    this.#tree = new EntryTree();
    this.#projected = undefined;
    return header;
  }

  #adopt(source: EntryTree, leafId: string | null): void {
    const path = source.branchTo(leafId);
    this.#tree = new EntryTree(path);
    // A label may have been set from another branch.
    for (const { id } of path)
      if (source.labelOf(id) !== this.getLabel(id)) this.appendLabelChange(id, source.labelOf(id));
    this.#save();
  }

  #requireOnBranch(id: string): SessionEntry {
    const entry = this.#tree.require(id);
    if (!this.getBranch().includes(entry)) throw new Error(`The entry "${id}" is on another branch.`);
    return entry;
  }

  #append({ type, ...fields }: Draft, id = this.#tree.newId()): string {
    const entry = {
      type,
      id,
      parentId: this.#tree.leafId,
      timestamp: new Date().toISOString(),
      ...fields,
    } as SessionEntry;
    this.#tree.add(entry);
    this.#save();
    this.#appends.fire(entry);
    return id;
  }

  #save(): void {
    const { entries } = this.#tree;
    // Opening a chat and closing it again leaves no file behind.
    if (!this.#file || !(this.#file.exists || entries.some(isSpoken))) return;
    try {
      this.#file.save((written) => (written === 0 ? [this.#header, ...entries] : entries.slice(written - 1)));
      this.#failing = false;
    } catch (error) {
      const message = `The chat cannot be saved (${errorMessage(error)}). It stays in memory, and Pier tries again with each message.`;
      if (!this.#failing) this.#failures.fire({ severity: "error", message, path: this.#file.path });
      this.#failing = true;
    }
  }
}

const isSpoken = (entry: SessionEntry): boolean =>
  entry.type === "message" && (entry.message.role === "user" || entry.message.role === "assistant");

/** Two folders can share a name in the history, and a custom folder holds the chats of all. */
const belongsTo = (chat: { cwd?: string }, cwd: string): boolean =>
  !chat.cwd || isSamePath(resolve(chat.cwd), resolve(cwd));
