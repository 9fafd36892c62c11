/** Finds the call that the user means, and leads a chat through one guard at a time. */
import type { Chat } from "../chat/chat.ts";
import { Flow, type FlowServices } from "./flow.ts";
import { type Incident, incidentsIn } from "./incidents.ts";
import { whichCall } from "./questions.ts";

const MAX_OFFERED = 20;

/** The chats that are at it, with the call or undo that each began from. */
const busy = new WeakMap<Chat, string | undefined>();

/** `id` is a call's address or an undo's entry. Without one, any call that was denied or undone will do. */
export async function neverAgain(chat: Chat, id: string | undefined, services: FlowServices): Promise<void> {
  if (busy.has(chat)) {
    if (busy.get(chat) !== id) chat.notify("info", "Finish or dismiss the guard that you have begun first.");
    return;
  }
  busy.set(chat, id);
  try {
    const session = await chat.ready();
    if (session.setup.place.restricted) {
      const actions = [{ label: "Manage Trust", command: "pier.manageTrust" } as const];
      return void chat.notify("warning", "Never Again is not available in Restricted Mode.", { actions });
    }
    const incidents = incidentsIn(session.history, session.cwd, id);
    if (incidents.length === 0) return void chat.notify("info", id === undefined ? NONE : GONE);
    const incident = await choose(chat, incidents.slice(0, MAX_OFFERED));
    if (incident) await new Flow(chat, session, incident, services).run();
  } finally {
    busy.delete(chat);
  }
}

const NONE = "Never Again begins from a call that you denied or a change that you undid. This chat has neither.";
const GONE = "The call that caused this is not on this branch of the chat, or its change was redone.";

async function choose({ cards }: Chat, incidents: Incident[]): Promise<Incident | undefined> {
  if (incidents.length === 1) return incidents[0];
  const answer = await cards.open({ ...whichCall(incidents), kind: "question" }).answer;
  return incidents.find(({ address }) => address === answer?.choice);
}
