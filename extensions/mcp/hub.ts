import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { ExtensionAPI, ExtensionContext, McpServerConfig, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { getAgentDir } from "../../src/base/paths.ts";
import { type FileEntry, readConfigFiles, saveFields } from "./config-files.ts";
import { Credentials } from "./credentials.ts";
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
  #entries: FileEntry[];
  #servers = new Map<string, Server>();
  /** What the user changed about servers that no file holds. */
  readonly #changes = new Map<string, Change>();
  readonly #registered = new Map<string, { definition: ToolDefinition; text: string }>();
  readonly #told = new Set<string>();
  readonly #closing: Promise<void>[] = [];
  #isDisposed = false;

  constructor(pi: ExtensionAPI, ctx: ExtensionContext, entries: FileEntry[]) {
    this.#pi = pi;
    this.#ctx = ctx;
    this.#entries = entries;
  }

  get servers(): Server[] {
    return [...this.#servers.values()];
  }

  /** Starts the servers that are new or changed, and ends those that are gone. It waits for none of them. */
  sync(): void {
    if (this.#isDisposed) return;
    const registered = this.#pi
      .getMcpServers()
      .map((one) => ({ ...one, config: { ...one.config, ...this.#changes.get(one.name) } }));
    const { specs, problems } = resolveSpecs(this.#entries, registered);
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
    if (file) {
      await saveFields(file, spec.name, change);
      this.#entries = readConfigFiles(this.#ctx).entries;
    } else this.#changes.set(spec.name, { ...this.#changes.get(spec.name), ...change });
    this.sync();
  }

  warnOnce(message: string): void {
    if (!this.#told.has(message)) tell(this.#ctx, message, "warning");
    this.#told.add(message);
  }

  async dispose(): Promise<void> {
    this.#isDisposed = true;
    await Promise.all([...this.#closing, ...this.servers.map((server) => server.dispose())]);
    await this.#log.flushed();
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
    if (state === "failed" || state === "needs sign-in") this.warnOnce(server.trouble);
    if (state === "connecting" && tools.length === 0 && mayExpose(spec.config, "deferred", "codemode")) {
      this.#pi.registerPendingNamespace(
        namespaceOf(server),
        server.client().then(() => undefined),
      );
    }
    if (state !== "connected") return;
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
