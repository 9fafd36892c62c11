import { StringDecoder } from "node:string_decoder";
import * as vscode from "vscode";
import { DisposableStore } from "../../base/emitter.ts";
import type { Job } from "../../tools/jobs/job.ts";
import { EVERY_CODE, unfinishedCode } from "../../tools/shell/screen.ts";
import { labelText } from "../workbench/plain-text.ts";

const CTRL_C = "\x03";
const DRAW_INTERVAL_MS = 50;
/** A job can print faster than a terminal draws. What is no longer kept by the next draw is skipped. */
const BYTES_PER_MS = 1000;
/** Colours, cursor movement and erasing. Other codes could rename the tab, write the clipboard or fake a prompt. */
// oxlint-disable-next-line no-control-regex -- escape codes are the subject
const DRAWING_CODE = /^(?:[\r\b]|\x1b\[[\d;:]*[A-HJKfm])$/;

const terminals = new WeakMap<Job, vscode.Terminal>();

/** Shows a job's output in a terminal tab. Ctrl+C there stops the job, and closing the tab does not. */
export function showInTerminal(job: Job): void {
  let terminal = terminals.get(job);
  if (!terminal) {
    const name = labelText(`Job ${job.id}: ${job.title}`);
    terminal = vscode.window.createTerminal({ name, pty: new JobTerminal(job), isTransient: true });
    terminals.set(job, terminal);
  }
  terminal.show();
}

class JobTerminal implements vscode.Pseudoterminal {
  readonly #owned = new DisposableStore();
  readonly #writes = this.#owned.add(new vscode.EventEmitter<string>());
  readonly onDidWrite = this.#writes.event;

  readonly #job: Job;
  readonly #decoder = new StringDecoder();
  #unfinished = "";
  #position = 0;
  #pauseMs = DRAW_INTERVAL_MS;
  #timer: NodeJS.Timeout | undefined;

  constructor(job: Job) {
    this.#job = job;
  }

  open(): void {
    const { command } = this.#job;
    const later = (): void => void (this.#timer ??= setTimeout(() => this.#draw(), this.#pauseMs));
    this.#owned.add(command.recent.onDidAppend(later));
    this.#owned.add(command.onDidChangePhase(later));
    this.#draw();
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#owned.dispose();
    terminals.delete(this.#job);
  }

  handleInput(keys: string): void {
    if (keys === CTRL_C) void this.#job.stop("user");
  }

  #draw(): void {
    const { id, command, isRunning, state } = this.#job;
    const bytes = command.recent.from(this.#position);
    if (this.#position + bytes.length < command.recent.total) this.#remark("Earlier output is left out.");
    this.#position = command.recent.total;
    this.#timer = undefined;
    this.#pauseMs = Math.max(DRAW_INTERVAL_MS, bytes.length / BYTES_PER_MS);

    const text = this.#unfinished + this.#decoder.write(bytes);
    this.#unfinished = unfinishedCode(text);
    const whole = text.slice(0, text.length - this.#unfinished.length);
    const drawn = whole.replace(EVERY_CODE, (code) => (DRAWING_CODE.test(code) ? code : ""));
    this.#writes.fire(drawn.replaceAll("\n", "\r\n"));
    if (!isRunning) this.#remark(`Job ${id} ${state}.`);
  }

  #remark(text: string): void {
    this.#writes.fire(`\r\n\x1b[0;3m${text}\x1b[0m\r\n`);
  }
}
