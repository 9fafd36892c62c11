import { exec } from "node:child_process";
import { promisify } from "node:util";
import type { ProviderEnv } from "@earendil-works/pi-ai";

const COMMAND_TIMEOUT_MS = 10_000;
const REFERENCE = /\$(?:([$!])|\{([A-Za-z_]\w*)\}|([A-Za-z_]\w*))/g;

export function isCommand(value: string): boolean {
  return value.startsWith("!");
}

/** The first variable that a value refers to and that is not set. */
export function missingVariable(value: string, env?: ProviderEnv): string | undefined {
  if (isCommand(value)) return undefined;
  const names = [...value.matchAll(REFERENCE)].map((match) => match[2] ?? match[3]);
  return names.find((name) => name !== undefined && !variable(name, env));
}

/**
 * A key or header as it is sent: the output of `!command`, or the text with `$NAME` and `${NAME}` filled in. `$$` and
 * `$!` stand for `$` and `!`. Errors name the value by `what`, since the value may be a secret.
 */
export async function resolveValue(value: string, what: string, env?: ProviderEnv): Promise<string> {
  if (isCommand(value)) return await outputOf(value.slice(1), what);
  const missing = missingVariable(value, env);
  if (missing) throw new Error(`${what} needs the environment variable ${missing}, which is not set.`);
  return value.replace(
    REFERENCE,
    (_match, escaped?: string, braced?: string, bare?: string) => escaped ?? variable(braced ?? bare ?? "", env) ?? "",
  );
}

export async function resolveHeaders(
  headers: Record<string, string> = {},
  env?: ProviderEnv,
): Promise<Record<string, string>> {
  const resolved = Object.entries(headers).map(
    async ([name, value]) => [name, await resolveValue(value, `The header ${name}`, env)] as const,
  );
  return Object.fromEntries(await Promise.all(resolved));
}

function variable(name: string, env?: ProviderEnv): string | undefined {
  return env?.[name] ?? process.env[name];
}

async function outputOf(command: string, what: string): Promise<string> {
  const running = promisify(exec)(command, { timeout: COMMAND_TIMEOUT_MS, windowsHide: true });
  running.child.stdin?.end();
  const { stdout } = await running.catch(() => {
    const { killed, exitCode } = running.child;
    const outcome = killed ? `took over ${COMMAND_TIMEOUT_MS / 1000} seconds` : `failed with exit code ${exitCode}`;
    throw new Error(`${what} comes from a command, which ${outcome}.`);
  });
  if (!stdout.trim()) throw new Error(`${what} comes from a command, which printed nothing.`);
  return stdout.trim();
}
