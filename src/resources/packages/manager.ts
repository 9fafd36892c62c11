import { existsSync } from "node:fs";
import { isAbsolute, relative } from "node:path";
import { errorMessage, type Problem } from "../../base/errors.ts";
import { isJsonObject, type JsonEdit, type JsonObject, readJsonFile } from "../../base/json-file.ts";
import { counted } from "../../base/numbers.ts";
import { isScript } from "../../base/script-files.ts";
import { typeOf } from "../folder.ts";
import { withSlashes } from "../patterns.ts";
import { type Place, type Scope, scopeDir } from "../place.ts";
import { attempt } from "../problems.ts";
import { type ByKind, RESOURCE_KINDS, Scanner } from "../scanner.ts";
import { assertWritable, editSettings, loadSettings, settingsPath } from "../settings.ts";
import { contentsOf, type Found, offeredBy } from "./contents.ts";
import { type DeclaredPackage, declaredPackages, installedVersion, isInstalled } from "./declared.ts";
import { packageRoot, type PackageSource, parseSource, type RemoteSource } from "./source.ts";
import { PackageStore } from "./store.ts";
import type { Task } from "./task.ts";

/** What the user is told before a package is installed. */
export const RIGHTS_WARNING =
  "A package's code runs with your permissions: it can read and change your files, use your keys and reach the network. Install only what you trust.";

export interface ListedPackage extends DeclaredPackage {
  installed: boolean;
  version: string | undefined;
  contents: ByKind<Found[]>;
}

export interface UpdateResult {
  /** What happened, as a sentence. */
  summary: string;
  outcome: "updated" | "current" | "failed";
}

/** Installs, updates and removes packages. The settings change only once the files are in place. */
export class PackageManager {
  readonly #place: Place;

  constructor(place: Place) {
    this.#place = place;
  }

  list(): { packages: ListedPackage[]; problems: Problem[] } {
    const settings = loadSettings(this.#place);
    const { problems } = settings;
    const scanner = new Scanner(problems);
    const packages = declaredPackages(this.#place, settings, problems).map((declared) => ({
      ...declared,
      installed: isInstalled(declared.source, declared.store),
      version: installedVersion(declared.root),
      contents: contentsOf(scanner, declared),
    }));
    return { packages, problems };
  }

  /** The configured packages that a source names, whatever its version. A path may be as typed here or as saved. */
  find(written: string, scope?: Scope): ListedPackage[] {
    const { identity } = parseSource(written, this.#place.cwd);
    const { packages, problems } = this.list();
    const found = packages.filter(
      (one) => (scope ?? one.scope) === one.scope && (one.source.identity === identity || one.entry.source === written),
    );
    if (found.length > 0) return found;
    // The likeliest reason for a miss is a settings file that could not be read.
    if (problems.length > 0) this.#assertEditable(scope ?? "user");
    const known = packages.map(({ entry, scope }) => `${entry.source} (${scope})`).join(", ");
    throw new Error(`${written} is not in ${scope ? `the ${scope}` : "the"} settings. Configured: ${known || "none"}.`);
  }

  /** Returns a sentence that says what the package brought. Installing it again changes its version and keeps its filters. */
  async install(written: string, scope: Scope, task: Task): Promise<string> {
    const source = parseSource(written, this.#place.cwd);
    const folder = scopeDir(this.#place, scope);
    const root = packageRoot(source, folder);
    this.#assertEditable(scope);
    if (source.type !== "local") await this.#store(folder, task).fetch(source);
    else if (!existsSync(root))
      throw new Error(`${root} does not exist. For a package from npm, write npm:${written}.`);
    else if (typeOf(root) === "file" && !isScript(root))
      throw new Error(`${root} is neither a folder nor a TypeScript or JavaScript file.`);

    const offered = offeredBy(new Scanner([]), root, source.type === "local");
    if (RESOURCE_KINDS.every((kind) => offered[kind].length === 0)) {
      if (source.type !== "local") await this.#undoFetch(source, scope, task);
      throw new Error(`${written.trim()} was not installed: it has ${describeContents(offered)}.`);
    }

    const saved = source.type === "local" ? portablePath(folder, root) : written.trim();
    await editSettings(this.#place, scope, (current) => addEntry(current, saved, entriesOf(current, source, folder)));
    return `Installed ${written.trim()}: ${describeContents(offered)}.`;
  }

  /** Deletes what was fetched. A local package's files stay where they are. */
  async remove({ source, scope, store }: DeclaredPackage, task: Task): Promise<void> {
    this.#assertEditable(scope);
    if (source.type !== "local") await this.#store(store, task).remove(source);
    await editSettings(this.#place, scope, (current) =>
      entriesOf(current, source, store)
        .reverse()
        .map(({ index }) => ({ path: ["packages", index], value: undefined })),
    );
  }

  /** One that fails does not keep the others from their update. */
  async update(packages: DeclaredPackage[], task: Task): Promise<UpdateResult[]> {
    const results: UpdateResult[] = [];
    for (const { entry, source, store, root } of packages) {
      if (entry.autoload === false) continue;
      if (source.type === "local") {
        results.push(
          existsSync(root)
            ? { summary: `${entry.source} loads as it is now in ${root}.`, outcome: "current" }
            : { summary: `${entry.source} was not updated: ${root} does not exist.`, outcome: "failed" },
        );
        continue;
      }
      try {
        const changed = await this.#store(store, task).fetch(source);
        const version = installedVersion(root);
        const state = changed ? `was updated${version ? ` to ${version}` : ""}` : "is up to date";
        results.push({ summary: `${entry.source} ${state}.`, outcome: changed ? "updated" : "current" });
      } catch (error) {
        task.signal?.throwIfAborted();
        results.push({ summary: `${entry.source} was not updated: ${errorMessage(error)}`, outcome: "failed" });
      }
    }
    return results;
  }

  /** Goes back to the version that the settings name, or to none. */
  async #undoFetch(source: RemoteSource, scope: Scope, task: Task): Promise<void> {
    const store = this.#store(scopeDir(this.#place, scope), task);
    const named = this.list().packages.find((one) => one.scope === scope && one.source.identity === source.identity);
    if (named && named.source.type !== "local") await store.fetch(named.source);
    else await store.remove(source);
  }

  #store(folder: string, task: Task): PackageStore {
    return new PackageStore(folder, loadSettings(this.#place).merged, task);
  }

  /** Finds out before anything is fetched or deleted. */
  #assertEditable(scope: Scope): void {
    assertWritable(this.#place, scope);
    const path = settingsPath(this.#place, scope);
    if (!Array.isArray(readJsonFile(path).packages ?? []))
      throw new Error(`${path}: "packages" must be a list, in [ ]`);
  }
}

/** A package's state in a line, such as "1.2.0, 1 extension, 2 skills, 1 switched off". */
export function describePackage({ installed, version, contents }: ListedPackage): string {
  if (!installed) return "not installed";
  const off = Object.values(contents)
    .flat()
    .filter(({ enabled }) => !enabled).length;
  return [version, describeContents(contents), off > 0 && `${off} switched off`].filter(Boolean).join(", ");
}

function describeContents(contents: ByKind<unknown[]>): string {
  const counts = RESOURCE_KINDS.flatMap((kind) => {
    const { length } = contents[kind];
    return length === 0 ? [] : [counted(length, kind.slice(0, -1))];
  });
  return counts.join(", ") || "no extensions, skills, prompts or themes";
}

interface EntryPosition {
  index: number;
  isLongForm: boolean;
}

function entriesOf({ packages }: JsonObject, { identity }: PackageSource, base: string): EntryPosition[] {
  return (Array.isArray(packages) ? packages : []).flatMap((entry: unknown, index) => {
    const written = isJsonObject(entry) ? entry.source : entry;
    const source = typeof written === "string" ? attempt([], base, () => parseSource(written, base)) : undefined;
    return source?.identity === identity ? [{ index, isLongForm: isJsonObject(entry) }] : [];
  });
}

function addEntry({ packages }: JsonObject, value: string, [existing]: EntryPosition[]): JsonEdit[] {
  if (!Array.isArray(packages)) return [{ path: ["packages"], value: [value] }];
  return [
    { path: ["packages", existing?.index ?? packages.length, ...(existing?.isLongForm ? ["source"] : [])], value },
  ];
}

/** Relative to the settings file, so that a project's entry works in every clone. */
function portablePath(base: string, path: string): string {
  const steps = relative(base, path);
  return withSlashes(isAbsolute(steps) || steps.startsWith("..") ? steps : `./${steps}`);
}
