import { readFileSync, realpathSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { basename, dirname, join } from "node:path";
import type { Disposable } from "../base/emitter.ts";
import { errorCode } from "../base/errors.ts";
import { pathKey } from "../base/paths.ts";
import { isRunning } from "../base/processes.ts";

const HEARTBEAT_MS = 5000;
/** A Pier on another machine or in another container cannot be asked whether it is alive, so its silence decides. */
const SILENCE_MS = 30_000;

export class SessionInUseError extends Error {
  readonly path: string;

  constructor(path: string) {
    super(
      `This chat is open somewhere else, and writing to it from both places would corrupt it. Close it there, or fork it: ${path}\n` +
        `If that Pier has crashed, try again in ${SILENCE_MS / 1000} seconds, or delete ${basename(path)}.pier-lock beside it.`,
    );
    this.path = path;
  }
}

const heldHere = new Map<string, WriterLock>();

/** Makes this the only Pier that writes a history file, or throws `SessionInUseError`. A dead one's lock does not count. */
export const lockForWriting = (path: string): WriterLock => new WriterLock(path);

/** A file that names its process and host, which is what every version of Pier looks for. Its time is the heartbeat. */
export class WriterLock implements Disposable {
  readonly #path: string;
  readonly #owner = `${process.pid} ${hostname()}`;
  readonly #heartbeat: NodeJS.Timeout;

  constructor(chatPath: string) {
    this.#path = join(realpathSync(dirname(chatPath)), `${basename(chatPath)}.pier-lock`);
    if (!this.#take()) {
      if (hasLiveOwner(this.#path)) throw new SessionInUseError(chatPath);
      rmSync(this.#path, { force: true });
      if (!this.#take()) throw new SessionInUseError(chatPath);
    }
    heldHere.set(pathKey(this.#path), this);
    const beat = (): void => this.#ifHeld(() => utimesSync(this.#path, new Date(), new Date()));
    this.#heartbeat = setInterval(beat, HEARTBEAT_MS).unref();
  }

  /** Another Pier may have taken over while this machine slept. */
  get isHeld(): boolean {
    try {
      return heldHere.get(pathKey(this.#path)) === this && readFileSync(this.#path, "utf8") === this.#owner;
    } catch {
      return false;
    }
  }

  dispose(): void {
    clearInterval(this.#heartbeat);
    this.#ifHeld(() => rmSync(this.#path));
    if (heldHere.get(pathKey(this.#path)) === this) heldHere.delete(pathKey(this.#path));
  }

  #take(): boolean {
    try {
      writeFileSync(this.#path, this.#owner, { flag: "wx" });
      return true;
    } catch (error) {
      if (errorCode(error) === "EEXIST") return false;
      throw error;
    }
  }

  #ifHeld(change: () => void): void {
    try {
      if (this.isHeld) change();
    } catch {
      // The folder has become read-only. The lock goes stale, so it blocks nobody for long.
    }
  }
}

function hasLiveOwner(lockPath: string): boolean {
  try {
    const [, pid, host] = /^(\d+) (.*)$/.exec(readFileSync(lockPath, "utf8")) ?? [];
    const lastBeat = statSync(lockPath).mtimeMs;
    if (pid === undefined) return false;
    const isBeating = Date.now() - lastBeat < SILENCE_MS;
    if (host !== hostname()) return isBeating;
    if (Number(pid) === process.pid) return heldHere.has(pathKey(lockPath));
    // Windows soon gives a dead process's number to another, and does not tell when that one began.
    return isRunning(Number(pid), lastBeat) && (isBeating || process.platform !== "win32");
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}
