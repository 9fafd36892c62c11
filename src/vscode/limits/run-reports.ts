import { Emitter } from "../../base/emitter.ts";
import { firstWords } from "../../base/first-words.ts";
import { counted } from "../../base/numbers.ts";
import type { Step } from "../../checkpoints/journal.ts";
import { type Change, isSameVersion } from "../../checkpoints/version.ts";
import type { Budget, Reading } from "../../session/limits/budget.ts";
import { describeAmount } from "../../session/limits/limits.ts";
import type { ChatWith } from "../chat/chat.ts";
import type { ChatChanges } from "../review/chat-changes.ts";

type Chat = ChatWith<"status" | "onDidChange" | "onSessionEvent">;

export interface RunReport {
  hasFailed: boolean;
  /** Plain text, with the words of models in it. */
  text: string;
}

interface Run {
  start: Reading;
  /** On the journal's clock. */
  since: number;
  error?: string;
  wasStopped?: boolean;
}

const MAX_NAMED_FILES = 3;
const MAX_NAME_LENGTH = 60;
const MAX_ERROR_LENGTH = 150;

/** Summarizes each stretch of work in which a model was asked, by the chat or by a sub-agent. */
export class RunReports {
  readonly #ends = new Emitter<() => Promise<RunReport>>();
  /** The chat has come to rest. The report takes a snapshot, so it is made only for whoever wants it. */
  readonly onDidEnd = this.#ends.event;

  readonly #chat: Chat;
  readonly #changes: ChatChanges;
  #run: Run | undefined;

  constructor(chat: Chat, budget: Budget, changes: ChatChanges) {
    this.#chat = chat;
    this.#changes = changes;
    chat.onDidChangeSession((session) =>
      session.onDidChange(() => {
        if (session.activity.isBusy) this.#run ??= { start: budget.read(), since: Date.now() };
      }),
    );
    chat.onSessionEvent((event) => {
      const run = this.#run;
      if (run && event.type === "agent_settled") run.wasStopped = event.aborted;
      if (run && event.type === "message_end" && event.message.role === "assistant")
        run.error = event.message.stopReason === "error" ? (event.message.errorMessage ?? "") : undefined;
    });
    // This comes after all the changes of a moment, so a run that follows another at once counts with it.
    chat.onDidChange(() => {
      const run = this.#run;
      if (!run || chat.session?.activity.isBusy) return;
      this.#run = undefined;
      const { turns, cost } = budget.spentSince(run.start);
      if (turns > 0 || run.error !== undefined) this.#ends.fire(() => this.#report(run, cost));
    });
  }

  async #report({ since, error, wasStopped }: Run, cost: number): Promise<RunReport> {
    const steps = (await this.#changes.settled()).journal.steps.filter(({ time }) => time >= since);
    const hasFailed = error !== undefined && !wasStopped;
    const outcome = hasFailed ? "failed" : wasStopped ? "was stopped" : "is done";
    const sentences = [
      `“${this.#chat.status.title}” ${outcome}.`,
      this.#describeFiles(steps),
      cost > 0 ? `It cost ${describeAmount("cost", cost)}.` : "No cost was reported.",
      hasFailed && firstWords(error, MAX_ERROR_LENGTH),
    ];
    return { hasFailed, text: sentences.filter(Boolean).join(" ") };
  }

  #describeFiles(steps: readonly Step[]): string {
    const paths = changedPaths(steps);
    if (paths.length === 0)
      return steps.some(({ gaps }) => gaps.length > 0) ? "Files may have changed." : "No files changed.";
    const names = paths
      .slice(0, MAX_NAMED_FILES)
      .map((path) => firstWords(this.#changes.labelOf(path), MAX_NAME_LENGTH));
    const more = paths.length > names.length ? ` and ${paths.length - names.length} more` : "";
    return `${counted(paths.length, "file")} changed: ${names.join(", ")}${more}.`;
  }
}

/** A file that ends as it began has not changed. */
function changedPaths(steps: readonly Step[]): string[] {
  const net = new Map<string, Change>();
  for (const change of steps.flatMap(({ changes }) => changes))
    net.set(change.path, { ...change, before: (net.get(change.path) ?? change).before });
  return [...net.values()].filter(({ before, after }) => !isSameVersion(before, after)).map(({ path }) => path);
}
