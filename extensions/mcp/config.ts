import { statSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { errorMessage } from "../../src/base/errors.ts";
import { isJsonObject, type JsonObject } from "../../src/base/json-file.ts";
import { entriesIn, type FileEntry, projectFile, saveFields, userFile } from "./config-files.ts";
import { tell } from "./tell.ts";

/** Polling follows a file that is not there yet, is a link, or is saved by a rename. */
const POLL_MS = 500;

function stampOf(file: string): string | undefined {
  try {
    const { ino, size, ctimeMs } = statSync(file);
    return `${ino} ${size} ${ctimeMs}`;
  } catch {
    return undefined;
  }
}

/** The entries of the `mcp.json` files that are in effect. In a chat they follow the files as those are saved. */
export class Config {
  readonly #ctx: ExtensionContext;
  readonly #onChange: () => Promise<void>;
  /** By file, the user's first. */
  readonly #entries = new Map<string, FileEntry[]>();
  readonly #polls: NodeJS.Timeout[] = [];
  #imported: FileEntry[] = [];
  #question: AbortController | undefined;

  constructor(ctx: ExtensionContext, onChange: () => Promise<void>) {
    this.#ctx = ctx;
    this.#onChange = onChange;
    for (const file of new Set([userFile(), projectFile(ctx) ?? userFile()])) {
      if (ctx.hasUI) this.watch(file, () => this.#follow(file));
      this.#entries.set(file, this.#read(file) ?? []);
    }
  }

  get entries(): FileEntry[] {
    return [...this.#imported, ...this.ownEntries];
  }

  get ownEntries(): FileEntry[] {
    return [...this.#entries.values()].flat();
  }

  /** Sets the entries that come from other agents' files. */
  setImported(entries: FileEntry[]): Promise<void> {
    this.#imported = entries;
    return this.#onChange();
  }

  /** Sets fields of one server, here and in its file. Nothing else in the file takes effect by this. */
  async save(file: string, name: string, fields: JsonObject): Promise<void> {
    await saveFields(file, name, fields);
    const entries = this.#entries.get(file) ?? [];
    const entry = entries.find((one) => one.name === name);
    if (entry) entry.value = { ...(isJsonObject(entry.value) && entry.value), ...fields };
    else entries.push({ name, value: fields, file, isProject: file !== userFile(), inputs: entries[0]?.inputs });
  }

  dispose(): void {
    for (const poll of this.#polls) clearInterval(poll);
    this.#question?.abort();
  }

  watch(file: string, follow: () => Promise<void>): void {
    // Not `watchFile`: its first look comes a moment later, and it misses a save before that.
    let seen = stampOf(file);
    const look = (): void => {
      const before = seen;
      seen = stampOf(file);
      if (seen !== before) void follow();
    };
    this.#polls.push(setInterval(look, POLL_MS).unref());
  }

  /** A file that is saved broken leaves its servers as they are. */
  async #follow(file: string): Promise<void> {
    const before = this.#entries.get(file) ?? [];
    const entries = this.#read(file);
    if (!entries) return;
    const changed = entries.filter((entry) => !before.some((old) => isDeepStrictEqual(old, entry)));
    if (file !== userFile() && !(await this.#isAgreed(changed))) return;
    if (changed.length === 0 && entries.length === before.length) return;
    this.#entries.set(file, entries);
    tell(this.#ctx, `MCP servers now follow the changes to ${file}.`);
    await this.#onChange();
  }

  /** A project's file also changes by a checkout or a command, which should not start a program without asking. */
  async #isAgreed(changed: FileEntry[]): Promise<boolean> {
    this.#question?.abort();
    if (changed.length === 0) return true;
    const { signal } = (this.#question = new AbortController());
    const lines = changed.map(({ name, value }) => `${name}: ${JSON.stringify(value)}`);
    const agreed = await this.#ctx.ui.confirm("Use this project's changed MCP servers?", lines.join("\n"), { signal });
    return agreed && !signal.aborted;
  }

  #read(file: string): FileEntry[] | undefined {
    try {
      return entriesIn(file);
    } catch (error) {
      tell(this.#ctx, errorMessage(error), "error");
      return undefined;
    }
  }
}
