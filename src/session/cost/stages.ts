/** A request on its way from the history to the wire, as it was after each of those who changed it. */
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import {
  type Api,
  type AssistantMessage,
  getCurrentSystemMessage,
  getCurrentSystemPrompt,
  type Model,
} from "@earendil-works/pi-ai";
import { isJsonObject } from "../../base/json-file.ts";
import { repairMessage } from "../../history/repair.ts";
import type { Author, Edit, HeldRequest } from "../../runtime/trace/request-log.ts";
import type { AgentSession } from "../agent-session.ts";
import { type Layout, layOut, layOutPayload, promptPieces } from "./layout.ts";

export interface PastRequest {
  /** Absent while it is under way. */
  reply?: AssistantMessage;
  model: Model<Api> | undefined;
  /** What the history gave for it. */
  transcript: AgentMessage[];
  held?: HeldRequest;
}

export interface Stage {
  /** The same in every request. */
  key: string;
  /** Absent for Pier's own stages. */
  by?: Author;
  /** A region that is left out is as it was. */
  layout: Partial<Layout>;
  /** What a handler was given. */
  given?: Partial<Layout>;
}

/** The last stage, in which Pier fits images to the model and leaves out what it must. */
export const FINISH = "finish";

export const editsOf = ({ held }: PastRequest, event: string): Edit[] =>
  held?.edits.filter(({ by }) => by.event === event) ?? [];

export const fieldOf = (view: unknown, name: string): unknown => (isJsonObject(view) ? view[name] : undefined);

/** `isFolded` says that later changes of the prompt and tools count as made at the head, whatever the model takes. */
export function stagesOf(session: AgentSession, request: PastRequest, isFolded = false): Stage[] {
  const { transcript, held, model } = request;
  const lay = (messages: readonly AgentMessage[], folds = false): Partial<Layout> => {
    const { prompt, ...rest } = layOut(session, messages, folds || held?.isPromptForced ? undefined : model);
    return held?.isPromptForced ? rest : { prompt, ...rest };
  };
  const promptIn = (view: unknown): Partial<Layout> => {
    const text = fieldOf(view, "systemPrompt");
    return { prompt: promptPieces(session, typeof text === "string" ? text : getCurrentSystemPrompt(transcript)) };
  };
  const head = getCurrentSystemMessage(transcript);
  const atStart = editsOf(request, "before_agent_start");
  const stages = [
    { key: "prompt", layout: promptIn(atStart[0]?.before) },
    ...handlerStages(atStart, promptIn),
    { key: "history", layout: lay(transcript, isFolded) },
    ...handlerStages(editsOf(request, "context"), (view) => lay([...(head ? [head] : []), ...messagesIn(view)], true)),
    ...handlerStages(editsOf(request, "context_with_system"), (view) => lay(messagesIn(view))),
  ];
  return held ? [...stages, { key: FINISH, layout: layOut(session, held.messages, model) }] : stages;
}

/** The stages in the provider's own format. There are none if that is not at hand. */
export function wireStagesOf(request: PastRequest): Stage[] {
  const edits = editsOf(request, "before_provider_request");
  const payloadIn = (view: unknown): Layout | undefined => layOutPayload(fieldOf(view, "payload"));
  const layout = payloadIn(edits[0]?.before ?? request.held);
  return layout ? [{ key: "wire", layout }, ...handlerStages(edits, (view) => payloadIn(view) ?? {})] : [];
}

function handlerStages(edits: Edit[], read: (view: unknown) => Partial<Layout>): Stage[] {
  const seen = new Map<string, number>();
  return edits.map(({ by, before, after }) => {
    // A loop, or a bundled extension, has several handlers at one place.
    const place = `${by.event} ${by.extensionPath} ${by.location?.line}`;
    seen.set(place, (seen.get(place) ?? 0) + 1);
    return { key: `${place} ${seen.get(place)}`, by, given: read(before), layout: read(after) };
  });
}

/** A handler may have left anything among them. */
function messagesIn(view: unknown): AgentMessage[] {
  const list = fieldOf(view, "messages");
  const messages = (Array.isArray(list) ? (list as AgentMessage[]) : []).filter((message) => isJsonObject(message));
  messages.forEach(repairMessage);
  return messages;
}
