/** The session as extensions see it, through `pi` and `ctx`. */
import type * as Api from "../api/index.ts";
import { commandOnlyReads } from "../approvals/only-reads.ts";
import { deepCopy } from "../base/deep-copy.ts";
import { errorMessage } from "../base/errors.ts";
import type { SessionManager } from "../history/session-manager.ts";
import { ModelRegistry } from "../models/model-registry.ts";
import type { ResourceTerms } from "../resources/resources.ts";
import { type CommandBinding, type ContextBinding, extend } from "../runtime/contexts.ts";
import type { ExtensionActions } from "../runtime/extension-runtime.ts";
import type { CoreBinding } from "../runtime/runner.ts";
import type { UICaller } from "../runtime/ui-host.ts";
import { isJobCommand } from "../tools/jobs/syntax.ts";
import type { AgentSession } from "./agent-session.ts";
import { isVouchedFor } from "./project-trust.ts";

/** The session that took over, or `undefined` if an extension cancelled the change. */
type Successor = Promise<AgentSession | undefined>;

/** Puts another session in the place of the present one. */
export interface Replacer {
  newSession(options?: { parentSession?: string; setup?: (history: SessionManager) => Promise<void> }): Successor;
  fork(entryId: string, position?: "before" | "at"): Successor;
  switchSession(path: string): Successor;
  reload(): Successor;
}

export function coreBinding(session: AgentSession, replacer: Replacer): CoreBinding {
  return {
    actions: actions(session),
    providers: session.models,
    context: context(session),
    commands: (caller) => commands(session, replacer, caller),
  };
}

/** pi's classes have private members, which no other class can match. These are the casts that bridge that. */
const asPiHistory = (history: SessionManager): Api.SessionManager => history as unknown as Api.SessionManager;
const asPiRegistry = (registry: ModelRegistry): Api.ModelRegistry => registry as unknown as Api.ModelRegistry;

function actions(session: AgentSession): ExtensionActions {
  const { history, pipeline, selection, tools } = session;
  const announce = (entry: Api.SessionEntry | undefined): void =>
    entry && session.publish({ type: "entry_appended", entry });
  return {
    sendMessage: (message, options) => pipeline.sendCustomMessage(message, options),
    sendUserMessage: (content, options) => pipeline.submitFromExtension(content, options),
    appendEntry: (customType, data) => announce(history.getEntry(history.appendCustomEntry(customType, data))),
    appendUsage: ({ kind, provider, model, usage, note }) =>
      announce(history.appendUsage(kind, provider, model, usage, note)),
    setSessionName: (name) => session.setName(name),
    getSessionName: () => history.getSessionName(),
    setLabel: (entryId, label) => void history.appendLabelChange(entryId, label),
    getActiveTools: () => tools.activeNames,
    getAllTools: () => tools.describeAll(),
    setActiveTools(names, by) {
      const before = tools.activeNames;
      tools.setActive(names);
      if (by) session.runner.tracer?.requests?.toolsSet(by, before, tools.activeNames);
    },
    refreshTools: () => tools.refresh(),
    getSettings: () => deepCopy(session.settings),
    getCommands: () => session.commands(),
    async setModel(model: Parameters<typeof selection.setModel>[0]) {
      const usable = (await session.models.checkAuth(model.provider)) !== undefined;
      if (usable) await selection.setModel(model);
      return usable;
    },
    getThinkingLevel: () => selection.thinkingLevel,
    setThinkingLevel: (level) => selection.setThinkingLevel(level),
  };
}

function context(session: AgentSession): ContextBinding {
  const { activity, selection, queue, host } = session;
  // prettier-ignore
  return {
    cwd: session.cwd,
    sessionManager: asPiHistory(session.history),
    modelRegistry: asPiRegistry(new ModelRegistry(session.models)),
    get model() { return selection.model; },
    get scopedModels() { return selection.scoped; },
    get thinkingLevel() { return selection.thinkingLevel; },
    get signal() { return activity.runSignal ?? activity.signalOf("input"); },
    isIdle: () => activity.exclusive === undefined,
    isProjectTrusted: () => session.setup.place.trusted,
    commandOnlyReads: async (command) =>
      // An extension's bash would hand a job command to the shell.
      (isJobCommand(command) && session.tools.get("bash")?.sourceInfo.source === "builtin") ||
      await commandOnlyReads(command, session.cwd, { workspace: [session.cwd], agentDir: host.agentDir }),
    getResourceTerms: () => resourceTerms(session),
    abort: () => void session.abort(),
    hasPendingMessages: () => queue.items.length > 0,
    shutdown: () => void activity.settled().then(() => host.requestShutdown?.()),
    getContextUsage: () => session.contextUsage,
    compact: (options) => void compactInBackground(session, options),
    getSystemPrompt: () => session.systemPrompt.text,
  };
}

function resourceTerms(session: AgentSession): ResourceTerms {
  const { noContextFiles, noSkills, noPrompts } = session.options.resources ?? {};
  return {
    trusted: isVouchedFor(session, true),
    isVouchedFor: isVouchedFor(session, false),
    contextFiles: noContextFiles ? undefined : deepCopy(session.setup.resources.contextFiles),
    areInherited: session.parent !== undefined,
    wantsSkills: !noSkills,
    wantsPrompts: !noPrompts,
    isDenied: (path) => session.host.deniesReading?.(path) ?? false,
  };
}

async function compactInBackground(session: AgentSession, options: Api.CompactOptions = {}): Promise<void> {
  const { customInstructions, onComplete, onError } = options;
  const toError = (thrown: unknown): Error => (thrown instanceof Error ? thrown : new Error(errorMessage(thrown)));
  // Counted as work from the start, so that the session does not look idle between the run and the compaction.
  await session.activity
    .perform("lifecycle", () =>
      session.compact(customInstructions).then(onComplete, (thrown: unknown) => onError?.(toError(thrown))),
    )
    .catch((thrown: unknown) => {
      session.host.onProblem({
        severity: "error",
        message: `A callback of ctx.compact() failed: ${errorMessage(thrown)}`,
      });
    });
}

function commands(session: AgentSession, replacer: Replacer, caller: UICaller): CommandBinding {
  type WithSession = { withSession?: (context: Api.ReplacedSessionContext) => Promise<void> } | undefined;
  const handOver = async (successor: Successor, options: WithSession): Promise<{ cancelled: boolean }> => {
    const next = await successor;
    if (next) await options?.withSession?.(replacedContext(next, caller));
    return { cancelled: !next };
  };
  return {
    getSystemPromptOptions: () => session.systemPrompt.baseOptions(),
    waitForIdle: () => session.activity.settled("input", "run", "compaction", "navigation"),
    newSession(options) {
      const setup = async (history: SessionManager): Promise<void> => await options?.setup?.(asPiHistory(history));
      return handOver(replacer.newSession({ parentSession: options?.parentSession, setup }), options);
    },
    fork: (entryId, options) => handOver(replacer.fork(entryId, options?.position), options),
    switchSession: (path, options) => handOver(replacer.switchSession(path), options),
    reload: async () => void (await replacer.reload()),
    async navigateTree(targetId, options) {
      const { cancelled, input } = await session.navigateTree(targetId, options);
      session.returnInput(input);
      return { cancelled };
    },
  };
}

function replacedContext({ runner, pipeline }: AgentSession, caller: UICaller): Api.ReplacedSessionContext {
  const extension = runner.extensions.find(({ path }) => path === caller.extension.path) ?? caller.extension;
  return extend(runner.createCommandContext({ ...caller, extension }), {
    sendMessage: (message, options) => pipeline.sendCustomMessage(message, options),
    sendUserMessage: (content, options) => pipeline.submitFromExtension(content, options),
  } satisfies Pick<Api.ReplacedSessionContext, "sendMessage" | "sendUserMessage">);
}
