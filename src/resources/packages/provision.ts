import { join } from "node:path";
import type { Settings } from "../../api/index.ts";
import { errorMessage, type Problem } from "../../base/errors.ts";
import { attempt } from "../problems.ts";
import type { Place } from "../place.ts";
import { type DeclaredPackage, isInstalled } from "./declared.ts";
import { isPinned, packageRoot, parseSource, type RemoteSource } from "./source.ts";
import type { PackageStore } from "./store.ts";

/** A chat waits for these installs, so one that hangs is given up. */
const TIME_LIMIT_MINUTES = 3;
/** Without a network, npm would otherwise keep the chat waiting for over a minute. */
const NO_RETRIES = { npm_config_fetch_retries: "0" };

/** Gets the packages that a chat needs onto the disk as it starts. What fails is reported, and tried again next time. */
export class Provisioner {
  readonly #settings: Settings;
  readonly #problems: Problem[];

  constructor(settings: Settings, problems: Problem[]) {
    this.#settings = settings;
    this.#problems = problems;
  }

  /** Those of the packages that are installed, or could be. */
  async available(packages: DeclaredPackage[]): Promise<DeclaredPackage[]> {
    const available: DeclaredPackage[] = [];
    for (const declared of packages) {
      const { source, store, entry } = declared;
      const failure =
        source.type === "local" || isInstalled(source, store)
          ? undefined
          : await this.#attempt(store, (opened) => opened.fetchIfMissing(source));
      if (failure === undefined) available.push(declared);
      else {
        const message = `The package ${entry.source} is left out, because it could not be installed: ${failure}`;
        this.#problems.push({
          severity: "warning",
          message,
          path: join(store, "settings.json"),
          hidesExtensions: entry.extensions?.length !== 0,
        });
      }
    }
    return available;
  }

  /** The folder or file of a source that is named for one chat. What is fetched is cached apart from installed packages. */
  async trial({ cwd, agentDir }: Place, written: string): Promise<{ root: string; isLocal: boolean } | undefined> {
    const source = attempt(this.#problems, written, () => parseSource(written, cwd));
    if (!source) return undefined;
    const store = join(agentDir, "tmp", "extensions");
    if (source.type !== "local") await this.#refresh(source, store, written);
    return { root: packageRoot(source, store), isLocal: source.type === "local" };
  }

  async #refresh(source: RemoteSource, store: string, written: string): Promise<void> {
    if (isInstalled(source, store) && (isPinned(source) || isOffline())) return;
    const failure = await this.#attempt(store, (opened) => opened.fetch(source));
    if (failure !== undefined)
      this.#problems.push({ severity: "warning", message: `The package ${written} could not be fetched: ${failure}` });
  }

  /** Returns why the work failed, if it did. */
  async #attempt(folder: string, work: (store: PackageStore) => Promise<unknown>): Promise<string | undefined> {
    if (isOffline()) return "offline mode is on";
    const signal = AbortSignal.timeout(TIME_LIMIT_MINUTES * 60_000);
    try {
      const { PackageStore } = await import("./store.ts");
      await work(new PackageStore(folder, this.#settings, { signal, env: NO_RETRIES }));
      return undefined;
    } catch (error) {
      return signal.aborted ? `it took over ${TIME_LIMIT_MINUTES} minutes` : errorMessage(error);
    }
  }
}

const isOffline = (): boolean => /^(1|true|yes)$/i.test(process.env.PI_OFFLINE ?? "");
