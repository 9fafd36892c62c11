// code-server: the real VS Code that the editor tests drive, and that `npm start` uses where there is no desktop one.
import { execFile, spawn } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { installFromCondaForge } from "./conda.mjs";

const PACKAGE = "code-server=4.114.0";
const QUIET_FLAGS = ["telemetry", "update-check", "proxy", "getting-started-override"].map(
  (name) => `--disable-${name}`,
);
const ENDINGS = ["exit", "SIGINT", "SIGTERM", "SIGHUP"];

const prefix = resolve(process.env.CODE_SERVER_PREFIX ?? join(import.meta.dirname, "../.cache/code-server"));

/** conda-forge's build. Not its `bin/code-server`: that wrapper takes any `node` and splits arguments at spaces. */
export const codeServer = {
  node: join(prefix, "bin/node"),
  entry: join(prefix, "share/code-server/out/node/entry.js"),
};

/** Installs conda-forge's build unless it is there. False when that would take micromamba and there is none. */
export function installCodeServer() {
  return existsSync(codeServer.entry) || installFromCondaForge(PACKAGE, prefix);
}

/**
 * @typedef {object} Profile
 * @property {string} stateDir User settings go in `data/User/settings.json`, logs in `data/logs`.
 * @property {string[]} vsix
 * @property {NodeJS.ProcessEnv} env With a `PASSWORD`, the server asks for it.
 * @property {string[]} [command]
 */

/**
 * Installs packages into a profile, and gives the command that uses that profile.
 * @param {Profile} profile
 */
export async function setUpProfile({ stateDir, vsix, env, command = [codeServer.node, codeServer.entry] }) {
  const config = join(stateDir, "config.yaml");
  writeFileSync(config, `auth: ${env.PASSWORD ? "password" : "none"}\n`);
  const [program = "", ...args] = command;
  args.push(
    "--config",
    config,
    "--user-data-dir",
    join(stateDir, "data"),
    "--extensions-dir",
    join(stateDir, "extensions"),
  );
  if (vsix.length > 0)
    await promisify(execFile)(program, [...args, ...vsix.flatMap((file) => ["--install-extension", file])], { env });
  return { program, args };
}

/**
 * Sets a profile up and serves it on loopback, until `stop` or the end of this process.
 * @param {Profile & { settings: object, flags?: string[] }} options
 */
export async function serve({ settings, flags = [], ...profile }) {
  const { stateDir, env } = profile;
  mkdirSync(join(stateDir, "data/User"), { recursive: true });
  writeFileSync(join(stateDir, "data/User/settings.json"), JSON.stringify(settings, null, 2));
  const { program, args } = await setUpProfile(profile);

  args.push("--bind-addr", "127.0.0.1:0", "--ignore-last-opened", ...QUIET_FLAGS, ...flags);
  // In a process group of its own, so that its extension hosts and terminals end with it.
  const server = spawn(program, args, { env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  const stop = () => {
    for (const ending of ENDINGS) process.off(ending, stop);
    if (server.pid && server.exitCode === null && server.signalCode === null) process.kill(-server.pid, "SIGKILL");
  };
  for (const ending of ENDINGS) process.on(ending, stop);
  return { url: await addressOf(server), stop };
}

/**
 * @param {import("node:child_process").ChildProcess} server
 * @returns {Promise<string>}
 */
function addressOf(server) {
  return new Promise((resolve, reject) => {
    let output = "";
    const read = (/** @type {Buffer} */ data) => {
      output += data.toString();
      const address = /HTTP server listening on (http:\S+)\s/.exec(output)?.[1];
      if (!address) return;
      for (const stream of [server.stdout, server.stderr]) stream?.off("data", read).resume();
      resolve(address);
    };
    for (const stream of [server.stdout, server.stderr]) stream?.on("data", read);
    server.once("error", reject).once("close", () => reject(new Error(`code-server did not start:\n${output}`)));
  });
}
