import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { packageRoot } from "../../src/base/assets.ts";
import { useFolder } from "./project.ts";

const reference = (name: string) =>
  join(packageRoot, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
const node = (...args: string[]) => ({ command: process.execPath, args });

export const everything = node(reference("everything"));
export const filesystem = node(reference("filesystem"), ".");
export const unruly = (...mode: string[]) => node(join(import.meta.dirname, "unruly-mcp-server.mjs"), ...mode);

/**
 * The reference server over streamable HTTP, behind a door on loopback. `door` sees each request first, and returns true
 * if it has answered it.
 */
export async function useHttpServer(door: (request: IncomingMessage, response: ServerResponse) => boolean) {
  // Given a path as its port, the server listens on a socket file and not on every interface.
  const socketPath = join(useFolder(), "socket");
  const child = spawn(process.execPath, [reference("everything"), "streamableHttp"], {
    env: { PORT: socketPath },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const server = createServer((incoming, response) => {
    if (door(incoming, response)) return;
    const { method, url: path, headers } = incoming;
    const forwarded = request({ socketPath, method, path, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode ?? 500, answer.headers)),
    );
    incoming.pipe(forwarded.on("error", () => response.destroy()));
  });
  onTestFinished(() => {
    server.close().closeAllConnections();
    child.kill("SIGKILL");
  });
  let log = "";
  child.stderr.on("data", (data) => (log += data));
  await once(server.listen(0, "127.0.0.1"), "listening");
  await vi.waitUntil(() => log.includes("listening"), 30_000);
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
