import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { type McpClient, STATELESS_PROTOCOL_VERSION, type Tool } from "@earendil-works/pi-mcp";
import { Queue, unlessAborted } from "../../src/base/queue.ts";
import type { Credentials } from "./credentials.ts";
import { connect, explain, isForgottenSession, isNetworkFailure, timeoutMsOf } from "./connect.ts";
import type { ServerSpec } from "./server-spec.ts";

const MAX_TOOLS = 1000;
const KEPT_STDERR = 2000;
/** Reading each costs the host time, so a server that writes little else is cut off. */
const MAX_FAULTS_A_SECOND = 1000;
/** However often a server announces new tools, they are listed no more often than this. */
const RELIST_PAUSE_MS = 250;

export type State = "connecting" | "connected" | "disconnected" | "failed" | "needs sign-in" | "disabled";

export interface ServerHost {
  cwd: string;
  credentials: Credentials;
  /** The state or the tools changed. */
  onChange(server: Server): void;
  onLog(message: unknown): void;
}

/** One attempt to connect, and the connection that comes of it. */
interface Link {
  readonly ended: AbortController;
  client?: McpClient;
}

/** One MCP server: its state, its tools, and a connection that is made again when a call needs it. */
export class Server {
  spec: ServerSpec;
  state: State;
  /** Why it is not connected. */
  reason = "";
  tools: Tool[] = [];
  instructions: string | undefined;
  hasResources = false;

  readonly #host: ServerHost;
  #link: Link | undefined;
  #ready: Promise<McpClient> | undefined;
  #stderr = "";

  constructor(spec: ServerSpec, host: ServerHost) {
    this.spec = spec;
    this.state = spec.config.enabled === false ? "disabled" : "disconnected";
    this.#host = host;
  }

  get credentials(): Credentials {
    return this.#host.credentials;
  }

  /** Why it is not connected, with the end of what its program wrote to standard error. */
  get trouble(): string {
    return this.#describe(this.reason);
  }

  /** The connection, made now if there is none. */
  client(): Promise<McpClient> {
    if (this.state === "disabled") return Promise.reject(new Error(`The MCP server ${this.spec.name} is disabled.`));
    if (this.#ready) return this.#ready;
    const link = (this.#link = { ended: new AbortController() });
    const ready = (this.#ready = this.#open(link));
    this.#stderr = "";
    this.#set("connecting");
    return ready;
  }

  /** Makes a request. A server that has forgotten the session has not acted on it, so that alone is sent again. */
  async request<T>(
    signal: AbortSignal | undefined,
    send: (client: McpClient) => Promise<T>,
    mayRepeat = true,
  ): Promise<T> {
    // Stop ends this call's wait, and leaves the connection to be made for the next.
    const client = await unlessAborted(this.client(), signal);
    const link = this.#link;
    try {
      return await send(client);
    } catch (error) {
      const expired = isForgottenSession(error);
      const signIn = this.credentials.adviceOn(error);
      if (expired && mayRepeat) {
        this.#drop(link, "disconnected");
        return await this.request(signal, send, false);
      }
      if (signIn) this.#drop(link, "needs sign-in", signIn);
      else if (expired || isNetworkFailure(error)) this.#drop(link, "disconnected", explain(error, this.spec));
      // When the link is gone, why it went says more than the error that this caused.
      throw new Error(this.#describe(this.reason || explain(error, this.spec)), { cause: error });
    }
  }

  async reconnect(): Promise<void> {
    if (this.state !== "disabled") await this.#close();
    await this.client();
  }

  /** Ends the connection permanently. */
  async dispose(): Promise<void> {
    this.state = "disabled";
    await this.#close();
  }

  async #open(link: Link): Promise<McpClient> {
    const { signal } = link.ended;
    try {
      const client = await connect(this.spec, {
        cwd: this.#host.cwd,
        signal,
        authProvider: await this.credentials.provider(),
        onStderr: (text) => (this.#stderr = (this.#stderr + text).slice(-KEPT_STDERR)),
        prepare: (attempt) => this.#watch(link, attempt),
      });
      this.tools = await this.#listTools(client, signal);
      this.instructions = client.instructions;
      this.hasResources = client.serverCapabilities?.resources !== undefined;
      client.onClose(() => this.#drop(link, "disconnected", "It closed the connection."));
      void this.#subscribe(client, signal);
      this.#set("connected");
      return client;
    } catch (error) {
      const signIn = this.credentials.adviceOn(error);
      this.#drop(link, signIn ? "needs sign-in" : "failed", signIn ?? explain(error, this.spec));
      throw new Error(this.#describe(this.reason || "It was closed."), { cause: error });
    }
  }

  #watch(link: Link, client: McpClient): void {
    link.client = client;
    const faults = { since: 0, count: 0 };
    client.onError(({ message }) => {
      if (performance.now() - faults.since > 1000) Object.assign(faults, { since: performance.now(), count: 0 });
      if (++faults.count === MAX_FAULTS_A_SECOND)
        this.#drop(link, "failed", `It prints too much output that is not MCP: ${message}`);
      // An answer that is too long is thrown away unread, so its call would wait for the timeout.
      if (/exceeds \d+ bytes/.test(message)) this.#drop(link, "disconnected", message);
    });
    client.onNotification("notifications/message", (message) => this.#host.onLog(message));

    let isQueued = false;
    const listings = new Queue();
    client.onNotification("notifications/tools/list_changed", () => {
      if (isQueued) return;
      isQueued = true;
      void listings.run(() => this.#relist(link, () => (isQueued = false)));
    });
  }

  async #relist(link: Link, onStart: () => void): Promise<void> {
    const { signal } = link.ended;
    try {
      await sleep(RELIST_PAUSE_MS, undefined, { signal });
      const client = await this.client();
      onStart();
      this.tools = await this.#listTools(client, signal);
      this.#host.onChange(this);
    } catch (error) {
      this.#drop(link, "disconnected", explain(error, this.spec));
    }
  }

  async #listTools(client: McpClient, ended: AbortSignal): Promise<Tool[]> {
    // The client's own timeout is for each page, and a server may never run out of pages.
    const signal = AbortSignal.any([ended, AbortSignal.timeout(Math.ceil(timeoutMsOf(this.spec)))]);
    const tools = client.serverCapabilities?.tools ? await client.listTools({ signal }) : [];
    ended.throwIfAborted();
    if (tools.length > MAX_TOOLS) throw new Error(`It offers ${tools.length} tools, and the limit is ${MAX_TOOLS}.`);
    return tools;
  }

  /** A server of the stateless revision announces changes only on a stream that the client keeps open. */
  async #subscribe(client: McpClient, signal: AbortSignal): Promise<void> {
    if (client.protocolVersion !== STATELESS_PROTOCOL_VERSION || !client.serverCapabilities?.tools?.listChanged) return;
    try {
      for (;;) {
        await (
          await client.listen({ toolsListChanged: true }, { signal })
        ).closed;
        await sleep(1000, undefined, { signal });
      }
    } catch {
      // The tools go on working without it, and a lost connection is noticed elsewhere.
    }
  }

  /** Gives up a link, unless it has been replaced already. With a reason, the user is told. */
  #drop(link: Link | undefined, state: State, reason?: string): void {
    if (!link || link !== this.#link) return;
    void this.#close();
    this.#set(state, reason);
  }

  async #close(): Promise<void> {
    const link = this.#link;
    this.#link = this.#ready = undefined;
    link?.ended.abort();
    await link?.client?.close().catch(() => undefined);
  }

  #set(state: State, reason = ""): void {
    this.state = state;
    this.reason = reason;
    this.#host.onChange(this);
  }

  #describe(reason: string): string {
    const stderr = this.state === "connected" ? "" : stripVTControlCharacters(this.#stderr).trim();
    return `MCP server ${this.spec.name}: ${reason}${stderr && `\n${stderr}`}`;
  }
}
