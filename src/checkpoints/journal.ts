import { appendFile, mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as v from "valibot";
import { readTextFile } from "../base/files.ts";
import { withCapitalDrive } from "../base/paths.ts";
import { type Change, type Content, contentId, isSameVersion, type Version, versionOf } from "./version.ts";

export interface RecordedChange extends Change {
  /** It was made on disk while an editor had unsaved text, which therefore lacks it. */
  underEditor?: boolean;
  /** For an undo or a rewind: the writings that it put back, and the file without what is pending afterwards. */
  restored?: { writings: number[]; baseline: Version };
}

/** Files that changed together, by one tool call or one undo. */
export interface Step {
  kind: "step";
  /** When it began. A user's message is the checkpoint of all steps from its own time on. */
  time: number;
  changes: RecordedChange[];
  /** What else may have changed, and cannot be restored. */
  gaps: string[];
  ranCommands?: boolean;
}

/** The user accepted the changes to some files, or some `writings` in one. Older journals give a `baseline` for those. */
export interface Keep {
  kind: "keep";
  paths: string[];
  writings?: number[];
  baseline?: Version;
}

/** The steps above that lie between two times are not this chat's. */
interface Disowning {
  kind: "disown";
  from: number;
  to: number;
}

export type JournalRecord = Step | Keep | Disowning;

/** What a record says of one file. */
export type Entry = Keep | (RecordedChange & { kind: "change"; time: number });

const VERSION = v.nullable(
  v.object({ id: v.pipe(v.string(), v.hexadecimal()), type: v.picklist(["file", "executable", "link"]) }),
);
const PATH = v.pipe(v.string(), v.transform(withCapitalDrive));
const FLAG = v.optional(v.boolean());
const WRITINGS = v.array(v.number());
const CHANGE = v.object({
  path: PATH,
  before: VERSION,
  after: VERSION,
  shared: FLAG,
  underEditor: FLAG,
  restored: v.optional(v.object({ writings: WRITINGS, baseline: VERSION })),
});
const LINE: v.GenericSchema<string, JournalRecord> = v.pipe(
  v.string(),
  v.parseJson(),
  v.variant("kind", [
    v.object({
      kind: v.literal("step"),
      time: v.number(),
      changes: v.array(CHANGE),
      gaps: v.array(v.string()),
      ranCommands: FLAG,
    }),
    v.object({
      kind: v.literal("keep"),
      paths: v.array(PATH),
      writings: v.optional(WRITINGS),
      baseline: v.optional(VERSION),
    }),
    v.object({ kind: v.literal("disown"), from: v.number(), to: v.number() }),
  ]),
);

/** What one chat did to files, in order, with their content before and after. All of it is in one folder. */
export class Journal {
  /** Some line could not be read, as after a crash in the middle of it. */
  readonly damaged: boolean = false;
  readonly folder: string;
  readonly #file: string;
  #records: (Step | Keep)[] = [];
  readonly #entries = new Map<string, Entry[]>();
  /** A change is not `isExact` once the file has been through other hands, and then only its lines can tell. */
  readonly #open = new Map<string, Change & { isExact: boolean }>();
  #time = 0;

  constructor(folder: string) {
    this.folder = folder;
    this.#file = join(folder, "journal.jsonl");
    for (const line of (readTextFile(this.#file) ?? "").split("\n").filter(Boolean)) {
      const record = v.safeParse(LINE, line);
      if (record.success) this.#add(record.output);
      else this.damaged = true;
    }
  }

  get steps(): Step[] {
    return this.#records.filter((record) => record.kind === "step");
  }

  /** The files that may have pending changes, as far as that can be told without reading any. */
  get open(): ReadonlyMap<string, Change> {
    return this.#open;
  }

  entriesOf(path: string): readonly Entry[] {
    return this.#entries.get(path) ?? [];
  }

  /** The time for a new step. No two have the same, even if the clock is set back. */
  tick(): number {
    return (this.#time = Math.max(Date.now(), this.#time + 1));
  }

  async append(record: Step | Keep): Promise<void> {
    await this.#write(record);
    this.#add(record);
  }

  /** A fork begins with a copy of its original's journal, which goes on past the fork. Takes effect at once. */
  async disown(from: number, to: number): Promise<void> {
    const [record, count] = [{ kind: "disown", from, to } as const, this.#records.length];
    this.#add(record);
    if (this.#records.length < count) await this.#write(record);
  }

  async store(content: Content | null): Promise<Version> {
    const version = versionOf(content);
    if (!content || !version) return null;
    await this.#prepare();
    if (!(await this.read(version))) await writeFile(join(this.folder, version.id), content.bytes);
    return version;
  }

  async load(version: Version): Promise<Content | null> {
    if (!version) return null;
    const bytes = await this.read(version);
    if (!bytes) throw new Error("its earlier content is no longer stored");
    return { bytes, type: version.type };
  }

  /** `undefined` if it is not stored. */
  async read(version: Version): Promise<Uint8Array | undefined> {
    const bytes = version && (await readFile(join(this.folder, version.id)).catch(() => undefined));
    return bytes && contentId(bytes) === version?.id ? bytes : undefined;
  }

  #add(record: JournalRecord): void {
    if (record.kind === "disown") return this.#drop(record);
    this.#records.push(record);
    if (record.kind === "keep") for (const path of record.paths) this.#enter(path, record);
    else {
      this.#time = Math.max(this.#time, record.time);
      for (const change of record.changes) this.#enter(change.path, { ...change, kind: "change", time: record.time });
    }
  }

  #drop({ from, to }: Disowning): void {
    const own = this.#records.filter((record) => record.kind === "keep" || record.time <= from || record.time >= to);
    this.#records = [];
    this.#entries.clear();
    this.#open.clear();
    for (const record of own) this.#add(record);
  }

  #enter(path: string, entry: Entry): void {
    const entries = this.#entries.get(path) ?? [];
    entries.push(entry);
    this.#entries.set(path, entries);

    const earlier = this.#open.get(path);
    if (entry.kind === "keep") {
      if (!entry.writings && entry.baseline === undefined) this.#open.delete(path);
      else if (earlier) earlier.isExact = false;
      return;
    }
    const { restored, after } = entry;
    const before = restored ? restored.baseline : (earlier ?? entry).before;
    const isExact = Boolean(restored) || !earlier || (earlier.isExact && isSameVersion(earlier.after, entry.before));
    if (isExact && isSameVersion(before, after)) this.#open.delete(path);
    else this.#open.set(path, { path, before, after, isExact });
  }

  async #write(record: JournalRecord): Promise<void> {
    await this.#prepare();
    // The line break comes first, so that a line that a crash cut short spoils no other.
    await appendFile(this.#file, `\n${JSON.stringify(record)}`);
  }

  async #prepare(): Promise<void> {
    // The copies may hold secrets.
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
  }
}
