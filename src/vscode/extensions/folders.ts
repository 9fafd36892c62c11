import { join } from "node:path";
import { getAgentDir } from "../../base/paths.ts";
import { type Scope, scopeDir } from "../../resources/place.ts";

/** The folder in which extensions are found without being named in settings. */
export function extensionsFolder(cwd: string, scope: Scope): string {
  return join(scopeDir({ cwd, agentDir: getAgentDir() }, scope), "extensions");
}
