/** What the user and the project keep on disk, read through Pier's own stores. */
import { resolve } from "node:path";
import type { Credential } from "@earendil-works/pi-ai";
import type * as Api from "../../api/index.ts";
import { errorMessage } from "../../base/errors.ts";
import { readJsonFile } from "../../base/json-file.ts";
import { loadContextFiles } from "../../resources/instructions.ts";
import { hasProjectResources } from "../../resources/place.ts";
import { savedTrust, saveTrust } from "../../resources/trust-store.ts";
import type { ExtensionScope } from "../scope.ts";
import { addLackingMembers } from "./lacking.ts";

export function createStores(scope: ExtensionScope): object {
  const { host } = scope;
  const inChat = (path: string): string => resolve(scope.cwd, path);

  class ProjectTrustStore {
    readonly #agentDir: string;
    /** Decisions that are still on their way to the file. */
    readonly #unsaved = new Map<string, Api.ProjectTrustDecision>();

    constructor(agentDir: string) {
      this.#agentDir = agentDir;
    }

    get(cwd: string): Api.ProjectTrustDecision {
      const unsaved = this.#unsaved.get(inChat(cwd));
      return unsaved === undefined ? (savedTrust(this.#agentDir, inChat(cwd)) ?? null) : unsaved;
    }

    set(cwd: string, decision: Api.ProjectTrustDecision): void {
      this.#unsaved.set(inChat(cwd), decision);
      saveTrust(this.#agentDir, inChat(cwd), decision ?? undefined)
        .finally(() => this.#unsaved.delete(inChat(cwd)))
        .catch((error: unknown) => host.onProblem({ severity: "error", message: errorMessage(error) }));
    }
  }
  addLackingMembers(scope, ProjectTrustStore.prototype, "ProjectTrustStore");

  return {
    ProjectTrustStore,
    hasTrustRequiringProjectResources: (cwd: string) => hasProjectResources(inChat(cwd)),
    loadProjectContextFiles: ({ cwd, agentDir }: { cwd: string; agentDir: string }) =>
      loadContextFiles({ cwd: inChat(cwd), agentDir, restricted: host.trust.isRestricted() }, []),
    readStoredCredential(provider: string, authPath?: string): Credential | undefined {
      const models = authPath === undefined ? scope.session()?.models : undefined;
      if (models) return models.storedCredential(provider);
      return readJsonFile(authPath ? inChat(authPath) : resolve(host.agentDir, "auth.json"))[provider] as
        Credential | undefined;
    },
  };
}
