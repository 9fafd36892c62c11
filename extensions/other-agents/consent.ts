/** The one yes that other agents' servers and hooks need. It is kept in the agent folder, where no project can give it. */
import { join, relative } from "node:path";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { makeVisible } from "../../src/approvals/visible-text.ts";
import { errorMessage } from "../../src/base/errors.ts";
import { type JsonObject, readJsonFile, updateJsonFile } from "../../src/base/json-file.ts";
import { getAgentDir, isInside } from "../../src/base/paths.ts";
import { Queue } from "../../src/base/queue.ts";
import { inProject } from "../../src/base/worktree-record.ts";
import { tell } from "../mcp/tell.ts";
import { fingerprintOf, type Launch, scriptsOf } from "./launch.ts";

const QUESTION = "Run these too?";
const YES = "Run them";
const NO = "Do not run them";
const TERMS =
  "They were set up for other agents, and run with your permissions, outside the sandbox. Pier asks again if one changes.";

/** What a flag has allowed for this process, and so for its sub-agents too. */
const allowedByFlag = new Set<string>();
/** Servers and hooks are two extensions, and share a session's question through this. */
const bySession = new WeakMap<object, Consent>();

export class Consent {
  readonly #ctx: ExtensionContext;
  readonly #cwd: string;
  readonly #file = join(getAgentDir(), "other-agents-consent.json");
  readonly #questions = new Queue();
  readonly #ended = new AbortController();
  /** For the next question. */
  readonly #waiting = new Set<Launch>();
  /** By fingerprint. A question that was closed without an answer is not repeated in this session. */
  readonly #asked = new Set<string>();
  #hasToldOfFault = false;

  /** Call it within `session_start`. */
  static of(pi: ExtensionAPI, ctx: ExtensionContext): Consent {
    const consent = bySession.get(ctx.sessionManager) ?? new Consent(pi, ctx);
    bySession.set(ctx.sessionManager, consent);
    return consent;
  }

  private constructor(pi: ExtensionAPI, ctx: ExtensionContext) {
    const { sessionManager } = ctx;
    this.#ctx = ctx;
    this.#cwd = ctx.cwd;
    // This event follows `session_start`, so by then every extension has added to the first question.
    const started = new Promise<void>((resolve) => pi.on("resources_discover", () => resolve()));
    if (ctx.hasUI) void this.#questions.run(() => started);
    pi.on("session_shutdown", () => {
      bySession.delete(sessionManager);
      this.#ended.abort();
    });
  }

  get isEnded(): boolean {
    return this.#ended.signal.aborted;
  }

  /** The answer for it as it is now, or `undefined` if there is none. */
  answerOn(launch: Launch): boolean | undefined {
    const fingerprint = fingerprintOf(launch, this.#cwd);
    const saved = allowedByFlag.has(fingerprint) || this.#saved()[fingerprint];
    return typeof saved === "boolean" ? saved : undefined;
  }

  /** Asks about those that have no answer, if there is someone to ask. */
  async ask(launches: Launch[]): Promise<void> {
    const open = launches.filter((launch) => this.answerOn(launch) === undefined);
    if (open.length === 0 || this.isEnded || !this.#ctx.hasUI) return;
    for (const launch of open) this.#waiting.add(launch);
    await this.#questions.run(() => this.#askWaiting());
  }

  /** For a command that the user typed. Where no question can be shown, the command counts as consent. */
  async askAgain(launches: Launch[]): Promise<void> {
    if (this.#ctx.hasUI) await this.#questions.run(() => this.#confirm(launches));
    else await this.#save(this.#fingerprints(launches), true);
  }

  refuse(launch: Launch): Promise<void> {
    return this.#save(this.#fingerprints([launch]), false);
  }

  allowForThisRun(launches: Launch[]): void {
    for (const fingerprint of this.#fingerprints(launches)) allowedByFlag.add(fingerprint);
  }

  /** Where nobody can be asked, names what has no answer. */
  tellSkipped(launches: Launch[], flag: string): void {
    const skipped = launches.filter((launch) => this.answerOn(launch) === undefined);
    const advice = `These were not run. Allow them in the editor, or pass --${flag} for one run.`;
    if (skipped.length > 0) tell(this.#ctx, [advice, ...skipped.map((launch) => this.#describe(launch))].join("\n"));
  }

  #describe(launch: Launch): string {
    const project = inProject(this.#cwd);
    const show = (path: string): string =>
      isInside(project, inProject(path)) ? relative(project, inProject(path)) : path;
    const scripts = scriptsOf(launch, this.#cwd).map(show);
    const lines = [...launch.lines, ...(scripts.length > 0 ? [`with ${scripts.join(", ")} as it is now`] : [])];
    // Every line is indented, so that no entry can pass itself off as two.
    const body = lines.join("\n").replace(/^/gm, "    ");
    return makeVisible(`${launch.title.replaceAll("\n", " ")}, from ${show(launch.file)}\n${body}`);
  }

  async #askWaiting(): Promise<void> {
    const isOpen = (launch: Launch): boolean =>
      this.answerOn(launch) === undefined && !this.#asked.has(fingerprintOf(launch, this.#cwd));
    const launches = [...this.#waiting].filter(isOpen);
    this.#waiting.clear();
    await this.#confirm(launches);
  }

  async #confirm(launches: Launch[]): Promise<void> {
    if (launches.length === 0 || this.isEnded) return;
    // Taken first, so that consent does not cover a change made while the question is open.
    const fingerprints = this.#fingerprints(launches);
    const text = [QUESTION, ...launches.map((launch) => this.#describe(launch)), TERMS].join("\n\n");
    // `confirm` could not tell a no, which lasts, from a chat that was stopped or closed.
    const answer = await this.#ctx.ui.select(text, [YES, NO], { signal: this.#ended.signal });
    for (const fingerprint of fingerprints) this.#asked.add(fingerprint);
    if (answer === undefined || this.isEnded) return;
    await this.#save(fingerprints, answer === YES).catch((error: unknown) => {
      if (!this.isEnded)
        tell(this.#ctx, `Your answer was not saved, so nothing new runs. ${errorMessage(error)}`, "error");
    });
  }

  #fingerprints(launches: Launch[]): string[] {
    return launches.map((launch) => fingerprintOf(launch, this.#cwd));
  }

  #saved(): JsonObject {
    try {
      return readJsonFile(this.#file);
    } catch (error) {
      if (!this.#hasToldOfFault) tell(this.#ctx, errorMessage(error), "error");
      this.#hasToldOfFault = true;
      return {};
    }
  }

  #save(fingerprints: string[], value: boolean): Promise<void> {
    return updateJsonFile(this.#file, () => fingerprints.map((key) => ({ path: [key], value })), { mode: 0o600 });
  }
}

/** For the card: why something does not run. */
export const whyHeld = (answer: false | undefined, command: string): string =>
  answer === false ? `you said no, and ${command} asks again` : "it runs once you allow it";

export const ABOVE = "it is in a folder above the chat's";
