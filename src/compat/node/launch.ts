import { writeFileSync } from "node:fs";
import { basename, delimiter, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { isInside } from "../../base/paths.ts";
import type { ExtensionScope } from "../scope.ts";
import { SOCKET_VARIABLE, TOKEN_VARIABLE } from "../subagents/variables.ts";
import { RelayServer } from "../subagents/relay-server.ts";
import { COMMAND_LINE } from "./process.ts";

/** A program that an extension is about to start. */
export interface Launch {
  command: string;
  args: readonly string[];
  cwd?: string | URL;
  env?: NodeJS.ProcessEnv;
  /** A shell reads the command. */
  inShell?: boolean;
  /** This process waits for the child, and so cannot answer it. */
  blocking?: boolean;
}

const PI_PROGRAM = /^pi(\.(cmd|exe))?$/;
const PI_AS_A_WORD = /(^|[\s"'`;&|(])pi($|[\s"'`;&|)])/;

const relays = new WeakMap<ExtensionScope, RelayServer>();

/**
 * Starts a program in the chat's folder, and Pier's command line in place of `pi`. Only what may become a sub-agent is
 * told how to reach the chat.
 */
export function redirect(scope: ExtensionScope, launch: Launch): Launch & { cwd: string } {
  const { command, args, inShell } = launch;
  const cwd = resolve(scope.cwd, launch.cwd instanceof URL ? fileURLToPath(launch.cwd) : (launch.cwd ?? "."));
  const isInstalled = command === basename(command) || (isAbsolute(command) && !isInside(scope.cwd, command));
  if (!inShell && isInstalled && PI_PROGRAM.test(basename(command))) {
    return { command: process.execPath, args: [COMMAND_LINE, ...args], cwd, env: childEnvironment(scope, launch) };
  }
  const mayRunPi =
    command === process.execPath ||
    [command, ...args].some((part) => PI_AS_A_WORD.test(part) || String(part).includes(COMMAND_LINE));
  return { ...launch, cwd, env: mayRunPi ? childEnvironment(scope, launch) : launch.env };
}

function childEnvironment(scope: ExtensionScope, { env = process.env, blocking }: Launch): NodeJS.ProcessEnv {
  const relay = relays.get(scope) ?? openRelay(scope);
  const path = Object.keys(env).find((name) => name.toUpperCase() === "PATH") ?? "PATH";
  const chosenDir = env.PI_CODING_AGENT_DIR === process.env.PI_CODING_AGENT_DIR ? undefined : env.PI_CODING_AGENT_DIR;
  return {
    ...env,
    ...proxyVariables(scope, env),
    PI_CODING_AGENT_DIR: chosenDir ?? scope.host.agentDir,
    // In the desktop editor, `process.execPath` is the editor itself.
    ...(process.versions.electron && { ELECTRON_RUN_AS_NODE: "1" }),
    [path]: [relay.folder, env[path] ?? process.env.PATH].filter(Boolean).join(delimiter),
    [SOCKET_VARIABLE]: blocking ? "" : relay.address,
    [TOKEN_VARIABLE]: relay.admit(),
  };
}

/** The editor sends its own requests through a proxy, and past it to this machine. Node in a child must be told. */
function proxyVariables(scope: ExtensionScope, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const configured = scope.session()?.models.requestEnv?.();
  if (!configured || !(configured.https_proxy ?? env.https_proxy ?? env.HTTPS_PROXY)) return {};
  const exceptions = [configured.no_proxy ?? env.no_proxy ?? env.NO_PROXY, "localhost", "127.0.0.1", "[::1]"];
  return { ...configured, no_proxy: exceptions.filter(Boolean).join(), NODE_USE_ENV_PROXY: "1" };
}

function openRelay(scope: ExtensionScope): RelayServer {
  const relay = new RelayServer(scope);
  writeLauncher(relay.folder);
  relays.set(scope, scope.extension.subscriptions.add(relay));
  return relay;
}

/** A `pi` for shells and scripts to find on the path. */
function writeLauncher(folder: string): void {
  const words = [process.execPath, COMMAND_LINE];
  const quoted = words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(" ");
  writeFileSync(join(folder, "pi"), `#!/bin/sh\nexec ${quoted} "$@"\n`, { mode: 0o700 });
  if (process.platform !== "win32") return;
  writeFileSync(join(folder, "pi.cmd"), `@${words.map((word) => `"${word.replaceAll("%", "%%")}"`).join(" ")} %*\r\n`);
}
