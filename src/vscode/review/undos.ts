import { makeVisible } from "../../approvals/visible-text.ts";
import { counted } from "../../base/numbers.ts";
import { Queue } from "../../base/queue.ts";
import type { Checkpoints, Plan, Restoration, Restored } from "../../checkpoints/checkpoints.ts";
import { isUserMessage } from "../../history/branches.ts";
import type { Action } from "../../protocol/chat.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import type { Chat } from "../chat/chat.ts";
import { appendUndoEntry, type OpenUndoEntry, openUndoEntries, type UndoEntry } from "./undo-stack.ts";

export interface Question {
  message: string;
  detail: string;
  choices: string[];
}

export interface UndoServices {
  /** The chat's checkpoints, with all in them that has happened so far. */
  settled: () => Promise<Checkpoints>;
  /** Rejects with a cancellation if the user backs out. */
  ask: (question: Question) => Promise<string>;
  labelOf: (path: string) => string;
}

/** Where to go back to. Without one of its parts, that part stays as it is. */
export type Point = Pick<UndoEntry, "time" | "entryId">;

const MAX_LISTED = 20;
const NO_FILES: Plan = { changes: [], gaps: [], ranCommands: false };
const IGNORED_FILES = "What commands changed in ignored files is not restored.";
const REDO = { label: "Redo", command: "pier.redo" } as const;
const NEVER_AGAIN = { label: "Never Again…", command: "pier.neverAgain" } as const;
const UNDO_REWIND = { label: "Undo", command: "pier.undoRewind" } as const;

/** Undo, rewind, and taking either back. Each asks before it touches what is not the agent's, and leaves a way back. */
export class Undos {
  readonly #chat: Pick<Chat, "ready" | "stop" | "notify">;
  readonly #services: UndoServices;
  /** So that the second click of a double click finds the work of the first done. */
  readonly #queue = new Queue();

  constructor(chat: Pick<Chat, "ready" | "stop" | "notify">, services: UndoServices) {
    this.#chat = chat;
    this.#services = services;
  }

  undoFiles(paths: readonly string[]): Promise<void> {
    return this.#queue.run(async () => {
      const checkpoints = await this.#services.settled();
      await this.#undo(checkpoints, await checkpoints.planUndo(paths), "changes to");
    });
  }

  undoHunk(path: string, id: string): Promise<void> {
    return this.#queue.run(async () => {
      const checkpoints = await this.#services.settled();
      const plan = await checkpoints.planHunkUndo(path, id);
      await this.#undo(checkpoints, plan, `change at line ${plan.hunk.lines[0] + 1} of`);
    });
  }

  rewind(point: Point): Promise<void> {
    return this.#queue.run(() => this.#goBack(point, "Rewound", { kind: "rewind", closes: [] }));
  }

  /** The latest rewind that still stands, or a named one and those after it. */
  undoRewind(id?: string): Promise<void> {
    return this.#queue.run(async () => {
      const rewind = await this.#find(["rewind"], id);
      if (!rewind) throw new Error(id ? "That rewind is undone already." : "There is no rewind to undo in this chat.");
      await this.#goBack(rewind, "Undid the rewind", { kind: "undoRewind", closes: rewind.closes });
    });
  }

  /** Takes back the latest undo that still stands, or a named one. */
  redo(id?: string): Promise<void> {
    return this.#queue.run(async () => {
      const undo = await this.#find(["undo", "undoRewind"], id);
      if (!undo) throw new Error(id ? "That is redone already." : "There is nothing to redo in this chat.");
      if (undo.kind === "undoRewind")
        return await this.#goBack(undo, "Rewound again", { kind: "rewind", closes: undo.closes });

      const checkpoints = await this.#services.settled();
      const plan = await checkpoints.planRedo(undo.time ?? 0);
      const chosen = await this.#choose(plan);
      const restored = await checkpoints.restore(chosen);
      const session = await this.#chat.ready();
      // What was left alone or failed can be redone later.
      if (restored.paths.length === plan.changes.length)
        appendUndoEntry(session.history, { kind: "redo", closes: [undo.id] });
      await this.#tellModel(session, restored, "The user brought back your changes to:");
      this.#report(`Brought back the changes to ${counted(restored.paths.length, "file")}.`, plan, chosen, restored);
    });
  }

  async #undo(checkpoints: Checkpoints, plan: Plan, what: string): Promise<void> {
    const chosen = await this.#choose(plan);
    const restored = await checkpoints.restore(chosen);
    const { time, paths, failures } = restored;
    const [only] = paths;
    if (only) {
      const session = await this.#chat.ready();
      const argument = appendUndoEntry(session.history, {
        kind: "undo",
        time,
        files: filesOf(restored, chosen),
        closes: [],
      });
      await this.#tellModel(session, restored, `The user undid your ${what}:`);
      const files = paths.length === 1 ? this.#services.labelOf(only) : counted(paths.length, "file");
      this.#chat.notify("info", `Undid the ${what} ${files}.`, {
        actions: [REDO, NEVER_AGAIN].map((action) => ({ ...action, argument })),
      });
    }
    this.#reportFailures([...failures, ...plan.gaps]);
  }

  /** A point with `madeAt` reverses an undo or a rewind, and work since then was not meant to go with it. */
  async #goBack(
    point: Point & { madeAt?: number },
    done: string,
    as: Pick<UndoEntry, "kind" | "closes">,
  ): Promise<void> {
    const { time, entryId, madeAt } = point;
    await this.#chat.stop();
    const session = await this.#chat.ready();
    const checkpoints = await this.#services.settled();
    const plan = time === undefined ? NO_FILES : await checkpoints.planRewind(time);
    if (madeAt !== undefined) await this.#confirmNewWork(session, plan, { ...point, madeAt });
    const chosen = await this.#choose(plan);
    const leafId = session.history.getLeafId() ?? undefined;
    if (entryId !== undefined) await moveTo(session, entryId);

    const restored = await checkpoints.restore(chosen);
    const files = as.kind === "rewind" ? filesOf(restored, chosen) : [];
    const undoEntry = { ...as, files, time: time === undefined ? time : restored.time, entryId: entryId && leafId };
    const argument = appendUndoEntry(session.history, undoEntry);
    // When the conversation goes back too, the model has nothing to unlearn.
    if (entryId === undefined)
      await this.#tellModel(session, restored, "The user put these files back to an earlier state:");
    const outcome =
      time === undefined ? ". The files are as they were" : `, and restored ${counted(restored.paths.length, "file")}`;
    const actions = [as.kind === "rewind" ? UNDO_REWIND : REDO, ...(files.length > 0 ? [NEVER_AGAIN] : [])];
    this.#report(
      `${done}${outcome}.`,
      plan,
      chosen,
      restored,
      actions.map((action) => ({ ...action, argument })),
    );
  }

  /** The latest or the named one of some kinds. It `closes` itself and the later ones of its own kind. */
  async #find(kinds: UndoEntry["kind"][], id: string | undefined): Promise<OpenUndoEntry | undefined> {
    const open = openUndoEntries((await this.#chat.ready()).history).filter(({ kind }) => kinds.includes(kind));
    const found = open.findLast((entry) => id === undefined || entry.id === id);
    if (!found) return undefined;
    const later = open.slice(open.indexOf(found)).filter(({ kind }) => kind === found.kind);
    return { ...found, closes: later.map((entry) => entry.id) };
  }

  async #confirmNewWork({ history }: AgentSession, plan: Plan, since: Point & { madeAt: number }): Promise<void> {
    const files = plan.changes.filter(({ latest }) => latest > (since.time ?? Infinity));
    const sent = history
      .getBranch()
      .filter((entry) => isUserMessage(entry) && Date.parse(entry.timestamp) > since.madeAt);
    const detail = [
      files.length > 0 && `Pier's later changes to these files will be undone too:\n${this.#named(files)}`,
      since.entryId !== undefined && sent.length > 0 && "The later messages stay on a branch of their own.",
    ].filter(Boolean);
    if (detail.length === 0) return;
    const message = "There has been new work since then.";
    await this.#services.ask({ message, detail: detail.join("\n\n"), choices: ["Take It Back Too"] });
  }

  /** The files to restore, after asking about those where more than the agent's work would go. */
  async #choose({ changes }: Plan): Promise<Restoration[]> {
    const conflicts = changes.filter(({ shared }) => shared);
    if (conflicts.length === 0) return changes;
    const [leave, overwrite] = ["Leave These Alone", "Restore These Too"];
    const choice = await this.#services.ask({
      message: "Some files have changes that may not be Pier's.",
      detail: `${this.#named(conflicts)}\n\nThe same lines were edited since, or something else was writing files when they changed. Restoring them takes that back too.`,
      choices: [leave, overwrite],
    });
    return choice === overwrite ? changes : changes.filter(({ shared }) => !shared);
  }

  #named(files: readonly Restoration[]): string {
    return listOf(files.map(({ path }) => makeVisible(this.#services.labelOf(path))));
  }

  async #tellModel({ pipeline }: AgentSession, { paths }: Restored, what: string): Promise<void> {
    if (paths.length === 0) return;
    const content = `${what}\n${listOf(paths.map(this.#services.labelOf))}\nRead these again before you change them, and do not reverse that unless asked.`;
    await pipeline.sendCustomMessage({ customType: "pier.undone", content, display: false }, { triggerTurn: false });
  }

  #report(done: string, plan: Plan, chosen: readonly Restoration[], restored: Restored, actions?: Action[]): void {
    this.#reportFailures(restored.failures);
    const left = plan.changes.length - chosen.length;
    const report = [
      done,
      left > 0 && `Left ${counted(left, "file")} alone.`,
      plan.ranCommands && IGNORED_FILES,
      plan.gaps.length > 0 && `Could not restore:\n${listOf(plan.gaps)}`,
    ];
    this.#chat.notify(plan.gaps.length > 0 ? "warning" : "info", report.filter(Boolean).join(" "), { actions });
  }

  #reportFailures(failures: readonly string[]): void {
    if (failures.length > 0) this.#chat.notify("error", `These could not be restored:\n${listOf(failures)}`);
  }
}

/** What Never Again needs to find the calls that had changed them. */
function filesOf({ paths }: Restored, chosen: readonly Restoration[]): NonNullable<UndoEntry["files"]> {
  const first = paths.slice(0, MAX_LISTED).flatMap((done) => chosen.find(({ path }) => path === done) ?? []);
  return first.map(({ path, latest }) => ({ path, latest }));
}

/** What a rewind would do to the files, for the user who is choosing. */
export function summaryOf({ changes, gaps, ranCommands }: Plan): string {
  const [gap] = gaps;
  const more = gaps.length > 1 ? `, and ${gaps.length - 1} more` : "";
  const parts = [
    `Restores ${counted(changes.length, "file")}.`,
    ranCommands && IGNORED_FILES,
    gap && `Cannot restore: ${gap}${more}`,
  ];
  return parts.filter(Boolean).join(" ");
}

async function moveTo(session: AgentSession, entryId: string): Promise<void> {
  const { cancelled, input } = await session.navigateTree(entryId);
  if (cancelled) throw new Error("An extension cancelled the rewind, so nothing was changed.");
  session.returnInput(input);
}

function listOf(items: readonly string[]): string {
  const more = items.length > MAX_LISTED ? [`and ${items.length - MAX_LISTED} more`] : [];
  return [...items.slice(0, MAX_LISTED), ...more].map((item) => `- ${item}`).join("\n");
}
