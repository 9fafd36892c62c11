import { randomUUID } from "node:crypto";
import type { RpcExtensionUIRequest } from "../../api/index.ts";
import { type Answer, type ApprovalRequest, STOPPED_UNANSWERED } from "../../approvals/check.ts";
import { describeRequest } from "../../approvals/describe.ts";
import { Emitter } from "../../base/emitter.ts";
import type { JsonObject } from "../../base/json-file.ts";
import { LONGEST_TIMER_MS } from "../../base/numbers.ts";
import type { ParentChat } from "../../compat/subagents/parent-chat.ts";
import type { Question } from "../../compat/subagents/relay-protocol.ts";
import type { Outlet } from "./outlet.ts";

type Fields<Request> = Request extends unknown ? Omit<Request, "type" | "id"> : never;
export type UIRequest = Fields<RpcExtensionUIRequest>;
export type Dialog = Extract<UIRequest, { method: "select" | "confirm" | "input" | "editor" }> & {
  timeout?: number;
  /** Marks a question of Pier's own check. */
  approval?: { toolCallId: string; toolName: string };
};

/** `undefined` stands for any way of not answering. */
export type Reply = string | boolean | undefined;
type Signals = readonly (AbortSignal | undefined)[];

/** A client written for pi expects no approval, and may never answer one. */
const APPROVAL_TIMEOUT_MS = 600_000;

/** The questions that are open. Each settles once: by an answer, its time limit, its signal, Stop or the end. */
export class Dialogs {
  readonly #openings = new Emitter();
  readonly onDidOpen = this.#openings.event;

  readonly #outlet: Outlet;
  readonly #open = new Map<unknown, (response: JsonObject) => void>();
  #stop = new AbortController();
  #isEnded = false;

  constructor(outlet: Outlet) {
    this.#outlet = outlet;
  }

  get isOpen(): boolean {
    return this.#open.size > 0;
  }

  /** Gives the request's id. */
  tell(request: UIRequest): string {
    const id = randomUUID();
    this.#outlet.send({ type: "extension_ui_request", id, ...request });
    return id;
  }

  async ask(dialog: Dialog, signals: Signals): Promise<Reply> {
    const signal = this.#until(signals);
    if (signal.aborted) return undefined;
    const { timeout = 0 } = dialog;
    const id = this.tell(dialog);
    let dismiss!: () => void;
    const reply = new Promise<Reply>((settle) => {
      dismiss = () => settle(undefined);
      this.#open.set(id, (response) => settle(readReply(dialog, response)));
    });
    const timer = timeout > 0 ? setTimeout(dismiss, Math.min(timeout, LONGEST_TIMER_MS)) : undefined;
    signal.addEventListener("abort", dismiss);
    this.#openings.fire();
    return await reply.finally(() => {
      clearTimeout(timer);
      signal.removeEventListener("abort", dismiss);
      this.#open.delete(id);
    });
  }

  askChat(parent: ParentChat, question: Question, signals: Signals): Promise<Reply> {
    return parent.ask(question, this.#until(signals));
  }

  async approve(request: ApprovalRequest): Promise<Answer> {
    const { toolCallId, toolName, origin, signal } = request.call;
    const { title, body, detail } = describeRequest(request);
    const message = [body?.text.trimEnd(), detail, origin && `Asked by ${origin}.`].filter(Boolean).join("\n\n");
    const approval = { toolCallId, toolName };
    const reply = await this.ask({ method: "confirm", title, message, timeout: APPROVAL_TIMEOUT_MS, approval }, [
      signal,
    ]);
    if (reply === true) return { allowed: true };
    if (signal?.aborted) return STOPPED_UNANSWERED;
    const reason = reply === false ? "The user said no." : "It needed approval, and the question got no answer.";
    return {
      allowed: false,
      message: `This call was denied. ${reason} Do not try it another way.`,
      denial: reply === false ? { by: "user" } : { by: "policy", reason },
    };
  }

  /** One that comes after its question has settled is dropped. */
  answer(response: JsonObject): void {
    this.#open.get(response.id)?.(response);
  }

  dismissAll(): void {
    this.#stop.abort();
    if (!this.#isEnded) this.#stop = new AbortController();
  }

  /** No answer can come any more, so later questions are not asked. */
  end(): void {
    this.#isEnded = true;
    this.dismissAll();
  }

  #until(signals: Signals): AbortSignal {
    return AbortSignal.any([this.#stop.signal, ...signals.filter((signal) => signal !== undefined)]);
  }
}

/** An answer of the wrong kind is none, so that it can never pass for a yes. */
function readReply(dialog: Dialog, { cancelled, confirmed, value }: JsonObject): Reply {
  if (cancelled) return undefined;
  if (dialog.method === "confirm") return typeof confirmed === "boolean" ? confirmed : undefined;
  return typeof value === "string" && (dialog.method !== "select" || dialog.options.includes(value))
    ? value
    : undefined;
}
