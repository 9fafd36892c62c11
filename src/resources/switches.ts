import { relative } from "node:path";
import picomatch from "picomatch";
import type { Settings, SourceInfo } from "../api/index.ts";
import { isJsonObject, type JsonEdit, type JsonObject } from "../base/json-file.ts";
import { isInside } from "../base/paths.ts";
import { namesFile, withSlashes } from "./patterns.ts";
import { type Place, scopeDir } from "./place.ts";
import type { ResourceKind } from "./scanner.ts";
import { editSettings, loadSettings } from "./settings.ts";
import type { KeyPath } from "./settings-shape.ts";

/** How the `extensions` setting names the extensions that ship with Pier. */
export const BUILTIN = "builtin:";

/** What one settings file says about a bundled extension, if anything. */
export function bundledSwitch({ extensions = [] }: Settings, name: string): boolean | undefined {
  const id = BUILTIN + name;
  if (extensions.includes(`-${id}`)) return false;
  if (extensions.includes(`+${id}`) || extensions.includes(id)) return true;
  return extensions.some((entry) => /^!./.test(entry) && picomatch.isMatch(id, entry.slice(1))) ? false : undefined;
}

/** Saves an extension's switch in the settings that decide about it. It takes effect on the next load. */
export function setExtensionEnabled(place: Place, info: SourceInfo, enabled: boolean): Promise<void> {
  if (!info.path.startsWith(BUILTIN)) return setResourceEnabled(place, "extensions", info, enabled);
  const inProject = bundledSwitch(loadSettings(place).project, info.path.slice(BUILTIN.length)) !== undefined;
  return editSettings(place, inProject ? "project" : "user", ({ extensions }) =>
    putSwitch(["extensions"], extensions, switchFor(info.path, enabled), (written) => written === info.path),
  );
}

export async function setResourceEnabled(
  place: Place,
  kind: ResourceKind,
  info: SourceInfo,
  enabled: boolean,
): Promise<void> {
  if (info.scope === "temporary")
    throw new Error(`${info.path} was named for this chat alone, so no setting holds it.`);
  const base = info.baseDir ?? scopeDir(place, info.scope);
  const name = withSlashes(isInside(base, info.path) ? relative(base, info.path) : info.path);
  const value = switchFor(name, enabled);
  const isSame = (written: string): boolean => namesFile(written, info.path, base);
  await editSettings(place, info.scope, (current) => {
    if (info.origin !== "package") return putSwitch([kind], current[kind], value, isSame);
    const [path, entry] = findPackage(current, info.source);
    if (!isJsonObject(entry)) return [{ path, value: { source: entry, [kind]: [value] } }];
    const filter = entry[kind];
    // An empty filter loads nothing, but one with only a switch in it would load all the rest.
    if (Array.isArray(filter) && filter.length === 0) return enabled ? [{ path: [...path, kind], value: [name] }] : [];
    return putSwitch([...path, kind], filter, value, isSame);
  });
}

const switchFor = (name: string, enabled: boolean): string => (enabled ? "+" : "-") + name;

function findPackage({ packages }: JsonObject, source: string): [KeyPath, unknown] {
  const entries: unknown[] = Array.isArray(packages) ? packages : [];
  const index = entries.findIndex((entry) => (isJsonObject(entry) ? entry.source : entry) === source);
  if (index < 0) throw new Error(`${source} is no longer in the settings.`);
  return [["packages", index], entries[index]];
}

/** Replaces the switches that a list has for the same extension, or else adds one. Its other entries are not rewritten. */
function putSwitch(path: KeyPath, list: unknown, value: string, isSame: (written: string) => boolean): JsonEdit[] {
  if (!Array.isArray(list)) return [{ path, value: [value] }];
  const indexes = list.flatMap((entry: unknown, index) =>
    typeof entry === "string" && /^[+-]/.test(entry) && isSame(entry.slice(1)) ? [index] : [],
  );
  return (indexes.length > 0 ? indexes : [list.length]).map((index) => ({ path: [...path, index], value }));
}
