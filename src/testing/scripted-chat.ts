import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { bundledExtensions } from "../../extensions/index.ts";
import type { SessionEntry } from "../api/index.ts";
import { formatProblem } from "../base/errors.ts";
import { readTextFile } from "../base/files.ts";
import { createHostModules } from "../compat/host-modules.ts";
import { SessionManager } from "../history/session-manager.ts";
import { formatExtensionError } from "../runtime/extension-error.ts";
import { BUNDLED_PREFIX } from "../runtime/extension.ts";
import type { AgentSession } from "../session/agent-session.ts";
import { headlessUI } from "../session/headless-ui.ts";
import type { BundledExtension, SessionHost, SessionOptions } from "../session/host.ts";
import { SessionOwner } from "../session/session-owner.ts";
import { diskFiles } from "../tools/disk-files.ts";
import { CallLog } from "./call-log.ts";
import type { ModelServer } from "./model-server.ts";
import { createScratch, type Scratch } from "./scratch.ts";
import { ScriptedUI } from "./scripted-ui.ts";
import type { ChatOptions, TestChat, ToolCallRecord } from "./types.ts";

export class ScriptedChat implements TestChat {
  readonly cwd: string;
  readonly model: ModelServer;
  readonly ui = new ScriptedUI((mistake) => this.#failures.push(mistake));
  readonly errors: string[] = [];

  readonly #scratch: Scratch;
  readonly #options: ChatOptions;
  readonly #calls: CallLog;
  readonly #owner: SessionOwner;
  /** What the present step will reject with. */
  readonly #failures: string[] = [];

  private constructor(scratch: Scratch, options: ChatOptions) {
    this.cwd = scratch.cwd;
    this.model = scratch.model;
    this.#scratch = scratch;
    this.#options = options;
    this.#calls = new CallLog(options.unconfined ? undefined : scratch.cwd);
    this.#owner = new SessionOwner(this.#createHost(), sessionOptions(options));
    this.#owner.onDidChangeSession((session) => {
      this.#calls.follow(session);
      for (const { error } of session.loadFailures) this.#report(formatExtensionError(error));
    });
  }

  static async start(options: ChatOptions): Promise<ScriptedChat> {
    options.extensions?.forEach(checkBundledName);
    const chat = new ScriptedChat(await createScratch(options), options);
    try {
      await chat.#step(chat.#owner.start(SessionManager.create(chat.cwd, resolve(chat.#scratch.agentDir, "sessions"))));
      return chat;
    } catch (error) {
      await chat.dispose();
      throw error;
    }
  }

  get toolCalls(): ToolCallRecord[] {
    return this.#calls.records;
  }

  get history(): SessionEntry[] {
    return this.#owner.session?.history.getBranch() ?? [];
  }

  async send(text: string): Promise<void> {
    await this.#step((await this.#owner.ready()).prompt(text, { streamingBehavior: "steer" }));
  }

  async call(toolName: string, input: unknown): Promise<ToolCallRecord> {
    const index = this.toolCalls.length;
    this.model.reply([[toolName, input]]);
    await this.send(`Call ${toolName}.`);
    const record = this.toolCalls.slice(index).findLast(({ name }) => name === toolName);
    if (!record) throw new Error(`The model did not get to call ${toolName}. Is another reply queued before it?`);
    return record;
  }

  async stop(): Promise<void> {
    await this.#step((await this.#owner.ready()).abort());
  }

  reload(): Promise<void> {
    return this.#step(this.#owner.reload());
  }

  read(path: string): string | undefined {
    return readTextFile(resolve(this.cwd, path));
  }

  async dispose(): Promise<void> {
    await this.#owner.dispose();
    await this.#scratch.dispose();
    this.#throwFailures();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.dispose();
  }

  /** Waits for some work and for whatever extensions began because of it. */
  async #step(work: Promise<unknown>): Promise<void> {
    await work;
    let settled: AgentSession | undefined;
    while (settled !== (await this.#owner.ready())) {
      settled = await this.#owner.ready();
      await settled.activity.settled();
    }
    this.#throwFailures();
  }

  #throwFailures(): void {
    if (this.#failures.length > 0) throw new Error(this.#failures.splice(0).join("\n"));
  }

  #report(error: string): void {
    (this.#options.allowErrors ? this.errors : this.#failures).push(error);
  }

  #createHost(): SessionHost {
    const host: SessionHost = {
      agentDir: this.#scratch.agentDir,
      files: diskFiles,
      approver: this.#calls,
      trust: { isRestricted: () => false, override: true, fallback: async () => true },
      bundledExtensions: [
        ...bundledExtensions("command line").map((bundled) => ({ ...bundled, enabledByDefault: false })),
        ...factories(this.#options),
      ],
      createUI: () => (this.#options.hasUI === false ? headlessUI("print") : this.ui.createHost()),
      hostModules: (cwd, extension) =>
        createHostModules({
          cwd,
          extension,
          host,
          session: () => this.#owner.session,
          log: (level, text) => console[level](text),
        }),
      onExtensionError: (error) => this.#report(formatExtensionError(error)),
      onProblem: (problem) => this.#report(formatProblem(problem)),
    };
    return host;
  }
}

/** A misspelt name would load nothing, and a test that something is allowed would pass. */
function checkBundledName(extension: unknown): void {
  if (typeof extension !== "string" || !extension.startsWith(BUNDLED_PREFIX)) return;
  const known = bundledExtensions("command line").map(({ name }) => BUNDLED_PREFIX + name);
  if (!known.includes(extension)) throw new Error(`There is no ${extension}. The kit has ${known.join(", ")}.`);
}

function factories({ extensions = [] }: ChatOptions): BundledExtension[] {
  return extensions
    .filter((extension) => typeof extension === "function")
    .map((factory, index) => ({
      name: `inline-${index + 1}`,
      enabledByDefault: true,
      importFactory: async () => factory,
    }));
}

function sessionOptions({ extensions = [], flags = {} }: ChatOptions): SessionOptions {
  const extensionPaths = extensions.flatMap((extension) => {
    if (typeof extension === "function") return [];
    if (extension instanceof URL) return [fileURLToPath(extension)];
    return [extension.startsWith(BUNDLED_PREFIX) ? extension : resolve(extension)];
  });
  // The developer's own `~/.agents/skills` must not reach a test.
  return { resources: { extensionPaths, noSkills: true }, flags: () => new Map(Object.entries(flags)) };
}
