import { connect } from "node:net";
import { createAssistantMessageEventStream, createProvider, type Provider } from "@earendil-works/pi-ai";
import { errorMessage } from "../../base/errors.ts";
import { Queue } from "../../base/queue.ts";
import { emptyReply } from "../../models/watched-stream.ts";
import type { Meter, SandboxHost, SessionHost } from "../../session/host.ts";
import {
  type Inheritance,
  type Method,
  type Params,
  type Question,
  receive,
  type RelayedProvider,
  type Reply,
  send,
  type Value,
} from "./relay-protocol.ts";
import { SOCKET_VARIABLE, TOKEN_VARIABLE } from "./variables.ts";

const GONE = "the chat that started this sub-agent cannot be reached";

/** The chat that started this process. */
export interface ParentChat {
  /** What takes the place of the command line's own. */
  readonly host: Partial<SessionHost>;
  /** Resolves on the chat's Stop, or when the chat is gone. */
  readonly stopped: Promise<unknown>;
  /** Resolves when the chat has received everything sent to it. */
  flush(): Promise<void>;
  /** Gives the user's answer, or `undefined` if there is none. */
  ask(question: Question, signal: AbortSignal): Promise<Value<"ask">>;
  /** For a child that idles: the chat counts as working until the signal, and its Stop ends the child. */
  workUntil(signal: AbortSignal): void;
}

/**
 * Joins the chat that the environment names. If it does not answer, every tool call is denied. A child that `idles`
 * stays between its tasks, and the chat does not wait for its end.
 */
export async function joinParentChat(cwd: string, idles = false): Promise<ParentChat> {
  const link = new Link(process.env[SOCKET_VARIABLE] ?? "", process.env[TOKEN_VARIABLE] ?? "");
  // The way to the user's keys is not for the commands that the model runs.
  delete process.env[SOCKET_VARIABLE];
  delete process.env[TOKEN_VARIABLE];

  const lifeline = link.request("join", { cwd, pid: process.pid, idles });
  const { value: inheritance } = await lifeline.next().catch(() => ({ value: undefined }));
  const means: Omit<ParentChat, "host" | "stopped"> = {
    flush: () => link.flush(),
    ask: (question, signal) => link.ask("ask", question, signal).catch(() => undefined),
    workUntil: (signal) => void link.ask("work", {}, signal).catch(() => undefined),
  };
  if (inheritance === "stop") return { host: ORPHANED, stopped: Promise.resolve(), ...means };
  if (!inheritance) return { host: ORPHANED, stopped: new Promise(() => undefined), ...means };
  return { host: relayedHost(link, inheritance), stopped: lifeline.next().catch(() => undefined), ...means };
}

const ORPHANED: Partial<SessionHost> = {
  approver: { check: () => Promise.reject(new Error(`This call was denied, because ${GONE}.`)) },
  trust: { isRestricted: () => false, override: false, fallback: () => Promise.resolve(false) },
};

function relayedHost(
  link: Link,
  { trusted, restricted, isSandboxed, ripgrepPath, apiKeys, providers }: Inheritance,
): Partial<SessionHost> {
  return {
    ripgrepPath,
    trust: { isRestricted: () => restricted, override: trusted, fallback: () => Promise.resolve(false) },
    approver: {
      async check(action, { signal, ...call }) {
        const answer = await link.ask("check", { action, call }, signal);
        ({ isSandboxed } = answer);
        return answer.permit;
      },
    },
    sandbox: { isInUse: () => isSandboxed, operations: relayedCommands(link) },
    meter: relayedMeter(link, providers),
    onBlock: (block) => link.tell("block", block),
    // No signal closes this connection: a stopped command may write until it has ended.
    async aroundEffect({ signal: _, ...call }, run) {
      for await (const _begun of link.request("effect", { call })) return await run();
      throw new Error(`Nothing was done, because ${GONE}.`);
    },
    files: {
      read: (path) => link.ask("readFile", { path }),
      write: (path, text, base) => link.ask("writeFile", { path, text, base }),
      unsaved: () => link.ask("unsavedFiles", {}),
    },
    secrets: {
      keys: () => link.ask("secretKeys", {}),
      get: (key) => link.ask("getSecret", { key }),
      store: (key, value) => link.ask("storeSecret", { key, value }),
      delete: (key) => link.ask("deleteSecret", { key }),
      onDidChange: () => ({ dispose: () => undefined }),
    },
    async prepareModels(models) {
      for (const provider of providers) models.registerNativeProvider(relayedProvider(link, provider));
      for (const [provider, key] of apiKeys) await models.setRuntimeApiKey(provider, key);
    },
  };
}

function relayedCommands(link: Link): SandboxHost["operations"] {
  return ({ signal: _, ...call }, shellPath, opened) => ({
    async exec(command, cwd, { onData, onLeftRunning, signal, timeout, env }) {
      const params = { call, shellPath, opened, command, cwd, timeout, env, follows: onLeftRunning !== undefined };
      try {
        for await (const news of link.request("command", params, signal)) {
          if ("output" in news) onData(Buffer.from(news.output, "base64"));
          else if ("leftRunning" in news) onLeftRunning?.(news.leftRunning);
          else return news;
        }
        throw new Error(`The command was ended, because ${GONE}.`);
      } catch (error) {
        throw signal?.aborted ? new Error("aborted") : error;
      }
    },
  });
}

function relayedMeter(link: Link, relayed: readonly RelayedProvider[]): Meter {
  return {
    async admit(request, signal) {
      await link.flush();
      return await link.ask("admit", request, signal).catch(() => false);
    },
    charge(cost, provider) {
      // The chat has made those requests itself, and counted them.
      if (cost > 0 && !relayed.some(({ id }) => id === provider)) link.tell("charge", { cost, provider });
    },
  };
}

function relayedProvider(link: Link, { id, name, models }: RelayedProvider): Provider {
  const stream: Provider["streamSimple"] = (model, context, { signal, apiKey: _, ...options } = {}) => {
    const output = createAssistantMessageEventStream();
    const forward = async (): Promise<void> => {
      for await (const event of link.request("stream", { model, context, options }, signal)) output.push(event);
      output.end();
    };
    forward().catch((error: unknown) => {
      const failed = { ...emptyReply(model), stopReason: "error", errorMessage: errorMessage(error) } as const;
      output.push({ type: "error", reason: "error", error: failed });
    });
    return output;
  };
  return createProvider({
    id,
    name,
    models,
    auth: { apiKey: { name: "The parent chat", resolve: () => Promise.resolve({ auth: {} }) } },
    api: { stream, streamSimple: stream },
  });
}

class Link {
  readonly #address: string;
  readonly #token: string;
  readonly #news = new Queue();

  constructor(address: string, token: string) {
    this.#address = address;
    this.#token = token;
  }

  async *request<Name extends Method>(
    method: Name,
    params: Params<Name>,
    signal?: AbortSignal,
  ): AsyncGenerator<Value<Name>, undefined> {
    if (!this.#address) return;
    const socket = connect({ path: this.#address, signal }).on("error", () => undefined);
    try {
      send(socket, { token: this.#token, method, params });
      for await (const reply of receive<Reply<Name>>(socket)) {
        if ("error" in reply) throw new Error(reply.error);
        yield reply.value;
      }
    } finally {
      socket.destroy();
    }
  }

  /** For what needs no answer. */
  tell<Name extends Method>(method: Name, params: Params<Name>): void {
    this.#news.run(() => this.ask(method, params)).catch(() => undefined);
  }

  flush(): Promise<void> {
    return this.#news.settled();
  }

  /** Only a reply counts as an answer: a connection that merely closes has approved nothing. */
  async ask<Name extends Method>(method: Name, params: Params<Name>, signal?: AbortSignal): Promise<Value<Name>> {
    for await (const value of this.request(method, params, signal)) return value;
    throw new Error(`Nothing was done, because ${GONE}.`);
  }
}
