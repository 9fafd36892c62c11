import { extname, join, relative, resolve } from "node:path";
import picomatch from "picomatch";
import type { Problem } from "../base/errors.ts";
import { isJsonObject, type JsonObject, readJsonFile } from "../base/json-file.ts";
import { descend, type Entry, listFolder, typeOf } from "./folder.ts";
import { isGlob, isOverride, isSelected, isSkillFile, withSlashes } from "./patterns.ts";
import { canonical } from "./place.ts";
import { attempt } from "./problems.ts";

export const RESOURCE_KINDS = ["extensions", "skills", "prompts", "themes"] as const;
export type ResourceKind = (typeof RESOURCE_KINDS)[number];
export type ByKind<T> = Record<ResourceKind, T>;

export function byKind<T>(make: (kind: ResourceKind) => T): ByKind<T> {
  return { extensions: make("extensions"), skills: make("skills"), prompts: make("prompts"), themes: make("themes") };
}

const FILE_NAMES: ByKind<RegExp> = {
  extensions: /(?<!\.d)\.[jt]s$/i,
  skills: /\.md$/i,
  prompts: /\.md$/i,
  themes: /\.json$/i,
};

/** Knows which files in a folder or a package are resources. What it cannot read joins `problems`. */
export class Scanner {
  readonly #problems: Problem[];
  /** The folders whose manifests are being followed. One may lead back to its own folder. */
  readonly #following = new Set<string>();

  constructor(problems: Problem[]) {
    this.#problems = problems;
  }

  /** The resources at a path that somebody named: the file itself, or those in the folder. */
  named(kind: ResourceKind, path: string): string[] {
    const type = typeOf(path);
    if (type) return type === "file" ? [path] : this.folder(kind, path);
    // An extension that is not there may be a guard, so the loader gets to fail on it.
    return kind === "extensions" ? [path] : this.#missing(kind, path);
  }

  /** `depth` limits the search for templates and themes. Extensions and skills have layouts of their own. */
  folder(kind: ResourceKind, folder: string, depth = Infinity): string[] {
    if (kind === "extensions") return this.#entryPoints(folder) ?? this.#extensionsIn(folder);
    const entries = listFolder(folder, this.#problems);
    return kind === "skills" ? skillsAmong(entries, (level) => level === 0) : filesOf(kind, descend(entries, depth));
  }

  /** In `.agents/skills`, loose files at the top belong to other programs, and those further down are skills. */
  sharedSkills(folder: string): string[] {
    return skillsAmong(listFolder(folder, this.#problems), (level) => level > 0);
  }

  /** What a package's manifest lists, or else what its conventional folders hold. With neither, it is not a package. */
  package(root: string): ByKind<string[]> | undefined {
    const manifest = this.#manifest(root);
    if (manifest) return byKind((kind) => this.#declared(kind, root, manifest));
    const isConventional = RESOURCE_KINDS.some((kind) => typeOf(join(root, kind)) === "folder");
    return isConventional ? byKind((kind) => this.folder(kind, join(root, kind))) : undefined;
  }

  #missing(kind: ResourceKind, path: string): [] {
    this.#problems.push({ severity: "warning", message: `is named under ${kind}, but does not exist`, path });
    return [];
  }

  #extensionsIn(folder: string): string[] {
    const problems: Problem[] = [];
    const entries = listFolder(folder, problems);
    for (const problem of problems) {
      const { path = folder } = problem;
      const hidesExtensions = path === folder || extname(path) === "" || FILE_NAMES.extensions.test(path);
      this.#problems.push({ ...problem, hidesExtensions });
    }
    return entries.flatMap((entry) =>
      entry.list ? (this.#entryPoints(entry.path) ?? []) : filesOf("extensions", [entry]),
    );
  }

  /** The files that make a folder one extension. */
  #entryPoints(folder: string): string[] | undefined {
    const manifest = this.#manifest(folder);
    const declared = manifest ? this.#declared("extensions", folder, manifest) : [];
    return declared.length > 0 ? declared : indexOf(folder);
  }

  #manifest(root: string): JsonObject | undefined {
    if (this.#following.has(canonical(root))) return undefined;
    const path = join(root, "package.json");
    const manifest = attempt(this.#problems, path, () => readJsonFile(path), { hidesExtensions: true })?.pi;
    return isJsonObject(manifest) ? manifest : undefined;
  }

  #declared(kind: ResourceKind, root: string, manifest: JsonObject): string[] {
    const entries = [manifest[kind]].flat().filter((entry) => typeof entry === "string");
    const overrides = entries.filter(isOverride);
    this.#following.add(canonical(root));
    const files = entries
      .filter((entry) => !isOverride(entry))
      .flatMap((entry) => (isGlob(entry) ? this.#expand(root, entry) : [resolve(root, entry)]))
      // Manifests often list a folder of each kind, whether or not the package has any.
      .flatMap((path) => (extname(path) || typeOf(path) ? this.named(kind, path) : this.#missing(kind, path)));
    this.#following.delete(canonical(root));
    return files.filter((file) => isSelected(file, overrides, root));
  }

  #expand(root: string, pattern: string): string[] {
    const { base, glob } = picomatch.scan(pattern);
    const folder = resolve(root, base);
    const matches = picomatch(glob.replace(/\/$/, ""));
    return descend(listFolder(folder, this.#problems), glob.includes("**") ? Infinity : glob.split("/").length)
      .map(({ path }) => path)
      .filter((path) => matches(withSlashes(relative(folder, path))));
  }
}

export function indexOf(folder: string): string[] | undefined {
  const index = [join(folder, "index.ts"), join(folder, "index.js")].find((path) => typeOf(path) === "file");
  return index ? [index] : undefined;
}

function filesOf(kind: ResourceKind, entries: Entry[]): string[] {
  return entries.filter(({ path, list }) => !list && FILE_NAMES[kind].test(path)).map(({ path }) => path);
}

/** A folder with a SKILL.md is one skill, and the rest of it is that skill's material. */
function skillsAmong(entries: Entry[], takesLooseFiles: (level: number) => boolean, level = 0): string[] {
  const declared = entries.find(({ path, list }) => !list && isSkillFile(path));
  if (declared) return [declared.path];
  return entries.flatMap((entry) => {
    if (entry.list) return skillsAmong(entry.list(), takesLooseFiles, level + 1);
    return takesLooseFiles(level) ? filesOf("skills", [entry]) : [];
  });
}
