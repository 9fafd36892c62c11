import { bundledExtensions, isBundledName } from "../../extensions/index.ts";
import type { ApprovalContext } from "../approvals/check.ts";
import { deniesReading } from "../approvals/denials.ts";
import { ruleProblem } from "../approvals/rules.ts";
import { unattendedApprover } from "../approvals/unattended.ts";
import { makeVisible } from "../approvals/visible-text.ts";
import { formatProblem } from "../base/errors.ts";
import { createHostModules } from "../compat/host-modules.ts";
import { formatExtensionError } from "../runtime/extension-error.ts";
import { describeBlocked } from "../sandbox/sandbox.ts";
import type { AgentSession } from "../session/agent-session.ts";
import { headlessUI } from "../session/headless-ui.ts";
import type { SessionHost } from "../session/host.ts";
import { isVouchedFor } from "../session/project-trust.ts";
import { ChatSandbox } from "../session/sandbox/chat-sandbox.ts";
import type { Approver } from "../tools/action.ts";
import { diskFiles } from "../tools/disk-files.ts";
import type { Arguments } from "./arguments.ts";
import { UsageError } from "./parser.ts";

/** A program that stands where the user would. */
export interface Client extends Pick<SessionHost, "createUI" | "onExtensionError"> {
  approve: ApprovalContext["ask"];
}

interface Surroundings {
  cwd: string;
  agentDir: string;
  mode: "text" | "json" | "rpc";
  client?: Client;
  session: () => AgentSession | undefined;
  requestShutdown: () => void;
  isSandboxed?: () => boolean;
  /** What a sub-agent has from the chat that started it. */
  inherited?: Partial<SessionHost>;
  tracer?: SessionHost["tracer"];
  /** Gives parts that take the place of the host's own, and pass on to them. */
  watch?: (host: SessionHost) => Partial<SessionHost>;
}

interface CommandLineHost extends SessionHost {
  close(): Promise<void>;
}

/** Standard output is for the answer alone, so everything else goes here. */
export const printNotice = (text: string): void => void process.stderr.write(`${text}\n`);

/** A session's surroundings on the command line. Without a client there is no one to ask. */
export function commandLineHost(args: Arguments, surroundings: Surroundings): CommandLineHost {
  const { cwd, agentDir, mode, client, session, requestShutdown, inherited, isSandboxed = () => false } = surroundings;
  const approver = unattendedApprover({
    cwd,
    agentDir,
    isSandboxed,
    // What a sub-agent's own rules let through is for its chat to judge.
    autoApprove: args.has("auto-approve") || inherited?.approver !== undefined,
    allow: args.all("allow"),
    deny: () => flaggedDenyRules(args, session()),
    references: () => sandbox.readable,
    isTrusted: () => isVouchedFor(session(), false),
    ask: inherited?.approver ? undefined : client?.approve,
  });
  const sandbox: ChatSandbox = new ChatSandbox({
    places: approver.places,
    policy: approver.policy,
    isInUse: isSandboxed,
    // The finished host's check, which also reports denials.
    approver: { check: (action, call) => host.approver.check(action, call) },
    onBlocked(blocked) {
      if (blocked.kind !== "host") printNotice(makeVisible(describeBlocked(blocked)));
    },
  });
  const own: CommandLineHost = {
    agentDir,
    tracer: surroundings.tracer,
    files: diskFiles,
    approver,
    sandbox,
    deniesReading: (path) => deniesReading(path, approver.policy().deny, approver.places()),
    close: () => sandbox.close(),
    trust: {
      isRestricted: () => false,
      override: args.has("no-approve") ? false : args.has("approve") || undefined,
      fallback() {
        printNotice("This project's own extensions and settings were not loaded. Pass --approve to trust them.");
        return Promise.resolve(false);
      },
    },
    isBundledName,
    bundledExtensions: bundledExtensions("command line").filter(({ name }) => name !== "mcp" || !args.has("no-mcp")),
    createUI: () => client?.createUI() ?? headlessUI(mode === "json" ? "json" : "print"),
    hostModules: (folder, extension) =>
      createHostModules({ cwd: folder, extension, host, session, log: (_level, text) => printNotice(text) }),
    onExtensionError: (error) => (client ? client.onExtensionError(error) : printNotice(formatExtensionError(error))),
    onStall: ({ extension, activity }) =>
      printNotice(`Waiting for the extension ${extension.name}, in ${activity}. Ctrl+C ends the run.`),
    onProblem: (problem) => printNotice(formatProblem(problem)),
    requestShutdown,
  };
  const unwatched = { ...own, ...inherited };
  // A sub-agent's own flags can withhold trust and deny, and grant nothing.
  if (args.has("no-approve")) unwatched.trust = { ...unwatched.trust, override: false };
  if (inherited?.approver)
    unwatched.approver = narrowed(inherited.approver, approver, () => flaggedDenyRules(args, session()).length > 0);
  const host: CommandLineHost = { ...unwatched, ...surroundings.watch?.(unwatched) };
  return host;
}

/** The chat's check, after a sub-agent's own. */
function narrowed(chat: Approver, own: Approver, hasOwnRules: () => boolean): Approver {
  return {
    async check(action, call) {
      const withheld = hasOwnRules() ? (await own.check(action, call))?.withheld : undefined;
      const permit = await chat.check(action, call);
      return withheld ? { ...permit, withheld: [...withheld, ...(permit?.withheld ?? [])] } : permit;
    },
  };
}

/** An extension may have taken the flag, which is known once the session is there. */
export function flaggedDenyRules(args: Arguments, session: AgentSession | undefined): string[] {
  const rules = args.beside(session?.runner.registry.flags() ?? new Map()).all("deny");
  const problem = rules.map(ruleProblem).find((text) => text !== undefined);
  if (problem !== undefined) throw new UsageError(`--deny: ${problem}.`);
  return rules;
}
