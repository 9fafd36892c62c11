import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import type * as Api from "../../api/index.ts";
import { Emitter } from "../../base/emitter.ts";
import { asLine, readJsonLines } from "../../base/json-lines.ts";
import { unlessAborted } from "../../base/queue.ts";
import { createChildProcess } from "../node/child-process.ts";
import type { ExtensionScope } from "../scope.ts";

type Face = Api.RpcClient;
type Args<Name extends keyof Face> = Parameters<Face[Name]>;
type Event = Api.JsonAgentSessionEvent;
type CommandType = Api.RpcCommand["type"];
type DataOf<Type> = Extract<Api.RpcResponse, { command: Type }> extends { data: infer Data } ? Data : undefined;

const SETTLE_TIMEOUT_MS = 60_000;

/** pi's client for `--mode rpc`. Whatever `cliPath` says, it starts Pier, as a sub-agent of the extension's chat. */
// prettier-ignore
export class RpcClient implements Api.Public<Face> {
  /** pi's is private, but it is the only way to answer a dialog. */
  process: ChildProcessWithoutNullStreams | null = null;

  readonly #scope: ExtensionScope;
  readonly #options: Api.RpcClientOptions;
  readonly #events = new Emitter<Event>();
  readonly #pending = new Map<unknown, (response: Api.RpcResponse) => void>();
  /** Aborted, with the reason, while there is no process. */
  #gone = AbortSignal.abort(new Error("This RpcClient has not been started."));
  #stderr = "";
  #count = 0;

  constructor(scope: ExtensionScope, options: Api.RpcClientOptions = {}) {
    this.#scope = scope;
    this.#options = options;
  }

  async start(): Promise<void> {
    if (this.process) throw new Error("This RpcClient has been started already.");
    const { cwd, env, provider, model, args = [] } = this.#options;
    const flags = ["--mode", "rpc", ...(provider ? ["--provider", provider] : []), ...(model ? ["--model", model] : []), ...args];
    const child = createChildProcess(this.#scope).spawn("pi", flags, { cwd, env: { ...process.env, ...env } });
    const gone = new AbortController();
    this.process = child;
    this.#gone = gone.signal;
    child.stdin.on("error", () => undefined);
    child.stderr.setEncoding("utf8").on("data", (text: string) => (this.#stderr += text));
    void Promise.allSettled([once(child, "close"), this.#read(child)]).then(() => {
      this.process = null;
      gone.abort(new Error(`The agent has ended, with ${child.signalCode ?? `status ${child.exitCode}`}. ${this.#stderr}`.trim()));
    });
    await once(child, "spawn");
  }

  async stop(): Promise<void> {
    this.process?.kill();
    if (!this.#gone.aborted) await once(this.#gone, "abort");
  }

  onEvent(listener: Api.RpcEventListener): () => void {
    const caller = { extension: this.#scope.extension, activity: "an RpcClient's listener" };
    const calls = this.#scope.session()?.runner.calls;
    const subscription = this.#events.event((event) => (calls ? void calls.attempt(caller, () => listener(event)) : listener(event)));
    return () => subscription.dispose();
  }

  getStderr() { return this.#stderr; }

  async prompt(...[message, images, streamingBehavior]: Args<"prompt">) { return (await this.#send("prompt", { message, images, streamingBehavior })).disposition; }
  async steer(...[message, images]: Args<"steer">) { return (await this.#send("steer", { message, images })).disposition; }
  async followUp(...[message, images]: Args<"followUp">) { return (await this.#send("follow_up", { message, images })).disposition; }
  abort() { return this.#send("abort"); }
  clearQueue() { return this.#send("clear_queue"); }
  getState() { return this.#send("get_state"); }
  async getMessages() { return (await this.#send("get_messages")).messages; }
  async getCommands() { return (await this.#send("get_commands")).commands; }
  setModel(provider: string, modelId: string) { return this.#send("set_model", { provider, modelId }); }
  cycleModel() { return this.#send("cycle_model"); }
  async getAvailableModels() { return (await this.#send("get_available_models")).models; }
  setThinkingLevel(level: string) { return this.#send("set_thinking_level", { level }); }
  cycleThinkingLevel() { return this.#send("cycle_thinking_level"); }
  async getAvailableThinkingLevels() { return (await this.#send("get_available_thinking_levels")).levels; }
  setSteeringMode(mode: string) { return this.#send("set_steering_mode", { mode }); }
  setFollowUpMode(mode: string) { return this.#send("set_follow_up_mode", { mode }); }
  compact(customInstructions?: string) { return this.#send("compact", { customInstructions }); }
  setAutoCompaction(enabled: boolean) { return this.#send("set_auto_compaction", { enabled }); }
  setAutoRetry(enabled: boolean) { return this.#send("set_auto_retry", { enabled }); }
  abortRetry() { return this.#send("abort_retry"); }
  bash(command: string) { return this.#send("bash", { command }); }
  abortBash() { return this.#send("abort_bash"); }
  newSession(parentSession?: string) { return this.#send("new_session", { parentSession }); }
  switchSession(sessionPath: string) { return this.#send("switch_session", { sessionPath }); }
  fork(entryId: string) { return this.#send("fork", { entryId }); }
  clone() { return this.#send("clone"); }
  setSessionName(name: string) { return this.#send("set_session_name", { name }); }
  exportHtml(outputPath?: string) { return this.#send("export_html", { outputPath }); }
  getSessionStats() { return this.#send("get_session_stats"); }
  async getForkMessages() { return (await this.#send("get_fork_messages")).messages; }
  getEntries(since?: string) { return this.#send("get_entries", { since }); }
  getTree() { return this.#send("get_tree"); }
  async getLastAssistantText() { return (await this.#send("get_last_assistant_text")).text; }

  async waitForIdle(timeout?: number): Promise<void> { await this.collectEvents(timeout); }
  collectEvents(timeout?: number) { return this.#collect(timeout); }
  promptAndWait(...[message, images, timeout]: Args<"promptAndWait">) { return this.#collect(timeout, () => this.prompt(message, images)); }

  async #read({ stdout }: ChildProcessWithoutNullStreams): Promise<void> {
    for await (const line of readJsonLines(stdout, Infinity)) {
      if ("flaw" in line) continue;
      const record = line.value as Api.RpcResponse | Event;
      if (record.type === "response") this.#pending.get(record.id)?.(record);
      else this.#events.fire(record);
    }
  }

  async #send<Type extends CommandType>(type: Type, fields: object = {}): Promise<DataOf<Type>> {
    const id = `request-${++this.#count}`;
    const answered = new Promise<Api.RpcResponse>((resolve) => this.#pending.set(id, resolve));
    this.process?.stdin.write(asLine(JSON.stringify({ id, type, ...fields })));
    const response = await this.#whileThere(answered).finally(() => this.#pending.delete(id));
    if (!response.success) throw new Error(response.error);
    return ("data" in response ? response.data : undefined) as DataOf<Type>;
  }

  /** The events until the agent settles. */
  async #collect(timeout = SETTLE_TIMEOUT_MS, begin?: () => Promise<string>): Promise<Event[]> {
    const events: Event[] = [];
    let cleanUp!: () => void;
    const settled = new Promise<Event[]>((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`The agent did not settle in ${timeout} ms.`)), timeout);
      const subscription = this.#events.event((event) => {
        events.push(event);
        if (event.type === "agent_settled") resolve(events);
      });
      cleanUp = () => (clearTimeout(timer), subscription.dispose());
      begin?.().then((disposition) => disposition === "handled" && resolve(events), reject);
    });
    return await this.#whileThere(settled).finally(cleanUp);
  }

  #whileThere<T>(work: Promise<T>): Promise<T> {
    const gone = this.#gone;
    return unlessAborted(work, gone, () => gone.reason as Error);
  }
}
