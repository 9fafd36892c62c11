/** Every command of the protocol: its fields, and what it does. What a command gives is its response's `data`. */
import { resolve } from "node:path";
import { getSupportedThinkingLevels } from "@earendil-works/pi-ai";
import * as v from "valibot";
import type { RpcCommand, RpcSessionState, Settings } from "../../api/index.ts";
import { expandPath, isSamePath } from "../../base/paths.ts";
import { saveFile } from "../../base/save-file.ts";
import { SessionManager } from "../../history/session-manager.ts";
import { lastReplyText, sessionStats } from "../../history/stats.ts";
import { THINKING_LEVELS } from "../../models/model-patterns.ts";
import { accept, images } from "../../runtime/shapes.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import type { Delivery } from "../../session/prompt/message-queue.ts";
import type { SessionOwner } from "../../session/session-owner.ts";
import { inputOf } from "../../session/tree-navigation.ts";
import type { Dialogs } from "./dialogs.ts";
import type { Step } from "./sequence.ts";
import type { ClientShell } from "./shell.ts";

export interface Context {
  session: AgentSession;
  owner: SessionOwner;
  dialogs: Dialogs;
  shell: ClientShell;
  isSubAgent: boolean;
  /** Changes settings for this session and those after it. */
  prefer: (settings: Settings) => void;
  /** Answers before the work has ended. */
  respond: (data: unknown) => void;
  /** Lets the next command begin before this one is answered. */
  letGo: () => void;
}

interface Command {
  run(context: Context, record: unknown): unknown;
  haste?: Step["haste"];
}

function command<Entries extends v.ObjectEntries>(
  entries: Entries,
  run: (context: Context, fields: v.InferOutput<v.ObjectSchema<Entries, undefined>>) => unknown,
  haste?: Step["haste"],
): Command {
  const shape = v.object(entries);
  type Fields = v.InferOutput<typeof shape>;
  return { haste, run: (context, record) => run(context, accept(shape, record as Fields, "The command")) };
}

const query = (read: (session: AgentSession) => unknown): Command =>
  command({}, ({ session }) => read(session), "reads");

/** Clients in many languages write `null` for what they leave out. */
const optional = <Value>(shape: v.GenericSchema<unknown, Value>) =>
  v.pipe(
    v.nullish(shape, null),
    v.transform((value) => value ?? undefined),
  );

const text = v.string();
const input = { message: text, images: optional(images) };
const queueMode = { mode: v.picklist(["all", "one-at-a-time"]) };

const enqueue = (delivery: Delivery): Command =>
  command(input, async ({ session: { pipeline } }, { message, images }) => {
    const called = pipeline.commandIn(message);
    if (called) throw new Error(`/${called.name} is an extension's command, which cannot be queued. Use prompt.`);
    return { disposition: await pipeline.enqueue(message, delivery, { images, source: "rpc" }) };
  });

export const COMMANDS: Record<RpcCommand["type"], Command> = {
  prompt: command(
    { ...input, streamingBehavior: optional(v.picklist(["steer", "followUp"])) },
    async ({ session, respond, letGo }, { message, ...options }) => {
      if (session.pipeline.commandIn(message)) letGo();
      let isAccepted = false;
      await session.prompt(message, {
        ...options,
        source: "rpc",
        preflightResult(disposition) {
          isAccepted = true;
          respond({ disposition });
        },
      });
      if (!isAccepted) throw new Error("The prompt was aborted before it was sent.");
    },
  ),
  steer: enqueue("steer"),
  follow_up: enqueue("followUp"),
  abort: command(
    {},
    async ({ session, dialogs }) => {
      // Stop would hand these back to a composer. Here they wait for the next run, or for `clear_queue`.
      const queued = session.queue.remove(() => true);
      const stopped = session.abort();
      dialogs.dismissAll();
      await stopped;
      session.queue.putBack(queued);
    },
    "stops",
  ),
  clear_queue: command({}, ({ session: { queue } }) => {
    const { texts } = queue;
    queue.remove(() => true);
    return texts;
  }),

  get_state: query(stateOf),
  get_messages: query(({ history }) => ({ messages: history.buildSessionProjection().messages })),
  get_commands: query((session) => ({ commands: session.commands() })),

  set_model: command({ provider: text, modelId: text }, async ({ session }, { provider, modelId }) => {
    const model = (await session.models.getAvailable(provider)).find(({ id }) => id === modelId);
    if (!model) throw new Error(`There is no model ${provider}/${modelId} that is ready to use.`);
    await session.selection.setModel(model);
    return model;
  }),
  cycle_model: command({}, ({ session }) => cycleModel(session)),
  get_available_models: query(async ({ models }) => ({ models: await models.getAvailable() })),

  set_thinking_level: command({ level: v.picklist(THINKING_LEVELS) }, ({ session }, { level }) =>
    session.selection.setThinkingLevel(level),
  ),
  cycle_thinking_level: command({}, ({ session }) => {
    const { selection } = session;
    const level = after(thinkingLevels(session), (other) => other === selection.thinkingLevel);
    if (!level) return null;
    selection.setThinkingLevel(level);
    return { level };
  }),
  get_available_thinking_levels: query((session) => ({ levels: thinkingLevels(session) })),

  set_steering_mode: command(queueMode, ({ prefer }, { mode }) => prefer({ steeringMode: mode })),
  set_follow_up_mode: command(queueMode, ({ prefer }, { mode }) => prefer({ followUpMode: mode })),
  set_auto_compaction: command({ enabled: v.boolean() }, ({ prefer }, compaction) => prefer({ compaction })),
  set_auto_retry: command({ enabled: v.boolean() }, ({ prefer }, retry) => prefer({ retry })),
  abort_retry: command({}, ({ session }) => session.abortRetry(), "reads"),

  compact: command({ customInstructions: optional(text) }, ({ session, letGo }, { customInstructions }) => {
    letGo();
    return session.compact(customInstructions);
  }),
  bash: command(
    { id: v.optional(v.unknown()), command: text, excludeFromContext: optional(v.boolean()) },
    ({ session, shell, letGo }, { id, command, excludeFromContext }) => {
      letGo();
      return shell.run(session, command, { id: id as string | undefined, excludeFromContext });
    },
  ),
  abort_bash: command({}, ({ shell }) => shell.stopAll(), "reads"),

  new_session: command({ parentSession: optional(text) }, async ({ owner }, options) => ({
    cancelled: !(await owner.newSession(options)),
  })),
  switch_session: command({ sessionPath: text }, async ({ session, owner, isSubAgent }, { sessionPath }) => {
    const path = resolve(session.cwd, expandPath(sessionPath));
    // The chat's trust was given for this folder, and another's extensions would load on the strength of it.
    if (isSubAgent && !isSamePath(SessionManager.resume(path, session.cwd).getCwd(), session.cwd))
      throw new Error("A sub-agent cannot switch to a chat of another folder.");
    return { cancelled: !(await owner.switchSession(path)) };
  }),
  fork: command({ entryId: text }, async ({ session, owner }, { entryId }) => {
    const entry = session.history.getEntry(entryId);
    return (await owner.fork(entryId))
      ? { text: entry && inputOf(entry)?.text, cancelled: false }
      : { cancelled: true };
  }),
  clone: command({}, async ({ session, owner }) => {
    const leafId = session.history.getLeafId();
    return { cancelled: !(await (leafId ? owner.fork(leafId, "at") : owner.newSession())) };
  }),
  set_session_name: command({ name: v.pipe(text, v.trim(), v.nonEmpty("is empty")) }, ({ session }, { name }) =>
    session.setName(name),
  ),
  export_html: command({ outputPath: optional(text) }, async ({ session: { history, cwd } }, { outputPath }) => {
    const { exportHtml } = await import("../../history/html-export.ts");
    const path = resolve(cwd, expandPath(outputPath ?? `pier-chat-${history.getSessionId()}.html`));
    await saveFile(path, exportHtml(history.getSessionName() ?? "Chat", history.getBranch()));
    return { path };
  }),

  get_session_stats: query(({ history, contextUsage }) => sessionStats(history, contextUsage)),
  get_last_assistant_text: query(({ history }) => ({
    text: lastReplyText(history.buildSessionProjection().messages) ?? null,
  })),
  get_fork_messages: query(({ history }) => ({
    messages: history.getEntries().flatMap((entry) => {
      const text = entry.type === "message" && inputOf(entry)?.text;
      return text ? { entryId: entry.id, text } : [];
    }),
  })),
  get_entries: command(
    { since: optional(text) },
    ({ session: { history } }, { since }) => {
      const entries = history.getEntries();
      const seen = entries.findIndex(({ id }) => id === since) + 1;
      if (since !== undefined && seen === 0) throw new Error(`This chat has no entry "${since}".`);
      return { entries: entries.slice(seen), leafId: history.getLeafId() };
    },
    "reads",
  ),
  get_tree: query(({ history }) => ({ tree: history.getTree(), leafId: history.getLeafId() })),
};

function stateOf({ selection, activity, settings, history, queue }: AgentSession): RpcSessionState {
  const { steering, followUp } = queue.texts;
  return {
    model: selection.model,
    thinkingLevel: selection.thinkingLevel,
    isStreaming: activity.exclusive === "run",
    isCompacting: activity.exclusive === "compaction",
    steeringMode: settings.steeringMode ?? "one-at-a-time",
    followUpMode: settings.followUpMode ?? "one-at-a-time",
    sessionFile: history.getSessionFile(),
    sessionId: history.getSessionId(),
    sessionName: history.getSessionName(),
    autoCompactionEnabled: settings.compaction?.enabled ?? true,
    messageCount: history.buildSessionProjection().messages.length,
    pendingMessageCount: steering.length + followUp.length,
  };
}

async function cycleModel({ models, selection }: AgentSession): Promise<object | null> {
  const available = await models.getAvailable();
  const { scoped, model: present } = selection;
  const isScoped = scoped.length > 0;
  const choices: typeof scoped = isScoped ? scoped : available.map((model) => ({ model }));
  const next = after(choices, ({ model }) => model.provider === present?.provider && model.id === present.id);
  if (!next) return null;
  await selection.setModel(next.model, "cycle");
  if (next.thinkingLevel) selection.setThinkingLevel(next.thinkingLevel);
  return { model: next.model, thinkingLevel: selection.thinkingLevel, isScoped };
}

const thinkingLevels = ({ selection: { model } }: AgentSession): RpcSessionState["thinkingLevel"][] =>
  model ? getSupportedThinkingLevels(model) : ["off"];

/** The next in a ring, if there is a choice. */
function after<T>(ring: readonly T[], isPresent: (item: T) => boolean): T | undefined {
  return ring.length > 1 ? ring[(ring.findIndex(isPresent) + 1) % ring.length] : undefined;
}
