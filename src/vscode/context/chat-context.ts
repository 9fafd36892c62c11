import { DisposableStore } from "../../base/emitter.ts";
import {
  type BreakRow,
  CLOSE_CONTEXT,
  CONTEXT_PICTURE,
  type SourceRow,
  SWITCH_SOURCE,
} from "../../protocol/context.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import type { RequestCost, Source } from "../../session/cost/figures.ts";
import { Ledger } from "../../session/cost/ledger.ts";
import { extensionSource, idOf, toolSource } from "../../session/cost/sources.ts";
import { flip, isBackOn, offInChat, type Switch, switchOf } from "../../session/cost/switches.ts";
import type { ChatWith } from "../chat/chat.ts";

type Chat = ChatWith<"link" | "ready" | "onSessionEvent">;

export interface ContextServices {
  /** The saved switches that are off, so that any chat can offer to switch them on. */
  savedOff: { get(): Switch[]; set(switches: Switch[]): unknown };
  /** Reloads every chat once it is idle. */
  reload(change: string): Promise<unknown>;
}

/** A chat's picture of its last request. It is made when first opened, and follows the chat only while it is open. */
export class ChatContext {
  readonly #chat: Chat;
  readonly #services: ContextServices;
  readonly #ledger = new Ledger();
  /** Sessions that have yet to be reloaded after a switch, which is off though they still have its source. */
  readonly #outdated = new WeakSet<AgentSession>();
  /** What is switched on again keeps its row until the picture closes, though no request has had it yet. */
  readonly #everOff = new Map<string, Switch>();
  #whileOpen: DisposableStore | undefined;
  #history: AgentSession["history"] | undefined;
  #switches = new Map<string, Switch>();

  constructor(chat: Chat, services: ContextServices) {
    this.#chat = chat;
    this.#services = services;
    chat.own({ dispose: () => this.#whileOpen?.dispose() });
    chat.link.handle(CLOSE_CONTEXT, () => this.close());
    chat.link.handle(SWITCH_SOURCE, ({ id, on, isConfirmed }) => chat.attempt(() => this.switch(id, on, isConfirmed)));
  }

  async open(): Promise<void> {
    if (!this.#whileOpen) {
      const refresh = (): void => void this.#chat.attempt(() => this.#refresh());
      this.#whileOpen = new DisposableStore();
      this.#whileOpen.add(this.#chat.onDidChangeSession(refresh));
      this.#whileOpen.add(
        this.#chat.onSessionEvent((event) => {
          if (event.type === "agent_settled" || (event.type === "message_end" && event.message.role === "assistant"))
            refresh();
        }),
      );
    }
    await this.#refresh();
  }

  close(): void {
    this.#whileOpen?.dispose();
    this.#whileOpen = undefined;
    this.#everOff.clear();
    this.#chat.link.set(CONTEXT_PICTURE, null);
  }

  async switch(id: string, on: boolean, isConfirmed = false): Promise<void> {
    const session = await this.#chat.ready();
    const shown = this.#switches.get(id);
    // An extension may have become a guard since the picture was drawn.
    const target = on ? shown : shown && switchOf(session, shown);
    if (target && (on || isConfirmed || !target.warning)) {
      await flip(session, target, on);
      const { savedOff } = this.#services;
      if (target.isSaved) savedOff.set([...savedOff.get().filter((one) => idOf(one) !== id), ...(on ? [] : [target])]);
      if (target.info) {
        this.#outdated.add(session);
        await this.#services.reload(`The ${target.kind} ${target.label} was switched ${on ? "on" : "off"}.`);
      }
    }
    await this.#refresh();
  }

  async #refresh(): Promise<void> {
    const session = await this.#chat.ready();
    if (!this.#whileOpen) return;
    if (session.history !== this.#history) this.#everOff.clear();
    this.#history = session.history;
    const request = this.#ledger.lastRequest(session);
    const breaks = this.#breaks(session);
    // An extension can break the cache without adding a word, and needs its switch all the same.
    const culprits = breaks.flatMap(({ by }) => (by ? [extensionSource(by)] : []));
    const rows = this.#rows(session, request?.sources ?? [], culprits);
    this.#chat.link.set(CONTEXT_PICTURE, { request, rows, breaks });
  }

  #rows(session: AgentSession, sent: RequestCost["sources"], more: Source[]): SourceRow[] {
    const off = new Map(
      [...offInChat(session), ...this.#services.savedOff.get()]
        .filter((one) => (one.info && this.#outdated.has(session)) || !isBackOn(session, one))
        .map((one) => [idOf(one), one]),
    );
    for (const [id, one] of off) this.#everOff.set(id, one);
    const sources = new Map(sent.map((source) => [idOf(source), source]));
    const unsent = [...this.#everOff.values(), ...more].map(({ kind, key, label, detail }): Source => {
      return kind === "tool" ? toolSource(session, key) : { kind, key, label, detail };
    });
    const owners = new Map([...sent, ...unsent].flatMap(({ owner }) => (owner ? [[idOf(owner), owner]] : [])));
    for (const source of [...unsent, ...owners.values()])
      if (!sources.has(idOf(source))) sources.set(idOf(source), { ...source, tokens: 0 });
    this.#switches = new Map();
    return [...sources].flatMap(([id, source]): SourceRow[] => {
      const control = off.get(id) ?? switchOf(session, source);
      if (!control) return source.tokens > 0 || owners.has(id) ? [{ ...source, id }] : [];
      this.#switches.set(id, control);
      return [{ ...source, id, switch: { on: !off.has(id), isSaved: control.isSaved, warning: control.warning } }];
    });
  }

  #breaks(session: AgentSession): BreakRow[] {
    const byCause = new Map<string, BreakRow>();
    for (const found of this.#ledger.breaks(session)) {
      const row = byCause.get(found.cause) ?? { ...found, tokens: 0, cost: undefined, times: 0 };
      const cost = found.cost === undefined ? row.cost : (row.cost ?? 0) + found.cost;
      byCause.set(found.cause, { ...row, tokens: row.tokens + found.tokens, cost, times: row.times + 1 });
    }
    return [...byCause.values()];
  }
}
