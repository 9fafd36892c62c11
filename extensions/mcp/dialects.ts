/** Turns an entry as any agent writes it into one of Pier's, with its variables filled in. */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { parseEnv } from "node:util";
import { readHandWrittenFile } from "../../src/base/files.ts";
import { isJsonObject, type JsonObject } from "../../src/base/json-file.ts";
import { expandPath } from "../../src/base/paths.ts";
import { inProject } from "../../src/base/worktree-record.ts";
import { isCommand } from "../../src/models/auth/config-value.ts";
import { fill, placeOf, type Scope } from "./variables.ts";

const TYPES: Record<string, string> = { local: "stdio", remote: "http", streamablehttp: "http" };
const SHELL = /(^|[\\/])((ba|da|k|z)?sh|pwsh|powershell)(\.exe)?$/i;
const SHELL_VARIABLE = /^(?!env:|input:)[A-Za-z_]/;
/** Without these the server would run otherwise than its entry says. */
const UNSUPPORTED = ["sandboxEnabled", "headersHelper"];
/** Agents differ on whether a timeout is in seconds or milliseconds, and nobody means this many seconds. */
const LEAST_MILLISECONDS = 1000;

/** A name such as `io.github.acme/docs`, in the letters that a tool's name may have. */
export function serverName(written: string): string {
  if (/^[\w-]*$/.test(written)) return written;
  const plain = written.replace(/[^A-Za-z\d-]+/g, "_").replace(/^_|_$/g, "");
  return plain || createHash("sha256").update(written).digest("hex").slice(0, 8);
}

/** A project's entry that defines none adjusts another. */
export const definesServer = (entry: JsonObject): boolean =>
  ["command", "type", "url", "serverUrl", "httpUrl"].some((field) => field in entry);

export const isSwitchedOff = ({ enabled, disabled }: JsonObject): boolean =>
  enabled === undefined ? disabled === true : enabled === false;

/** What is malformed is passed on, for the check to name. */
export function translate(written: JsonObject, isImported: boolean, scope: Scope): JsonObject {
  const entry = normalize(isImported ? imported(written) : written);
  if (isSwitchedOff(entry)) return { ...entry, enabled: false };
  const { command, args, cwd, url, env, headers, oauth, envFile } = entry;

  const text = (value: unknown): unknown =>
    typeof value === "string" ? fill(value, scope, { isStrict: isImported }) : value;
  // In Pier's own files these fields have a syntax already, which is resolved on connecting.
  const setting = (value: unknown): unknown => {
    if (typeof value !== "string") return value;
    if (isImported) return literal(fill(value, scope, { isStrict: true }));
    const leaves = (name: string): boolean => /^\w+$/.test(name) && (name in process.env || !placeOf(name, scope.cwd));
    return isCommand(value) ? value : fill(value, scope, { isStrict: false, leaves, quote: literal });
  };
  // A program may fill its arguments itself: a shell its script, and others from the variables that the entry gives.
  const argument = (value: unknown, index: number, all: unknown[]): unknown => {
    const isScript = SHELL.test(String(command)) && /^-(\w*c|command)$/i.test(String(all[index - 1]));
    const leaves = (reference: string): boolean => {
      const [name = ""] = reference.split(":-");
      if (placeOf(name, scope.cwd)) return false;
      if (isScript) return SHELL_VARIABLE.test(reference);
      return isJsonObject(env) && name in env && !(isImported && name in process.env);
    };
    return typeof value === "string" ? fill(value, scope, { isStrict: isImported, leaves }) : value;
  };

  const own = mapValues(env, setting);
  const filled = {
    command: text(command),
    args: Array.isArray(args) ? args.map(argument) : args,
    cwd: text(cwd),
    url: text(url),
    env: typeof envFile === "string" ? { ...variablesIn(envFile, scope), ...(isJsonObject(own) && own) } : own,
    headers: mapValues(headers, setting),
    oauth: mapValues(oauth, (value, key) => (key === "clientSecret" ? setting(value) : text(value))),
  };
  return withoutNullish({ ...entry, ...filled });
}

/** Such a file is rarely committed, so a worktree that lacks it uses the checkout's. */
export function envFilePath(written: string, scope: Scope): string {
  const path = resolve(scope.cwd, expandPath(fill(written, scope, { isStrict: true })));
  return existsSync(path) ? path : inProject(path);
}

/** Other words for the same things. */
function normalize(entry: JsonObject): JsonObject {
  const { type, command, url, serverUrl, httpUrl, disabledTools, toolExposure = {} } = entry;
  const kind = typeof type === "string" ? type.toLowerCase().replace(/[-_]/g, "") : undefined;
  const hidden =
    Array.isArray(disabledTools) && Object.fromEntries(disabledTools.map((one) => [String(one), "hidden"]));
  return withoutNullish({
    ...entry,
    type: kind === undefined ? type : (TYPES[kind] ?? kind),
    url: url ?? (command === undefined ? (serverUrl ?? httpUrl) : undefined),
    ...(hidden && isJsonObject(toolExposure) && { toolExposure: { ...hidden, ...toolExposure } }),
  });
}

/** What would mean something else in Pier's own files. */
function imported({ auth, ...entry }: JsonObject): JsonObject {
  const unsupported = UNSUPPORTED.find((field) => entry[field]);
  if (unsupported) throw new Error(`Pier does not support "${unsupported}"`);
  // Said here already, so that nobody is asked for the inputs of a server that cannot start.
  if (entry.type === "sse") throw new Error("Pier does not support the older SSE transport");
  const { command, env, timeout, oauth } = entry;
  const args = entry.args ?? [];
  const isLine = typeof command === "string" && /^[\w.-]+ [^"']+$/.test(command);
  const [program, ...rest] = isLine ? command.trim().split(/ +/) : [command];
  return withoutNullish({
    ...entry,
    command: program,
    args: Array.isArray(args) ? [...rest, ...args.map(asText)] : args,
    env: mapValues(env, asText),
    timeout: typeof timeout === "number" && timeout >= LEAST_MILLISECONDS ? timeout / 1000 : timeout,
    oauth: isJsonObject(auth) ? cursorOAuth(auth) : isJsonObject(oauth) ? claudeOAuth(oauth) : oauth,
  });
}

const asText = (value: unknown): unknown =>
  typeof value === "number" || typeof value === "boolean" ? String(value) : value;

const claudeOAuth = ({ scopes, ...oauth }: JsonObject): JsonObject => ({
  scope: Array.isArray(scopes) ? scopes.join(" ") : scopes,
  ...oauth,
});

const cursorOAuth = ({ CLIENT_ID, CLIENT_SECRET, scopes }: JsonObject): JsonObject =>
  claudeOAuth({ clientId: CLIENT_ID, clientSecret: CLIENT_SECRET, scopes });

function variablesIn(envFile: string, scope: Scope): JsonObject {
  const path = envFilePath(envFile, scope);
  const text = readHandWrittenFile(path);
  if (text === undefined) throw new Error(`its envFile ${path} does not exist`);
  return Object.fromEntries(Object.entries(parseEnv(text)).map(([name, value]) => [name, literal(String(value))]));
}

/** Text that Pier's own syntax takes for neither a variable nor a command. */
const literal = (text: string): string => text.replace(/\$|^!/g, "$$$&");

function mapValues(object: unknown, change: (value: unknown, key: string) => unknown): unknown {
  if (!isJsonObject(object)) return object;
  return withoutNullish(Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)])));
}

const withoutNullish = (object: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined && value !== null));
