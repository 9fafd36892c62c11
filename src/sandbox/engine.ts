/** Pier's side of the sandbox. The helper says how to start a command, and Pier runs it like any other. */
import { randomBytes } from "node:crypto";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { getAgentDir, realLocation } from "../base/paths.ts";
import { handOver } from "../tools/shell/hand-over.ts";
import { type CommandOperations, endedEarly } from "../tools/shell/local-operations.ts";
import { runProcess } from "../tools/shell/run-process.ts";
import { getShellConfig, shellEnvironment } from "../tools/shell/shell-config.ts";
import { listenForComplaints } from "./complaints.ts";
import { NO_UPDATE_CHECKS, withoutSecrets } from "./environment.ts";
import { HelperProcess } from "./helper-process.ts";
import type { FromHelper, Launch, Policy } from "./protocol.ts";
import type { Blocked, CommandOptions, Sandbox, SandboxOptions } from "./sandbox.ts";

type ExecOptions = Parameters<CommandOperations["exec"]>[2];

/** A command, for as long as anything that it started runs. */
interface Run {
  options: CommandOptions;
  answers: Map<string, Promise<boolean>>;
  reported: Set<string>;
  gone: AbortController;
}

export class Engine implements Sandbox {
  readonly tempFolder: string;
  readonly #folder = join(realLocation(tmpdir()), `pier-sandbox-${randomBytes(5).toString("hex")}`);
  readonly #options: SandboxOptions;
  readonly #runs = new Map<number, Run>();
  #helper: HelperProcess | undefined;
  #lastId = 0;
  #isClosed = false;

  constructor(options: SandboxOptions) {
    this.#options = options;
    this.tempFolder = join(this.#folder, "tmp");
  }

  operations(options: CommandOptions = {}): CommandOperations {
    return { exec: (command, cwd, execOptions) => this.#exec(command, cwd, execOptions, options) };
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#helper?.close();
  }

  async #exec(text: string, cwd: string, given: ExecOptions, options: CommandOptions): Promise<{ exitCode: number }> {
    const { onData, signal, timeout = 0, onLeftRunning } = given;
    if (signal?.aborted) throw endedEarly("signal", timeout);
    const config = getShellConfig(options.shellPath);
    const { args, input } = handOver(text, config);
    const policy = this.#policy(options);
    const env = { ...NO_UPDATE_CHECKS, ...withoutSecrets(given.env ?? shellEnvironment(), policy.agentDir) };
    const helper = this.#start();
    const id = ++this.#lastId;
    this.#runs.set(id, { options, answers: new Map(), reported: new Set(), gone: new AbortController() });

    const hear = listenForComplaints((line) => helper.send({ id, type: "complaint", line }));
    let checked: Promise<unknown> = Promise.resolve();
    const check = (failed: boolean, isOver: boolean): Promise<unknown> => {
      hear(Buffer.from("\n"));
      // A helper that has ended has nothing more to tell.
      checked = checked.then(() => helper.request({ id, type: "exited", failed, isOver })).catch(() => undefined);
      return checked;
    };
    let failed = true;
    try {
      const command = { text, argv: [config.shell, ...args], cwd, env, policy };
      const { launch } = (await helper.request({ id, type: "prepare", command })) as { launch: Launch };
      const { code, endedBy } = await runProcess(launch.program, launch.args, {
        input,
        cwd,
        env: launch.env,
        signal,
        timeoutMs: timeout * 1000,
        onOutput(data) {
          hear(data);
          onData(data);
        },
        onLeftRunning: onLeftRunning && ((code) => void check(code !== 0, false).then(() => onLeftRunning(code))),
      });
      if (endedBy) throw endedEarly(endedBy, timeout);
      failed = code !== 0;
      return { exitCode: code };
    } finally {
      await check(failed, true);
    }
  }

  #policy({ paths = [] }: CommandOptions): Policy {
    const options = this.#options;
    return {
      folders: options.folders(),
      paths: [...options.grants(), ...paths],
      agentDir: options.agentDir ?? getAgentDir(),
      hidden: options.hidden ?? [],
      hiddenPatterns: options.hiddenPatterns?.() ?? [],
    };
  }

  #start(): HelperProcess {
    if (this.#isClosed) throw new Error("The sandbox is closed.");
    if (this.#helper) return this.#helper;
    const helper = new HelperProcess(this.#folder, (message) => void this.#hear(helper, message));
    void helper.ended.then(() => {
      this.#helper = undefined;
      for (const { gone } of this.#runs.values()) gone.abort();
      this.#runs.clear();
    });
    return (this.#helper = helper);
  }

  async #hear(helper: HelperProcess, message: FromHelper): Promise<void> {
    const { id } = message;
    const run = this.#runs.get(id);
    if (message.type === "question") {
      const isAllowed = run !== undefined && (await mayConnect(run, message.host).catch(() => false));
      if (run && !isAllowed) report(run, { kind: "host", host: message.host });
      helper.send({ id, type: "answer", question: message.question, isAllowed });
    } else if (run && message.type === "blocked") {
      report(run, message.blocked);
    } else if (run && message.type === "gone") {
      this.#runs.delete(id);
      run.gone.abort();
    }
  }
}

async function mayConnect({ options, answers, gone }: Run, host: string): Promise<boolean> {
  const answer = answers.get(host) ?? options.askHost?.({ host, signal: gone.signal }) ?? Promise.resolve(false);
  answers.set(host, answer);
  return answer;
}

function report({ options, reported }: Run, blocked: Blocked): void {
  const key = JSON.stringify(blocked);
  if (reported.has(key)) return;
  reported.add(key);
  options.onBlocked?.(blocked);
}
