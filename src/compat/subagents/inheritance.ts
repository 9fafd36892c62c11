/** What a sub-agent takes from the chat that starts it, in this process or in another. */
import { isInside } from "../../base/paths.ts";
import { canonical, hasProjectResources, type Place } from "../../resources/place.ts";
import { savedTrust } from "../../resources/trust-store.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import type { ExtensionScope } from "../scope.ts";

export function parentSession(scope: ExtensionScope, wantedBy: string): AgentSession {
  const session = scope.extension.isDiscarded ? undefined : scope.session();
  if (session) return session;
  throw new Error(`${scope.extension.name} used ${wantedBy} while its chat was loading, or after it had ended.`);
}

/**
 * How far a sub-agent may rely on a folder. The chat's answer holds for its own folder and those below. A chat that had
 * nothing to load was never asked, and so vouches for nothing.
 */
export function inheritedPlace(scope: ExtensionScope, cwd: string, agentDir = scope.host.agentDir): Place {
  const { host, extension } = scope;
  const restricted = host.trust.isRestricted();
  const setup = scope.session()?.setup;
  const isProjectCode = extension.sourceInfo.scope === "project";
  const answer = setup?.neededTrust ? setup.place.trusted : isProjectCode || host.trust.override;
  const inherited = isInside(canonical(scope.cwd), canonical(cwd)) ? answer : undefined;
  const trusted = !restricted && (inherited ?? (!hasProjectResources(cwd) || savedTrust(host.agentDir, cwd) === true));
  return { cwd, agentDir, trusted, restricted };
}

const counts = new WeakMap<ExtensionScope, number>();

/** Names the extension's next sub-agent, so that several at once can be told apart. */
export function nextOrigin(scope: ExtensionScope): string {
  const count = (counts.get(scope) ?? 0) + 1;
  counts.set(scope, count);
  return `${scope.extension.name} #${count}`;
}
