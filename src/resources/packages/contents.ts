import { dirname } from "node:path";
import type { SourceInfo } from "../../api/index.ts";
import { typeOf } from "../folder.ts";
import { isSelected, verdictOn } from "../patterns.ts";
import { type ByKind, byKind, type Scanner } from "../scanner.ts";
import type { DeclaredPackage } from "./declared.ts";

/** A resource that was found, and whether the settings let it load. */
export interface Found {
  info: SourceInfo;
  enabled: boolean;
}

/** What a package offers. A local one may also be a bare extension, but a library from npm is not run as one. */
export function offeredBy(scanner: Scanner, root: string, isLocal: boolean): ByKind<string[]> {
  return scanner.package(root) ?? byKind((kind) => (isLocal && kind === "extensions" ? scanner.named(kind, root) : []));
}

/** A package's resources under its entry's filters. An entry that only adjusts another has just those that it mentions. */
export function contentsOf(scanner: Scanner, { entry, scope, source, root }: DeclaredPackage): ByKind<Found[]> {
  const baseDir = typeOf(root) === "file" ? dirname(root) : root;
  const offered = offeredBy(scanner, root, source.type === "local");
  return byKind((kind) =>
    offered[kind].flatMap((path): Found[] => {
      const filter = entry[kind];
      const enabled =
        entry.autoload === false
          ? verdictOn(path, filter ?? [], baseDir)
          : filter?.length !== 0 && isSelected(path, filter ?? [], baseDir);
      const info: SourceInfo = { path, source: entry.source, scope, origin: "package", baseDir };
      return enabled === undefined ? [] : [{ info, enabled }];
    }),
  );
}
