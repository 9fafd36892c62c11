import type { Api, AssistantMessage, Message, Model } from "@earendil-works/pi-ai";
import { hasFailed } from "../../history/messages.ts";
import type { PierEvent } from "../events/table.ts";
import { locate } from "../extension-error.ts";
import type { Extension } from "../extension.ts";
import type { Step } from "./records.ts";

/** A place in an extension: a handler, or with no `event` a call of the API. */
export type Author = Pick<Step, "extension" | "extensionPath" | "location"> & { event?: string };

/** A handler changed an event. The two views of it are those that the trace took to find that out. */
export interface Edit {
  by: Author;
  before: unknown;
  after: unknown;
}

export interface PreparedRequest {
  model: Model<Api>;
  /** As the provider's client gets them. */
  messages: readonly Message[];
  /** Whether a handler put its own text in place of the whole system prompt. */
  isPromptForced: boolean;
}

export interface HeldRequest extends PreparedRequest {
  /** In order: those at the start of its run, then those since the request before. */
  edits: Edit[];
  /** Who switched which tools on or off since the request before. */
  toolChoices: { by: Author; names: string[] }[];
  opensRun: boolean;
  /** The cache may have broken at it. */
  isSuspect?: boolean;
  /** A copy of the whole conversation, images included, so it is held only where it can show a handler's work. */
  payload?: unknown;
  reply?: AssistantMessage;
}

const MAX_HELD = 8;
/** A provider may leave the last, partial block of a request out of its cache. */
const CACHE_BLOCK_TOKENS = 128;
const MAX_TOOL_CHOICES = 50;
const SHAPING_EVENTS = new Set(["context", "context_with_system", "turn_end", "agent_before_settle"]);

/** Whether the provider took the request. One that it refused was neither paid for nor cached. */
export const wasTaken = (reply: AssistantMessage): boolean => !hasFailed(reply) || reply.usage?.totalTokens > 0;

const wasEditedOnWire = (request?: HeldRequest): boolean | undefined =>
  request?.edits.some(({ by }) => by.event === "before_provider_request");

/** Caches break where a run starts or tools change, unless the provider's counts show that this one held. */
function mayHaveBroken({ reply, opensRun, toolChoices }: HeldRequest, previous: HeldRequest | undefined): boolean {
  const read = reply?.usage?.cacheRead ?? 0;
  const { input = 0, cacheRead = 0, cacheWrite = 0 } = previous?.reply?.usage ?? {};
  const hasHeld = previous && read > 0 && read + CACHE_BLOCK_TOKENS >= input + cacheRead + cacheWrite;
  return !hasHeld && (opensRun || toolChoices.length > 0 || read < cacheRead);
}

/**
 * What the history cannot tell about the latest requests: what handlers did to them. It only holds references, and
 * reads none of them. `session/cost/` does that, when someone asks.
 */
export class RequestLog {
  /** The last two, and each recent one at which a cache is likely to have broken, with the one before it. */
  held: HeldRequest[] = [];

  #runEdits: Edit[] = [];
  #edits: Edit[] = [];
  #toolChoices: HeldRequest["toolChoices"] = [];
  #opensRun = true;

  announce(event: PierEvent): void {
    if (event.type === "before_agent_start" || event.type === "session_start") this.#runEdits = [];
    if (event.type === "session_start" && event.reason !== "reload") this.held = [];
    if (event.type === "agent_settled") this.#opensRun = true;
    if (event.type !== "message_end" || event.message.role !== "assistant") return;
    const last = this.held.at(-1);
    if (!last || last.reply) return;
    last.reply = event.message;
    if (wasTaken(last.reply)) this.#release(last);
  }

  edited(edit: Edit): void {
    const { event = "" } = edit.by;
    const last = this.held.at(-1);
    if (event === "before_agent_start") this.#runEdits.push(edit);
    else if (SHAPING_EVENTS.has(event)) this.#edits.push(edit);
    // The requests of sub-agents pass the same handlers, while the chat has none under way.
    else if (event === "before_provider_request" && last && !last.reply && !last.payload) last.edits.push(edit);
  }

  /** An extension's code, which is on the stack, has set the active tools. */
  toolsSet(extension: Extension, before: readonly string[], after: readonly string[]): void {
    this.toolsChosen(before, after, () => {
      const location = locate(extension, new Error().stack);
      return { extension: extension.name, extensionPath: extension.path, location };
    });
  }

  toolsChosen(before: readonly string[], after: readonly string[], author: () => Author): void {
    const names = [...before, ...after].filter((name) => before.includes(name) !== after.includes(name));
    if (names.length > 0) this.#toolChoices = [...this.#toolChoices.slice(-MAX_TOOL_CHOICES), { by: author(), names }];
  }

  prepared(request: PreparedRequest): void {
    const last = this.held.at(-1);
    if (last?.reply && !wasTaken(last.reply)) {
      // This try is the one that pays for what changed.
      this.held.pop();
      this.#toolChoices.unshift(...last.toolChoices);
      this.#opensRun ||= last.opensRun;
    }
    const edits = [...this.#runEdits, ...this.#edits.splice(0)];
    this.held.push({ ...request, edits, toolChoices: this.#toolChoices.splice(0), opensRun: this.#opensRun });
    this.#opensRun = false;
  }

  sent(payload: unknown): void {
    const last = this.held.at(-1);
    if (last) last.payload = payload;
  }

  #release(last: HeldRequest): void {
    last.isSuspect = mayHaveBroken(last, this.held.at(-2));
    const matters = (request?: HeldRequest): boolean | undefined => request === last || request?.isSuspect;
    const kept = this.held.filter((request, index, all) => matters(request) || matters(all[index + 1]));
    // The start of the present run stays, however much came after it.
    const start = kept.findLastIndex(({ opensRun }) => opensRun);
    this.held = kept.filter((_, index) => index === start || index === start - 1 || index >= kept.length - MAX_HELD);
    for (const [index, request] of this.held.slice(0, -1).entries())
      if (![this.held[index - 1], request, this.held[index + 1]].some(wasEditedOnWire)) delete request.payload;
  }
}
