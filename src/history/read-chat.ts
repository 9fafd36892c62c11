import { readFileSync, statSync } from "node:fs";
import type { SessionEntry, SessionHeader } from "../api/index.ts";
import { errorMessage, FileError, type Problem } from "../base/errors.ts";
import { isJsonObject, type JsonObject } from "../base/json-file.ts";
import { idInFileName } from "./location.ts";

export const CURRENT_SESSION_VERSION = 3;
export const MAX_CHAT_BYTES = 500 * 1024 * 1024;
const MAX_PROBLEMS = 10;
const HEADER_START = '{"type":"session"';
/** Finds a whole entry that was appended to a torn line, with no line break between. */
const ENTRY_START = /\{"type":"\w+","id":"[^"]+","parentId":/;

export interface StoredChat {
  header: SessionHeader;
  /** In the current format. Every parent comes before its children. */
  entries: SessionEntry[];
  problems: Problem[];
  /** An entry that others follow is lost. A write that was torn leaves no gap, since nothing refers to it. */
  hasGap: boolean;
  /** The format on disk. */
  version: number;
  /** In bytes. */
  size: number;
}

export class NotAChatError extends FileError {
  constructor(path: string) {
    super(path, "cannot be opened as a chat: it is not in pi's history format");
  }
}

/** Reads a history file of any version. Damage is reported and passed over. `undefined` for an empty file. */
export function readChat(path: string): StoredChat | undefined {
  try {
    const { size } = statSync(path);
    if (size > MAX_CHAT_BYTES) throw new Error(`it is larger than ${MAX_CHAT_BYTES / 1024 / 1024} MB`);
    return parseChat(path, readFileSync(path));
  } catch (error) {
    if (error instanceof NotAChatError) throw error;
    throw new FileError(path, `cannot be opened as a chat: ${errorMessage(error)}`);
  }
}

function parseChat(path: string, bytes: Buffer): StoredChat | undefined {
  const chain = new Chain();
  const problems: Problem[] = [];
  const report = (line: number, message: string): void => {
    if (problems.length < MAX_PROBLEMS) problems.push({ severity: "warning", message, path, line });
  };
  let header: SessionHeader | undefined;
  for (const [text, line] of lines(bytes)) {
    const record = parseLine(text);
    if (record?.type === "session" && !header) header = record as unknown as SessionHeader;
    else if (!record || !isWhole(record)) {
      report(line, "This line of the chat is damaged and was left out. The rest is shown.");
      chain.skip(text);
      const joined = parseLine(text.slice(1 + text.slice(1).search(ENTRY_START)));
      if (joined && isWhole(joined)) chain.add(joined);
    } else if (!chain.add(record) && problems.length === 0) {
      report(line, "The entry before this one is missing. The rest is shown.");
    }
  }
  if (!header && !chain.entries.some(({ type }) => type === "message")) {
    // An empty file, or one whose first write was torn, is a chat that has not begun.
    if (HEADER_START.startsWith(bytes.toString("utf8", 0, HEADER_START.length).trim())) return undefined;
    throw new NotAChatError(path);
  }
  const version = header ? (header.version ?? 1) : CURRENT_SESSION_VERSION;
  if (version > CURRENT_SESSION_VERSION) throw new Error(`its format, version ${version}, needs a newer Pier`);
  header ??= {
    type: "session",
    id: idInFileName(path),
    timestamp: chain.entries[0]?.timestamp ?? "",
    cwd: "",
  };
  const { entries, hasGap } = chain;
  const size = bytes.length;
  return { header: { ...header, version: CURRENT_SESSION_VERSION }, entries, problems, hasGap, version, size };
}

/** Decodes line by line, so that the file is never held as one string. `trim` takes off a byte order mark too. */
function* lines(bytes: Buffer): Generator<[text: string, line: number]> {
  for (let start = 0, line = 1; start < bytes.length; line++) {
    const newline = bytes.indexOf(0x0a, start);
    const end = newline === -1 ? bytes.length : newline;
    // No record holds a bare CR, so one ends a record with or without LF.
    const texts = bytes.toString("utf8", start, end).split("\r");
    for (const text of texts) if (text.trim() !== "") yield [text.trim(), line];
    start = end + 1;
  }
}

function parseLine(text: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isJsonObject(value) && typeof value.type === "string" ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Whether an entry has what Pier reads of it. Entries of unknown types have nothing that it reads. */
function isWhole({ type, message, summary, content }: JsonObject): boolean {
  const isContent = (value: unknown): boolean =>
    typeof value === "string" || (Array.isArray(value) && value.every(isJsonObject));
  if (type === "compaction" || type === "branch_summary") return typeof summary === "string";
  if (type === "custom_message") return isContent(content);
  if (type !== "message") return true;
  if (!isJsonObject(message) || typeof message.role !== "string") return false;
  if (message.role === "assistant" || message.role === "toolResult")
    return Array.isArray(message.content) && isContent(message.content);
  return !["user", "system", "custom"].includes(message.role) || isContent(message.content);
}

/** Links entries as they are read: it numbers those of version 1, and joins the two sides of a gap. */
class Chain {
  readonly entries: SessionEntry[] = [];
  readonly #ids = new Set<string>();
  /** For entries that were lost, their parent, where the damaged line still told it. */
  readonly #lostParents = new Map<string, string>();
  /** For entries that were lost, the first entry after them. */
  readonly #successors = new Map<string, string>();
  /** For each line after the header, how many entries came before it. Version 1 refers to entries by line. */
  readonly #countsBefore: number[] = [];

  get hasGap(): boolean {
    return this.#successors.size > 0;
  }

  skip(text: string): void {
    this.#countsBefore.push(this.entries.length);
    const [, id, parentId] = /"id":"([^"]+)","parentId":"([^"]+)"/.exec(text) ?? [];
    if (id && parentId) this.#lostParents.set(id, parentId);
  }

  /** False if the entry's parent is missing. */
  add(record: JsonObject): boolean {
    this.#countsBefore.push(this.entries.length);
    const previous = this.entries.at(-1)?.id ?? null;
    // Version 1 has no ids. They are made from the position, so that they are the same at every reading.
    if (typeof record.id !== "string")
      Object.assign(record, { id: this.entries.length.toString(16).padStart(8, "0"), parentId: previous });
    const entry = record as unknown as SessionEntry;
    if (this.#ids.has(entry.id)) return true;
    this.#upgrade(record, entry);

    const { parentId = null } = entry as Partial<SessionEntry>;
    const linked = parentId === null || this.#ids.has(parentId);
    entry.parentId = parentId;
    if (!linked) {
      const grandparent = this.#lostParents.get(parentId);
      entry.parentId = grandparent !== undefined && this.#ids.has(grandparent) ? grandparent : previous;
      if (!this.#successors.has(parentId)) this.#successors.set(parentId, entry.id);
    }
    this.#ids.add(entry.id);
    this.entries.push(entry);
    return linked;
  }

  #upgrade(record: JsonObject, entry: SessionEntry): void {
    if (isJsonObject(record.message) && record.message.role === "hookMessage") record.message.role = "custom";
    if (entry.type !== "compaction") return;
    if (typeof record.firstKeptEntryIndex === "number") {
      // The index counts the header too.
      entry.firstKeptEntryId = this.entries[this.#countsBefore[record.firstKeptEntryIndex - 1] ?? -1]?.id ?? entry.id;
      delete record.firstKeptEntryIndex;
    }
    entry.firstKeptEntryId = this.#successors.get(entry.firstKeptEntryId) ?? entry.firstKeptEntryId;
  }
}
