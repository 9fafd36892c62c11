import type { AssistantMessage } from "@earendil-works/pi-ai";
import type { SessionEntry } from "../../api/index.ts";
import { switchedOff, withoutSwitchedOff } from "../../history/context-switches.ts";
import { projectBranch } from "../../history/projection.ts";
import { type HeldRequest, wasTaken } from "../../runtime/trace/request-log.ts";
import type { AgentSession } from "../agent-session.ts";
import { findBreak } from "./breaks.ts";
import type { CacheBreak, RequestCost } from "./figures.ts";
import { costOf } from "./shares.ts";
import type { PastRequest } from "./stages.ts";

interface Answered {
  /** Its place among all the entries of the history. */
  index: number;
  parentId: string | null;
  reply: AssistantMessage;
  held: HeldRequest | undefined;
}

/** Each takes a pass over the conversation. */
const MAX_COMPARISONS = 20;

/**
 * The requests of a chat, and what they cost. Each reply in the history stands for one, and the branch up to it is
 * what was sent. For the latest, the trace adds what handlers did.
 */
export class Ledger {
  /** What was found while the trace held a request outlasts that. */
  readonly #breaks = new WeakMap<AssistantMessage, CacheBreak | undefined>();

  /** One that failed counts, since its size may be why. Before the first reply, it is the one under way. */
  lastRequest(session: AgentSession): RequestCost | undefined {
    const last = answered(session, session.history.getEntries()).at(-1);
    if (last) return costOf(session, rebuild(session, last));
    const held = session.runner.tracer?.requests?.held.at(-1);
    if (!held || held.reply) return undefined;
    return costOf(session, { held, model: held.model, transcript: session.history.buildSessionProjection().messages });
  }

  /** The breaks among the last `count` requests, newest first. `ago` is 0 for the last request. */
  breaks(session: AgentSession, count = Infinity): (CacheBreak & { ago: number })[] {
    const entries = session.history.getEntries();
    const all = answered(session, entries).reverse();
    const taken = all.flatMap((one, ago) => (wasTaken(one.reply) ? [{ ...one, ago }] : []));
    let comparisons = 0;
    return taken.slice(0, count).flatMap((now, index) => {
      const old = taken[index + 1];
      if (!old) return [];
      const isHeld = old.held !== undefined && now.held !== undefined;
      const isWorthIt = isHeld || (mayDiffer(entries, old, now) && comparisons++ < MAX_COMPARISONS);
      if (isWorthIt && !this.#breaks.has(now.reply)) {
        // Like is compared with like, or a handler's work would seem to come and go.
        const read = (one: Answered): PastRequest => rebuild(session, isHeld ? one : { ...one, held: undefined });
        const [previous, request, between] = [read(old), read(now), entries.slice(old.index + 1, now.index)];
        const hasMoved = !branchTo(session, now).some((entry) => entry === entries[old.index]);
        this.#breaks.set(now.reply, findBreak(session, { previous, request, between, hasMoved }));
      }
      const found = this.#breaks.get(now.reply);
      return found ? [{ ...found, ago: now.ago }] : [];
    });
  }
}

function answered({ runner }: AgentSession, entries: readonly SessionEntry[]): Answered[] {
  const held = runner.tracer?.requests?.held ?? [];
  return entries.flatMap((entry, index) => {
    if (entry.type !== "message" || entry.message.role !== "assistant") return [];
    const { parentId, message: reply } = entry;
    return [{ index, parentId, reply, held: held.findLast((one) => one.reply?.timestamp === reply.timestamp) }];
  });
}

const branchTo = ({ history }: AgentSession, { parentId }: Answered): SessionEntry[] =>
  parentId === null ? [] : history.getBranch(parentId);

function rebuild(session: AgentSession, request: Answered): PastRequest {
  const { reply, held } = request;
  const model = held?.model ?? session.models.getModel(reply.provider, reply.model);
  const off = switchedOff(session.history.getEntries().slice(0, request.index));
  const transcript = withoutSwitchedOff(projectBranch(branchTo(session, request)).messages, off);
  return { reply, held, model, transcript };
}

/** False if the history shows nothing but a conversation that went on. */
function mayDiffer(entries: readonly SessionEntry[], old: Answered, now: Answered): boolean {
  if ((["provider", "model", "thinkingLevel"] as const).some((key) => old.reply[key] !== now.reply[key])) return true;
  return entries
    .slice(old.index + 1, now.index + 1)
    .some(
      (entry, offset) =>
        entry.parentId !== entries[old.index + offset]?.id ||
        entry.type === "compaction" ||
        entry.type === "context_edit" ||
        (entry.type === "message" && entry.message.role === "system"),
    );
}
