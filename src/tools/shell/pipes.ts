/**
 * Real pipes for a child's standard streams. Node's own are sockets, and on Linux a socket cannot be opened as
 * `/dev/stdout`, which scripts do. Node cannot make a pipe, so bash makes several at a time, and they are opened through
 * `/proc`.
 */
import { type ChildProcess, spawn, type StdioOptions } from "node:child_process";
import { once } from "node:events";
import { closeSync, constants, openSync } from "node:fs";
import { Socket } from "node:net";
import { defaultShell, isBash } from "./shell-config.ts";

interface Pipe {
  reader: number;
  writer: number;
}

export type Output = Pick<ChildProcess, "stdout" | "stderr">;
type Started = Output & Pick<ChildProcess, "stdin"> & { child: ChildProcess };

const DESCRIPTORS = Array.from({ length: 12 }, (_, index) => 10 + index);
/** Says where its descriptors are, and keeps them until its input ends. */
const SCRIPT = `exec ${DESCRIPTORS.map((fd) => `${fd}< <(:)`).join(" ")} && cd -P /proc/self/fd && pwd && read`;

/** Pipes that have not been used. */
const spare: Pipe[] = [];
let making: Promise<boolean> | undefined;

/** Gives `count` pipes, or none where Node's own will do or have to. Each goes to `startOn` or to `putBack`. */
export async function takePipes(count: number): Promise<Pipe[]> {
  while (spare.length < count) {
    making ??= makeSpares().finally(() => (making = undefined));
    if (!(await making)) return [];
  }
  return spare.splice(0, count);
}

export const putBack = (pipes: readonly Pipe[]): void => void spare.push(...pipes);

/** Starts a child on the pipes: two for its output, and a third if it has input. */
export function startOn(
  [out, err, input]: readonly Pipe[],
  hasInput: boolean,
  start: (stdio: StdioOptions) => ChildProcess,
): Started {
  if (!out || !err) {
    const child = start([hasInput ? "pipe" : "ignore", "pipe", "pipe"]);
    return { child, stdin: child.stdin, stdout: child.stdout, stderr: child.stderr };
  }
  const stdin = input ? new Socket({ fd: input.writer, readable: false }) : null;
  const stdout = new Socket({ fd: out.reader, writable: false });
  const stderr = new Socket({ fd: err.reader, writable: false });
  let child: ChildProcess | undefined;
  try {
    child = start([input?.reader ?? "ignore", out.writer, err.writer]);
    return { child, stdin, stdout, stderr };
  } finally {
    for (const fd of [input?.reader, out.writer, err.writer]) if (fd !== undefined) closeSync(fd);
    if (child?.pid === undefined) for (const stream of [stdin, stdout, stderr]) stream?.destroy();
  }
}

async function makeSpares(): Promise<boolean> {
  const shell = process.platform === "linux" ? defaultShell() : "";
  if (!isBash(shell)) return false;
  const bash = spawn(shell, ["--norc", "-c", SCRIPT], { cwd: "/", env: {}, stdio: ["pipe", "pipe", "ignore"] });
  try {
    // Rejects if it could not start, in which case it may have no streams.
    await once(bash, "spawn");
    const [said] = (await Promise.race([once(bash.stdout, "data"), once(bash, "close")])) as unknown[];
    if (!Buffer.isBuffer(said)) return false;
    for (const fd of DESCRIPTORS) spare.push(openPipe(`${String(said).trim()}/${fd}`));
    return true;
  } catch {
    // There is no /proc, it is closed to us, or descriptors are short. This command still runs, on sockets.
    return false;
  } finally {
    bash.stdin?.destroy();
  }
}

/** Each end is opened by itself, so the child's stays blocking when Node makes ours non-blocking. */
function openPipe(path: string): Pipe {
  const reader = openSync(path, constants.O_RDONLY);
  try {
    return { reader, writer: openSync(path, constants.O_WRONLY) };
  } catch (error) {
    closeSync(reader);
    throw error;
  }
}
