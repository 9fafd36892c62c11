import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fuzzysort, { type Snapshot } from "fuzzysort";
import { tidyPath } from "./ripgrep.ts";
import { listFiles, scopeOf, withFolders } from "./scope.ts";

const MAX_INDEXED_FILES = 300_000;
/** A listing is used for this many times as long as it took, so a large project is not listed over and over. */
const REUSE_FACTOR = 20;
const MIN_REUSE_MS = 1000;
/** How long a search waits for a new listing when it has an old one. */
const REFRESH_WAIT_MS = 150;

interface Listing {
  paths: string[];
  searchable: Snapshot;
}

/** The files and folders that `@` can find: those that git does not ignore. Folders end in a slash. */
export class FileIndex {
  readonly #folders: readonly string[];
  readonly #ripgrepPath: string | undefined;
  #listing: Listing | undefined;
  #loading: Promise<Listing> | undefined;
  #staleAt = 0;

  /** Paths in the first folder are relative, and in the others absolute. */
  constructor(folders: readonly string[], ripgrepPath: string | undefined) {
    this.#folders = folders;
    this.#ripgrepPath = ripgrepPath;
  }

  async search(query: string, limit: number): Promise<string[]> {
    const { paths, searchable } = await this.#current();
    if (query === "" || query.endsWith("/")) {
      const inside = paths.filter((path) => path.startsWith(query) && !path.slice(query.length, -1).includes("/"));
      if (inside.length > 0) return inside.sort().slice(0, limit);
    }
    return fuzzysort.go(query, searchable, { limit, threshold: 0.2 }).map(({ target }) => target);
  }

  async #current(): Promise<Listing> {
    const old = this.#listing;
    if (old && Date.now() < this.#staleAt) return old;
    this.#loading ??= this.#load().finally(() => (this.#loading = undefined));
    return await (old ? Promise.race([this.#loading, sleep(REFRESH_WAIT_MS, old)]) : this.#loading);
  }

  async #load(): Promise<Listing> {
    const started = Date.now();
    const found = new Set<string>();
    for (const [index, folder] of this.#folders.entries()) {
      const call = { ripgrepPath: this.#ripgrepPath };
      for await (const path of withFolders(listFiles(await scopeOf(folder, call), call))) {
        if (found.size >= MAX_INDEXED_FILES) break;
        found.add(index === 0 ? path : tidyPath(join(folder, path)));
      }
    }
    const paths = [...found];
    const old = this.#listing;
    const isSame = old?.paths.length === paths.length && old.paths.every((path) => found.has(path));
    this.#listing = isSame ? old : { paths, searchable: fuzzysort.snapshot(paths) };
    this.#staleAt = Date.now() + Math.max(MIN_REUSE_MS, REUSE_FACTOR * (Date.now() - started));
    return this.#listing;
  }
}
