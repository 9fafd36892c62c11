import type { Api, FetchFunction } from "@earendil-works/pi-ai";

/** The formats whose clients take a `fetch`, and send their body as a string. */
const FORMATS = new Set<Api>([
  "anthropic-messages",
  "azure-openai-responses",
  "openai-completions",
  "openai-responses",
]);

/**
 * `fetch` copies each body in case of a redirect, and a body here is the whole conversation. So the request rules
 * redirects out, and the rare one that meets one is sent again as it was given.
 */
const leanFetch = (input: string | URL | Request, init?: RequestInit): Promise<Response> =>
  fetch(input, { ...init, redirect: "error", window: null }).catch((error: Error) => {
    if (error.cause instanceof Error && error.cause.message === "unexpected redirect") return fetch(input, init);
    throw error;
  });

export const fetchFor = (api: Api): FetchFunction | undefined => (FORMATS.has(api) ? leanFetch : undefined);
