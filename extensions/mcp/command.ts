import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { errorMessage } from "../../src/base/errors.ts";
import { isJsonObject, type JsonObject } from "../../src/base/json-file.ts";
import { counted } from "../../src/base/numbers.ts";
import { noServers, projectFile, userFile } from "./config-files.ts";
import { serverName } from "./dialects.ts";
import type { Hub } from "./hub.ts";
import { EXPOSURES, exposureOf } from "./server-spec.ts";
import type { Server } from "./server.ts";
import { tell } from "./tell.ts";

type Action = (server: Server, hub: Hub, ctx: ExtensionContext) => void | Promise<void>;

const reconnect: Action = async (server, hub, ctx) => {
  await hub.reconnect(server);
  if (server.state === "connected") tell(ctx, summarize(server));
};

const show: Action = (server, _hub, ctx) => {
  const { config, entry } = server.spec;
  // As written, since what was filled in may be a secret.
  const written: JsonObject = isJsonObject(entry?.value) ? entry.value : { ...config };
  const { command, args, url, serverUrl, httpUrl } = written;
  const address = [command ?? url ?? serverUrl ?? httpUrl, args ?? []].flat().join(" ");
  const tools = server.tools.map(({ name }) => `  ${name} (${exposureOf(config, name)})`);
  tell(ctx, [report(server), address, ...tools].join("\n"));
};

const setEnabled =
  (enabled: boolean, file?: string): Action =>
  async (server, hub, ctx) => {
    await hub.change(server, { enabled }, file);
    tell(ctx, `${server.spec.name} is ${enabled ? "enabled" : "disabled"}.`);
  };

const chooseExposure: Action = async (server, hub, ctx) => {
  const chosen = await ctx.ui.select(`How does the model reach the tools of ${server.spec.name}?`, [...EXPOSURES]);
  const exposure = EXPOSURES.find((one) => one === chosen);
  if (exposure) await hub.change(server, { exposure });
};

const signIn: Action = async (server, hub, ctx) => {
  if (await server.credentials.signIn(ctx)) await reconnect(server, hub, ctx);
};

const signOut: Action = async (server, _hub, ctx) => {
  await server.credentials.signOut();
  await server.reconnect().catch(() => undefined);
  tell(ctx, `Signed out of ${server.spec.name}.`);
};

const SUBCOMMANDS = new Map<string, Action>([
  ["status", show],
  ["reconnect", reconnect],
  ["enable", setEnabled(true)],
  ["disable", setEnabled(false)],
  ["login", signIn],
  ["logout", signOut],
]);

/** `/mcp`, `/mcp status`, `/mcp inputs` and `/mcp <action> <server>`. */
export async function runCommand(args: string, hub: Hub, ctx: ExtensionContext): Promise<void> {
  const [verb = "", ...words] = args.trim().split(/\s+/);
  const name = words.length > 0 ? serverName(words.join(" ")) : undefined;
  // Those that need attention come first.
  const servers = hub.servers.toSorted((a, b) => Number(b.reason !== "") - Number(a.reason !== ""));
  try {
    if (verb === "inputs") await hub.askForInputsAgain();
    else if (servers.length === 0) tell(ctx, noServers());
    else if (verb === "" && ctx.hasUI) await browse(servers, hub, ctx);
    else if (verb === "" || (verb === "status" && !name)) tell(ctx, servers.map(report).join("\n"));
    else await subcommand(verb)(named(servers, name), hub, ctx);
  } catch (error) {
    tell(ctx, errorMessage(error), "error");
  }
}

export function completeArguments(prefix: string, hub: Hub): { value: string; label: string }[] {
  const verbs = [...SUBCOMMANDS.keys()];
  const values = prefix.includes(" ")
    ? verbs.flatMap((verb) => hub.servers.map(({ spec }) => `${verb} ${spec.name}`))
    : [...verbs, "inputs"];
  return values.filter((value) => value.startsWith(prefix)).map((value) => ({ value, label: value }));
}

async function browse(servers: Server[], hub: Hub, ctx: ExtensionContext): Promise<void> {
  const choose = async <T>(title: string, choices: [string, T][]): Promise<T | undefined> => {
    const chosen = await ctx.ui.select(
      title,
      choices.map(([label]) => label),
    );
    return choices.find(([label]) => label === chosen)?.[1];
  };
  const server = await choose(
    "MCP servers",
    servers.map((one) => [summarize(one), one]),
  );
  if (!server) return;
  const action = await choose(report(server), actionsFor(server, ctx));
  await action?.(server, hub, ctx);
}

function actionsFor({ state, spec, credentials }: Server, ctx: ExtensionContext): [string, Action][] {
  const isOff = state === "disabled";
  const toggle = isOff ? "Enable" : "Disable";
  const project = spec.file === userFile() ? projectFile(ctx) : undefined;
  const actions: [label: string, action: Action, offered: boolean][] = [
    ["Sign in", signIn, state === "needs sign-in" && credentials.usesOAuth],
    ["Reconnect", reconnect, !isOff],
    ["Show tools", show, !isOff],
    ["Change exposure", chooseExposure, true],
    [toggle, setEnabled(isOff), true],
    [`${toggle} in this project`, setEnabled(isOff, project), project !== undefined],
    ["Sign out", signOut, credentials.isSignedIn],
  ];
  return actions.filter(([, , offered]) => offered).map(([label, action]) => [label, action]);
}

function subcommand(verb: string): Action {
  const action = SUBCOMMANDS.get(verb.toLowerCase());
  if (!action) throw new Error(`/mcp has no "${verb}". It has ${[...SUBCOMMANDS.keys()].join(", ")}.`);
  return action;
}

function named(servers: Server[], name: string | undefined): Server {
  const [only] =
    servers.length === 1 && name === undefined ? servers : servers.filter(({ spec }) => spec.name === name);
  if (!only) throw new Error(`Name one of these servers: ${servers.map(({ spec }) => spec.name).join(", ")}.`);
  return only;
}

function summarize({ spec, state, tools }: Server): string {
  const count = state === "connected" ? `, ${counted(tools.length, "tool")}` : "";
  return `${spec.name}: ${state}${count} (${spec.config.exposure})`;
}

function report(server: Server): string {
  return [summarize(server), `  from ${server.spec.origin}`, ...(server.reason ? [server.trouble] : [])].join("\n");
}
