import { join, resolve } from "node:path";
import { readJsonFile, updateJsonFile } from "../base/json-file.ts";
import { ancestors, canonical } from "./place.ts";

/** The decision saved for the folder or the nearest one above it. A broken file throws a `FileError`. */
export function savedTrust(agentDir: string, cwd: string): boolean | undefined {
  const decisions = readJsonFile(trustPath(agentDir));
  return ancestors(canonical(resolve(cwd)))
    .map((folder) => decisions[folder])
    .find((decision) => typeof decision === "boolean");
}

/** Saves a decision for the folder and those below it. `undefined` forgets it. */
export function saveTrust(agentDir: string, cwd: string, trusted: boolean | undefined): Promise<void> {
  return updateJsonFile(trustPath(agentDir), () => [{ path: [canonical(resolve(cwd))], value: trusted }]);
}

const trustPath = (agentDir: string): string => join(agentDir, "trust.json");
