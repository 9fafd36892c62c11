import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { type Command, PIER } from "../../support/command-line.ts";
import type { Project } from "../../support/project.ts";

export type Received = ReturnType<typeof JSON.parse>;

/** Starts a command line in RPC mode, and acts as its client. A line of output that is not JSON fails the test. */
export function connect(project: Project, flags: string[] = [], [program, ...args]: Command = PIER) {
  const child = spawn(program, [...args, "--mode", "rpc", ...flags], { cwd: project.cwd, env: project.env });
  onTestFinished(() => void child.kill("SIGKILL"));
  child.stdin.on("error", () => {});
  const records: Received[] = [];
  const lines = createInterface({ input: child.stdout }).on("line", (line) => records.push(JSON.parse(line)));
  const finished = Promise.all([text(child.stderr), once(child, "close")]).then(([stderr]) => ({
    stderr,
    code: child.exitCode,
  }));
  lines.setMaxListeners(0);
  const taken = new Set();
  let count = 0;

  /** The first record of that type, or with those fields, that no earlier call has taken. */
  async function next(wanted: string | object): Promise<Received> {
    const fields = Object.entries(typeof wanted === "string" ? { type: wanted } : wanted);
    for (let hasEnded = false; ;) {
      const found = records.find((one) => !taken.has(one) && fields.every(([name, value]) => one[name] === value));
      if (found) return (taken.add(found), found);
      if (hasEnded) throw new Error(`No ${JSON.stringify(wanted)} came. ${(await finished).stderr}`);
      hasEnded = await Promise.race([once(lines, "line").then(() => false), finished.then(() => true)]);
    }
  }
  const write = (record: object) => void child.stdin.write(`${JSON.stringify(record)}\n`);
  function send(type: string, fields: object = {}) {
    const id = `#${++count}`;
    write({ id, type, ...fields });
    return next({ type: "response", id });
  }
  return {
    child,
    records,
    finished,
    next,
    write,
    send,
    /** Answers the next dialog of that method, and gives it. */
    answer: async (method: string, fields: object) => {
      const request = await next({ method });
      write({ type: "extension_ui_response", id: request.id, ...fields });
      return request;
    },
    run: async (message: string) => {
      await send("prompt", { message });
      await next("agent_settled");
    },
    close: () => (child.stdin.end(), finished),
  };
}
