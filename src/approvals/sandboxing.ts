/** What Sandboxed mode adds to the policy: where a command runs, and which hosts and paths are opened to it. */
import { relative, resolve } from "node:path";
import { domainToASCII } from "node:url";
import { expandPath, isInside, realLocation } from "../base/paths.ts";
import type { OpenedPath, Permit, SandboxRequest } from "../tools/action.ts";
import type { Facts } from "./facts.ts";
import { matchesName } from "./globs.ts";
import { type Location, locator, type Places, showLocation } from "./locations.ts";
import type { Policy } from "./policy.ts";
import { patternOf } from "./rules.ts";
import { allow, ask, deny, type Verdict } from "./verdict.ts";

export type RequestFacts = { kind: "off"; reason: string } | PathRequest;

interface PathRequest {
  kind: OpenedPath["access"];
  location: Location;
  /** The real path of the chat's own folder, where a rule's relative path starts. */
  root: string;
}

const SHELL = "bash";
const HOST = /^([\w.-]+|\[[\da-f:.]+\])(:\d+)?$/i;

export function locateRequest(request: SandboxRequest, cwd: string, places: Places): RequestFacts {
  if (request.kind === "off") return request;
  const location = locator(places)(resolve(cwd, expandPath(request.path)));
  return { kind: request.kind, location, root: realLocation(places.workspace[0] ?? cwd) };
}

/** What a command asks of the sandbox that neither the workspace nor a rule gives it already. */
export function pendingRequest(facts: Facts, policy: Policy): RequestFacts | undefined {
  const request = facts.kind === "command" && policy.mode === "sandboxed" ? facts.request : undefined;
  if (request === undefined || request.kind === "off") return request;
  const { relative, secret, configuration } = request.location;
  if (relative !== undefined && !secret && !(configuration && request.kind === "write")) return undefined;
  const opensIt = ({ path, access }: OpenedPath): boolean =>
    path === request.location.path && (access === "write" || request.kind === "read");
  return pathsOfRules(policy.allow, request.root).some(opensIt) ? undefined : request;
}

/** The terms on which an action would go ahead under this policy. */
export function permitFor(facts: Facts, policy: Policy): Permit {
  if (facts.kind !== "command" || policy.mode !== "sandboxed") return undefined;
  const request = pendingRequest(facts, policy);
  if (request?.kind === "off") return undefined;
  return { sandboxed: true, opened: request && { path: request.location.path, access: request.kind } };
}

export function judgeRequest(request: RequestFacts): Verdict {
  if (request.kind === "off") {
    const reason = request.reason ? `The model's reason: “${request.reason}”` : "The model gave no reason.";
    return ask(`Outside the sandbox it can read secrets, write anywhere and use the network.\n${reason}`);
  }
  const { kind, location } = request;
  const name = showLocation(location);
  if (kind === "write" && location.configuration)
    return deny(`${name} configures git, the editor or Pier, so the sandbox never opens it for writing.`);
  if (location.secret) return ask(`${name} may hold secrets, so the sandbox hides it.`);
  return ask(
    `The sandbox lets commands ${kind === "read" ? "read only part of the disk" : "write only to the workspace"}.`,
  );
}

/** An extension's `bash` gets every command, so a rule from another mode would switch the sandbox off in silence. */
export const replacesShell = (tool: string, { mode }: Policy): boolean => mode === "sandboxed" && tool === SHELL;

export function judgeReplacedShell(policy: Policy): Verdict {
  const rule = policy.allow.find((rule) => patternOf(rule, "sandbox-tool") === SHELL);
  return rule === undefined
    ? ask("An extension has replaced bash. The command stays in the sandbox only if it hands it on to Pier's own tool.")
    : allow(`The rule “${rule}” allows it.`);
}

export function judgeHost(host: string, policy: Policy, isFetch = false): Verdict {
  // It would be granted as a pattern.
  if (!HOST.test(host)) return deny(`“${host}” is no host's name.`);
  const name = plainHost(host);
  const denied = policy.deny.find((rule) => coversHost(rule, name) || coversHost(rule, name.replace(/:\d+$/, "")));
  if (denied !== undefined) return deny(`The rule “${denied}” denies ${host}.`);
  if (policy.mode === "read-only" && !isFetch) return deny("Read-only mode opens no connections.");
  const rule = policy.allow.find((rule) => coversHost(rule, name));
  if (rule !== undefined) return allow(`The rule “${rule}” allows it.`);
  return policy.mode === "auto"
    ? allow("Connections need no approval in auto mode.")
    : ask(
        `${isFetch ? "The host gets the whole URL" : "The sandbox's network is closed"}, and no rule allows ${host}.`,
      );
}

function coversHost(rule: string, host: string): boolean {
  const pattern = plainHost(patternOf(rule, "host") ?? "");
  // The brackets of an IPv6 address would be read as a class of characters.
  return pattern !== "" && (pattern === host || matchesName(pattern.replace(/^\[/, "[[]"), host));
}

/** People paste addresses, such as `https://Example.com:443/`, and this machine has several names. */
function plainHost(text: string): string {
  const host = text.toLowerCase().replace(/^\w+:\/\/|\.?(:80|:443)?\/?$|\.(?=:)/g, "");
  return host
    .replace(/[^.:]+/g, (label) => (/\P{ASCII}/u.test(label) ? domainToASCII(label) : label))
    .replace(/^(127\.0\.0\.1|\[::1\]|\[::ffff:7f00:1\])(?=:|$)/, "localhost");
}

/** The rule that would allow what only Sandboxed mode asks about. */
export function sandboxGrant(facts: Facts, policy: Policy): { rule: string; label: string } | undefined {
  if (facts.kind === "tool" && replacesShell(facts.name, policy))
    return { rule: `sandbox-tool:${SHELL}`, label: "the extension's bash" };
  const request = pendingRequest(facts, policy);
  if (request === undefined || request.kind === "off") return undefined;
  const { kind, location, root } = request;
  const label = `${kind === "read" ? "reading" : "writing to"} ${showLocation(location)}`;
  return { rule: ruleToOpen({ path: location.path, access: kind }, root), label };
}

export function ruleToOpen({ path, access }: OpenedPath, root: string): string {
  // In a rule, a leading tilde is the home folder.
  const name = isInside(root, path) ? relative(root, path).replace(/^~/, "./~") || "." : path;
  return `sandbox-${access}:${name}`;
}

/** The paths that allow rules open to every command. `root` is the real path of the chat's own folder. */
export function pathsOfRules(rules: readonly string[], root: string): OpenedPath[] {
  return rules.flatMap((rule) =>
    (["read", "write"] as const).flatMap((access) => {
      const written = patternOf(rule, `sandbox-${access}`);
      if (written === undefined) return [];
      const named = resolve(root, expandPath(written));
      const path = realLocation(named);
      // A command can put a link in the place of what was granted, and the grant must not follow it.
      return isInside(root, named) && path !== named ? [] : [{ path, access }];
    }),
  );
}
