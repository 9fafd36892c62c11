import * as vscode from "vscode";
import {
  type Api,
  type AssistantMessage,
  type AssistantMessageEventStream,
  createAssistantMessageEventStream,
  type Model,
  type StreamOptions,
  type TextContent,
  type ToolCall,
  type TranscriptContext,
} from "@earendil-works/pi-ai";
import { estimateMessageTokens } from "@earendil-works/pi-ai/utils/estimate";
import { errorMessage } from "../../../base/errors.ts";
import { emptyReply } from "../../../models/watched-stream.ts";
import { type EditorRequest, toEditorRequest } from "./messages.ts";

/** Worded so that `adviceFor` knows them. */
const REFUSALS: Record<string, string> = {
  NoPermissions: "VS Code gave Pier no permission to use this model",
  Blocked: "The model's quota in VS Code is used up",
  NotFound: "The model was not found in VS Code",
};

/** Sends a request through `vscode.lm`, and gives its answer as pi-ai's events. */
export function stream(
  model: Model<Api>,
  context: TranscriptContext,
  options: StreamOptions = {},
): AssistantMessageEventStream {
  const reply = new Reply(model);
  const cancellation = new vscode.CancellationTokenSource();
  const cancel = (): void => cancellation.cancel();
  if (options.signal?.aborted) cancel();
  options.signal?.addEventListener("abort", cancel);

  const run = async (): Promise<void> => {
    const response = await send(model, context, options, cancellation.token);
    reply.start();
    for await (const part of response.stream) {
      await options.onProviderStreamEvent?.(part, model);
      if (part instanceof vscode.LanguageModelTextPart) reply.addText(part.value);
      else if (part instanceof vscode.LanguageModelToolCallPart) reply.addCall(part);
    }
    options.signal?.throwIfAborted();
    reply.finish(context);
  };
  void run()
    .catch((error: unknown) => reply.fail(options.signal?.aborted ? "aborted" : "error", explain(error)))
    .finally(() => {
      options.signal?.removeEventListener("abort", cancel);
      cancellation.dispose();
    });
  return reply.events;
}

export const streamSimple = stream;

async function send(
  model: Model<Api>,
  context: TranscriptContext,
  { onPayload }: StreamOptions,
  token: vscode.CancellationToken,
): Promise<vscode.LanguageModelChatResponse> {
  const [, vendor, id] = /^([^/]*)\/(.*)$/.exec(model.id) ?? [];
  const [supplied] = vendor ? await vscode.lm.selectChatModels({ vendor, id }) : [];
  if (!supplied) throw vscode.LanguageModelError.NotFound(model.id);
  const request = toEditorRequest(model, context);
  const { messages, tools } = ((await onPayload?.(request, model)) as EditorRequest | undefined) ?? request;
  return await supplied.sendRequest(messages, { tools, justification: "Pier sends your chat to this model." }, token);
}

function explain(error: unknown): string {
  const refusal = error instanceof vscode.LanguageModelError ? REFUSALS[error.code] : undefined;
  return refusal ? `${refusal}: ${errorMessage(error)}` : errorMessage(error);
}

/** The assistant's message as it grows. */
class Reply {
  readonly events = createAssistantMessageEventStream();
  readonly #message: AssistantMessage;
  #openText: TextContent | undefined;

  constructor(model: Model<Api>) {
    this.#message = emptyReply(model);
  }

  start(): void {
    this.events.push({ type: "start", partial: this.#message });
  }

  addText(delta: string): void {
    if (!this.#openText) {
      this.#message.content.push((this.#openText = { type: "text", text: "" }));
      this.events.push({ type: "text_start", ...this.#position() });
    }
    this.#openText.text += delta;
    this.events.push({ type: "text_delta", delta, ...this.#position() });
  }

  addCall({ callId, name, input }: vscode.LanguageModelToolCallPart): void {
    this.#closeText();
    const toolCall: ToolCall = { type: "toolCall", id: callId, name, arguments: { ...input } };
    this.#message.content.push(toolCall);
    this.events.push({ type: "toolcall_start", ...this.#position() });
    this.events.push({ type: "toolcall_end", toolCall, ...this.#position() });
  }

  finish({ messages }: TranscriptContext): void {
    this.#closeText();
    const message = this.#message;
    // VS Code reports no usage, and compaction needs a figure.
    const input = messages.reduce((sum, earlier) => sum + estimateMessageTokens(earlier), 0);
    const output = estimateMessageTokens(message);
    message.usage = { ...message.usage, input, output, totalTokens: input + output };
    const reason = message.content.some(({ type }) => type === "toolCall") ? "toolUse" : "stop";
    message.stopReason = reason;
    this.events.push({ type: "done", reason, message });
  }

  fail(reason: "error" | "aborted", errorMessage: string): void {
    this.events.push({ type: "error", reason, error: { ...this.#message, stopReason: reason, errorMessage } });
  }

  #closeText(): void {
    if (this.#openText) this.events.push({ type: "text_end", content: this.#openText.text, ...this.#position() });
    this.#openText = undefined;
  }

  #position(): { contentIndex: number; partial: AssistantMessage } {
    return { contentIndex: this.#message.content.length - 1, partial: this.#message };
  }
}
