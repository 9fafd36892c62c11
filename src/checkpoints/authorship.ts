import { Queue } from "../base/queue.ts";
import { readDisk } from "./disk.ts";
import { findHunks } from "./hunks.ts";
import type { Entry, Journal, Keep } from "./journal.ts";
import { changedRuns, distance, linesOf } from "./lines.ts";
import { pendingMoves } from "./reversal.ts";
import { type Content, isSameVersion, type Version, versionOf } from "./version.ts";
import { Weave } from "./weave.ts";
import type { WorkingFiles } from "./working-files.ts";
import { type FileTexts, putTogether, takeApart } from "./writing.ts";

/** A file as it is now, with the author of each line. */
export interface Survey {
  path: string;
  weave: Weave;
  content: Content | null;
  version: Version;
  /** `"underEditor"` is the disk, while an editor has unsaved text that lacks what the chat did there. */
  source: "disk" | "editor" | "underEditor";
  /** How many entries the journal had for it. */
  entries: number;
}

/** A weave, after some entries of the journal, the last of which left this version. */
interface BuiltWeave {
  weave: Weave;
  entries: number;
  version: Version;
  /** The file as last seen since then with the chat's changes taken out of some places by hand, as Ctrl+Z does. */
  takenBack?: { content: Content | null; places: Set<number> };
}

type ChangeEntry = Entry & { kind: "change" };

/** The weave of any other file is built again from the start. */
const REMEMBERED_FILES = 32;
const EMPTY = new Uint8Array();

/**
 * Works out whose lines are whose from a chat's journal. That has only the chat's own steps: whatever differs between
 * the end of one and the start of the next, or the file as it is now, was done by somebody else.
 */
export class Authorship {
  readonly #journal: Journal;
  readonly #files: WorkingFiles;
  /** The latest used comes last. */
  readonly #built = new Map<string, BuiltWeave>();
  readonly #queue = new Queue();

  constructor(journal: Journal, files: WorkingFiles) {
    this.#journal = journal;
    this.#files = files;
  }

  /** The weave is the caller's own. Throws for a file that could not be put back. */
  survey(path: string): Promise<Survey> {
    return this.#queue.run(async () => {
      const entries = this.#journal.entriesOf(path);
      const { content, source } = await this.#present(path, entries.filter(isChange));
      return { path, content, source, ...(await this.#weaveOf(path, content)) };
    });
  }

  async #weaveOf(path: string, content: Content | null): Promise<Pick<Survey, "weave" | "version" | "entries">> {
    const version = versionOf(content);
    const built = await this.#build(path, content);
    const { entries, takenBack } = built;
    const weave = built.weave.copy();
    if (!isSameVersion(built.version, version)) weave.write(takeApart(version, content?.bytes), "other");

    const pending = pendingMoves(weave).map(([, top]) => top);
    // What is written there next is no edit of the chat's lines. Until then, Ctrl+Y can still bring those back.
    if (takenBack && pending.some((top) => takenBack.places.has(top.place) && top.author === "other")) {
      await this.#recordVersion(path, await this.#journal.store(takenBack.content));
      return await this.#weaveOf(path, content);
    }
    const places = new Set(pendingMoves(built.weave).map(([{ place }]) => place));
    for (const { place } of pending) places.delete(place);
    built.takenBack = places.size > 0 ? { content, places } : undefined;
    return { weave, version, entries };
  }

  /** A step that changes nothing makes every later build of the weave pass through this version. */
  async #recordVersion(path: string, version: Version): Promise<void> {
    const changes = [{ path, before: version, after: version }];
    await this.#journal.append({ kind: "step", time: this.#journal.tick(), changes, gaps: [] });
  }

  /** Unsaved text is what the user sees, so it counts as the file, unless it branched off before a change on disk. */
  async #present(path: string, changes: readonly ChangeEntry[]): Promise<Pick<Survey, "content" | "source">> {
    const [disk, unsaved] = [await readDisk(path), await this.#files.unsaved(path)];
    if (!unsaved) return { content: disk, source: "disk" };
    const underEditor = { content: disk, source: "underEditor" } as const;
    if (!disk || disk.type === "link") return underEditor;
    // The user may have reloaded the file since, and typed again.
    const from = (bytes: Uint8Array = EMPTY): number => distance(linesOf(unsaved), linesOf(bytes));
    for (const { before } of changes.slice(changes.findLastIndex((change) => !change.underEditor) + 1)) {
      if (before?.id === versionOf(disk)?.id) continue;
      if (from(await this.#journal.read(before)) <= from(disk.bytes)) return underEditor;
    }
    return { content: { ...disk, bytes: unsaved }, source: "editor" };
  }

  async #build(path: string, now: Content | null): Promise<BuiltWeave> {
    const entries = this.#journal.entriesOf(path);
    const first = entries.find(isChange)?.before ?? null;
    const built = this.#built.get(path) ?? {
      weave: new Weave(await this.#texts(first)),
      entries: 0,
      version: first,
    };
    this.#built.delete(path);
    for (let entry: Entry | undefined; (entry = entries[built.entries]); built.entries++) {
      built.takenBack = undefined;
      if (entry.kind === "keep") await this.#keep(built.weave, entry);
      else await this.#change(built, entry, await this.#outcome(entry, now));
    }
    this.#built.set(path, built);
    for (const old of [...this.#built.keys()].slice(0, -REMEMBERED_FILES)) this.#built.delete(old);
    return built;
  }

  async #change(
    built: BuiltWeave,
    { before, after, shared, restored, time }: ChangeEntry,
    left: Version,
  ): Promise<void> {
    const { weave } = built;
    if (!isSameVersion(built.version, before)) weave.write(await this.#texts(before), "other");
    if (restored) weave.restore(restored.writings, time);
    else weave.write(await this.#texts(left), shared || left !== after ? "unsure" : "chat", time);
    // Lines that came back may have been given other endings.
    if (restored && !isSameVersion(putTogether(weave.tops).version, left))
      weave.write(await this.#texts(left), "other");
    built.version = left;
  }

  /**
   * What a change left. Older journals did not store that, and nor does a very large step. If the file has changed
   * since, the next version that is known stands in, with somebody else's work in it.
   */
  async #outcome(change: ChangeEntry, now: Content | null): Promise<Version> {
    const { path, after } = change;
    if (!after || (await this.#journal.read(after))) return after;
    const entries = this.#journal.entriesOf(path);
    const next = entries.slice(entries.indexOf(change) + 1).find(isChange);
    if (next) return isSameVersion(next.before, after) ? after : next.before;
    const version = await this.#journal.store(now);
    if (isSameVersion(version, after)) return after;
    await this.#recordVersion(path, version);
    return version;
  }

  async #keep(weave: Weave, { writings, baseline }: Keep): Promise<void> {
    if (baseline === undefined) return weave.keep(writings);
    const now = putTogether(weave.tops).content?.bytes ?? EMPTY;
    const open = changedRuns(linesOf((await this.#journal.read(baseline)) ?? EMPTY), linesOf(now));
    for (const { lines, moves } of findHunks(weave))
      if (!open.some(({ after }) => after[0] <= lines[1] && lines[0] <= after[1]))
        weave.keep(moves.map(([, top]) => top.id));
  }

  async #texts(version: Version): Promise<FileTexts> {
    return takeApart(version, await this.#journal.read(version));
  }
}

const isChange = (entry: Entry): entry is ChangeEntry => entry.kind === "change";
