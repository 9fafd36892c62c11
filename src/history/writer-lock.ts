import { readFileSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { hostname, uptime } from "node:os";
import { basename, dirname, join } from "node:path";
import type { Disposable } from "../base/emitter.ts";
import { errorCode } from "../base/errors.ts";

/** A chat on another machine that shares the folder cannot be asked whether it is alive. */
const FOREIGN_LOCK_MS = 24 * 60 * 60 * 1000;

export class SessionInUseError extends Error {
  readonly path: string;

  constructor(path: string) {
    super(`This chat is open somewhere else, and two writers would tangle it. Close it there, or fork it: ${path}`);
    this.path = path;
  }
}

const heldHere = new Set<string>();

/** Makes this the only Pier that writes a history file. The lock of a process that has died does not count. */
export function lockForWriting(path: string): Disposable {
  const lockPath = join(realpathSync(dirname(path)), `${basename(path)}.pier-lock`);
  if (!tryLock(lockPath)) {
    if (isAlive(lockPath)) throw new SessionInUseError(path);
    rmSync(lockPath, { force: true });
    if (!tryLock(lockPath)) throw new SessionInUseError(path);
  }
  heldHere.add(lockPath);
  return {
    dispose() {
      heldHere.delete(lockPath);
      try {
        rmSync(lockPath, { force: true });
      } catch {
        // The folder has become read-only. The lock is stale from here on, so it blocks nobody for long.
      }
    },
  };
}

function tryLock(lockPath: string): boolean {
  try {
    writeFileSync(lockPath, `${process.pid} ${hostname()}`, { flag: "wx" });
    return true;
  } catch (error) {
    if (errorCode(error) === "EEXIST") return false;
    throw error;
  }
}

function isAlive(lockPath: string): boolean {
  try {
    const [, pid, host] = /^(\d+) (.*)$/.exec(readFileSync(lockPath, "utf8")) ?? [];
    const age = Date.now() - statSync(lockPath).mtimeMs;
    if (pid === undefined) return false;
    if (host !== hostname()) return age < FOREIGN_LOCK_MS;
    if (Number(pid) === process.pid) return heldHere.has(lockPath);
    // After a restart the number may belong to any other process.
    return age < uptime() * 1000 && process.kill(Number(pid), 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}
