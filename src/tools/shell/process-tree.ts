import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

/** Time to remove lock files and the like, before there is no more asking. */
const GRACE_MS = 500;
/** Nothing announces the end of a process that is not a child. */
const POLL_MS = 100;

interface ProcessRow {
  pid: number;
  parent: number;
  /** The session where the system tells it, otherwise the process group. */
  leader: number;
}

/** Ends a process that was started detached, and all that it started. */
export async function killProcessTree(root: number): Promise<void> {
  if (process.platform === "win32") {
    await run(join(process.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe"), [
      "/T",
      "/F",
      "/PID",
      `${root}`,
    ]);
    return;
  }
  // The group is not enough: `timeout`, job control and test runners put their children in groups of their own.
  let targets = [-root, ...descendants(root, await listProcesses())].filter((pid) => signalProcess(pid, "SIGTERM"));
  const deadline = performance.now() + GRACE_MS;
  while (targets.length > 0 && performance.now() < deadline) {
    await sleep(10);
    targets = targets.filter((pid) => signalProcess(pid, 0));
  }
  for (const pid of targets) signalProcess(pid, "SIGKILL");
}

/**
 * Resolves when nothing is left of what a detached process started, or on `signal`. At once on Windows, which does not
 * say whose an orphan was.
 */
export async function untilTreeEnds(root: number, signal?: AbortSignal): Promise<void> {
  // Listing all processes is dear, so one member is watched, and the next is looked for when that has ended.
  for (let pid: number | undefined; !signal?.aborted && (pid = findMember(root));) {
    do await sleep(POLL_MS);
    while (!signal?.aborted && isMember(pid, root));
  }
}

/** On Linux a process of the session. Elsewhere the whole group, as a negative number. */
function findMember(root: number): number | undefined {
  const hasGroup = process.platform !== "win32" && signalProcess(-root, 0);
  if (process.platform !== "linux") return hasGroup ? -root : undefined;
  // This follows every command, and most leave nothing. One in a group of its own is looked for among later ids alone.
  return listLinuxProcesses(hasGroup ? 0 : root).find(({ leader }) => leader === root)?.pid;
}

function isMember(pid: number, root: number): boolean {
  return pid < 0 ? signalProcess(pid, 0) : attempt(() => readLinuxProcess(`${pid}`))[0]?.leader === root;
}

/** Whether the process, or the group if `pid` is negative, was there to receive it. */
export function signalProcess(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

function descendants(root: number, rows: ProcessRow[]): number[] {
  const found = new Set([root]);
  for (const ancestor of found) {
    for (const { pid, parent, leader } of rows) if (parent === ancestor || leader === ancestor) found.add(pid);
  }
  return [...found].slice(1);
}

async function listProcesses(): Promise<ProcessRow[]> {
  // Small containers have no `ps`.
  if (process.platform === "linux") return listLinuxProcesses();
  const table = await run("/bin/ps", ["-A", "-o", "pid=,ppid=,pgid="]);
  return [...table.matchAll(/(\d+) +(\d+) +(\d+)/g)].map(([, pid, parent, leader]) => toRow(pid, parent, leader));
}

function listLinuxProcesses(above = 0): ProcessRow[] {
  const names = attempt(() => readdirSync("/proc")).filter((name) => Number(name) > above);
  return names.flatMap((name) => attempt(() => readLinuxProcess(name)));
}

function readLinuxProcess(name: string): ProcessRow[] {
  const status = readFileSync(`/proc/${name}/stat`, "utf8");
  // The program's name comes first, in brackets, and may hold spaces and brackets itself.
  const [state, parent, , session] = status.slice(status.lastIndexOf(")") + 2).split(" ");
  // In a container without an init process, an orphan that has ended stays listed forever.
  return state === "Z" ? [] : [toRow(name, parent, session)];
}

function toRow(pid?: string, parent?: string, leader?: string): ProcessRow {
  return { pid: Number(pid), parent: Number(parent), leader: Number(leader) };
}

/** Processes end while they are being listed. */
function attempt<T>(list: () => T[]): T[] {
  try {
    return list();
  } catch {
    return [];
  }
}

function run(program: string, args: string[]): Promise<string> {
  return promisify(execFile)(program, args, { windowsHide: true }).then(
    ({ stdout }) => stdout,
    () => "",
  );
}
