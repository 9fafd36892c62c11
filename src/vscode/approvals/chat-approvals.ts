import { basename, dirname } from "node:path";
import {
  type Answer,
  type ApprovalRequest,
  createApprover,
  deniedByPolicy,
  STOPPED_UNANSWERED,
} from "../../approvals/check.ts";
import { deniesReading } from "../../approvals/denials.ts";
import { denyRulesInFiles } from "../../approvals/deny-files.ts";
import { asGranted } from "../../approvals/rules.ts";
import { argumentsBody, type Description, describeRequest, visibly } from "../../approvals/describe.ts";
import type { GrantStore } from "../../approvals/grants.ts";
import { locator, type Places } from "../../approvals/locations.ts";
import { judge, type Mode, type Policy } from "../../approvals/policy.ts";
import { permitFor } from "../../approvals/sandboxing.ts";
import type { Verdict } from "../../approvals/verdict.ts";
import { makeVisible } from "../../approvals/visible-text.ts";
import type { WiderAllow } from "../../approvals/wider-allow.ts";
import { acrossWorktree } from "../../approvals/worktree-rules.ts";
import type { Event } from "../../base/emitter.ts";
import { getAgentDir } from "../../base/paths.ts";
import { APPROVAL_MODE } from "../../protocol/approvals.ts";
import type { Choice } from "../../protocol/cards.ts";
import type { UICaller } from "../../runtime/ui-host.ts";
import { ChatSandbox } from "../../session/sandbox/chat-sandbox.ts";
import type { Approver, WriteAction } from "../../tools/action.ts";
import { isVouchedFor } from "../../session/project-trust.ts";
import type { CardOptions, OpenCard } from "../chat/cards.ts";
import type { ChatWith } from "../chat/chat.ts";
import type { ChosenModes } from "./chosen-modes.ts";
import { LOOKS } from "./mode-looks.ts";
import { noSandboxBanner, reportBlocked } from "./sandbox-notices.ts";
import { SandboxReadiness } from "./sandbox-readiness.ts";

type Chat = ChatWith<
  | "link"
  | "cards"
  | "memory"
  | "record"
  | "status"
  | "reveal"
  | "lendKeyboard"
  | "changed"
  | "setBanner"
  | "notes"
  | "notify"
>;

export interface Dialog {
  card: OpenCard;
  description: Description;
  choices: readonly Choice[];
  /** A further way to say yes. */
  offer?: Choice;
  /** Who asks, when that is not obvious. */
  source: string | undefined;
  /** The request may be gone in a moment, and the dialog would stay. */
  mayExpire?: boolean;
  review(): void;
  lendKeyboard(): () => Promise<void>;
}

export interface ApprovalSettings {
  onDidChange: Event<void>;
  mode(): Mode;
  usesDialogs: () => boolean;
  rules(): Pick<Policy, "allow" | "deny" | "trustedServers" | "restricted">;
}

/** What the chats of a window share. */
export interface ApprovalServices {
  settings: ApprovalSettings;
  modes: Pick<ChosenModes, "get" | "set">;
  dialogs: { add(dialog: Dialog): Promise<void> };
  proposals: { show(card: OpenCard, change: WriteAction, isBeside: boolean): Promise<void> };
  grants: Pick<GrantStore, "rulesFor" | "add">;
  /** `hidden` is the editor's storage. */
  sandbox: { findProblem: () => Promise<string | undefined>; hidden: readonly string[] };
  otherFolders: (cwd: string) => string[];
  /** Whether a dialog has to say which chat it is from. */
  hasSeveralChats: () => boolean;
}

/** A `confirm` or, with `options`, a `select` that an extension makes in a `tool_call` handler. */
export interface GateQuestion extends Pick<CardOptions, "signal" | "timeout"> {
  title: string;
  message?: string;
  options?: readonly string[];
}

interface Prompt extends Pick<CardOptions, "signal" | "timeout"> {
  description: Description;
  choices: Choice[];
  offer?: Choice;
  toolCallId: string;
  source?: string;
  change?: WriteAction;
  /** A dialog cannot be closed from code, so a request that may end by itself has none. */
  cardOnly?: boolean;
  /** It has a dialog even where the user prefers cards. */
  alwaysModal?: boolean;
  mayExpire?: boolean;
}

const ALLOW: Choice = { id: "allow", label: "Allow", primary: true };
/** The choice that Escape makes, where there is one. */
export const DENY: Choice = { id: "deny", label: "Deny" };
const WIDER = "wider";
/** The answer to a waiting request that the policy has come to deny. Its text is the reason. */
const RULED_OUT = "ruled out";
const USE_SANDBOX: Choice = { id: "sandbox", label: "Use Sandbox" };
const OFFER = "Sandboxed mode runs edits and commands without asking, and keeps them inside the workspace.";
const UNCONFINED = "The sandbox cannot start, so this would run outside it.";
/** Where earlier versions kept the mode, in the record of an open chat. */
const RECORDED_MODE = "approvalMode";
const AS_STEERING = { streamingBehavior: "steer", expandPromptTemplates: false } as const;
const MAX_VERDICTS = 1000;

/** One chat's mode and grants, and its way of asking. */
export class ChatApprovals {
  readonly approver: Approver;
  readonly sandbox: ChatSandbox;
  /** Allow rules that last until the chat closes or moves to another conversation. */
  readonly rules = new Set<string>();

  readonly #chat: Chat;
  readonly #services: ApprovalServices;
  readonly #readiness: SandboxReadiness;
  readonly #waiting = new Map<OpenCard, ApprovalRequest>();
  readonly #verdicts = new Map<string, Verdict>();
  /** The id of the history that the mode and the rules are for. */
  #sessionId: string | undefined;
  #chosen: Mode | undefined;
  #requestedFile: string | undefined;
  #hasOfferedSandbox = false;

  constructor(chat: Chat, services: ApprovalServices) {
    this.#chat = chat;
    this.#services = services;
    this.#readiness = new SandboxReadiness(services.sandbox.findProblem, () => this.#showMode());
    const context = { places: () => this.#places(), policy: () => this.#policy() };
    const approver = createApprover({
      ...context,
      ask: (request) => this.#ask(request),
      onVerdict: (verdict, { toolCallId }) => this.#remember(toolCallId, verdict),
    });
    this.approver = { check: (action, call) => this.#settleMode().then(() => approver.check(action, call)) };
    this.sandbox = new ChatSandbox({
      ...context,
      approver,
      isInUse: () => this.#modeInEffect() === "sandboxed",
      hidden: services.sandbox.hidden,
      onBlocked: (blocked, { origin }, wasDenied) => reportBlocked(chat, blocked, { source: origin, wasDenied }),
    });
    chat.own({ dispose: () => void chat.attempt(() => this.sandbox.close()) });
    chat.own(services.settings.onDidChange(() => this.#showMode()));
    chat.onDidChangeSession(({ history }) => this.#follow(history.getSessionId()));
    this.#chosen = chat.memory.get<Mode>(RECORDED_MODE);
    if (chat.record.sessionId !== undefined) this.#follow(chat.record.sessionId);
    chat.memory.set(RECORDED_MODE, undefined);
    this.#showMode();
  }

  get mode(): Mode {
    return this.#chosen ?? this.#services.settings.mode();
  }

  /** How the mode is shown. */
  get look(): (typeof LOOKS)[Mode] {
    const problem = this.#sandboxProblem();
    return problem === undefined
      ? LOOKS[this.mode]
      : { label: "Auto-edit (no sandbox)", icon: "warning", detail: problem };
  }

  setMode(mode: Mode): void {
    this.#chosen = mode;
    if (this.#sandboxProblem() !== undefined) this.#readiness.forget();
    if (this.#sessionId !== undefined) this.#services.modes.set(this.#sessionId, mode);
    this.#showMode();
    void this.#chat.attempt(() => this.#settleMode().then(() => this.#reconsider()));
  }

  verdictOn(toolCallId: string): Verdict | undefined {
    return this.#verdicts.get(toolCallId);
  }

  /**
   * Lets `work` edit a file without asking, since the user asked for just that. Throws if no edit to it could be
   * allowed.
   */
  async withRequestedFile<T>(path: string, work: () => Promise<T>): Promise<T> {
    const location = locator(this.#places())(path);
    const { decision, reason } = judge({ kind: "write", location }, this.#policy());
    if (decision === "deny") throw new Error(reason);
    this.#requestedFile = location.path;
    try {
      return await work();
    } finally {
      this.#requestedFile = undefined;
    }
  }

  /** Gives the place of the chosen option, where Allow is 0. Deny, Escape and Stop give `undefined`. */
  async askForGate(
    { extension, gate }: Required<Pick<UICaller, "extension" | "gate">>,
    { title, message = "", options, signal, timeout }: GateQuestion,
  ): Promise<number | undefined> {
    const choices = options?.map((label, index) => ({ id: String(index), label: makeVisible(label) })) ?? [ALLOW, DENY];
    // Extensions put whole paragraphs in a title.
    const [heading = "", ...rest] = title.split("\n");
    const detail = [rest.join("\n").trim(), message].filter(Boolean).join("\n\n");
    const answer = await this.#open({
      description: visibly({ title: heading, detail, body: argumentsBody(gate.input) }),
      choices,
      toolCallId: gate.toolCallId,
      source: extension.name,
      signal: AbortSignal.any([signal, gate.signal].filter((given) => given !== undefined)),
      timeout,
      cardOnly: Boolean(signal ?? timeout),
    }).answer;
    // The extension words the call's result, so a reason reaches the model as the user's next message.
    const reason = answer?.choice === DENY.id && answer.text?.trim();
    if (reason) await this.#chat.attempt(() => this.#chat.session?.prompt(reason, AS_STEERING));
    return answer && answer.choice !== DENY.id ? choices.findIndex(({ id }) => id === answer.choice) : undefined;
  }

  /** Nothing that was allowed in one conversation carries over to another. A mode chosen before the first is for that one. */
  #follow(sessionId: string): void {
    if (sessionId === this.#sessionId) return;
    const early = this.#sessionId === undefined ? this.#chosen : undefined;
    this.#sessionId = sessionId;
    this.#chosen = this.#services.modes.get(sessionId);
    this.rules.clear();
    this.#hasOfferedSandbox = false;
    if (early) this.setMode(early);
    else this.#showMode();
  }

  #showMode(): void {
    const { label, icon } = this.look;
    const problem = this.#sandboxProblem();
    this.#chat.link.set(APPROVAL_MODE, { label, icon });
    this.#chat.setBanner("sandbox", problem === undefined ? undefined : noSandboxBanner(problem));
    this.#chat.changed();
    void this.#settleMode();
  }

  /** What Sandboxed mode means depends on whether the sandbox can start. */
  async #settleMode(): Promise<void> {
    if (this.mode === "sandboxed") await this.#readiness.canStart();
  }

  #sandboxProblem(): string | undefined {
    return this.mode === "sandboxed" ? this.#readiness.problem : undefined;
  }

  readonly deniesReading = (path: string): boolean => deniesReading(path, this.#policy().deny, this.#places());

  #modeInEffect(): Mode {
    return this.#sandboxProblem() === undefined ? this.mode : "auto-edit";
  }

  #places(): Places {
    const skills = this.#chat.session?.resources.skills ?? [];
    return {
      workspace: [this.#chat.cwd, ...this.#services.otherFolders(this.#chat.cwd)],
      agentDir: getAgentDir(),
      references: [
        ...skills.map(({ filePath }) => (basename(filePath) === "SKILL.md" ? dirname(filePath) : filePath)),
        ...this.sandbox.readable,
      ],
    };
  }

  #policy(): Policy {
    const failed = this.#chat.session?.loadFailures[0]?.error.extensionPath;
    const rules = this.#services.settings.rules();
    return {
      ...rules,
      mode: this.#modeInEffect(),
      allow: [...rules.allow, ...this.#services.grants.rulesFor(this.#chat.cwd).map(asGranted), ...this.rules],
      deny: acrossWorktree([...rules.deny, ...denyRulesInFiles(this.#places())], this.#chat.cwd),
      // VS Code itself runs git in a workspace that is not restricted.
      trusted: isVouchedFor(this.#chat.session, true),
      failedExtension: failed && basename(failed),
      requestedFile: this.#requestedFile,
    };
  }

  async #ask(request: ApprovalRequest): Promise<Answer> {
    const { action, call, facts, wider, opens } = request;
    const modeAtFirst = this.#modeInEffect();
    const offers = await this.#offersSandbox(request);
    const isUnconfined = action.kind === "command" && this.#sandboxProblem() !== undefined;
    const reason = [request.reason, offers && OFFER, isUnconfined && UNCONFINED].filter(Boolean).join("\n");
    const card = this.#open({
      description: describeRequest({ ...request, reason }),
      choices: [ALLOW, ...(wider ? [{ id: WIDER, label: `Allow ${makeVisible(wider.label)}` }] : []), DENY],
      offer: offers ? USE_SANDBOX : undefined,
      toolCallId: call.toolCallId,
      source: call.origin,
      change: action.kind === "write" ? action : undefined,
      signal: call.signal,
      alwaysModal: opens?.kind === "off",
      // Programs look for updates and send statistics without waiting for the answer.
      mayExpire: action.kind === "host" && !action.isFetch,
    });
    this.#waiting.set(card, request);
    if (this.#modeInEffect() !== modeAtFirst) this.#reconsider();
    const { choice, text = "" } = (await card.answer) ?? {};
    this.#waiting.delete(card);
    if (call.signal?.aborted) return STOPPED_UNANSWERED;
    if (choice === RULED_OUT) return deniedByPolicy(text);
    if (choice === undefined || choice === DENY.id) return deniedByUser(text.trim() || undefined);
    if (choice === USE_SANDBOX.id) this.setMode("sandboxed");
    // An approval given in Sandboxed mode is for the sandbox, though the question may be older.
    const permit = permitFor(facts, this.#policy()) && ({ sandboxed: true } as const);
    if (choice === WIDER && wider) await this.#chat.attempt(() => this.#grant(wider));
    return { allowed: true, permit };
  }

  /** Once in a conversation, with the first command that Sandboxed mode would have run without asking. */
  async #offersSandbox({ facts }: ApprovalRequest): Promise<boolean> {
    const isDue = (): boolean => !this.#hasOfferedSandbox && (this.mode === "ask" || this.mode === "auto-edit");
    if (facts.kind !== "command" || !isDue()) return false;
    if (judge(facts, { ...this.#policy(), mode: "sandboxed" }).decision !== "allow") return false;
    if (!(await this.#readiness.canStart()) || !isDue()) return false;
    return (this.#hasOfferedSandbox = true);
  }

  async #grant({ scope, rules }: WiderAllow): Promise<void> {
    if (scope === "project") await this.#services.grants.add(this.#chat.cwd, rules);
    else for (const rule of rules) this.rules.add(rule);
    this.#reconsider();
  }

  /** A new mode or grant also answers the requests that were already waiting. */
  #reconsider(): void {
    for (const [card, { facts }] of this.#waiting) {
      const { decision, reason } = judge(facts, this.#policy());
      if (decision === "allow") card.settle({ choice: ALLOW.id });
      else if (decision === "deny") card.settle({ choice: RULED_OUT, text: reason });
    }
  }

  #open(prompt: Prompt): OpenCard {
    const { description, choices, offer, toolCallId, source, change } = prompt;
    const { cardOnly, alwaysModal, mayExpire, signal, timeout } = prompt;
    const chat = this.#chat;
    const { settings, dialogs, proposals, hasSeveralChats } = this.#services;
    const review = (): void =>
      void chat.attempt(async () => {
        await chat.reveal({ preserveFocus: true });
        card.reveal();
        if (change) await proposals.show(card, change, chat.record.place === "tab");
      });
    const links = change ? [{ id: "review", label: "Review" }] : offer && [offer];
    const takesReason = choices.includes(DENY) ? DENY.id : undefined;
    const card: OpenCard = chat.cards.open(
      { kind: "approval", ...description, source, toolCallId, choices, takesReason, links },
      { signal, timeout, onLink: (id) => (id === offer?.id ? card.settle({ choice: id }) : review()) },
    );
    if (alwaysModal || (!cardOnly && settings.usesDialogs())) {
      const askers = [source, hasSeveralChats() ? `the chat “${chat.status.title}”` : undefined].filter(Boolean);
      void chat.attempt(() =>
        dialogs.add({
          card,
          description,
          choices,
          offer,
          mayExpire,
          review,
          lendKeyboard: () => chat.lendKeyboard(),
          source: askers.join(", in ") || undefined,
        }),
      );
    }
    return card;
  }

  #remember(toolCallId: string, verdict: Verdict): void {
    this.#verdicts.set(toolCallId, verdict);
    const [oldest = ""] = this.#verdicts.keys();
    if (this.#verdicts.size > MAX_VERDICTS) this.#verdicts.delete(oldest);
  }
}

function deniedByUser(reason: string | undefined): Answer {
  const message = reason
    ? `The user denied this call, and said: ${reason}`
    : "The user denied this call. Do not try it another way: ask what they want instead.";
  return { allowed: false, message, denial: { by: "user", reason } };
}
