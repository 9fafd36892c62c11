import { type Api, type KnownApi, lazyApi, type ProviderStreams } from "@earendil-works/pi-ai";

const FORMATS: Record<KnownApi, () => Promise<ProviderStreams>> = {
  "anthropic-messages": () => import("@earendil-works/pi-ai/api/anthropic-messages"),
  "azure-openai-responses": () => import("@earendil-works/pi-ai/api/azure-openai-responses"),
  "bedrock-converse-stream": () => import("@earendil-works/pi-ai/api/bedrock-converse-stream"),
  "google-generative-ai": () => import("@earendil-works/pi-ai/api/google-generative-ai"),
  "google-interactions": () => import("@earendil-works/pi-ai/api/google-interactions"),
  "google-vertex": () => import("@earendil-works/pi-ai/api/google-vertex"),
  "mistral-conversations": () => import("@earendil-works/pi-ai/api/mistral-conversations"),
  "openai-codex-responses": () => import("@earendil-works/pi-ai/api/openai-codex-responses"),
  "openai-completions": () => import("@earendil-works/pi-ai/api/openai-completions"),
  "openai-responses": () => import("@earendil-works/pi-ai/api/openai-responses"),
  "pi-messages": () => import("@earendil-works/pi-ai/api/pi-messages"),
};

const importers = new Map(Object.entries(FORMATS));
/** In the editor every `import()` is a trip to another thread, even of a module that is loaded. */
const imported: Record<string, Promise<ProviderStreams>> = {};

/** The client for a model's `api`, imported when the first request is sent. */
export function wireFormat(api: Api): ProviderStreams {
  const importer = importers.get(api);
  return lazyApi(importer ? () => (imported[api] ??= importer()) : () => registeredFormat(api));
}

/** Extensions can add a format to pi-ai's own registry. */
async function registeredFormat(api: Api): Promise<ProviderStreams> {
  const { getApiProvider } = await import("@earendil-works/pi-ai/compat");
  const format = getApiProvider(api);
  if (!format) throw new Error(`Unknown api "${api}". Use one of: ${[...importers.keys()].join(", ")}.`);
  return format;
}
