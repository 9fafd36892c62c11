import { join, relative } from "node:path";
import { onTestFinished } from "vitest";
import type { ExtensionFactory } from "../../src/api/index.ts";
import { GrantStore } from "../../src/approvals/grants.ts";
import type { Mode, Policy } from "../../src/approvals/policy.ts";
import { Emitter } from "../../src/base/emitter.ts";
import { errorMessage } from "../../src/base/errors.ts";
import { CheckpointStore } from "../../src/checkpoints/store.ts";
import { Writers } from "../../src/checkpoints/writers.ts";
import { createHostModules } from "../../src/compat/host-modules.ts";
import { SessionManager } from "../../src/history/session-manager.ts";
import type { HostMessage, Request } from "../../src/protocol/channel.ts";
import { findSandboxProblem } from "../../src/sandbox/sandbox.ts";
import { headlessUI } from "../../src/session/headless-ui.ts";
import type { SessionHost } from "../../src/session/host.ts";
import type { Limits } from "../../src/session/limits/limits.ts";
import { SessionOwner } from "../../src/session/session-owner.ts";
import { diskFiles } from "../../src/tools/disk-files.ts";
import { ChatApprovals, type Dialog } from "../../src/vscode/approvals/chat-approvals.ts";
import { ChosenModes } from "../../src/vscode/approvals/chosen-modes.ts";
import type { ChatRecord } from "../../src/vscode/chat/chat-records.ts";
import { Chat } from "../../src/vscode/chat/chat.ts";
import { Commands } from "../../src/vscode/commands/commands.ts";
import type { Write } from "../../src/vscode/documents/writes.ts";
import { LiveReload } from "../../src/vscode/extensions/live-reload.ts";
import { Input } from "../../src/vscode/input/input.ts";
import { MessageEditor } from "../../src/vscode/input/message-editor.ts";
import { ChatLimits } from "../../src/vscode/limits/chat-limits.ts";
import type { Page } from "../../src/vscode/page/webview-page.ts";
import { ChatChanges } from "../../src/vscode/review/chat-changes.ts";
import type { Question } from "../../src/vscode/review/undos.ts";
import { Transcript } from "../../src/vscode/transcript/transcript.ts";
import { Editors } from "../checkpoints/editors.ts";
import { type ProjectOptions, useProject } from "../support/project.ts";

interface Options extends ProjectOptions {
  id?: string;
  mode?: Mode;
  limits?: Limits;
  limitMistake?: string;
  record?: Partial<ChatRecord>;
  restricted?: boolean;
  usesDialogs?: boolean;
  rules?: Partial<Pick<Policy, "allow" | "deny">>;
  findProblem?: typeof findSandboxProblem;
  extension?: ExtensionFactory;
}

/** The parts of a chat that need no editor, on a real session with real files. */
export async function startChat({
  id = "chat",
  mode = "auto",
  restricted = false,
  usesDialogs = true,
  rules,
  findProblem = findSandboxProblem,
  extension,
  record,
  ...options
}: Options = {}) {
  const project = await useProject(options);
  const { cwd, home, agentDir, model } = project;
  const chat = new Chat(
    { id, place: "sideBar", cwd, shownAt: 0, memory: {}, ...record },
    {
      draftFolder: join(home, "drafts"),
      log: { error() {} },
      saveRecord() {},
      isCancellation: (error) => errorMessage(error) === "Escape",
    },
  );
  const dialogs: Dialog[] = [];
  const otherFolders = () => [];
  const grants = new GrantStore(join(home, "grants.json"));
  const stored = new Map();
  const modes = new ChosenModes({ get: (key) => stored.get(key), update: (key, value) => stored.set(key, value) });
  const approvals = new ChatApprovals(chat, {
    modes,
    settings: {
      onDidChange: new Emitter().event,
      mode: () => mode,
      usesDialogs: () => usesDialogs,
      rules: () => ({ allow: [], deny: [], trustedServers: [], restricted, ...rules }),
    },
    dialogs: { add: async (dialog) => void dialogs.push(dialog) },
    proposals: { show: async () => undefined },
    grants,
    sandbox: { findProblem, hidden: [] },
    otherFolders,
    hasSeveralChats: () => false,
  });
  const [store, writes] = [new CheckpointStore(join(home, "checkpoints")), new Emitter<Write>()];
  const [editors, writers] = [new Editors(), new Writers()];
  /** What an undo asked, and the answers for it to get. Without one, the user presses Escape. */
  const [questions, answers]: [Question[], string[]] = [[], []];
  const changes = new ChatChanges(chat, {
    ...{ store, writes, writers, otherFolders },
    files: diskFiles,
    unsavedFiles: editors,
    labelOf: (path) => relative(cwd, path),
    ask: async (question) => (questions.push(question), answers.shift() ?? Promise.reject(new Error("Escape"))),
  });
  const commands = new Commands<Chat>((command) => Promise.reject(new Error(`No ${command}.`)));
  const messageEditor = new MessageEditor(chat);
  const input = new Input(chat, { commands, messageEditor, transcript: chat.own(new Transcript(chat)) });
  const limits = new ChatLimits(chat, {
    settings: () => ({ limits: options.limits ?? {}, mistake: options.limitMistake }),
    onDidSubmit: input.onDidSubmit,
  });
  const host: SessionHost = {
    meter: limits.meter,
    agentDir,
    approver: approvals.approver,
    isReadOnly: () => approvals.mode === "read-only",
    sandbox: approvals.sandbox,
    files: changes.files,
    aroundEffect: changes.aroundEffect,
    trust: { isRestricted: () => restricted, override: true, fallback: async () => true },
    bundledExtensions: extension
      ? [{ name: "probe", enabledByDefault: true, importFactory: async () => extension }]
      : [],
    createUI: () => headlessUI("print"),
    hostModules: (cwd, extension) => createHostModules({ cwd, extension, host, session: () => chat.session, log() {} }),
    onExtensionError: ({ error }) => chat.notify("error", error),
    onProblem: ({ message }) => chat.notify("error", message),
  };
  const owner = new SessionOwner(host);
  chat.own(new LiveReload(chat, owner, writes.event));
  chat.onDidRequestCommand(({ command, argument }) => void commands.run(command, chat, argument));
  chat.start(owner, async () => ({ history: SessionManager.create(cwd, join(agentDir, "sessions")) }));
  let hasCalledTool = false;
  chat.onSessionEvent(({ type }) => void (hasCalledTool ||= type === "tool_execution_start"));
  onTestFinished(async () => {
    // The test may have closed it already.
    await changes.settled().catch(() => undefined);
    await chat.close();
    await approvals.sandbox.close();
    // Any tool call starts a snapshot that nothing waits for, and it would write to the folder as that is removed.
    if (hasCalledTool)
      await store
        .snapshots(cwd)
        .take()
        .then(
          (last) => last.release(),
          () => undefined,
        );
  });

  const send = (text: string) => input.submit({ text });
  const notices = () => chat.notes.all.flatMap(({ note }) => (note.kind === "notice" ? [note.text] : []));
  return {
    project,
    model,
    chat,
    owner,
    approvals,
    modes,
    grants,
    dialogs,
    store,
    changes,
    editors,
    writers,
    writes,
    questions,
    answers,
    commands,
    messageEditor,
    input,
    limits,
    send,
    notices,
  };
}

/** The far end of a link. */
export function openPage() {
  const messages = new Emitter<unknown>();
  const received: HostMessage[] = [];
  const webview = {
    onDidReceiveMessage: messages.event,
    postMessage: (batch: HostMessage[]) => received.push(...batch),
  };
  return {
    page: { webview, isRunning: true } as unknown as Page,
    received,
    request: <Params>(to: string, { name }: Request<Params, unknown>, params: Params) =>
      messages.fire({ type: "request", to, id: 0, name, params }),
  };
}
