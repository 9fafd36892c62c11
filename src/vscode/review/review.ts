import * as vscode from "vscode";
import { errorMessage } from "../../base/errors.ts";
import type { Checkpoints } from "../../checkpoints/checkpoints.ts";
import type { Journal } from "../../checkpoints/journal.ts";
import type { CheckpointStore } from "../../checkpoints/store.ts";
import type { Pier } from "../commands/pier.ts";
import { pickMessage } from "../sessions/branch-commands.ts";
import type { ChatChanges } from "./chat-changes.ts";
import { Diffs } from "./diffs.ts";
import { pickRewind } from "./questions.ts";

type Reviewed = Pier<{ changes: ChatChanges }>;

const CLEAN_UP_INTERVAL_MS = 15 * 60_000;

/** The list of changed files, keeping and undoing, and rewind. */
export function registerReview(pier: Reviewed, store: CheckpointStore): void {
  const { context, chats, commands } = pier;
  const journals = (): Journal[] => chats.all.flatMap((chat) => chat.changes.checkpoints?.journal ?? []);
  const diffs = new Diffs(journals);
  context.subscriptions.push(diffs);

  registerFileCommands(pier, diffs);
  cleanUpAfterRuns(pier, store, journals);
  commands.register({
    id: "pier.rewind",
    slash: { name: "rewind", description: "Put files and conversation back to before a message" },
    endsInChoice: true,
    run: async (chat, entryId) =>
      await pickRewind(chat, chat.changes, entryId ?? (await pickMessage(chat, "Rewind to before which message?"))),
  });
  commands.register({ id: "pier.undoRewind", run: (chat, id) => chat.changes.undos.undoRewind(id) });
  commands.register({ id: "pier.redo", run: (chat, id) => chat.changes.undos.redo(id) });
}

/** Each takes a file's path, and without one acts on all. */
function registerFileCommands({ commands }: Reviewed, diffs: Diffs): void {
  const pending = async (changes: ChatChanges, only: string | undefined): Promise<[Checkpoints, string[]]> => {
    const checkpoints = await changes.settled();
    const paths = (await changes.pendingFiles()).map(({ path }) => path).filter((path) => path === (only ?? path));
    if (paths.length === 0) throw new Error("There are no changes to review.");
    return [checkpoints, paths];
  };

  commands.register({
    id: "pier.openChange",
    async run(chat, only) {
      const [checkpoints, [path = ""]] = await pending(chat.changes, only);
      await diffs.open(checkpoints, path);
    },
  });
  commands.register({
    id: "pier.openAllChanges",
    slash: { name: "changes", description: "See all changed files in one diff" },
    run: async (chat) => await diffs.openAll(...(await pending(chat.changes, undefined))),
  });
  commands.register({
    id: "pier.keepChanges",
    async run(chat, only) {
      const [checkpoints, paths] = await pending(chat.changes, only);
      await checkpoints.keep(paths);
    },
  });
  commands.register({
    id: "pier.undoChanges",
    run: async (chat, only) => await chat.changes.undos.undoFiles((await pending(chat.changes, only))[1]),
  });
}

function cleanUpAfterRuns({ chats, log }: Pier, store: CheckpointStore, journals: () => Journal[]): void {
  let cleanedAt = 0;
  chats.onDidSettle(() => {
    if (Date.now() - cleanedAt < CLEAN_UP_INTERVAL_MS) return;
    cleanedAt = Date.now();
    const megabytes = vscode.workspace.getConfiguration("pier.checkpoints").get("maxSizeMB", Infinity);
    store
      .cleanUp(megabytes * 1024 ** 2, journals())
      .catch((error: unknown) => log.warn(`Old checkpoints could not be removed: ${errorMessage(error)}`));
  });
}
