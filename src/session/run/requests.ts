import type { AgentMessage, AgentOptions, StreamFn } from "@earendil-works/pi-agent-core";
import { isDeepStrictEqual } from "node:util";
import {
  type Api,
  type FetchFunction,
  getCurrentSystemMessage,
  type Message,
  type Model,
  type ModelsSimpleStreamOptions,
  type Context,
} from "@earendil-works/pi-ai";
import type { Settings } from "../../api/index.ts";
import { LONGEST_TIMER_MS } from "../../base/numbers.ts";
import { withoutSwitchedOff } from "../../history/context-switches.ts";
import { adoptOrphanResults, answerOpenCalls, convertToLlm } from "../../history/messages.ts";
import { IMAGE_LEFT_OUT, RequestImages } from "../../images/request-images.ts";
import { relabelStoredCalls } from "../../models/replies/call-labels.ts";
import { chunkRepairer } from "../../models/replies/completion-chunks.ts";
import { repairReply } from "../../models/replies/finished-reply.ts";
import { watchStream } from "../../models/watched-stream.ts";
import type { SessionCore } from "../core.ts";
import type { SystemPrompt } from "../prompt/system-prompt.ts";
import type { ToolSet } from "../tools/tool-set.ts";

const DEFAULT_STALL_MS = 300_000;

type RequestHooks = Pick<
  AgentOptions,
  "transformContext" | "convertToLlm" | "streamFn" | "onPayload" | "onResponse" | "onProviderStreamEvent"
>;

/** The steps from the conversation to a request on the wire, each open to extensions. */
export function requestHooks(core: SessionCore, parts: { prompt: SystemPrompt; tools: ToolSet }): RequestHooks {
  const { runner, settings } = core;
  const images = new RequestImages();
  const streamFn: StreamFn = async (model, context, options) => {
    const messages = await images.prepare(context.messages, model, settings, options?.signal);
    runner.tracer?.requests?.prepared({ model, messages, isPromptForced: parts.prompt.forced !== undefined });
    return streamModel(core, model, { ...context, messages }, options);
  };
  return {
    streamFn,
    async transformContext(transcript) {
      const edited = await editConversation(core, withoutSwitchedOff(transcript, parts.prompt.switchedOff));
      const final = (await runner.emit({ type: "context_with_system", messages: edited })) ?? edited;
      return hideDeclarations(forcePrompt(final, parts.prompt.forced), parts.tools.hiddenDeclarations);
    },
    convertToLlm(messages) {
      const converted = answerOpenCalls(relabelStoredCalls(adoptOrphanResults(convertToLlm(messages))));
      return settings.images?.blockImages ? converted.map(withoutImages) : converted;
    },
    async onPayload(payload, { provider, id }) {
      const edited = await core.chatRunner.emit({ type: "before_provider_request", payload });
      if (core.chatRunner.hasHandlers("before_provider_request")) runner.tracer?.requests?.sent(edited ?? payload);
      runner.tracer?.request({ model: `${provider}/${id}`, payload: edited ?? payload });
      return edited;
    },
    onResponse: async ({ status, headers }) => await runner.emit({ type: "after_provider_response", status, headers }),
    onProviderStreamEvent: (data, { provider, api, id }) =>
      runner.hasHandlers("provider_stream_event")
        ? runner.emit({ type: "provider_stream_event", provider, api, model: id, data })
        : undefined,
  };
}

/** Every request of a session goes through here, those for summaries too. The stream always ends. */
export function streamModel(
  { models, chatRunner, settings }: SessionCore,
  model: Model<Api>,
  context: Context,
  options: ModelsSimpleStreamOptions = {},
): ReturnType<typeof watchStream> {
  const stallMs = stallLimit(settings);
  // Without a limit from here, a client would apply its own.
  const {
    timeoutMs = Math.min(stallMs ?? Infinity, LONGEST_TIMER_MS),
    maxRetries = 0,
    maxRetryDelayMs,
  } = settings.retry?.provider ?? {};
  const transformHeaders: ModelsSimpleStreamOptions["transformHeaders"] = async (headers) => {
    await chatRunner.emit({ type: "before_provider_headers", headers });
    return headers;
  };
  const repairChunk = chunkRepairer();
  const onProviderStreamEvent: ModelsSimpleStreamOptions["onProviderStreamEvent"] = async (chunk, source) => {
    await options.onProviderStreamEvent?.(chunk, source);
    if (source.api === "openai-completions") repairChunk(chunk);
  };
  // Without this, requests would be counted as pi's by the providers that rank apps.
  const identity = { attribution: null };
  const start = (signal: AbortSignal, fetch: FetchFunction): ReturnType<typeof models.streamSimple> =>
    models.streamSimple(model, context, {
      // The AWS client refuses one.
      fetch: model.api === "bedrock-converse-stream" ? undefined : fetch,
      ...options,
      signal,
      timeoutMs,
      maxRetries,
      maxRetryDelayMs,
      transformHeaders,
      onProviderStreamEvent,
      identity,
    });
  return watchStream(model, start, { signal: options.signal, stallMs, repair: (reply) => repairReply(reply, context) });
}

function stallLimit({ httpIdleTimeoutMs = DEFAULT_STALL_MS }: Settings): number | undefined {
  return httpIdleTimeoutMs === "disabled" || httpIdleTimeoutMs === 0 ? undefined : httpIdleTimeoutMs;
}

/** `context` handlers see no system messages, so they cannot lose the prompt or the tools. */
async function editConversation({ runner }: SessionCore, transcript: AgentMessage[]): Promise<AgentMessage[]> {
  if (!runner.hasHandlers("context")) return transcript;
  const conversation = transcript.filter(({ role }) => role !== "system");
  const edited = await runner.emit({ type: "context", messages: conversation });
  // Left as it was, the transcript keeps its updates in place, and the provider keeps its cache.
  if (!edited || isDeepStrictEqual(edited, conversation)) return transcript;
  const head = getCurrentSystemMessage(transcript);
  return head ? [head, ...edited] : edited;
}

function forcePrompt(messages: AgentMessage[], content: string | undefined): AgentMessage[] {
  if (content === undefined) return messages;
  const { toolsAdded, timestamp = 0 } = getCurrentSystemMessage(messages) ?? {};
  return [{ role: "system", content, toolsAdded, timestamp }, ...messages.filter(({ role }) => role !== "system")];
}

function hideDeclarations(messages: AgentMessage[], hidden: readonly string[]): AgentMessage[] {
  if (hidden.length === 0) return messages;
  const isShown = ({ name }: { name: string }): boolean => !hidden.includes(name);
  return messages.map((message) =>
    message.role === "system"
      ? {
          ...message,
          toolsAdded: message.toolsAdded?.filter(isShown),
          toolsRemoved: message.toolsRemoved?.filter(isShown),
        }
      : message,
  );
}

function withoutImages(message: Message): Message {
  if ((message.role !== "user" && message.role !== "toolResult") || typeof message.content === "string") return message;
  const note = { type: "text", text: `${IMAGE_LEFT_OUT}: the user's settings block images.]` } as const;
  return { ...message, content: message.content.map((part) => (part.type === "image" ? note : part)) };
}
