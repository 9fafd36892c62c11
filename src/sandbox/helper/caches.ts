/** Tools must be able to write to their caches, and what a command puts there must never reach a tool outside. */
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { attempt, existing } from "./disk.ts";

/** Each variable that names a cache, with its usual place in the home folder. Those without one default to another's. */
const CACHES: Record<string, string | undefined> = {
  XDG_CACHE_HOME: ".cache",
  npm_config_cache: ".npm",
  PNPM_HOME: ".local/share/pnpm",
  YARN_GLOBAL_FOLDER: ".yarn/berry",
  BUN_INSTALL_CACHE_DIR: ".bun/install/cache",
  GOPATH: "go",
  CARGO_HOME: ".cargo",
  ...Object.fromEntries(
    ["GOMODCACHE", "GOCACHE", "PIP_CACHE_DIR", "UV_CACHE_DIR", "YARN_CACHE_FOLDER", "COREPACK_HOME"].map((name) => [
      name,
      process.platform === "darwin" && name !== "GOMODCACHE" ? `Library/Caches/${name}` : undefined,
    ]),
  ),
};

/** After an install, these version managers write their shims again, and fail if they cannot. */
const SHIMS = { PYENV_ROOT: ".pyenv", RBENV_ROOT: ".rbenv", NODENV_ROOT: ".nodenv", ASDF_DATA_DIR: ".asdf" };

/** Lays a writable layer over a folder. Resolves to where both are seen as one, if the system can do that. */
export type Overlay = (folder: string) => Promise<string | undefined>;

export interface CachePlan {
  env: NodeJS.ProcessEnv;
  /** The user's folders, each with what takes its place. */
  layers: Map<string, string>;
}

export class Caches {
  readonly folder: string;
  readonly #overlay: Overlay | undefined;
  readonly #layers = new Map<string, Promise<string | undefined>>();

  constructor(folder: string, overlay?: Overlay) {
    this.folder = folder;
    this.#overlay = overlay;
    mkdirSync(folder);
  }

  /** A cache gets a layer if it can, and otherwise starts empty. One that commands can write to anyway is left alone. */
  async plan(env: NodeJS.ProcessEnv, cwd: string, isWritable: (path: string) => boolean): Promise<CachePlan> {
    const plan: CachePlan = { env: {}, layers: new Map() };
    for (const [variable, usual] of Object.entries(CACHES)) {
      const path = env[variable] ?? env[variable.toUpperCase()] ?? (usual && join(homedir(), usual));
      if (!path || !isAbsolute(path) || isWritable(path)) continue;
      const real = existing(path);
      const layer = real && (await this.#layerOver(real));
      if (real && layer) plan.layers.set(real, layer);
      else plan.env[variable] = this.#empty(variable, path);
    }
    for (const [variable, usual] of Object.entries(SHIMS)) {
      const real = existing(join(env[variable] ?? join(homedir(), usual), "shims"));
      const layer = real && !isWritable(real) && (await this.#layerOver(real));
      if (real && layer) plan.layers.set(real, layer);
    }
    // If it cannot link from its store to the project, pnpm makes a new store there, unless it is told of one.
    if (existsSync(join(cwd, "pnpm-lock.yaml")) && !env.npm_config_store_dir) {
      const home = plan.env.PNPM_HOME ?? env.PNPM_HOME ?? join(homedir(), ".local/share/pnpm");
      plan.env.npm_config_store_dir = plan.env.pnpm_config_store_dir = join(home, "store");
    }
    return plan;
  }

  #layerOver(folder: string): Promise<string | undefined> | undefined {
    if (this.#overlay && !this.#layers.has(folder)) this.#layers.set(folder, this.#overlay(folder));
    return this.#layers.get(folder);
  }

  #empty(variable: string, usersOwn: string): string {
    const folder = join(this.folder, variable);
    // Cargo keeps its settings in its cache.
    if (attempt(() => mkdirSync(folder, { recursive: true })) && variable === "CARGO_HOME")
      attempt(() => symlinkSync(join(usersOwn, "config.toml"), join(folder, "config.toml")));
    return folder;
  }
}
