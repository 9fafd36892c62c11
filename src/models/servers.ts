import type { KnownApi } from "@earendil-works/pi-ai";
import { errorCode, errorMessage } from "../base/errors.ts";
import { isJsonObject, type JsonEdit, type JsonObject, updateJsonFile } from "../base/json-file.ts";
import { isBuiltIn } from "./providers/catalog.ts";
import type { ModelDefinition } from "./providers/provider-config.ts";

const LIST_TIMEOUT_MS = 10_000;
/** A provider counts as set up only with a key. A server that wants none ignores this one. */
const NO_KEY = "none";

/** A local or company server that speaks a known format. */
export interface Server {
  name: string;
  api: Extract<KnownApi, "openai-completions" | "openai-responses" | "anthropic-messages">;
  baseUrl: string;
  apiKey?: string;
}

/** The server wants a key, or another than the one it was given. */
export class KeyRefusedError extends Error {}

/** The `baseUrl` for an address as people type or paste it. Throws if it is not an address. */
export function baseUrlOf(typed: string, api: Server["api"]): string {
  const text = typed.trim();
  const isLocal = /^(?:localhost|[\d.]+|\[.*\])(?:[:/]|$)/i.test(text) || /^[^/]*:(?!443\b)\d+/.test(text);
  const whole = text.includes("://") ? text : `${isLocal ? "http" : "https"}://${text}`;
  const url = URL.canParse(whole) ? new URL(whole) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error("Enter an address such as http://localhost:8000/v1.");
  if (url.username || url.password || url.search)
    throw new Error("Leave out any user name, password or query. Pier asks for a key if the server wants one.");
  const path = url.pathname.replace(/\/+$/, "").replace(/\/(?:chat\/completions|responses|messages|models)$/, "");
  // Anthropic's client adds the version by itself.
  return url.origin + (api === "anthropic-messages" ? path.replace(/\/v1$/, "") : path || "/v1");
}

/** Asks a server for its models. An error says what is wrong and what to check. */
export async function listServerModels(server: Server, signal?: AbortSignal): Promise<ModelDefinition[]> {
  const { api, baseUrl, apiKey } = server;
  const isAnthropic = api === "anthropic-messages";
  const url = isAnthropic ? `${baseUrl}/v1/models?limit=1000` : `${baseUrl}/models`;
  const headers = new Headers(isAnthropic ? { "anthropic-version": "2023-06-01" } : {});
  if (apiKey) headers.set(isAnthropic ? "x-api-key" : "authorization", isAnthropic ? apiKey : `Bearer ${apiKey}`);
  const timeout = AbortSignal.timeout(LIST_TIMEOUT_MS);
  const response = await fetch(url, { headers, signal: AbortSignal.any(signal ? [signal, timeout] : [timeout]) }).catch(
    (error: unknown) => {
      signal?.throwIfAborted();
      const reason = timeout.aborted ? `no answer in ${LIST_TIMEOUT_MS / 1000} seconds` : networkReason(error);
      throw new Error(`${baseUrl} cannot be reached: ${reason}. Check the address, and that the server is running.`);
    },
  );
  const body: unknown = await response.json().catch(() => undefined);
  if (response.status === 401 || response.status === 403)
    throw new KeyRefusedError(apiKey ? "The server did not accept that key." : "The server wants an API key.");
  if (!response.ok || !isJsonObject(body) || !("data" in body))
    throw new Error(`${url} gave no list of models (status ${response.status}). Check the path of the address.`);
  const models = (Array.isArray(body.data) ? body.data : []).filter(isJsonObject).flatMap(definitionOf);
  if (models.length === 0) throw new Error("The server has no models yet. Download or load one in it first.");
  return models;
}

/**
 * Adds models to the server's entry in `models.json`, making the entry if there is none, and gives its provider id.
 * The key is not written. An id in `taken` is avoided, so that a key left from another server is not sent to this one.
 */
export async function saveServer(
  path: string,
  server: Server,
  models: readonly ModelDefinition[],
  taken: readonly string[],
): Promise<string> {
  const { name, api, baseUrl } = server;
  let id = "";
  await updateJsonFile(path, (file): JsonEdit[] => {
    const entries = Object.entries(isJsonObject(file.providers) ? file.providers : {});
    for (const [key, entry] of entries) {
      if (!isJsonObject(entry) || entry.baseUrl !== baseUrl || entry.api !== api) continue;
      id = key;
      return additions(key, entry, models);
    }
    id = freeId(name, [...taken, ...entries.map(([key]) => key)]);
    const apiKey = server.apiKey ? undefined : NO_KEY;
    return [{ path: ["providers", id], value: { name, baseUrl, api, apiKey, models } }];
  });
  return id;
}

/** Models that the entry has already stay as the user may have edited them. */
function additions(id: string, entry: JsonObject, models: readonly ModelDefinition[]): JsonEdit[] {
  const present = new Set((Array.isArray(entry.models) ? entry.models : []).filter(isJsonObject).map(({ id }) => id));
  return models.filter(({ id }) => !present.has(id)).map((value) => ({ path: ["providers", id, "models", -1], value }));
}

function freeId(name: string, taken: readonly string[]): string {
  const stem = name
    .toLowerCase()
    .replace(/[^a-z0-9.]+/g, "-")
    .replace(/^-|-$/g, "");
  let id = stem;
  for (let number = 2; taken.includes(id) || isBuiltIn(id); number++) id = `${stem}-${number}`;
  return id;
}

/** Servers that state a model's context window each have their own name for it. */
function definitionOf(listed: JsonObject): ModelDefinition[] {
  const { id, meta, max_model_len, context_length, context_window, max_input_tokens } = listed;
  const sizes = [max_model_len, context_length, context_window, max_input_tokens, isJsonObject(meta) && meta.n_ctx];
  const contextWindow = sizes.find((size): size is number => typeof size === "number" && size > 0);
  return typeof id === "string" && id !== "" ? [{ id, contextWindow }] : [];
}

function networkReason(error: unknown): string {
  const cause = error instanceof Error && error.cause ? error.cause : error;
  const code = errorCode(cause);
  if (code === "ECONNREFUSED") return "nothing is listening there";
  return code === "ENOTFOUND" || code === "EAI_AGAIN" ? "the host name is not known" : errorMessage(cause);
}
