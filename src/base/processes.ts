import { readFileSync } from "node:fs";
import { uptime } from "node:os";
import { errorCode } from "./errors.ts";

/** Linux counts a process's start in hundredths of a second. */
const TICK_MS = 10;
/** For the clocks of files and of processes, which are coarse. */
const SLACK_MS = 2000;

/** Whether the process that had this number at `time` still runs. After a restart the number may be any other's. */
export function isRunning(pid: number, time: number): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (errorCode(error) !== "EPERM") return false;
  }
  const { isZombie, startAfterBootMs } = statusOf(pid);
  return !isZombie && Date.now() - uptime() * 1000 + startAfterBootMs <= time + SLACK_MS;
}

/** Only Linux tells. In a container without an init process, one that was killed stays a zombie forever. */
function statusOf(pid: number): { isZombie: boolean; startAfterBootMs: number } {
  try {
    const status = readFileSync(`/proc/${pid}/stat`, "utf8");
    // The program's name comes first, in brackets, and may hold spaces and brackets itself.
    const fields = status.slice(status.lastIndexOf(")") + 2).split(" ");
    return { isZombie: fields[0] === "Z", startAfterBootMs: Number(fields[19]) * TICK_MS };
  } catch {
    return { isZombie: false, startAfterBootMs: 0 };
  }
}
