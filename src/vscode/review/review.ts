import { join } from "node:path";
import * as vscode from "vscode";
import { errorMessage } from "../../base/errors.ts";
import { realLocation } from "../../base/paths.ts";
import type { Journal } from "../../checkpoints/journal.ts";
import type { NetChange } from "../../checkpoints/net-changes.ts";
import { CheckpointStore } from "../../checkpoints/store.ts";
import type { Chat } from "../chat/chat.ts";
import type { Pier } from "../pier.ts";
import { pickMessage } from "../sessions/branch-commands.ts";
import { ChangedFiles } from "./changed-files.ts";
import { ChatChanges } from "./chat-changes.ts";
import { resolveConflicts } from "./conflicts.ts";
import { Diffs } from "./diffs.ts";
import { rewind, undoRewind } from "./rewind.ts";

type ChangesOf = (chat: Chat) => ChatChanges;

const CLEAN_UP_INTERVAL_MS = 15 * 60_000;

/** The list of changed files, keeping and undoing, and rewind. */
export function registerReview(pier: Pier): ChangesOf {
  const { context, chats, commands } = pier;
  const store = new CheckpointStore(join(context.globalStorageUri.fsPath, "checkpoints"));
  const changesOf = chats.each((chat) => new ChatChanges(chat, store));
  const journals = (): Journal[] => chats.all.flatMap((chat) => changesOf(chat).checkpoints?.journal ?? []);
  const diffs = new Diffs(journals);
  context.subscriptions.push(diffs);

  watchOtherWriters(pier, changesOf);
  registerFileCommands(pier, changesOf, diffs);
  cleanUpAfterRuns(pier, store, journals);
  commands.register({
    id: "pier.rewind",
    slash: { name: "rewind", description: "Put files and conversation back to before a message" },
    run: async (chat, entryId) =>
      await rewind(chat, changesOf(chat), entryId ?? (await pickMessage(chat, "Rewind to before which message?"))),
  });
  commands.register({ id: "pier.undoRewind", run: (chat) => undoRewind(chat, changesOf(chat)) });
  return changesOf;
}

/** What the user or another chat writes while a command runs must not pass for that command's doing. */
function watchOtherWriters({ context, chats }: Pier, changesOf: ChangesOf): void {
  const listOf = chats.each((chat) => new ChangedFiles(chat, changesOf(chat)));
  const written = (path: string, writer?: Chat): void => {
    for (const chat of chats.all.filter((other) => other !== writer)) {
      changesOf(chat).noteOtherWriter(path);
      listOf(chat).reread(realLocation(path));
    }
  };
  const byUser = (uris: readonly vscode.Uri[]): void => {
    for (const uri of uris) if (uri.scheme === "file") written(uri.fsPath);
  };
  chats.onDidCreate((chat) => changesOf(chat).onDidWrite((path) => written(path, chat)));
  context.subscriptions.push(
    vscode.workspace.onDidSaveTextDocument(({ uri }) => byUser([uri])),
    vscode.workspace.onDidCreateFiles(({ files }) => byUser(files)),
    vscode.workspace.onDidDeleteFiles(({ files }) => byUser(files)),
    vscode.workspace.onDidRenameFiles(({ files }) => byUser(files.flatMap(({ oldUri, newUri }) => [oldUri, newUri]))),
  );
}

/** Each takes a file's path, and without one acts on all. */
function registerFileCommands({ commands }: Pier, changesOf: ChangesOf, diffs: Diffs): void {
  const pending = async (chat: Chat, path: string | undefined): Promise<[NetChange, ...NetChange[]]> => {
    const all = [...(await changesOf(chat).settled()).pending.values()];
    const [first, ...others] = all.filter((change) => path === undefined || change.path === path);
    if (!first) throw new Error("There are no changes to review.");
    return [first, ...others];
  };
  const pathsOf = async (chat: Chat, path: string | undefined): Promise<string[]> =>
    (await pending(chat, path)).map((change) => change.path);

  commands.register({
    id: "pier.openChange",
    run: async (chat, path) => await diffs.open((await pending(chat, path))[0]),
  });
  commands.register({
    id: "pier.openAllChanges",
    slash: { name: "changes", description: "See all changed files in one diff" },
    run: async (chat) => await diffs.openAll(await pending(chat, undefined)),
  });
  commands.register({
    id: "pier.keepChanges",
    run: async (chat, path) => await (await changesOf(chat).settled()).keep(await pathsOf(chat, path)),
  });
  commands.register({
    id: "pier.undoChanges",
    async run(chat, path) {
      const checkpoints = await changesOf(chat).settled();
      const plan = await checkpoints.planUndo(await pathsOf(chat, path));
      const { paths, failures } = await checkpoints.restore(await resolveConflicts(plan.changes));
      await changesOf(chat).announce(
        { paths, failures: [...failures, ...plan.gaps] },
        "The user undid your changes to:",
      );
    },
  });
}

function cleanUpAfterRuns({ chats, log }: Pier, store: CheckpointStore, journals: () => Journal[]): void {
  let cleanedAt = 0;
  chats.onDidCreate((chat) =>
    chat.onSessionEvent(({ type }) => {
      if (type !== "agent_settled" || Date.now() - cleanedAt < CLEAN_UP_INTERVAL_MS) return;
      cleanedAt = Date.now();
      const megabytes = vscode.workspace.getConfiguration("pier.checkpoints").get("maxSizeMB", Infinity);
      store
        .cleanUp(megabytes * 1024 ** 2, journals())
        .catch((error: unknown) => log.warn(`Old checkpoints could not be removed: ${errorMessage(error)}`));
    }),
  );
}
