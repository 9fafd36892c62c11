import * as v from "valibot";
import * as vscode from "vscode";
import type { Plan } from "../../checkpoints/checkpoints.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import type { Chat } from "../chat/chat.ts";
import { type ChatChanges, listOf } from "./chat-changes.ts";
import { resolveConflicts } from "./conflicts.ts";

/** A point to go back to. Without one of its parts, that part stays as it is. */
const POINT = v.object({ time: v.optional(v.number()), entryId: v.optional(v.string()) });
type Point = v.InferOutput<typeof POINT>;

/** An entry that holds the point at which a rewind began. Being the last, it also keeps the place through a restart. */
const REWIND_ENTRY = "pier.rewind";
const NO_FILES: Plan = { changes: [], gaps: [] };

export async function rewind(chat: Chat, changes: ChatChanges, entryId: string): Promise<void> {
  const entry = (await chat.ready()).history.getEntry(entryId);
  if (!entry) throw new Error("That message is not in this chat.");
  const time = Date.parse(entry.timestamp);
  const plan = await (await changes.settled()).planRewind(time);
  const detail = `Restores ${files(plan.changes.length)}${plan.gaps.length > 0 ? ", and cannot restore everything" : ""}`;
  const choices = [
    { label: "Files and conversation", detail, point: { time, entryId } },
    { label: "Files only", detail, point: { time } },
    { label: "Conversation only", detail: "Leaves the files as they are", point: { entryId } },
  ];
  const picked = await vscode.window.showQuickPick(choices, { placeHolder: "What goes back to before this message?" });
  if (picked) await goBack(chat, changes, picked.point, "Rewound");
}

export async function undoRewind(chat: Chat, changes: ChatChanges): Promise<void> {
  const { history } = await chat.ready();
  const last = history.getEntries().findLast((entry) => entry.type === "custom" && entry.customType === REWIND_ENTRY);
  const point = v.safeParse(POINT, last?.type === "custom" ? last.data : undefined);
  if (!point.success) throw new Error("There is no rewind to undo in this chat.");
  await goBack(chat, changes, point.output, "Undid the rewind");
}

async function goBack(chat: Chat, changes: ChatChanges, { time, entryId }: Point, done: string): Promise<void> {
  await chat.stop();
  const session = await chat.ready();
  const checkpoints = await changes.settled();
  const plan = time === undefined ? NO_FILES : await checkpoints.planRewind(time);
  const chosen = await resolveConflicts(plan.changes);
  const start: Point = { time: time && Date.now(), entryId: entryId && (session.history.getLeafId() ?? undefined) };
  if (entryId !== undefined) await moveTo(session, entryId);

  const restored = await checkpoints.restore(chosen);
  session.history.appendCustomEntry(REWIND_ENTRY, start);
  // When the conversation goes back too, the model has nothing to unlearn.
  await changes.announce(
    restored,
    entryId === undefined ? "The user put these files back to an earlier state:" : undefined,
  );

  const left = plan.changes.length - chosen.length;
  const report = [
    time === undefined
      ? `${done}. The files are as they were.`
      : `${done}, and restored ${files(restored.paths.length)}.`,
    left > 0 && `Left ${files(left)} alone.`,
    plan.gaps.length > 0 && `Could not restore:\n${listOf(plan.gaps)}`,
  ];
  chat.notify(plan.gaps.length > 0 ? "warning" : "info", report.filter(Boolean).join(" "), {
    actions: [{ label: "Undo", command: "pier.undoRewind" }],
  });
}

async function moveTo(session: AgentSession, entryId: string): Promise<void> {
  const { cancelled, input } = await session.navigateTree(entryId);
  if (cancelled) throw new Error("An extension cancelled the rewind, so nothing was changed.");
  session.returnInput(input);
}

const files = (count: number): string => `${count} ${count === 1 ? "file" : "files"}`;
