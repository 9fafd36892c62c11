import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import {
  type AuthProvider,
  McpClient,
  McpHttpError,
  McpInitializeRejectedError,
  McpSessionExpiredError,
  type McpTransport,
  PipeTransport,
  STATELESS_PROTOCOL_VERSION,
  StreamableHttpTransport,
} from "@earendil-works/pi-mcp";
import { errorCode, errorMessage } from "../../src/base/errors.ts";
import { expandHome, expandPath } from "../../src/base/paths.ts";
import { resolveHeaders, resolveValue } from "../../src/models/auth/config-value.ts";
import { startProcess } from "./server-process.ts";
import type { ServerSpec } from "./server-spec.ts";

const DEFAULT_TIMEOUT_SECONDS = 60;
/** How long a program has to exit by itself once its input is closed. */
const EXIT_GRACE_MS = 500;
const HTTP_RETRY_DELAYS_MS = [250, 1000];

export interface ConnectOptions {
  cwd: string;
  /** Calls off further attempts. */
  signal: AbortSignal;
  authProvider: AuthProvider | undefined;
  onStderr(text: string): void;
  /** Gets each client before it connects, so that nothing that the server sends is missed. */
  prepare(client: McpClient): void;
}

export const timeoutMsOf = ({ config }: ServerSpec): number => (config.timeout ?? DEFAULT_TIMEOUT_SECONDS) * 1000;

/** Starts or calls a server, and does the handshake. */
export async function connect(spec: ServerSpec, options: ConnectOptions): Promise<McpClient> {
  const { config, entry } = spec;
  if (entry?.isAllowed && !(await entry.isAllowed())) throw new Error("It has changed, and needs your approval again.");
  if ("command" in config) {
    return await connectOnce(spec, options).catch((error: unknown) => {
      // Some servers of the stateless revision exit once they have been sent the old handshake.
      if (!(error instanceof McpInitializeRejectedError)) throw error;
      return connectOnce({ ...spec, config: { ...config, protocol: STATELESS_PROTOCOL_VERSION } }, options);
    });
  }
  for (const delay of HTTP_RETRY_DELAYS_MS) {
    try {
      return await connectOnce(spec, options);
    } catch (error) {
      if (!isTransient(error)) throw error;
      await sleep(delay, undefined, { signal: options.signal });
    }
  }
  return await connectOnce(spec, options);
}

/** A network failure, or a status that may be gone in a moment. */
export function isTransient(error: unknown): boolean {
  if (error instanceof McpHttpError) return error.status === 408 || error.status === 429 || error.status >= 500;
  return isNetworkFailure(error);
}

/** The protocol says 404, but servers that follow the SDK's examples answer 400. */
export const isForgottenSession = (error: unknown): boolean =>
  error instanceof McpSessionExpiredError ||
  (error instanceof McpHttpError && error.status === 400 && /session|not initiali[sz]ed/i.test(error.body));

export const isNetworkFailure = (error: unknown): error is TypeError =>
  error instanceof TypeError && error.cause !== undefined;

export function explain(error: unknown, { config }: ServerSpec): string {
  if (errorCode(error) === "ENOENT" && "command" in config) {
    const hint = /\s/.test(config.command) ? ' Its arguments belong in "args".' : "";
    return `The program "${config.command}" was not found.${hint}`;
  }
  // All that fetch says itself is "fetch failed".
  if (isNetworkFailure(error)) return `It cannot be reached: ${errorMessage(error.cause) || errorCode(error.cause)}`;
  return errorMessage(error);
}

async function connectOnce(spec: ServerSpec, options: ConnectOptions): Promise<McpClient> {
  const { cwd, signal } = options;
  const transport = await createTransport(spec, options);
  signal.throwIfAborted();
  const client = new McpClient({
    name: "pier",
    version: "1",
    protocol: spec.config.protocol,
    requestTimeoutMs: timeoutMsOf(spec),
    connectTimeoutMs: timeoutMsOf(spec),
    roots: [{ uri: pathToFileURL(cwd).href, name: basename(cwd) }],
  });
  options.prepare(client);
  await client.connect(transport);
  return client;
}

async function createTransport({ config }: ServerSpec, options: ConnectOptions): Promise<McpTransport> {
  if (!("command" in config)) {
    const { authProvider } = options;
    return new StreamableHttpTransport({
      url: config.url,
      headers: await resolveHeaders(config.headers),
      authProvider,
    });
  }
  const cwd = resolve(options.cwd, expandPath(config.cwd ?? "."));
  // Node would blame the program.
  if (!existsSync(cwd)) throw new Error(`Its folder ${cwd} does not exist.`);
  const variables = Object.entries(config.env ?? {}).map(
    async ([name, value]) => [name, await resolveValue(value, `The variable ${name}`)] as const,
  );
  const env = Object.fromEntries(await Promise.all(variables));
  // An argument may only look like a path of Git Bash's, as in `cmd /c`.
  const program = { command: expandPath(config.command), args: (config.args ?? []).map(expandHome), cwd, env };
  return new PipeTransport({
    open: (handlers) => startProcess(program, handlers),
    onStderr: (text) => options.onStderr(text),
    closeTimeoutMs: EXIT_GRACE_MS,
  });
}
