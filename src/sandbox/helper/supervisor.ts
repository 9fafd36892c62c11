/** One chat's sandbox, as the helper keeps it: prepares each command, and keeps watch while any of them runs. */
import { mkdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { setImmediate as nextPass, setTimeout as sleep } from "node:timers/promises";
import type { Command, FromHelper, Launch } from "../protocol.ts";
import type { Blocked } from "../sandbox.ts";
import type { Backend } from "./backend.ts";
import { Bubblewrap } from "./bubblewrap.ts";
import { Caches } from "./caches.ts";
import { existing, inspect, isWithin, located } from "./disk.ts";
import { explain } from "./explain.ts";
import { storeOf } from "./git.ts";
import { Guard } from "./guard.ts";
import { type Layout, layOut, resolveGrants } from "./layout.ts";
import { NetworkProxy } from "./proxy.ts";
import { Questions } from "./questions.ts";
import { startSeatbelt } from "./seatbelt.ts";
import { secretsOutside } from "./secrets.ts";
import { Survey } from "./survey.ts";

/** Nothing announces a new server, or the end of the last process. */
const TICK_MS = 200;
const SWEEP_DELAY_MS = 5;
const RESERVE_AFTER_MS = 2000;

interface Run {
  command: Command;
  layout: Layout;
  secretsRead(): string[];
  startedAt: number;
  /** Its shell has. */
  hasExited: boolean;
  hasReturned: boolean;
}

export class Supervisor {
  readonly questions: Questions;
  readonly #folder: string;
  readonly #send: (message: FromHelper) => void;
  readonly #survey = new Survey(() => this.#sweepSoon());
  readonly #guard = new Guard(this.#survey);
  readonly #proxy: NetworkProxy;
  readonly #started: Promise<{ backend: Backend; caches: Caches }>;
  /** Oldest first. A command stays while anything is left that it may have started. */
  readonly #runs = new Map<number, Run>();
  /** By workspace folder, as first seen: a command must not be able to change it. */
  readonly #stores = new Map<string, string | undefined>();
  /** Whether what a command could not write was to be a folder. */
  readonly #wanted = new Map<string, boolean>();
  #backend: Backend | undefined;
  /** What the commands had done when the last tick began. All that they wrote before that has been swept. */
  #sweptActivity: string | undefined;
  #prepared = 0;
  #isSweepDue = false;
  #isTicking = false;

  constructor(folder: string, send: (message: FromHelper) => void, onEnd: () => void) {
    this.#folder = folder;
    this.#send = send;
    this.questions = new Questions(send);
    const mayConnect = async (host: string, id = this.#latest()): Promise<boolean> =>
      id !== undefined && this.questions.ask(id, host);
    this.#proxy = new NetworkProxy(mayConnect);
    mkdirSync(join(folder, "tmp"));
    const starting =
      process.platform === "darwin"
        ? startSeatbelt(this.#proxy)
        : Bubblewrap.start(folder, this.#proxy, mayConnect, onEnd);
    this.#started = starting.then((backend) => {
      this.#backend = backend;
      return { backend, caches: new Caches(join(folder, "caches"), backend.overlay) };
    });
  }

  async prepare(id: number, command: Command): Promise<Launch> {
    const { backend, caches } = await this.#started;
    const { argv, cwd, policy } = command;
    const folders = policy.folders.flatMap((folder) => existing(folder) ?? []);
    const grants = resolveGrants(policy, (path) => this.#wanted.get(path));
    const granted = grants.flatMap(({ path, access }) =>
      access === "write" && inspect(path)?.isDirectory() ? path : [],
    );
    const isWritable = (path: string): boolean =>
      [...folders, ...granted].some((folder) => isWithin(folder, located(path)));
    const [cachePlan] = await Promise.all([caches.plan(command.env, cwd, isWritable), backend.update()]);
    // Changes to files that came before the request may still wait in this pass of the event loop.
    await nextPass();

    for (const folder of folders) if (!this.#stores.has(folder)) this.#stores.set(folder, storeOf(folder));
    const stores = folders.flatMap((folder) => this.#stores.get(folder) ?? []).filter((store) => !isWritable(store));
    const roots = [...folders, ...stores, ...granted];
    this.#survey.cover(roots, policy.hiddenPatterns);
    this.#sweep();
    this.#guard.watch(folders, roots);

    const temp = join(this.#folder, "tmp");
    const layout = layOut({
      writable: [...folders, ...stores, temp, caches.folder],
      grants,
      secrets: [...this.#survey.found("secret"), ...secretsOutside(command)],
      protectedPaths: this.#guard.protectedPaths(),
      agentDir: policy.agentDir,
    });
    const env = { ...command.env, ...cachePlan.env, ...this.#proxy.variables(backend.proxyPort, id), TMPDIR: temp };
    const folder = this.#folderOf(id);
    mkdirSync(folder);
    const { secretsRead, ...launch } = backend.confine({
      id,
      argv,
      cwd,
      env,
      layout,
      layers: cachePlan.layers,
      reserved: this.#guard.reservedPaths(),
      folder,
    });
    this.#runs.set(id, {
      command,
      layout,
      secretsRead,
      startedAt: performance.now(),
      hasExited: false,
      hasReturned: false,
    });
    this.#prepared++;
    if (!this.#isTicking) void this.#keepWatch(backend);
    return launch;
  }

  hearComplaint(id: number, line: string): void {
    const run = this.#runs.get(id);
    const blocked = run && explain(line, run.command.cwd, run.layout);
    if (!blocked) return;
    if (blocked.kind === "write") this.#wanted.set(blocked.path, /mkdir|create director/i.test(line));
    this.#report(id, blocked);
  }

  /** Reports all that is known of a command whose shell has exited. */
  async check(id: number, failed: boolean, isOver: boolean): Promise<void> {
    const run = this.#runs.get(id);
    if (!run) return this.#release(id);
    run.hasExited = true;
    const { backend } = await this.#started;
    // Asked before the last look, so that nothing can be planted after it.
    const isBusy = backend.stillRunning([...this.#runs.keys()]).includes(id);
    await (isBusy ? backend.update() : nextPass());
    this.#sweep(id);
    this.#reportReads(id, run, failed);
    for (const host of this.questions.openFor(id)) if (!isBusy) this.#report(id, { kind: "host", host });
    run.hasReturned = isOver;
    if (isOver && !isBusy) this.#release(id);
  }

  async end(): Promise<void> {
    await this.#started.then(({ backend }) => backend.end()).catch(() => undefined);
    await nextPass();
    this.#sweep();
    this.#guard.rest();
  }

  /** If this fails, the helper ends, and the commands with it. */
  async #keepWatch(backend: Backend): Promise<void> {
    this.#isTicking = true;
    for (await sleep(TICK_MS); this.#runs.size > 0; await sleep(TICK_MS)) await this.#tick(backend);
    this.#isTicking = false;
  }

  async #tick(backend: Backend): Promise<void> {
    const running = backend.stillRunning([...this.#runs.keys()]);
    const over = [...this.#runs].filter(([id, run]) => run.hasReturned && !running.includes(id));
    const activity = this.#activity();
    await backend.update();
    await nextPass();
    this.#sweep();
    this.#sweptActivity = activity;
    const [oldest] = this.#runs.values();
    if (oldest && performance.now() - oldest.startedAt > RESERVE_AFTER_MS) this.#guard.reserveNames();
    for (const [id, run] of this.#runs) this.#reportReads(id, run, false);
    for (const [id] of over) this.#release(id);
  }

  #release(id: number): void {
    this.#runs.delete(id);
    if (this.#runs.size === 0) this.#guard.rest();
    this.questions.drop(id);
    rmSync(this.#folderOf(id), { recursive: true, force: true });
    this.#send({ id, type: "gone" });
  }

  #reportReads(id: number, run: Run, failed: boolean): void {
    const { text } = run.command;
    for (const path of run.secretsRead()) {
      // git looks at every file, and npm and curl at their settings, whether or not they need what is hidden.
      const isRoutine = /\bgit\b/.test(text) || /\.(npmrc|netrc)$/.test(path);
      if (failed || !isRoutine || text.includes(basename(path))) this.#report(id, { kind: "read", path });
    }
  }

  #sweepSoon(): void {
    if (this.#runs.size === 0 || this.#isSweepDue) return;
    this.#isSweepDue = true;
    setTimeout(() => {
      this.#isSweepDue = false;
      this.#sweep();
    }, SWEEP_DELAY_MS);
  }

  #sweep(id = this.#latest()): void {
    this.#survey.update();
    const run = id === undefined ? undefined : this.#runs.get(id);
    if (id === undefined || !run) return;
    const moved = this.#guard.sweep(join(run.command.policy.agentDir, "blocked"), {
      haveSlept: () => this.#sweptActivity !== undefined && this.#sweptActivity === this.#activity(),
      protect: (path) => this.#protect(path),
    });
    for (const blocked of moved) this.#report(id, blocked);
  }

  #protect(path: string): boolean {
    // The new mount would cover the stand-ins in the folder, and show the secrets again.
    const hidden = [...this.#runs.values()].flatMap(({ layout }) => layout.pathsWith("hidden"));
    return !hidden.some((secret) => isWithin(path, secret)) && this.#backend?.protect(path) === true;
  }

  /** It names the commands too, since one can come and go between two looks at the processes. */
  #activity(): string | undefined {
    const shells = [...this.#runs].flatMap(([id, run]) => (run.hasExited ? [] : id));
    const activity = this.#backend?.activity(shells.length);
    return activity === undefined ? undefined : `${this.#prepared} ${shells.join()} ${activity}`;
  }

  /** To whom to put down what cannot be traced to one command. */
  #latest(): number | undefined {
    const ids = [...this.#runs.keys()].reverse();
    return ids.find((id) => !this.#runs.get(id)?.hasReturned) ?? ids[0];
  }

  #report(id: number, blocked: Blocked): void {
    this.#send({ id, type: "blocked", blocked });
  }

  #folderOf(id: number): string {
    return join(this.#folder, `command-${id}`);
  }
}
