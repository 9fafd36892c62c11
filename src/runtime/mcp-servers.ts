import type { McpServerConfig, RegisteredMcpServer } from "../api/index.ts";
import { deepCopy } from "../base/deep-copy.ts";
import { Emitter } from "../base/emitter.ts";

/** The servers of `pi.registerMcpServer`. The runtime only keeps the list: an extension connects them. */
export class McpServerRegistry {
  readonly #servers = new Map<string, RegisteredMcpServer>();
  readonly #changes = new Emitter();
  readonly onDidChange = this.#changes.event;

  register(name: string, config: McpServerConfig, extensionPath: string): void {
    if (!/^[\w-]+$/.test(name))
      throw new Error(`An MCP server's name may hold letters, digits, - and _, not "${name}".`);
    const address = "command" in config ? config.command : config.url;
    if (typeof address !== "string" || address === "")
      throw new Error(`MCP server "${name}" needs a command or a url.`);
    const owner = this.#servers.get(name)?.extensionPath ?? extensionPath;
    if (owner !== extensionPath) throw new Error(`MCP server "${name}" is already registered by ${owner}.`);
    this.#servers.set(name, { name, config: deepCopy(config), extensionPath });
    this.#changes.fire();
  }

  /** An extension can remove only its own servers. */
  unregister(name: string, extensionPath: string): void {
    if (this.#servers.get(name)?.extensionPath !== extensionPath) return;
    this.#servers.delete(name);
    this.#changes.fire();
  }

  list(): RegisteredMcpServer[] {
    return deepCopy([...this.#servers.values()]);
  }
}
