import { spawn } from "node:child_process";
import { join } from "node:path";
import { getAgentDir } from "../../base/paths.ts";
import { type BuiltinCall, throwIfStopped } from "../builtin.ts";
import { findProgram } from "../paths.ts";

export type SearchCall = Pick<BuiltinCall, "ripgrepPath" | "signal">;

// The user's own configuration could change the format, or follow links out of the approved folder.
const COMMON_FLAGS = ["--no-config", "--hidden", "--no-require-git", "--no-messages"];

/** The records that ripgrep prints for `target` in `folder`. Leaving the loop early ends the search. */
export async function* ripgrep(
  flags: string[],
  folder: string,
  target: string,
  call: SearchCall,
): AsyncIterable<string> {
  // pi keeps a copy in the agent folder.
  const program = call.ripgrepPath ?? findProgram("rg", [join(getAgentDir(), "bin")]);
  if (!program) throw new Error("Searching needs ripgrep (rg), which is not installed. Search with the shell instead.");
  const separator = flags.includes("--null") ? "\0" : "\n";
  // Of several globs the last wins, so no other brings `.git` back.
  const args = [...COMMON_FLAGS, ...flags, "--glob=!.git", "--", target];
  const child = spawn(program, args, {
    cwd: folder,
    signal: call.signal,
    stdio: ["ignore", "pipe", "pipe"],
    windowsHide: true,
  });
  let complaint = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => (complaint += text));
  child.on("error", (error) => (complaint += error.message));
  const closed = new Promise<number | null>((resolve) => child.on("close", resolve));
  try {
    let unfinished = "";
    let printed = false;
    for await (const chunk of child.stdout.setEncoding("utf8") as AsyncIterable<string>) {
      printed = true;
      const records = chunk.split(separator);
      records[0] = unfinished + (records[0] ?? "");
      unfinished = records.pop() ?? "";
      yield* records;
    }
    const code = await closed;
    throwIfStopped(call.signal);
    // 1 means that nothing matched. One unreadable file is also an error to ripgrep, and spoils no other result.
    if (code !== 0 && code !== 1 && !printed && complaint) throw new Error(`The search failed: ${complaint.trim()}`);
  } finally {
    child.kill();
  }
}

/** The files below a folder that no ignore file leaves out, relative to it. */
export async function* listFiles(folder: string, flags: string[], call: SearchCall): AsyncIterable<string> {
  for await (const path of ripgrep(["--files", "--null", ...flags], folder, ".", call)) yield tidyPath(path);
}

/** With forward slashes on every system, and no `./` in front. */
export function tidyPath(path: string): string {
  return (process.platform === "win32" ? path.replaceAll("\\", "/") : path).replace(/^\.\//, "");
}
