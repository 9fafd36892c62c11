import { type Model, normalizeContext, retryAssistantCall } from "@earendil-works/pi-ai";
import type * as Api from "../../api/index.ts";
import { summarizeCompaction } from "../../session/compaction/summarize.ts";
import { summaryRoom } from "../../session/compaction/summarizer.ts";
import { parentSession } from "../subagents/inheritance.ts";
import type { ExtensionScope } from "../scope.ts";

/** Pier's own summary, written by a model of the extension's choice. */
export function createCompact(scope: ExtensionScope): typeof Api.compact {
  return (
    preparation,
    model: Model<string>,
    apiKey,
    headers,
    focus,
    signal,
    level,
    streamFn,
    env,
    retry,
    callbacks,
    sessionId,
  ) => {
    const options = { apiKey, headers, signal, env, sessionId, reasoning: level === "off" ? undefined : level };
    return summarizeCompaction(
      preparation,
      {
        maxChars: summaryRoom(model),
        complete(context) {
          const request = async () =>
            streamFn
              ? await (await streamFn(model, normalizeContext(context), options)).result()
              : await parentSession(scope, "compact").models.completeSimple(model, context, options);
          return retryAssistantCall(request, retry, signal, callbacks);
        },
      },
      focus,
    );
  };
}
