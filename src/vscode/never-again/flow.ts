/** From a call and a sentence to a saved guard. Each step shows a card or does some work, and gives the next step. */
import { rm, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import type { Places } from "../../approvals/locations.ts";
import type { Emitter } from "../../base/emitter.ts";
import { errorMessage } from "../../base/errors.ts";
import { firstWords } from "../../base/first-words.ts";
import { listed } from "../../base/listed.ts";
import { isInside, isSamePath } from "../../base/paths.ts";
import { inProject } from "../../base/worktree-record.ts";
import { replayInChild } from "../../replay/in-child.ts";
import { type Scope, scopeDir } from "../../resources/place.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import type { CardAnswer, CardOptions, OpenCard } from "../chat/cards.ts";
import type { Chat } from "../chat/chat.ts";
import type { Write } from "../documents/writes.ts";
import type { ShowReport } from "../replay/register.ts";
import { makeFieldFolder } from "../ui/field-folders.ts";
import { type Brief, DEFAULT_EXPORT, draftGuard } from "./drafting.ts";
import { addRules, createFiles, extensionFiles, freeName, type GuardFile } from "./guard-files.ts";
import type { Incident } from "./incidents.ts";
import { describePast, replayRules } from "./past.ts";
import { Portable } from "./portable.ts";
import * as questions from "./questions.ts";
import { plainRule, problemWithRules, rulesIn } from "./rules.ts";
import { type Stop, tryExtension } from "./trial.ts";
import { type Draft, keepUnfinished, setAside, takeUp, type Unfinished, unfinishedIn } from "./unfinished.ts";

export interface FlowServices {
  /** Whose files the guard joins. */
  scope: Scope;
  writes: Pick<Emitter<Write>, "fire">;
  showReport: ShowReport;
  /** A tab for the text of a card's field. */
  newTab(name: string): { open(text: string, card: OpenCard): Promise<void>; close(): Promise<void> };
}

type Extras = Pick<CardOptions, "onType"> & { asides?: Partial<Record<questions.Answer, () => unknown>> };
type Step = () => Promise<Step | undefined>;

/** Code that has passed its trial, with what its replay said. */
interface Tried {
  text: string;
  stop: Stop;
  past: string[];
}

const NO_RULES = "The user wants an extension in place of rules.";

/** The user has dismissed a card, or pressed Stop. */
class Left extends Error {}

export class Flow {
  readonly #chat: Chat;
  readonly #services: FlowServices;
  readonly #incident: Incident;
  readonly #places: Places;
  readonly #portable: Portable;
  /** The `.pi` or the agent folder. */
  readonly #folder: string;
  #work: Unfinished;
  #tried: Tried | undefined;

  constructor(chat: Chat, { cwd, host, options, history }: AgentSession, incident: Incident, services: FlowServices) {
    this.#chat = chat;
    this.#services = services;
    this.#incident = incident;
    this.#places = { workspace: [cwd, ...(options.otherFolders?.() ?? [])], agentDir: host.agentDir };
    this.#portable = new Portable(this.#places.workspace);
    this.#folder = scopeDir({ cwd, agentDir: host.agentDir }, services.scope);
    const begun = { sessionId: history.getSessionId(), sentence: incident.reason ?? "" };
    this.#work = { ...begun, ...unfinishedIn(chat)[incident.address], isOpen: true };
  }

  async run(): Promise<void> {
    const { address } = this.#incident;
    const { draft } = this.#work;
    takeUp(this.#chat, address, this.#work);
    try {
      let step: Step | undefined = draft ? this.#review(draft) : this.#askSentence;
      while (step) step = await step();
      keepUnfinished(this.#chat, address, undefined);
    } catch (error) {
      if (!(error instanceof Left)) this.#chat.notify("error", errorMessage(error));
      if (!this.#chat.cards.isClosed) setAside(this.#chat, address, this.#work);
    }
  }

  readonly #askSentence: Step = async () => {
    this.#keep({ draft: undefined });
    const question = questions.whichSentence(this.#incident, this.#work.sentence);
    const { text = "" } = await this.#open(question, { onType: (sentence) => this.#keep({ sentence }) }).answer;
    this.#keep({ sentence: text.trim() });
    return this.#work.sentence ? this.#draft() : this.#askSentence;
  };

  #draft(rejected?: Brief["rejected"]): Step {
    return async () => {
      const { call, undone } = this.#incident;
      const portable = this.#portable;
      const brief: Brief = {
        sentence: portable.text(this.#work.sentence),
        call: portable.call(call),
        undone: undone && portable.text(undone.path),
        rejected: rejected && { ...rejected, problem: portable.text(rejected.problem) },
      };
      const check = async (draft: Draft): Promise<string | undefined> =>
        rejected?.problem === NO_RULES && draft.kind === "rules" ? NO_RULES : await this.#problemOnSight(draft);
      try {
        return this.#review(
          await this.#do("Drafting a guard…", (signal, session) => draftGuard(session, brief, check, signal)),
        );
      } catch (error) {
        if (error instanceof Left) throw error;
        const answer = await this.#ask(questions.noDraft(errorMessage(error)), {
          pickModel: () => this.#chat.run("pier.pickModel"),
        });
        if (answer === "ownRule") return this.#edit({ kind: "rules", text: plainRule(brief.call) });
        return answer === "reword" ? this.#askSentence : this.#draft(rejected);
      }
    };
  }

  /** What can be told without running anything. */
  async #problemOnSight({ kind, text }: Draft): Promise<string | undefined> {
    if (kind === "rules") return await problemWithRules(rulesIn(text), this.#incident.call, this.#places);
    return DEFAULT_EXPORT.test(text) ? undefined : "It has no default export.";
  }

  #review(draft: Draft): Step {
    return async () => {
      this.#keep({ draft });
      const problem = await this.#problemOnSight(draft);
      if (problem) return await this.#reject(draft, problem);
      if (draft.kind === "rules") return await this.#offerRules(draft);
      if (this.#tried?.text === draft.text) return await this.#offerExtension(draft, this.#tried);
      const answer = await this.#ask(questions.tryExtension(draft));
      return answer === "try" ? await this.#try(draft) : this.#otherwise(answer, draft);
    };
  }

  async #reject(draft: Draft, problem: string): ReturnType<Step> {
    const answer = await this.#ask(questions.faulty(draft, problem));
    return answer === "fix" ? this.#draft({ draft, problem }) : this.#otherwise(answer, draft);
  }

  /** The answers that all cards with a draft have. */
  #otherwise(answer: questions.Answer, draft: Draft): Step | undefined {
    if (answer === "edit" || answer === "open") return this.#edit(draft);
    return answer === "reword" ? this.#askSentence : undefined;
  }

  #edit({ kind, text }: Draft): Step {
    return async () => {
      const onType = (typed: string): void => this.#keep({ draft: { kind, text: typed } });
      const { card, answer } = this.#open(questions.editing({ kind, text }), { onType });
      const tab = kind === "extension" ? this.#services.newTab(this.#name()) : undefined;
      void this.#chat.attempt(() => tab?.open(text, card));
      const edited = await answer.finally(() => this.#chat.attempt(() => tab?.close()));
      return this.#review({ kind, text: `${(edited.text ?? text).replaceAll("\r\n", "\n").trimEnd()}\n` });
    };
  }

  async #offerRules(draft: Draft): ReturnType<Step> {
    const rules = rulesIn(draft.text);
    const path = join(this.#folder, "settings.json");
    const { report, leftOut } = await this.#do("Trying it on past chats…", (signal, session) =>
      replayRules(rules, this.#places, session, signal),
    );
    const past = [...describePast(report, this.#incident.address), ...leftOut];
    const answer = await this.#ask(questions.addRules(rules, past, this.#label(path)), {
      showCalls: () => this.#services.showReport("Deny rules", report),
    });
    if (answer === "extension") return this.#draft({ draft, problem: NO_RULES });
    if (answer !== "addRules") return this.#otherwise(answer, draft);

    const added = await addRules(path, rules);
    this.#services.writes.fire({ path });
    const names = listed((added.length > 0 ? added : rules).map((rule) => `“${rule}”`));
    if (added.length === 0) this.#chat.notify("info", `${this.#label(path)} denies ${names} already.`);
    else this.#chat.notify("info", `${this.#label(path)} now denies ${names}.${this.#share("it")}`);
    return undefined;
  }

  /** Only the user's click on the card that shows the code leads here. */
  async #try(draft: Draft): ReturnType<Step> {
    const [cwd = ""] = this.#places.workspace;
    const folder = await makeFieldFolder();
    // The report leads to this file, and outlasts the cards.
    this.#chat.own({ dispose: () => void this.#chat.attempt(() => rm(folder, { recursive: true, force: true })) });
    const extension = join(folder, `${this.#name()}.ts`);
    const { call } = this.#incident;
    const calls = { real: call, portable: this.#portable.call(call) };
    await writeFile(extension, draft.text);
    const trial = await this.#do("Trying it on that call…", (signal) =>
      tryExtension({ cwd, folder, extension, calls }, signal),
    );
    if ("problem" in trial) return await this.#reject(draft, trial.problem);
    const report = await this.#do("Trying it on past chats…", (signal, { setup }) =>
      replayInChild({ cwd: inProject(cwd), extensions: [extension], trusted: setup.place.trusted }, { signal }),
    );
    const past = describePast(report, this.#incident.address);
    this.#tried = { text: draft.text, stop: trial.stop, past };
    await this.#services.showReport(this.#name(), report);
    return this.#review(draft);
  }

  async #offerExtension(draft: Draft, { stop, past }: Tried): ReturnType<Step> {
    const name = this.#name();
    const sentence = this.#portable.text(this.#work.sentence);
    const call = this.#portable.call(this.#incident.call);
    const files = extensionFiles(this.#folder, name, { code: draft.text, sentence, call, stop });
    const labelled = files.map(({ path, text }) => ({ label: this.#label(path), text }));
    const answer = await this.#ask(questions.acceptExtension(labelled, stop, past));
    if (answer !== "accept") return this.#otherwise(answer, draft);
    // The name was taken while the card was up, so other files would be saved than were shown.
    if (name !== this.#name()) return this.#review(draft);
    await createFiles(files);
    await this.#load(files);
    return undefined;
  }

  /** News of the write reloads every chat that the extension is for, each when it is idle. */
  async #load([extension, test]: [GuardFile, GuardFile]): Promise<void> {
    const chat = this.#chat;
    const saved = `Saved ${this.#label(extension.path)} and its test, ${this.#label(test.path)}.`;
    // A project's own vitest finds the test too.
    const needs =
      " The test fails without the test kit, which you install as the manual's “Testing an extension” describes.";
    chat.notify("info", saved + this.#share("them") + needs);
    const isBarred = ({ setup }: AgentSession): boolean => this.#services.scope === "project" && !setup.place.trusted;
    const check = (session: AgentSession): void => {
      if (session.runner.extensions.some(({ path }) => isSamePath(path, extension.path))) return;
      const actions = isBarred(session) ? [{ label: "Manage Trust", command: "pier.manageTrust" } as const] : undefined;
      const cause = actions ? ", because this project is not trusted" : ": see the Extensions view";
      chat.notify("warning", `The new guard is not running${cause}.`, { actions });
    };
    const session = await chat.ready();
    if (isBarred(session)) check(session);
    else {
      const reloaded = chat.onDidChangeSession((next) => {
        reloaded.dispose();
        check(next);
      });
    }
    for (const { path } of [test, extension]) this.#services.writes.fire({ path });
  }

  /** A link answers the card as a choice does, unless it is one of `asides`. */
  #open(
    question: questions.Question,
    { onType, asides }: Extras = {},
  ): { card: OpenCard; answer: Promise<CardAnswer> } {
    const onLink = (choice: string): void => {
      const aside = asides?.[choice as questions.Answer];
      if (aside) void this.#chat.attempt(aside);
      else card.settle({ choice });
    };
    const card = this.#chat.cards.open({ ...question, kind: "question" }, { onType, onLink });
    return { card, answer: card.answer.then((answer) => answer ?? Promise.reject(new Left())) };
  }

  async #ask(question: questions.Question, asides?: Extras["asides"]): Promise<questions.Answer> {
    const source = `“${firstWords(this.#work.sentence, 200)}”`;
    return (await this.#open({ ...question, source }, { asides }).answer).choice as questions.Answer;
  }

  #do<T>(label: string, task: (signal: AbortSignal, session: AgentSession) => Promise<T>): Promise<T> {
    return this.#chat.work(label, (signal, session) =>
      task(signal, session).finally(() => (signal.aborted ? Promise.reject(new Left()) : undefined)),
    );
  }

  #keep(change: Partial<Unfinished>): void {
    this.#work = { ...this.#work, ...change };
    keepUnfinished(this.#chat, this.#incident.address, this.#work);
  }

  #name(): string {
    return freeName(this.#folder, this.#portable.text(this.#work.sentence));
  }

  /** A worktree's guard is its project's, and is named in full, like one in the agent folder. */
  #label(path: string): string {
    const [cwd = ""] = this.#places.workspace;
    return isInside(cwd, path) ? relative(cwd, path) : path;
  }

  #share(files: string): string {
    return this.#services.scope === "project" ? ` Commit ${files} to share the guard.` : "";
  }
}
