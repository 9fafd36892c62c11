import { randomUUID } from "node:crypto";
import type { LabelEntry, SessionEntry, SessionTreeNode } from "../api/index.ts";
import { repairEntry } from "./repair.ts";

/** A chat's entries as a tree. Nothing here recurses, since a long chat is a very deep tree. */
export class EntryTree {
  /** In the order in which they were added. */
  readonly entries: SessionEntry[] = [];
  readonly byId = new Map<string, SessionEntry>();
  leafId: string | null = null;
  name: string | undefined;
  readonly #labels = new Map<string, LabelEntry>();
  readonly #children = new Map<string | null, SessionEntry[]>();
  /** The latest branch that was asked for or grown, which is nearly always the next one too. */
  #branch: SessionEntry[] = [];

  constructor(entries: readonly SessionEntry[] = []) {
    for (const entry of entries) this.add(entry);
  }

  /** The entry becomes the leaf. Every entry comes through here, be it new or from a file. */
  add(entry: SessionEntry): void {
    repairEntry(entry);
    this.entries.push(entry);
    this.byId.set(entry.id, entry);
    this.leafId = entry.id;
    if (entry.parentId === (this.#branch.at(-1)?.id ?? null)) this.#branch.push(entry);
    const siblings = this.#children.get(entry.parentId);
    if (siblings) siblings.push(entry);
    else this.#children.set(entry.parentId, [entry]);
    if (entry.type === "label") this.#labels.set(entry.targetId, entry);
    if (entry.type === "session_info") this.name = entry.name?.trim() || undefined;
  }

  branchTo(id: string | null): SessionEntry[] {
    if (id !== this.#branch.at(-1)?.id) this.#branch = pathTo(this.byId, id);
    return [...this.#branch];
  }

  newId(): string {
    const id = randomUUID().slice(0, 8);
    return this.byId.has(id) ? this.newId() : id;
  }

  require(id: string): SessionEntry {
    const entry = this.byId.get(id);
    if (!entry) throw new Error(`This chat has no entry "${id}".`);
    return entry;
  }

  childrenOf(id: string | null): readonly SessionEntry[] {
    return this.#children.get(id) ?? [];
  }

  labelOf(id: string): string | undefined {
    return this.#labels.get(id)?.label || undefined;
  }

  toNodes(): SessionTreeNode[] {
    const nodes = new Map<string, SessionTreeNode>();
    const roots: SessionTreeNode[] = [];
    for (const entry of this.entries) {
      const label = this.labelOf(entry.id);
      const node = { entry, children: [], label, labelTimestamp: label && this.#labels.get(entry.id)?.timestamp };
      (nodes.get(entry.parentId ?? "")?.children ?? roots).push(node);
      nodes.set(entry.id, node);
    }
    return roots;
  }
}

/** The entries from the root down to `leafId`. */
export function pathTo(byId: ReadonlyMap<string, SessionEntry>, leafId: string | null): SessionEntry[] {
  const path: SessionEntry[] = [];
  // The bound guards against a circle of parents in entries that an extension brought.
  for (let entry = byId.get(leafId ?? ""); entry && path.length < byId.size; entry = byId.get(entry.parentId ?? ""))
    path.push(entry);
  return path.reverse();
}
