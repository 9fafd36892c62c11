/** The ways in which handlers' results combine. The event table says which event follows which. */
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type * as Api from "../../api/index.ts";
import { deepCopy } from "../../base/deep-copy.ts";
import { errorMessage } from "../../base/errors.ts";
import { isJsonObject } from "../../base/json-file.ts";
import { repairMessage } from "../../history/repair.ts";
import type { ExtensionResources, ReadResources } from "../../resources/resources.ts";
import type { Extension } from "../extension.ts";
import * as shapes from "../shapes.ts";
import type { Fold, Rule } from "./rule.ts";

/** Handlers of JavaScript extensions are not type-checked, and `null` is a common way to say nothing. */
type Loose<Result> = Result | null;

export function observe<Event>(): Rule<Event, unknown, never> {
  return {
    kind: "observe",
    onThrow: "report",
    fold: (event) => ({ event: () => event, take: () => undefined, outcome: () => undefined }),
  };
}

/** For the `part` of an event that handlers are meant to change. A change that `verify` throws on is undone. */
function editable<Event, Part extends object>(
  event: Event,
  part: Part,
  verify: (before: Part) => unknown,
): Pick<Fold<Event, never, never>, "event" | "check"> {
  let before = part;
  return {
    event() {
      before = deepCopy(part);
      return event;
    },
    check() {
      try {
        verify(before);
      } catch (flaw) {
        for (const key of Object.keys(part)) Reflect.deleteProperty(part, key);
        Object.assign(part, before);
        throw new Error(`The handler's change was undone: ${errorMessage(flaw)}`, { cause: flaw });
      }
    },
  };
}

export const editHeaders: Rule<Api.BeforeProviderHeadersEvent, unknown, never> = {
  kind: "in place",
  onThrow: "report",
  fold(event) {
    const { headers } = event;
    const verify = (before: typeof headers): void => {
      for (const [name, value] of Object.entries(headers)) if (value !== before[name]) shapes.checkHeader(name, value);
    };
    return { ...editable(event, headers, verify), take: () => undefined, outcome: () => undefined };
  },
};

/** `cancel` ends the dispatch. Otherwise the last result that says anything counts, whole. */
export function cancellable<Event, Result extends { cancel?: boolean }>(
  shape?: shapes.Shape,
): Rule<Event, Loose<Result>, Result> {
  return {
    kind: "cancel",
    onThrow: "report",
    fold(event) {
      let last: Result | undefined;
      return {
        event: () => event,
        take(result) {
          if (isJsonObject(result)) last = shape && !result.cancel ? shapes.accept(shape, result) : result;
          return result?.cancel ? "stop" : undefined;
        },
        outcome: () => last,
      };
    },
  };
}

export const input: Rule<Api.InputEvent, Loose<Api.InputEventResult>, Api.InputEventResult> = {
  kind: "input",
  onThrow: "report",
  fold(event) {
    let { text, images } = event;
    let handled = false;
    return {
      event: () => ({ ...event, text, images }),
      take(result) {
        if (result?.action === "transform") {
          const changed = shapes.accept(shapes.input, result);
          text = changed.text;
          images = changed.images ?? images;
        }
        handled = result?.action === "handled";
        return handled ? "stop" : undefined;
      },
      outcome: () => (handled ? { action: "handled" } : { action: "transform", text, images }),
    };
  },
};

/** Handlers work on a copy, so nothing they do reaches the history. */
export function chainMessages<Event extends { messages: AgentMessage[] }>(): Rule<
  Event,
  Loose<Api.ContextEventResult>,
  AgentMessage[]
> {
  return {
    kind: "chain",
    onThrow: "report",
    fold(event) {
      let messages = deepCopy(event.messages);
      return {
        event: () => ({ ...event, messages }),
        take(result) {
          if (result?.messages) messages = shapes.accept(shapes.context, { messages: result.messages }).messages;
        },
        outcome() {
          // A handler may have changed them in place.
          const kept = messages.filter((message) => isJsonObject(message));
          kept.forEach(repairMessage);
          return kept;
        },
      };
    },
  };
}

export const chainPayload: Rule<Api.BeforeProviderRequestEvent, unknown, unknown> = {
  kind: "chain",
  onThrow: "report",
  fold(event) {
    let { payload } = event;
    return {
      event: () => ({ ...event, payload }),
      take(result) {
        if (result === payload) return;
        // An extension's provider may have a payload of any kind.
        expect(isJsonObject(result) || !isJsonObject(event.payload), "it must be an object, like the payload");
        payload = shapes.accept(shapes.json, result);
      },
      outcome: () => payload,
    };
  },
};

const answeredCall = (message: AgentMessage): unknown => message.role === "toolResult" && message.toolCallId;

export const chainMessage: Rule<Api.MessageEndEvent, Loose<Api.MessageEndEventResult>, AgentMessage> = {
  kind: "chain",
  onThrow: "report",
  fold(event) {
    let { message } = event;
    const { role } = message;
    return {
      event: () => ({ ...event, message }),
      take(result) {
        if (!result?.message) return;
        expect(result.message.role === role, `the message must keep the role "${role}"`);
        expect(answeredCall(result.message) === answeredCall(message), "the message must keep its `toolCallId`");
        message = shapes.accept(shapes.finishedMessage, { message: result.message }).message;
      },
      outcome: () => (message === event.message ? undefined : message),
    };
  },
};

export const patchToolResult: Rule<Api.ToolResultEvent, Loose<Api.ToolResultEventResult>, Api.ToolResultEventResult> = {
  kind: "patch",
  onThrow: "report",
  fold(event) {
    const current = { ...event };
    const patchable: Api.ToolResultEventResult = current;
    let patched = false;
    return {
      event: () => current,
      take(result) {
        if (!isJsonObject(result)) return;
        const { content, details, structuredContent, isError, usage } = shapes.accept(shapes.toolResult, result);
        // Structured content that came with other text may no longer match, or may hold what was just redacted.
        if (content) delete patchable.structuredContent;
        for (const [field, value] of Object.entries({
          content: content ?? undefined,
          details,
          structuredContent,
          isError,
          usage,
        })) {
          if (value === undefined) continue;
          Object.assign(patchable, { [field]: value });
          patched = true;
        }
      },
      outcome() {
        const { content, details, structuredContent, isError, usage } = patchable;
        return patched ? { content, details, structuredContent, isError, usage } : undefined;
      },
    };
  },
};

type InjectedMessage = NonNullable<Api.BeforeAgentStartEventResult["message"]>;

/** The event's `systemPrompt` is rendered from its options, so writing a result there chains it. */
export const collectRunStart: Rule<
  Api.BeforeAgentStartEvent,
  Loose<Api.BeforeAgentStartEventResult>,
  InjectedMessage[]
> = {
  kind: "collect",
  onThrow: "report",
  fold(event) {
    const messages: InjectedMessage[] = [];
    const verify = (): unknown => shapes.accept(shapes.runStart, { systemPrompt: event.systemPrompt }, "The prompt");
    return {
      ...editable(event, event.systemPromptOptions, verify),
      take(result, from) {
        if (!isJsonObject(result)) return;
        const { message, systemPrompt } = shapes.accept<Api.BeforeAgentStartEventResult>(shapes.runStart, result);
        if (message) {
          messages.push(message);
          from.messageTypes.add(message.customType);
        }
        if (typeof systemPrompt === "string") event.systemPromptOptions.forceSystemPrompt = systemPrompt;
      },
      outcome: () => messages,
    };
  },
};

const RESOURCE_KINDS = ["skillPaths", "promptPaths", "themePaths"] as const;
type OfferedResources = Api.ResourcesDiscoverResult & { read?: ReadResources };

export const collectResources: Rule<Api.ResourcesDiscoverEvent, Loose<OfferedResources>, ExtensionResources> = {
  kind: "collect",
  onThrow: "report",
  fold(event) {
    const found: ExtensionResources = { skillPaths: [], promptPaths: [], themePaths: [] };
    return {
      event: () => event,
      take(result, from) {
        if (!isJsonObject(result)) return;
        const lists = shapes.accept<OfferedResources>(shapes.resources, result);
        for (const kind of RESOURCE_KINDS)
          found[kind].push(...(lists[kind] ?? []).map((path) => ({ path, extensionPath: from.path })));
        if (from.isBundled && lists.read) (found.read ??= []).push(lists.read);
      },
      outcome: () => found,
    };
  },
};

export interface BoundaryProposal extends Required<Api.BoundaryResult> {
  /** The last extension to propose anything, which answers for the whole. */
  by: Extension | undefined;
}

/** The event's `context` is a preview of its `entries`, so each handler sees what has been proposed so far. */
export function boundary<Event extends Api.BoundaryState>(): Rule<Event, Loose<Api.BoundaryResult>, BoundaryProposal> {
  return {
    kind: "boundary",
    onThrow: "report",
    fold(event) {
      let by: Extension | undefined;
      return {
        event: () => event,
        take(result, from) {
          if (result?.entries !== undefined) {
            event.entries = shapes.accept(shapes.proposal, { entries: result.entries }).entries;
            for (const draft of event.entries)
              if (draft.type === "custom_message") from.messageTypes.add(draft.customType);
          }
          if (result?.continue !== undefined) event.continue = result.continue;
          if (result?.entries ?? result?.continue) by = from;
        },
        outcome: () => ({ entries: event.entries, continue: event.continue, by }),
      };
    },
  };
}

/** The first result that `decides` ends the dispatch and is its outcome. */
function first<Event, Result>(
  rule: Pick<Rule<Event, Result, never>, "kind" | "onThrow">,
  shape: shapes.Shape,
  decides: (result: Loose<Result>) => boolean,
): Rule<Event, Loose<Result>, { result: Result; by: Extension }> {
  return {
    ...rule,
    fold(event) {
      let decision: { result: Result; by: Extension } | undefined;
      return {
        event: () => event,
        take(result, by) {
          if (decides(result) && result !== null) decision = { result: shapes.accept(shape, result), by };
          return decision && "stop";
        },
        outcome: () => decision,
      };
    },
  };
}

/** A gate that fails has not said yes, so its throw keeps the tool from running. */
export const gate = first<Api.ToolCallEvent, Api.ToolCallEventResult>(
  { kind: "gate", onThrow: "fail" },
  shapes.block,
  (result) => Boolean(result?.block),
);

/** A handler may be there to send commands to another machine, so its failure must not run them on this one. */
export const firstShell = first<Api.UserBashEvent, Api.UserBashEventResult>(
  { kind: "first answer", onThrow: "fail" },
  shapes.shell,
  (result) => {
    const valid = typeof result?.operations?.exec === "function" || typeof result?.result?.output === "string";
    expect(valid, "it must hold `operations` or `result`");
    return true;
  },
);

export const firstTrust = first<Api.ProjectTrustEvent, Api.ProjectTrustEventResult>(
  { kind: "first answer", onThrow: "report" },
  shapes.data,
  (result) => result?.trusted === "yes" || result?.trusted === "no",
);

function expect(valid: boolean, requirement: string): void {
  if (!valid) throw new Error(`The handler's result was refused: ${requirement}.`);
}
