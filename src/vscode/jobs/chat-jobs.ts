import { makeVisible } from "../../approvals/visible-text.ts";
import type { Disposable } from "../../base/emitter.ts";
import { firstWords } from "../../base/first-words.ts";
import type { Action } from "../../protocol/chat.ts";
import { JOBS } from "../../protocol/jobs.ts";
import type { Job } from "../../tools/jobs/job.ts";
import type { Jobs } from "../../tools/jobs/jobs.ts";
import type { ChatWith } from "../chat/chat.ts";

type Chat = ChatWith<"link" | "notify">;

const COMMAND_LENGTH = 200;

/** Lists a chat's running jobs above the composer, and says when one ends by itself. */
export function showJobs(chat: Chat): void {
  let listener: Disposable | undefined;
  // A reload brings another session with the same jobs, which are followed all the while.
  chat.onDidChangeSession(({ jobs }) => {
    listener?.dispose();
    listener = jobs.onDidChange((job) => {
      publish(chat, jobs);
      if (job.heard !== job.command.phase && !job.stoppedBy) announce(chat, job);
    });
    publish(chat, jobs);
  });
}

function publish({ link }: Chat, { running }: Jobs): void {
  const views = running.map(({ id, origin }) => {
    return { id, command: makeVisible(firstWords(origin.input.command, COMMAND_LENGTH)) };
  });
  link.set(JOBS, views);
}

/**
 * An idle agent is not woken, since that would spend money without asking. The user can have it go on with one click.
 */
function announce(chat: Chat, job: Job): void {
  const isIdle = chat.session?.activity.exclusive !== "run";
  // The model has the result at once, and the call that waited shows it.
  if (!isIdle && job.isAwaited) return;
  const argument = `${job.id}`;
  const actions: Action[] = [{ label: "Show output", command: "pier.showJob", argument }];
  if (isIdle) actions.push({ label: "Tell Pier", command: "pier.tellOfJob", argument });
  const hasFailed = job.hasResult && job.command.exitCode !== 0;
  chat.notify(hasFailed ? "warning" : "info", `Job ${job.id} (${makeVisible(job.title)}) ${job.state}.`, { actions });
}
