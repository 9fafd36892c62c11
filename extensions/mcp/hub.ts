import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { ExtensionAPI, ExtensionContext, McpServerConfig, ToolDefinition } from "@earendil-works/pi-coding-agent";
import type { Offer } from "../../src/api/index.ts";
import { errorMessage } from "../../src/base/errors.ts";
import { getAgentDir } from "../../src/base/paths.ts";
import type { Config } from "./config.ts";
import { Credentials } from "./credentials.ts";
import { askForInput, forgetInputs, type MissingInput } from "./inputs.ts";
import { ServerLog } from "./log.ts";
import { resourceTools } from "./resource-tools.ts";
import { exposureOf, mayExpose, resolveSpecs, type ServerSpec } from "./server-spec.ts";
import { isUndeclarable, namespaceOf, toolsOf } from "./server-tools.ts";
import { Server } from "./server.ts";
import { tell } from "./tell.ts";

export type Change = Pick<McpServerConfig, "enabled" | "exposure">;

/** The servers of one session. It keeps the session's tools in step with theirs. */
export class Hub {
  readonly #pi: ExtensionAPI;
  readonly #ctx: ExtensionContext;
  readonly #log = new ServerLog(join(getAgentDir(), "mcp.log"));
  readonly #config: Config;
  #servers = new Map<string, Server>();
  /** What the user changed about servers that no file holds. */
  readonly #changes = new Map<string, Change>();
  readonly #registered = new Map<string, { definition: ToolDefinition; text: string }>();
  readonly #told = new Set<string>();
  /** What was last said of each server that is down, so that a call that tries it again does not repeat that. */
  readonly #troubles = new WeakMap<Server, string>();
  readonly #closing: Promise<void>[] = [];
  /** The inputs that this session has asked for, by file and id. */
  readonly #asked = new Set<string>();
  #isDisposed = false;

  constructor(pi: ExtensionAPI, ctx: ExtensionContext, config: Config) {
    this.#pi = pi;
    this.#ctx = ctx;
    this.#config = config;
  }

  get servers(): Server[] {
    return [...this.#servers.values()];
  }

  /** Starts the servers that are new or changed, and ends those that are gone. It waits for none of them. */
  sync(): void {
    if (this.#isDisposed) return;
    const { cwd, hasUI: canAsk } = this.#ctx;
    const surroundings = { cwd, canAsk, warn: (message: string) => this.warnOnce(message) };
    const resolved = resolveSpecs(this.#config.entries, this.#pi.getMcpServers(), surroundings);
    const { problems, missing } = resolved;
    const specs = resolved.specs.map((spec) =>
      spec.file ? spec : { ...spec, config: { ...spec.config, ...this.#changes.get(spec.name) } },
    );
    for (const input of missing) this.#ask(input).catch((error: unknown) => this.warnOnce(errorMessage(error)));
    for (const problem of problems) this.warnOnce(problem);

    const before = this.#servers;
    const keptOrNew = (spec: ServerSpec): Server => {
      const server = before.get(spec.name);
      return server && isDeepStrictEqual(server.spec.config, spec.config)
        ? Object.assign(server, { spec })
        : this.#create(spec);
    };
    this.#servers = new Map(specs.map((spec) => [spec.name, keptOrNew(spec)]));
    for (const [name, server] of before) {
      if (this.#servers.get(name) === server) continue;
      this.#closing.push(server.dispose());
      this.#register([], (tool) => tool.namespace?.name === namespaceOf(server).name);
    }
    this.#registerResourceTools();
    for (const [name, server] of this.#servers) {
      if (before.get(name) !== server && server.state !== "disabled") server.client().catch(() => undefined);
    }
  }

  /** Saves to `file` and applies at once. Without a file the change lasts for the session. */
  async change({ spec }: Server, change: Change, file = spec.file): Promise<void> {
    if (file) await this.#config.save(file, spec.entry?.name ?? spec.name, change);
    else this.#changes.set(spec.name, { ...this.#changes.get(spec.name), ...change });
    this.sync();
  }

  /** The user asked for this attempt, so they are told of a failure even if it is the same as before. */
  async reconnect(server: Server): Promise<void> {
    if (server.state === "disabled") throw new Error(`The MCP server ${server.spec.name} is disabled.`);
    this.#troubles.delete(server);
    await server.reconnect().catch(() => undefined);
  }

  async askForInputsAgain(): Promise<void> {
    await forgetInputs(this.#config.entries.map(({ file }) => file));
    this.#asked.clear();
    this.sync();
  }

  warnOnce(message: string): void {
    if (!this.#isDisposed && !this.#told.has(message)) tell(this.#ctx, message, "warning");
    this.#told.add(message);
  }

  async dispose(): Promise<void> {
    this.#isDisposed = true;
    await Promise.all([...this.#closing, ...this.servers.map((server) => server.dispose())]);
    await this.#log.flushed();
  }

  async #ask(input: MissingInput): Promise<void> {
    const { entry, id } = input;
    if (!this.#ctx.hasUI) return this.warnOnce(`${entry.file}: server "${entry.name}": ${input.message}`);
    const key = `${entry.file}|${id}`;
    if (this.#asked.has(key)) return;
    this.#asked.add(key);
    if (await askForInput(input, this.#ctx)) return this.sync();
    if (this.#isDisposed) return;
    const offer: Offer = { label: "Ask Again", command: "/mcp inputs" };
    tell(this.#ctx, `MCP server ${entry.name} does not start without \${input:${id}}.`, "warning", [offer]);
  }

  #create(spec: ServerSpec): Server {
    return new Server(spec, {
      cwd: this.#ctx.cwd,
      credentials: new Credentials(spec, this.#ctx),
      onChange: (server) => this.#onChange(server),
      onLog: (message) => this.#log.add(spec.name, message),
    });
  }

  #onChange(server: Server): void {
    const { state, spec, tools } = server;
    if (this.#isDisposed || this.#servers.get(spec.name) !== server) return;
    if (server.reason) this.#tellTrouble(server);
    if (state === "connecting" && tools.length === 0 && mayExpose(spec.config, "deferred", "codemode")) {
      this.#pi.registerPendingNamespace(
        namespaceOf(server),
        server.client().then(() => undefined),
      );
    }
    if (state !== "connected") return;
    this.#troubles.delete(server);
    const namespace = namespaceOf(server).name;
    this.#register(toolsOf(server), (tool) => tool.namespace?.name === namespace);
    this.#registerResourceTools();
    for (const { name } of tools.filter(
      (tool) => exposureOf(spec.config, tool.name) === "direct" && isUndeclarable(tool),
    )) {
      this.warnOnce(
        `MCP server ${spec.name}: ${name} is deferred, because some providers refuse the name of one of its parameters.`,
      );
    }
  }

  #tellTrouble(server: Server): void {
    const { state, spec, reason, trouble, credentials } = server;
    if (this.#troubles.get(server) === reason) return;
    this.#troubles.set(server, reason);
    const offer: Offer =
      state === "needs sign-in" && credentials.usesOAuth
        ? { label: "Sign In", command: `/mcp login ${spec.name}` }
        : { label: "Reconnect", command: `/mcp reconnect ${spec.name}` };
    tell(this.#ctx, trouble, "warning", [offer]);
  }

  #registerResourceTools(): void {
    this.#register(
      resourceTools(() => this.servers),
      (tool) => tool.namespace === undefined,
    );
  }

  /** Makes `tools` the whole of one group. A tool cannot be unregistered, so one that is gone is hidden. */
  #register(tools: ToolDefinition[], isInGroup: (tool: ToolDefinition) => boolean): void {
    const names = new Set(tools.map(({ name }) => name));
    const gone = [...this.#registered.values()]
      .map(({ definition }) => definition)
      .filter((tool) => isInGroup(tool) && !names.has(tool.name));
    for (const definition of [...tools, ...gone.map((tool) => ({ ...tool, exposure: "hidden" as const }))]) {
      // Each registration makes the session rebuild its tool set, so those that change nothing are left out.
      const text = JSON.stringify(definition);
      if (this.#registered.get(definition.name)?.text === text) continue;
      this.#registered.set(definition.name, { definition, text });
      this.#pi.registerTool(definition);
    }
  }
}
