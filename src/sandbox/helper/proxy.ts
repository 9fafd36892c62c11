/** The only route to other machines: the library's HTTP proxy. Its user name says which command is connecting. */
import { randomBytes } from "node:crypto";
import type { Server } from "node:http";
import { createHttpProxyServer } from "@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js";
import {
  canonicalizeHost,
  isValidHost,
  resolveParentProxy,
} from "@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js";
import { createResolvedAddressGuard } from "@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js";
import {
  decodeSandboxedCommand,
  encodeSandboxedCommand,
  generateProxyEnvVars,
} from "@anthropic-ai/sandbox-runtime/dist/sandbox/sandbox-utils.js";

/** Without `id`, it is not known which command asks. */
export type MayConnect = (host: string, id?: number) => Promise<boolean>;

/** As a host is shown and granted. */
export function hostName(address: string, port: number): string {
  const name = /^(127\.0\.0\.1|0\.0\.0\.0|::1?)$/.test(address) ? "localhost" : address;
  const host = name.includes(":") ? `[${name}]` : name;
  return port === 80 || port === 443 ? host : `${host}:${port}`;
}

export class NetworkProxy {
  readonly server: Server;
  readonly #token = randomBytes(16).toString("hex");

  constructor(mayConnect: MayConnect) {
    // A name that the user allowed must not lead to this machine, or to a cloud's metadata.
    const guard = createResolvedAddressGuard();
    this.server = createHttpProxyServer({
      filter: (port, host, _socket, command) =>
        isValidHost(host) &&
        mayConnect(
          hostName(canonicalizeHost(host) ?? host, port),
          command ? Number(decodeSandboxedCommand(command)) : undefined,
        ),
      lookupFor: (port) => guard.lookupFor(port),
      parentProxy: resolveParentProxy(),
      proxyAuthToken: this.#token,
    });
    // A request waits for as long as the user takes to answer.
    this.server.requestTimeout = 0;
  }

  variables(port: number, id: number): NodeJS.ProcessEnv {
    const settings = generateProxyEnvVars(
      port,
      undefined,
      undefined,
      this.#token,
      true,
      encodeSandboxedCommand(`${id}`),
    );
    const direct = "localhost,127.0.0.1,::1,0.0.0.0";
    return {
      ...Object.fromEntries(settings.map((setting) => setting.split(/=(.*)/s, 2) as [string, string])),
      // The library's list has the private networks too, which could then never be asked for.
      NO_PROXY: direct,
      no_proxy: direct,
      NODE_USE_ENV_PROXY: "1",
    };
  }
}
