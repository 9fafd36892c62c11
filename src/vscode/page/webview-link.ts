import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import * as v from "valibot";
import type * as vscode from "vscode";
import { type Disposable, Emitter } from "../../base/emitter.ts";
import { errorMessage } from "../../base/errors.ts";
import type { HostMessage, Request, Signal, State, WebviewMessage } from "../../protocol/channel.ts";
import type { Page } from "./webview-page.ts";

const WEBVIEW_MESSAGE: v.GenericSchema<WebviewMessage> = v.variant("type", [
  v.object({ type: v.literal("ready") }),
  v.object({
    type: v.literal("request"),
    to: v.string(),
    id: v.number(),
    name: v.string(),
    params: v.optional(v.unknown(), null),
  }),
]) as v.GenericSchema<WebviewMessage>;

/** The host's end of a page. It outlives any one webview: VS Code destroys and rebuilds those at will. */
export class WebviewLink implements Disposable {
  readonly #connections = new Emitter();
  /** A page has been reset, and has been given every state. */
  readonly onDidConnect = this.#connections.event;

  readonly #states = new Map<string, unknown>();
  readonly #handlers = new Map<string, (params: unknown) => unknown>();
  /** A page that has gone on to another chat is still listened to: what it sent to this one may be on its way. */
  readonly #listeners = new Map<vscode.Webview, Disposable>();
  readonly #id: string;
  #webview: vscode.Webview | undefined;
  /** `undefined` while no page is listening. */
  #outbox: HostMessage[] | undefined;

  /** `id` is what the page's requests name. */
  constructor(id: string = randomUUID()) {
    this.#id = id;
  }

  get isConnected(): boolean {
    return this.#outbox !== undefined;
  }

  attach({ webview, isRunning }: Page): void {
    this.detach();
    this.#webview = webview;
    this.#listeners.get(webview)?.dispose();
    const listener = webview.onDidReceiveMessage((message: unknown) => void this.#receive(message, webview));
    this.#listeners.set(webview, listener);
    if (isRunning) this.#connect();
  }

  detach(): void {
    this.#webview = this.#outbox = undefined;
  }

  get<Value>(state: State<Value>): Value {
    return this.#states.has(state.name) ? (this.#states.get(state.name) as Value) : state.initial;
  }

  /** Posts nothing if the value is as it was. */
  set<Value>(state: State<Value>, value: Value): void {
    if (isDeepStrictEqual(this.get(state), value)) return;
    this.remember(state, value);
    this.#post({ type: "state", name: state.name, value });
  }

  /** Keeps a value that the present page knows already, for the next page. */
  remember<Value>(state: State<Value>, value: Value): void {
    this.#states.set(state.name, value);
  }

  signal<Payload>(signal: Signal<Payload>, payload: Payload): void {
    this.#post({ type: "signal", name: signal.name, payload });
  }

  handle<Params, Result>(
    request: Request<Params, Result>,
    handler: (params: Params) => Result | PromiseLike<Result>,
  ): void {
    this.#handlers.set(request.name, (params) => handler(v.parse(request.params, params)));
  }

  dispose(): void {
    this.detach();
    for (const listener of this.#listeners.values()) listener.dispose();
    this.#handlers.clear();
    this.#connections.dispose();
  }

  #connect(): void {
    this.#outbox = [];
    this.#post({ type: "connect", from: this.#id, states: Object.fromEntries(this.#states), now: Date.now() });
    this.#connections.fire();
  }

  async #receive(raw: unknown, webview: vscode.Webview): Promise<void> {
    const { success, output: message } = v.safeParse(WEBVIEW_MESSAGE, raw);
    if (!success) return;
    const isAttached = webview === this.#webview;
    if (message.type === "ready") return isAttached ? this.#connect() : undefined;
    const { to, id, name, params } = message;
    if (to !== this.#id) return;
    const askedOn = isAttached && this.#outbox;
    let answer: { result: unknown } | { error: string };
    try {
      const handler = this.#handlers.get(name);
      if (!handler) throw new Error(`There is no request named "${name}".`);
      answer = { result: await handler(params) };
    } catch (error) {
      answer = { error: errorMessage(error) };
    }
    // A page that was rebuilt meanwhile counts its requests again.
    if (this.#outbox === askedOn) this.#post({ type: "response", id, ...answer });
  }

  #post(message: HostMessage): void {
    const outbox = this.#outbox;
    if (outbox?.push(message) !== 1) return;
    setImmediate(() => {
      if (this.#outbox === outbox) void this.#webview?.postMessage(outbox.splice(0));
    });
  }
}
