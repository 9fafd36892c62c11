import { execFile, spawn } from "node:child_process";
import { mkdirSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { vi } from "vitest";
import { codeServer } from "../../scripts/code-server.mjs";
import { writeFiles } from "./project.ts";

/** No welcome pages, no network, and Restricted Mode without its opening dialog. */
const QUIET_SETTINGS = {
  "chat.disableAIFeatures": true,
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "json.schemaDownload.enable": false,
  "npm.fetchOnlinePackageInfo": false,
  "remote.autoForwardPorts": false,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "typescript.disableAutomaticTypeAcquisition": true,
  "update.mode": "none",
  "workbench.commandPalette.experimental.enableNaturalLanguageSearch": false,
  "workbench.enableExperiments": false,
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.settings.enableNaturalLanguageSearch": false,
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
};

const QUIET_FLAGS = ["telemetry", "update-check", "proxy", "getting-started-override"].map(
  (name) => `--disable-${name}`,
);

export interface ServerOptions {
  /** Where VS Code keeps its state: user settings in `data/User/settings.json`, logs in `data/logs`. */
  stateDir: string;
  vsix: string[];
  env: Record<string, string>;
  userSettings?: Record<string, unknown>;
  /** Switches Workspace Trust on, so that a window opens in Restricted Mode. Without it, VS Code trusts every folder. */
  restricted?: boolean;
}

/** Installs the given packages into a new VS Code and serves it on loopback. */
export async function startCodeServer({ stateDir, vsix, userSettings, restricted, ...options }: ServerOptions) {
  const config = join(stateDir, "config.yaml");
  writeFiles(stateDir, {
    [config]: "auth: none\nbind-addr: 127.0.0.1:0\n",
    "data/User/settings.json": JSON.stringify({ ...QUIET_SETTINGS, ...userSettings }, null, 2),
  });
  const env = {
    SHELL: "/bin/sh",
    LANG: "C.UTF-8",
    EXTENSIONS_GALLERY: "{}",
    TMPDIR: join(stateDir, "tmp"),
    ...options.env,
    PATH: [dirname(codeServer.node), options.env.PATH].join(delimiter),
  };
  mkdirSync(env.TMPDIR, { recursive: true });
  const base = [
    codeServer.entry,
    "--config",
    config,
    "--user-data-dir",
    join(stateDir, "data"),
    "--extensions-dir",
    join(stateDir, "extensions"),
  ];
  await promisify(execFile)(codeServer.node, [...base, ...vsix.flatMap((file) => ["--install-extension", file])], {
    env,
  });

  const flags = [...QUIET_FLAGS, "--ignore-last-opened", ...(restricted ? [] : ["--disable-workspace-trust"])];
  // In a process group of its own, so that its extension hosts and terminals end with it.
  const server = spawn(codeServer.node, [...base, ...flags], {
    env,
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const stop = () => {
    process.off("exit", stop).off("SIGTERM", stop).off("SIGINT", stop);
    if (server.pid && server.exitCode === null) process.kill(-server.pid, "SIGKILL");
  };
  process.on("exit", stop).once("SIGTERM", stop).once("SIGINT", stop);

  let output = "";
  for (const stream of [server.stdout, server.stderr]) stream.on("data", (data) => (output += String(data)));
  const url = await vi.waitFor(() => {
    const address = /HTTP server listening on (http:\S+)/.exec(output)?.[1];
    if (!address) throw new Error(`code-server did not start:\n${output}`);
    return address;
  }, 60_000);
  return { url, stop };
}
