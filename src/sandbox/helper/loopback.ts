/**
 * Joins the sandbox's loopback to the machine's. A port that is open on one side is opened on the other: a browser
 * reaches a dev server, and a command's connection to one of the user's services waits for an answer.
 */
import { once } from "node:events";
import { connect, createServer, type Server, type Socket } from "node:net";
import { type Address, Listeners } from "./listeners.ts";
import type { Namespaces } from "./namespaces.ts";
import { hostName, type MayConnect } from "./proxy.ts";

interface Side {
  listeners: Listeners;
  /** What is open here on behalf of the other side. */
  mirrors: Map<string, Server>;
  listen(address: Address): Promise<Server | undefined>;
  connect(address: Address): Promise<Socket | undefined>;
}

const REQUEST_WAIT_MS = 1000;

const keyOf = ({ host, port }: Address): string => `${host} ${port}`;

export class Loopback {
  readonly #inside: Side;
  readonly #outside: Side;
  readonly #proxyPort: number;
  #done = Promise.resolve();

  constructor(namespaces: Namespaces, proxyPort: number, mayConnect: MayConnect) {
    this.#proxyPort = proxyPort;
    this.#inside = {
      listeners: new Listeners(namespaces.pid),
      mirrors: new Map(),
      listen: (address) => namespaces.listen(address),
      connect: (address) => namespaces.connect(address),
    };
    this.#outside = {
      listeners: new Listeners(process.pid),
      mirrors: new Map(),
      async listen(address) {
        const server = createServer().listen(address);
        return once(server, "listening").then(() => server, nothing);
      },
      async connect(address) {
        if (!(await mayConnect(hostName(address.host, address.port)))) return undefined;
        const socket = connect(address);
        return once(socket, "connect").then(() => socket, nothing);
      },
    };
  }

  update(): Promise<void> {
    return (this.#done = this.#done.then(async () => {
      const [inside, outside] = await Promise.all([this.#servers(this.#inside), this.#servers(this.#outside)]);
      await Promise.all([mirror(inside, this.#inside, this.#outside), mirror(outside, this.#outside, this.#inside)]);
    }));
  }

  async #servers({ listeners, mirrors }: Side): Promise<Map<string, Address>> {
    const own = (await listeners.list()).filter((at) => at.port !== this.#proxyPort && !mirrors.has(keyOf(at)));
    return new Map(own.map((address) => [keyOf(address), address]));
  }
}

async function mirror(servers: Map<string, Address>, from: Side, to: Side): Promise<void> {
  for (const [key, server] of to.mirrors) {
    if (servers.has(key)) continue;
    server.close();
    to.mirrors.delete(key);
    // Or the mirror, still listed, would pass for a server.
    to.listeners.forget();
  }
  const open = async ([key, address]: [string, Address]): Promise<void> => {
    const server = await to.listen(address);
    if (!server) return;
    to.mirrors.set(key, server);
    server.on("connection", (client) => void forward(client, from.connect(address)));
  };
  await Promise.all([...servers].filter(([key]) => !to.mirrors.has(key)).map(open));
}

async function forward(client: Socket, connecting: Promise<Socket | undefined>): Promise<void> {
  client.allowHalfOpen = true;
  client.on("error", nothing);
  const server = await connecting;
  if (client.destroyed) return void server?.destroy();
  if (!server) {
    // Node's `fetch` neither fails nor goes on if it is cut off before it has sent its request.
    const reset = (): void => void client.resetAndDestroy();
    return void client.once("data", reset).setTimeout(REQUEST_WAIT_MS, reset);
  }
  server.allowHalfOpen = true;
  server.on("error", () => client.destroy()).pipe(client);
  client.on("error", () => server.destroy()).pipe(server);
}

const nothing = (): undefined => undefined;
