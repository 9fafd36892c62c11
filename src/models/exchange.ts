import type { FetchFunction } from "@earendil-works/pi-ai";
import { describeWait } from "./passing-failures.ts";

/** After this much silence Node's `fetch` gives up by itself. */
const FETCH_IDLE_LIMIT_MS = 300_000;
/** How much of an answer is kept to explain it, and of an error to store. */
const KEPT_CHARS = 4000;
/** How much is read of an answer that is not a stream. */
const MAX_REFUSAL_BYTES = 100_000;

const isWebPage = (body: string): boolean => /^\s*<[!?a-z]/i.test(body);

/** The HTTP side of one request to a model, which sees what the providers' clients hide: bytes, headers and bodies. */
export class Exchange {
  readonly #heard: (bytes: number) => void;
  readonly #send: FetchFunction;
  #answer: { response: Response; head: string } | undefined;

  constructor(stallMs: number | undefined, heard: (bytes: number) => void) {
    this.#heard = heard;
    this.#send = (stallMs ?? Infinity) > FETCH_IDLE_LIMIT_MS ? fetchWithoutIdleLimit : fetch;
  }

  readonly fetch: FetchFunction = async (input, init) => {
    this.#answer = undefined;
    const response = await this.#send.call(undefined, input, init);
    const answer = (this.#answer = { response, head: "" });
    this.#heard(0);
    const decoder = new TextDecoder();
    let size = 0;
    const watcher = new TransformStream<Uint8Array, Uint8Array>({
      transform: (bytes, body) => {
        if (size < KEPT_CHARS) answer.head += decoder.decode(bytes.subarray(0, KEPT_CHARS), { stream: true });
        size += bytes.length;
        body.enqueue(bytes);
        if (size > MAX_REFUSAL_BYTES && (!response.ok || isWebPage(answer.head))) body.terminate();
        this.#heard(bytes.length);
      },
    });
    return response.body ? new Response(response.body.pipeThrough(watcher), response) : response;
  };

  /** A client's error, with what the answer adds to it, and short enough to store. */
  explain(error: string): string {
    const cause = this.#wrongKindOfAnswer() ?? error;
    const short = cause.length > KEPT_CHARS ? `${cause.slice(0, KEPT_CHARS)}…` : cause;
    const wait = this.#answer?.response.ok === false && describeWait(this.#answer.response.headers);
    return wait ? `${short}\n${wait}` : short;
  }

  #wrongKindOfAnswer(): string | undefined {
    if (!this.#answer) return undefined;
    const { response, head } = this.#answer;
    if (isWebPage(head)) {
      const words = /<title[^>]*>([^<]+)/i.exec(head)?.[1] ?? head.replace(/<[^<>]*>?/g, " ");
      const gist = words.replace(/\s+/g, " ").trim().slice(0, 200);
      return `${response.status} The server answered with a web page where a model should be: "${gist}"`;
    }
    const isOneDocument = response.ok && /^\s*\{/.test(head) && !/^data:/m.test(head);
    return isOneDocument ? `The server answered with JSON where a stream should be: ${head}` : undefined;
  }
}

/**
 * A `fetch` with no idle limit. That of Node's is set by a dispatcher, which VS Code replaces with its own. This one is
 * built on `node:http`, which follows VS Code's proxy and certificates too.
 */
async function fetchWithoutIdleLimit(input: string | URL | Request, init?: RequestInit): Promise<Response> {
  const [{ default: send }, { ReadableStream }] = await Promise.all([import("node-fetch"), import("node:stream/web")]);
  const request = new Request(input, init);
  const { body, status, statusText, headers } = await send(request.url, {
    method: request.method,
    headers: [...request.headers],
    body: request.body && Buffer.from(await request.arrayBuffer()),
    signal: init?.signal,
  });
  return new Response(ReadableStream.from(body ?? []) as BodyInit, { status, statusText, headers: [...headers] });
}
